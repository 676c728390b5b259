//! Sets of 512 bits, in memory and in as many registers as that takes.

use bytemuck::{Pod, Zeroable};

use crate::simd::ops::{Register, Simd};

/// The 32-bit words of a cache line.
pub(super) const WORDS: usize = 16;

/// 512 bits in memory.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line(pub(super) [u32; WORDS]);

impl Line {
    #[inline(always)]
    pub(super) fn count_ones(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }
}

#[inline(always)]
pub(super) fn words_of(lines: &[Line]) -> &[u32] {
    bytemuck::cast_slice(lines)
}

#[inline(always)]
pub(super) fn words_of_mut(lines: &mut [Line]) -> &mut [u32] {
    bytemuck::cast_slice_mut(lines)
}

/// 512 bits in registers. Wide instruction sets need fewer than four, and the compiler drops the unused ones.
#[derive(Clone, Copy)]
pub(super) struct Bits<S: Simd>([S::Register; 4]);

macro_rules! bitwise {
    ($($operation:ident),*) => {$(
        #[inline(always)]
        pub(super) fn $operation(mut self, other: Self) -> Self {
            for part in 0..Self::PARTS {
                self.0[part] = self.0[part].$operation(other.0[part]);
            }
            self
        }
    )*};
}

impl<S: Simd> Bits<S> {
    /// The registers in use.
    pub(super) const PARTS: usize = WORDS / S::LANES;

    #[inline(always)]
    pub(super) fn splat(simd: S, word: u32) -> Self {
        Self([simd.splat(word); 4])
    }

    #[inline(always)]
    pub(super) fn load(simd: S, line: &Line) -> Self {
        let mut bits = Self::splat(simd, 0);
        for part in 0..Self::PARTS {
            bits.0[part] = simd.load(&line.0[part * S::LANES..]);
        }
        bits
    }

    #[inline(always)]
    pub(super) fn store(self, line: &mut Line) {
        for part in 0..Self::PARTS {
            self.0[part].store(&mut line.0[part * S::LANES..]);
        }
    }

    #[inline(always)]
    pub(super) fn part(self, part: usize) -> S::Register {
        self.0[part]
    }

    bitwise!(and, or, xor, and_not, wrapping_add);

    /// Adds three bits in each position, and returns the sums and the carries.
    #[inline(always)]
    pub(super) fn full_add(mut self, mut b: Self, c: Self) -> [Self; 2] {
        for part in 0..Self::PARTS {
            [self.0[part], b.0[part]] = self.0[part].full_add(b.0[part], c.0[part]);
        }
        [self, b]
    }

    /// Adds two bits in each position, and returns the sums and the carries.
    #[inline(always)]
    pub(super) fn half_add(self, other: Self) -> [Self; 2] {
        [self.xor(other), self.and(other)]
    }

    /// The OR of its registers.
    #[inline(always)]
    pub(super) fn or_parts(self) -> S::Register {
        let mut any = self.0[0];
        for part in 1..Self::PARTS {
            any = any.or(self.0[part]);
        }
        any
    }

    /// Whether the two have a set bit in common.
    #[inline(always)]
    pub(super) fn intersects(self, other: Self) -> bool {
        !self.and(other).or_parts().is_zero()
    }

    /// A mask in which bit `i` is set if word `i` is not zero.
    #[inline(always)]
    pub(super) fn occupied_words(self) -> u32 {
        let mut zero = 0;
        for part in 0..Self::PARTS {
            zero |= self.0[part].zero_lanes() << (part * S::LANES);
        }
        zero ^ 0xffff
    }
}

/// A mask of the lanes in which two sets of 64 bits, each as its low and its high word, have none in common.
#[inline(always)]
pub(super) fn apart<R: Register>(one: [R; 2], other: [R; 2]) -> u32 {
    one[0].and(other[0]).or(one[1].and(other[1])).zero_lanes()
}

/// A mask of the first `count` lanes, or of all.
#[inline(always)]
pub(super) fn first_lanes<S: Simd>(count: usize) -> u32 {
    (1 << count.min(S::LANES)) - 1
}

/// The positions of the set bits, lowest first: 0b1010 gives 1 and 3.
#[inline(always)]
pub(super) fn ones(bits: impl Into<u64>) -> impl Iterator<Item = usize> + Clone {
    let mut bits = bits.into();
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        // Clears the lowest set bit: 0b1010 & 0b1001 = 0b1000. Zero wraps, and stays zero.
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
