//! Turns the dense join's counters round: from bit planes for each run, to a line of bytes for each placement.

use crate::colour::bits::{Bits, Line};
use crate::colour::cells::table::{Stripes, place_in_stripe};
use crate::colour::checksum::sum_of_lanes;
use crate::colour::lists::block::{BLOCK, placement_at};
use crate::simd::ops::{Register, Simd};

/// The runs that are counted before their counts are added: as many as a [`Line`] has bytes.
pub(super) const RUNS: usize = size_of::<Line>();

/// A row of words for each byte of a *piece*, which is 128 bits.
type Matrix = [Line; 16];

/// The counts for a block and [`RUNS`] runs, half-way through their transposition.
///
/// Each run's planes are turned into as many lines of whole counts. Each of their four pieces goes to a matrix, at
/// the [place](place_in_stripe) of the run.
#[derive(Default)]
pub(super) struct Counts([[Matrix; 4]; 4]);

impl Counts {
    /// Stores the counts of one run. Swaps of bits make each count's planes neighbours: of four planes, the first
    /// register gets the counts of the placements at bits 0, 4, 8, ..., and the second those at 1, 5, 9, ...
    #[inline(always)]
    pub(super) fn set<S: Simd, const PLANES: usize>(&mut self, simd: S, run: usize, planes: [Bits<S>; PLANES]) {
        let (piece_of_run, row) = place_in_stripe::<S>(run);
        let word = run % RUNS / S::BYTES * S::LANES + 4 * piece_of_run;
        let (alternate_bits, alternate_pairs) = (simd.splat(0x5555_5555), simd.splat(0x3333_3333));
        for part in 0..Bits::<S>::PARTS {
            let [mut a, mut b] = planes[0].part(part).swap_bits(planes[1].part(part), 1, alternate_bits);
            let [mut c, mut d] =
                planes[PLANES - 2].part(part).swap_bits(planes[PLANES - 1].part(part), 1, alternate_bits);
            if PLANES == 4 {
                ([a, c], [b, d]) = (a.swap_bits(c, 2, alternate_pairs), b.swap_bits(d, 2, alternate_pairs));
            }
            for (matrices, counts) in self.0[..PLANES].iter_mut().zip([a, b, c, d]) {
                for piece in 0..S::LANES / 4 {
                    counts.store_piece(piece, &mut matrices[part * S::LANES / 4 + piece][row].0[word..]);
                }
            }
        }
    }

    /// Adds the counts of the block's first `len` placements, whose column sets are `sets`, to `cells`. They are of so
    /// many `runs`, of the streamed sets from `first` on.
    ///
    /// Once a matrix is transposed, each byte of a register belongs to one run, and holds the counts of 8 / `PLANES`
    /// placements. A shift and a mask pick out one placement's stripe.
    pub(super) fn add_to<S: Simd, const PLANES: usize>(
        &self,
        simd: S,
        cells: &mut impl Stripes,
        first: usize,
        runs: usize,
        sets: &[u16; BLOCK],
        len: usize,
    ) {
        simd.enter(
            #[inline(always)]
            move || {
                let mut sum = simd.splat(0);
                for (first_bit, matrices) in self.0[..PLANES].iter().enumerate() {
                    for (piece, matrix) in matrices.iter().enumerate() {
                        let sets = &sets[placement_at(4 * piece, first_bit)..][..=placement_at(3, 32 - PLANES)];
                        // The stripes of a line come one after another, while its cells are in the first-level cache.
                        for stripe in 0..runs.min(RUNS).div_ceil(S::BYTES) {
                            let mut add = cells.adder(simd, first + stripe * S::BYTES);
                            let halves =
                                [transpose::<S, 0>(simd, matrix, stripe), transpose::<S, 1>(simd, matrix, stripe)];
                            for (word, bytes) in halves.as_flattened().as_chunks::<4>().0.iter().enumerate() {
                                // Written out, because the compiler would not unroll a loop.
                                Self::unpack::<S, PLANES, 0>(simd, bytes, &sets[word..], len, &mut add, &mut sum);
                                Self::unpack::<S, PLANES, 1>(simd, bytes, &sets[word..], len, &mut add, &mut sum);
                                Self::unpack::<S, PLANES, 2>(simd, bytes, &sets[word..], len, &mut add, &mut sum);
                                Self::unpack::<S, PLANES, 3>(simd, bytes, &sets[word..], len, &mut add, &mut sum);
                            }
                        }
                    }
                }
                cells.note_added(sum_of_lanes(sum));
            },
        )
    }

    /// Adds the stripes of the placements in one byte of a word of the planes. `sets` starts at the word's first.
    #[inline(always)]
    fn unpack<S: Simd, const PLANES: usize, const BYTE: usize>(
        simd: S,
        bytes: &[S::Register; 4],
        sets: &[u16],
        len: usize,
        add: &mut impl FnMut(usize, S::Register) -> S::Register,
        sum: &mut S::Register,
    ) {
        // Skip the empty end of a block. Its zeros would all go to one set, each add waiting for the last.
        if placement_at(0, 8 * BYTE) < len {
            for bit in (0..8 / PLANES).map(|field| PLANES * field) {
                let counts = bytes[BYTE].shift_right(bit as u32).and(simd.splat(0x0101_0101 * ((1 << PLANES) - 1)));
                *sum = sum.wrapping_add(add(sets[placement_at(0, 8 * BYTE + bit)].into(), counts));
            }
        }
    }
}

/// One half of the columns of the 16 by 16 bytes in each piece of `matrix`. Four rounds of interleaving the first
/// rows with the last transpose it, and after the first round, the halves do not mix.
#[inline(always)]
fn transpose<S: Simd, const HALF: usize>(simd: S, matrix: &Matrix, stripe: usize) -> [S::Register; 8] {
    let mut rows = [simd.splat(0); 8];
    for (at, row) in rows.iter_mut().enumerate() {
        *row = simd
            .load(&matrix[at].0[stripe * S::LANES..])
            .zip_bytes(simd.load(&matrix[at + 8].0[stripe * S::LANES..]))[HALF];
    }
    for _ in 0..3 {
        let before = rows;
        for pair in 0..4 {
            [rows[2 * pair], rows[2 * pair + 1]] = before[pair].zip_bytes(before[pair + 4]);
        }
    }
    rows
}
