//! One lane, in plain Rust. It has no branch to mispredict, which is most of what a recursive search costs.

use super::ops::Vector;
use crate::prefix::pass::Pass;

pub(super) fn run<const PATHS: bool>(pass: Pass<PATHS>) {
    pass.run::<Scalar>();
}

#[derive(Clone, Copy)]
struct Scalar(u32);

impl Vector for Scalar {
    const LANES: usize = 1;

    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self(value)
    }

    #[inline(always)]
    fn load(from: &[u32]) -> Self {
        Self(from[0])
    }

    #[inline(always)]
    fn store(self, to: &mut [u32]) {
        to[0] = self.0;
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[inline(always)]
    fn shift_right(self) -> Self {
        Self(self.0 >> 1)
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u32 {
        (self.0 != 0).into()
    }

    #[inline(always)]
    fn compress(self, _lanes: u32) -> Self {
        self
    }
}
