//! The vector operations that the colour method is written in.

/// The most 32-bit lanes that a register has.
pub(crate) const MAX_LANES: usize = 16;

/// An instruction set. Holding a value proves that the CPU has it.
pub(crate) trait Simd: Copy {
    type Register: Register;

    /// The 32-bit lanes of a register: 4, 8 or 16.
    const LANES: usize;

    /// Runs `work` with the instruction set enabled. Mark the closure `#[inline(always)]`.
    fn enter<T>(self, work: impl FnOnce() -> T) -> T;

    fn splat(self, word: u32) -> Self::Register;

    /// Reads the first `LANES` words.
    fn load(self, words: &[u32]) -> Self::Register;

    /// The numbers of the lanes that have a bit in `lanes`, in order. What follows them is unspecified.
    fn members(self, lanes: u32) -> Self::Register;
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

    fn wrapping_sub(self, other: Self) -> Self;
    fn shift_left(self, bits: u32) -> Self;
    fn shift_right(self, bits: u32) -> Self;

    /// Adds 16-bit halves, stopping at `u16::MAX`.
    fn saturating_add_halves(self, other: Self) -> Self;

    /// Within each 128 bits, alternates the 16-bit halves of the two registers: the first eight, then the rest.
    fn zip_halves(self, other: Self) -> [Self; 2];

    fn is_zero(self) -> bool;

    /// A bit for each lane that is zero.
    fn zero_lanes(self) -> u32;

    /// Moves the lanes that have a bit in `lanes` to the front. What follows them is unspecified.
    fn compress(self, lanes: u32) -> Self;

    /// Adds three bits in each position, and returns the sums and the carries.
    #[inline(always)]
    fn full_add(self, b: Self, c: Self) -> [Self; 2] {
        let odd = b.xor(c);
        [self.xor(odd), self.and(odd).or(b.and(c))]
    }

    /// Trades the bits of `other` under `mask` for the bits of `self` that lie `distance` above it.
    #[inline(always)]
    fn swap_bits(self, other: Self, distance: u32, mask: Self) -> [Self; 2] {
        let change = self.shift_right(distance).xor(other).and(mask);
        [self.xor(change.shift_left(distance)), other.xor(change)]
    }
}

/// For each set of `LANES` lanes, its members in order: what [`Register::compress`] permutes by.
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
