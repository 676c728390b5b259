//! The vector operations that the search is written in.

/// The lanes of the widest vector.
pub(crate) const MAX_LANES: usize = 16;

/// Lanes of 32 bits. A set of lanes is a `u32` with bit `i` for lane `i`.
pub(crate) trait Vector: Copy {
    const LANES: usize;

    fn splat(value: u32) -> Self;
    /// Panics if `from` is shorter than a vector.
    fn load(from: &[u32]) -> Self;
    /// Panics if `to` is shorter than a vector.
    fn store(self, to: &mut [u32]);

    fn and(self, other: Self) -> Self;
    /// `self & !other`.
    fn and_not(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    /// Wraps around.
    fn add(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    /// Shifts each lane by one bit.
    fn shift_right(self) -> Self;

    fn nonzero_lanes(self) -> u32;
    /// Moves `lanes` to the front, in order: 0b1010 turns `[a, b, c, d]` into `[b, d, _, _]`.
    fn compress(self, lanes: u32) -> Self;

    /// Shifts each lane by one bit, by adding it to itself.
    #[inline(always)]
    fn shift_left(self) -> Self {
        self.add(self)
    }

    /// `x & (x - 1)` in each lane: 0b1010 & 0b1001 = 0b1000. Adding `u32::MAX` wraps on purpose, to subtract 1.
    #[inline(always)]
    fn without_lowest_bit(self) -> Self {
        self.and(self.add(Self::splat(u32::MAX)))
    }
}

/// For each set of lanes, its members in order: the shuffle that compresses a vector.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) const fn members_of_sets<const LANES: usize, const SETS: usize>() -> [[u32; LANES]; SETS] {
    let mut table = [[0; LANES]; SETS];
    let mut set = 0;
    while set < SETS {
        let (mut rest, mut slot) = (set, 0);
        while rest != 0 {
            table[set][slot] = rest.trailing_zeros();
            rest &= rest - 1;
            slot += 1;
        }
        set += 1;
    }
    table
}
