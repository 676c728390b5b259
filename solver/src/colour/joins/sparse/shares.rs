//! Estimates how many of a list's placements use each diagonal, and chooses diagonals by that.

use super::numbering::STORED;
use crate::colour::checksum::sum_of_lanes;
use crate::simd::ops::{Register, Simd};

/// The registers in a sample: as many as a nibble can count.
const REGISTERS: usize = 15;

/// What a split is worth, if a share `p` of the list that is split uses the diagonal, and a share `q` of the other. It
/// saves `p * q` of the pairs. The rest is fitted: a small branch with a strong filter is the better kind.
#[inline(always)]
pub(super) fn worth(p: f32, q: f32) -> f32 {
    p * q / (1.0 + 0.9 * (p - q))
}

/// For each diagonal, the share of a list that uses it.
#[derive(Clone, Copy)]
pub(super) struct Shares(pub(super) [f32; STORED]);

impl Shares {
    /// From evenly spaced registers of the first `len` placements, which have these low and high `words`.
    pub(super) fn sample<S: Simd>(simd: S, words: [&[u32]; 2], len: usize) -> Self {
        simd.enter(
            #[inline(always)]
            move || {
                let stride = ((len / S::LANES) << 8) / REGISTERS;
                let mut shares = [[[0.0; 8]; 4]; 2];
                for (words, shares) in words.into_iter().zip(&mut shares) {
                    // Nibble `i` of counter `bit` counts the users of diagonal `4 * i + bit`.
                    let mut counters = [simd.splat(0); 4];
                    for register in 0..REGISTERS {
                        let words = simd.load(&words[((register * stride) >> 8) * S::LANES..]);
                        for (bit, counter) in (0..).zip(&mut counters) {
                            *counter = counter.wrapping_add(words.shift_right(bit).and(simd.splat(0x1111_1111)));
                        }
                    }
                    // Byte `i` of sum `bit` counts those of diagonal `8 * i + bit`. Sixteen lanes of 15 fit a byte.
                    let mut sums = [0; 8];
                    for (bit, sum) in sums.iter_mut().enumerate() {
                        let nibbles = counters[bit % 4].shift_right(bit as u32 & 4).and(simd.splat(0x0f0f_0f0f));
                        *sum = sum_of_lanes(nibbles).0;
                    }
                    for (byte, shares) in shares.iter_mut().enumerate() {
                        for (share, sum) in shares.iter_mut().zip(sums) {
                            *share = (sum >> (8 * byte) & 0xff) as f32 * (1.0 / (REGISTERS * S::LANES) as f32);
                        }
                    }
                }
                Self(*shares.as_flattened().as_flattened().first_chunk().expect("two words hold them all"))
            },
        )
    }

    /// The diagonal on which to split this list, for a join with the `other`.
    pub(super) fn best_split(&self, simd: impl Simd, other: &Self) -> usize {
        simd.enter(
            #[inline(always)]
            || {
                // The bits of floats that are not negative sort as they do. The last six give way to the diagonal.
                let mut best = 0;
                for diagonal in 0..STORED {
                    best = best.max(worth(self.0[diagonal], other.0[diagonal]).to_bits() & !63 | diagonal as u32);
                }
                best as usize % 64
            },
        )
    }

    /// A mask of the `count` diagonals on which this list clashes most with the `other`.
    pub(super) fn most_contested(&self, simd: impl Simd, other: &Self, count: usize) -> u64 {
        simd.enter(
            #[inline(always)]
            || {
                // The top bits of a float from 2^-16 to 1, and then the diagonal, so that no two scores are equal.
                let mut scores = [0; STORED];
                for (diagonal, score) in scores.iter_mut().enumerate() {
                    let clashes = (self.0[diagonal] * other.0[diagonal] + 1.0 / 65536.0).to_bits() >> 19;
                    *score = ((clashes - ((127 - 16) << 4)) << 6 | diagonal as u32) as i16;
                }
                let mut ranks = [0i16; STORED];
                for rival in scores {
                    for (rank, &score) in ranks.iter_mut().zip(&scores) {
                        *rank += i16::from(rival > score);
                    }
                }
                (0..STORED).fold(0, |picked, diagonal| picked | u64::from(ranks[diagonal] < count as i16) << diagonal)
            },
        )
    }
}
