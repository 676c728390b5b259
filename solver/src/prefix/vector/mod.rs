//! What the search needs of an instruction set.
//!
//! Each vector type is private to its module, and named only by an entry point that enables its instructions. So
//! its methods can be safe: they run nowhere else.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;

use super::pass::Pass;
use crate::Kernel;

/// The lanes of the widest vector.
pub(super) const MAX_LANES: usize = 16;

/// Lanes of 32 bits. A set of lanes is a `u32` with bit `i` for lane `i`.
pub(super) trait Vector: Copy {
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
    /// By one bit.
    fn shift_right(self) -> Self;

    fn nonzero_lanes(self) -> u32;
    /// Moves `lanes` to the front, in order. The other lanes may hold anything.
    fn compress(self, lanes: u32) -> Self;

    /// By one bit.
    #[inline(always)]
    fn shift_left(self) -> Self {
        self.add(self)
    }

    #[inline(always)]
    fn without_lowest_bit(self) -> Self {
        self.and(self.add(Self::splat(u32::MAX)))
    }
}

/// Runs `pass` on the vectors of `kernel`.
pub(super) fn run<const PATHS: bool>(kernel: Kernel, pass: Pass<PATHS>) {
    match kernel.name() {
        // SAFETY: a `Kernel` proves that the CPU has every feature that its entry point enables.
        #[cfg(target_arch = "x86_64")]
        crate::KernelName::Avx512 => unsafe { avx512::run(pass) },
        // SAFETY: as above.
        #[cfg(target_arch = "x86_64")]
        crate::KernelName::Avx2 => unsafe { avx2::run(pass) },
        // SAFETY: as above.
        #[cfg(target_arch = "aarch64")]
        crate::KernelName::Neon => unsafe { neon::run(pass) },
        _ => portable::run(pass),
    }
}

/// For each set of lanes, its members in order: the shuffle that compresses a vector.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
const fn members<const LANES: usize, const SETS: usize>() -> [[u32; LANES]; SETS] {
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
