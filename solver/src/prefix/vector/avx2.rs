//! Eight lanes of AVX2.

use std::arch::x86_64::*;

use super::ops::{Vector, members_of_sets};
use crate::prefix::pass::Pass;

/// Aligned so that no shuffle straddles two cache lines.
#[repr(align(32))]
struct Shuffles([[u32; 8]; 256]);

static SHUFFLES: Shuffles = Shuffles(members_of_sets());

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub(super) fn run<const PATHS: bool>(pass: Pass<PATHS>) {
    pass.run::<Avx2>();
}

#[derive(Clone, Copy)]
struct Avx2(__m256i);

impl Vector for Avx2 {
    const LANES: usize = 8;

    #[inline(always)]
    fn splat(value: u32) -> Self {
        // SAFETY: only `run` uses this type, with AVX2 enabled.
        unsafe { Self(_mm256_set1_epi32(value as i32)) }
    }

    #[inline(always)]
    fn load(from: &[u32]) -> Self {
        // SAFETY: only `run` uses this type, with AVX2 enabled, and the slice is a whole vector.
        unsafe { Self(_mm256_loadu_si256(from[..Self::LANES].as_ptr().cast())) }
    }

    #[inline(always)]
    fn store(self, to: &mut [u32]) {
        // SAFETY: only `run` uses this type, with AVX2 enabled, and the slice is a whole vector.
        unsafe { _mm256_storeu_si256(to[..Self::LANES].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: only `run` uses this type, with AVX2 enabled.
        unsafe { Self(_mm256_and_si256(self.0, other.0)) }
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: only `run` uses this type, with AVX2 enabled.
        unsafe { Self(_mm256_andnot_si256(other.0, self.0)) }
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: only `run` uses this type, with AVX2 enabled.
        unsafe { Self(_mm256_or_si256(self.0, other.0)) }
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: only `run` uses this type, with AVX2 enabled.
        unsafe { Self(_mm256_add_epi32(self.0, other.0)) }
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        // SAFETY: only `run` uses this type, with AVX2 enabled.
        unsafe { Self(_mm256_min_epu32(self.0, other.0)) }
    }

    #[inline(always)]
    fn shift_right(self) -> Self {
        // SAFETY: only `run` uses this type, with AVX2 enabled.
        unsafe { Self(_mm256_srli_epi32::<1>(self.0)) }
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u32 {
        // SAFETY: only `run` uses this type, with AVX2 enabled.
        unsafe {
            _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(self.0, _mm256_setzero_si256()))) as u32 ^ 0xff
        }
    }

    #[inline(always)]
    fn compress(self, lanes: u32) -> Self {
        // `& 0xff` changes nothing, as `Stack::store` asserts: it removes a bounds check.
        let shuffle = Self::load(&SHUFFLES.0[lanes as usize & 0xff]);
        // SAFETY: only `run` uses this type, with AVX2 enabled.
        unsafe { Self(_mm256_permutevar8x32_epi32(self.0, shuffle.0)) }
    }
}
