//! One side of a leaf.

use super::numbering::STORED;
use crate::colour::bits::{Line, words_of_mut};
use crate::simd::ops::{MAX_LANES, Register, Simd};

/// The most placements on a side.
pub(super) const MAX_LEAF: usize = 4096;

/// An array for each byte of the stored diagonals. The extra line spreads them over the sets of the cache.
pub(super) type Bytes = [[Line; MAX_LEAF / size_of::<Line>() + 1]; STORED / 8];

/// The placements of the shorter side that share their candidates: a register of them, and at least a byte's bits.
pub(super) const fn group<S: Simd>() -> usize {
    if S::LANES > 8 { S::LANES } else { 8 }
}

/// Some placements. Padding follows, unless `len` is [`MAX_LEAF`].
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    /// 0 for the sliced side, and 1 for the streamed one.
    pub(super) side: usize,
    /// The low words and the high ones. Their fixed length saves bounds checks.
    pub(super) words: [&'a [u32; MAX_LEAF + MAX_LANES]; 2],
    pub(super) len: usize,
}

impl<'a> Piece<'a> {
    pub(super) fn new(side: usize, stack: [&'a [u32]; 2], start: usize, len: usize) -> Self {
        Self { side, words: stack.map(|words| words[start..].first_chunk().expect("the stack has room behind")), len }
    }

    /// The registers that hold a byte for each placement.
    #[inline(always)]
    pub(super) fn registers<S: Simd>(self) -> usize {
        self.len.min(MAX_LEAF).div_ceil(S::BYTES)
    }

    /// Fills `bytes[i]` with byte `i` of each placement.
    pub(super) fn transpose<S: Simd>(self, simd: S, bytes: &mut Bytes) {
        simd.enter(
            #[inline(always)]
            move || {
                for register in 0..self.registers::<S>() {
                    for word in 0..2 {
                        let mut parts = [simd.splat(0); 4];
                        for (part, to) in parts.iter_mut().enumerate() {
                            *to = simd.load(&self.words[word][register * S::BYTES + part * S::LANES..]);
                        }
                        // A byte's place in 128 bits of four registers has six bits. Each round rotates them by one.
                        for _ in 0..4 {
                            let ([a, b], [c, d]) = (parts[0].zip_bytes(parts[2]), parts[1].zip_bytes(parts[3]));
                            parts = [a, b, c, d];
                        }
                        for (part, bytes) in parts.iter().zip(&mut bytes[4 * word..]) {
                            part.interleave_pieces().store(&mut words_of_mut(bytes)[register * S::LANES..]);
                        }
                    }
                }
            },
        );
    }
}
