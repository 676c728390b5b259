//! Sixteen lanes of AVX-512.

use std::arch::x86_64::*;

use super::ops::Vector;
use crate::prefix::pass::Pass;

#[target_feature(enable = "avx512f,bmi1,bmi2,popcnt")]
pub(super) fn run<const PATHS: bool>(pass: Pass<PATHS>) {
    pass.run::<Avx512>();
}

#[derive(Clone, Copy)]
struct Avx512(__m512i);

impl Vector for Avx512 {
    const LANES: usize = 16;

    #[inline(always)]
    fn splat(value: u32) -> Self {
        // SAFETY: only `run` uses this type, with AVX-512 enabled.
        unsafe { Self(_mm512_set1_epi32(value as i32)) }
    }

    #[inline(always)]
    fn load(from: &[u32]) -> Self {
        // SAFETY: only `run` uses this type, with AVX-512 enabled, and the slice is a whole vector.
        unsafe { Self(_mm512_loadu_si512(from[..Self::LANES].as_ptr().cast())) }
    }

    #[inline(always)]
    fn store(self, to: &mut [u32]) {
        // SAFETY: only `run` uses this type, with AVX-512 enabled, and the slice is a whole vector.
        unsafe { _mm512_storeu_si512(to[..Self::LANES].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: only `run` uses this type, with AVX-512 enabled.
        unsafe { Self(_mm512_and_si512(self.0, other.0)) }
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: only `run` uses this type, with AVX-512 enabled.
        unsafe { Self(_mm512_andnot_si512(other.0, self.0)) }
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: only `run` uses this type, with AVX-512 enabled.
        unsafe { Self(_mm512_or_si512(self.0, other.0)) }
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: only `run` uses this type, with AVX-512 enabled.
        unsafe { Self(_mm512_add_epi32(self.0, other.0)) }
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        // SAFETY: only `run` uses this type, with AVX-512 enabled.
        unsafe { Self(_mm512_min_epu32(self.0, other.0)) }
    }

    #[inline(always)]
    fn shift_right(self) -> Self {
        // SAFETY: only `run` uses this type, with AVX-512 enabled.
        unsafe { Self(_mm512_srli_epi32::<1>(self.0)) }
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u32 {
        // SAFETY: only `run` uses this type, with AVX-512 enabled.
        unsafe { _mm512_test_epi32_mask(self.0, self.0).into() }
    }

    #[inline(always)]
    fn compress(self, lanes: u32) -> Self {
        // On Zen 4, compressing straight to memory is very slow, and the zeroing form waits for the old value of its
        // destination. So this is the merging form, into a register.
        // SAFETY: only `run` uses this type, with AVX-512 enabled.
        unsafe { Self(_mm512_mask_compress_epi32(self.0, lanes as u16, self.0)) }
    }
}
