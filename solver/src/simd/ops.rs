//! The vector operations that both methods are written in.

/// The most 32-bit lanes that a register has.
pub(crate) const MAX_LANES: usize = 16;

/// An instruction set. Holding a value proves that the CPU has it.
pub(crate) trait Simd: Copy {
    type Register: Register;

    /// The 32-bit lanes of a register: 4, 8 or 16.
    const LANES: usize;
    /// The bytes of a register.
    const BYTES: usize = 4 * Self::LANES;
    /// The bits of an index in [`Register::look_up`]: 4 or 6, or 1 if it is too slow to use.
    const LOOKUP_BITS: usize;

    /// Runs `work` with the instruction set enabled. Mark the closure `#[inline(always)]`.
    fn enter<T>(self, work: impl FnOnce() -> T) -> T;

    fn splat(self, word: u32) -> Self::Register;

    /// Reads the first `LANES` words.
    fn load(self, words: &[u32]) -> Self::Register;

    /// The positions of the set bits of `lanes`, one in each lane: 0b1010 gives 1, 3. The other lanes are unspecified.
    fn members(self, lanes: u32) -> Self::Register;

    /// Starts to fetch `item` from memory, if the instruction set can do so without waiting. Any address is safe.
    #[inline(always)]
    fn prefetch<T>(self, _item: *const T) {}
}

/// A vector of 32-bit lanes. Only a [`Simd`] makes one, so it too proves that the CPU has the instructions.
pub(crate) trait Register: Copy {
    /// Writes the first `LANES` words.
    fn store(self, words: &mut [u32]);

    /// Writes the 128 bits numbered `piece` to the first four words.
    fn store_piece(self, piece: usize, words: &mut [u32]);

    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;

    /// `self & !other`.
    fn and_not(self, other: Self) -> Self;

    fn wrapping_add(self, other: Self) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    fn wrapping_mul(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn shift_left(self, bits: u32) -> Self;
    fn shift_right(self, bits: u32) -> Self;

    /// Adds 16-bit halves, stopping at `u16::MAX`.
    fn saturating_add_halves(self, other: Self) -> Self;

    /// Within each 128 bits, interleaves the bytes of the two registers: `[a0 b0 .. a7 b7]`, `[a8 b8 .. a15 b15]`.
    fn zip_bytes(self, other: Self) -> [Self; 2];

    /// Replaces each byte of `indexes` with that byte of `self`. They are below 2 to the power of `LOOKUP_BITS`, and
    /// `self` has to repeat with that period.
    fn look_up(self, indexes: Self) -> Self;

    /// Takes lane 0 of each 128 bits, then lane 1 of each, and so on: of eight lanes, 0, 4, 1, 5, 2, 6, 3, 7.
    #[inline(always)]
    fn interleave_pieces(self) -> Self {
        self
    }

    /// The bits of each lane's value as an `f32`, where the lane is read as an `i32`.
    fn to_float(self) -> Self;

    /// A mask in which bit `i` is set if the two registers' bytes `i` have a bit in common.
    fn meeting_bytes(self, other: Self) -> u64;

    fn is_zero(self) -> bool;

    /// A mask in which bit `i` is set if lane `i` is zero.
    fn zero_lanes(self) -> u32;

    /// Moves the lanes in the mask `lanes` to the front: 0b1010 turns `[a, b, c, d]` into `[b, d, _, _]`.
    fn compress(self, lanes: u32) -> Self;

    /// Adds three bits in each position, and returns the sums and the carries. A carry needs both of `b` and `c`, or
    /// one of them and `self`.
    #[inline(always)]
    fn full_add(self, b: Self, c: Self) -> [Self; 2] {
        let odd = b.xor(c);
        [self.xor(odd), self.and(odd).or(b.and(c))]
    }

    /// Swaps the bits of `other` under `mask` with the bits of `self` that lie `distance` above them: with distance 4
    /// and mask 0x0f, 0xAB and 0xCD become 0xDB and 0xCA. XOR with the difference of two values turns each into the
    /// other.
    #[inline(always)]
    fn swap_bits(self, other: Self, distance: u32, mask: Self) -> [Self; 2] {
        let change = self.shift_right(distance).xor(other).and(mask);
        [self.xor(change.shift_left(distance)), other.xor(change)]
    }
}

/// For each mask of `LANES` lanes, the positions of its set bits: the permutation for [`Register::compress`].
pub(super) const fn members_of_sets<const LANES: usize, const SETS: usize>() -> [[u32; LANES]; SETS] {
    let mut table = [[0; LANES]; SETS];
    let mut set = 0;
    while set < SETS {
        let (mut rest, mut found) = (set, 0);
        while rest != 0 {
            table[set][found] = rest.trailing_zeros();
            rest &= rest - 1;
            found += 1;
        }
        set += 1;
    }
    table
}

/// Implements operations of [`Register`] that are one intrinsic on the two registers.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($($operation:ident => $intrinsic:ident),*) => {$(
        #[inline(always)]
        fn $operation(self, other: Self) -> Self {
            // SAFETY: a value of this type proves that the CPU has the instructions.
            Self(unsafe { $intrinsic(self.0, other.0) })
        }
    )*};
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) use intrinsics;
