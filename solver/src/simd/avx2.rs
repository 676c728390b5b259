//! 256-bit registers, on x86-64 since Haswell and Zen.

use std::arch::x86_64::*;

use super::ops::{Register, Simd, intrinsics, members_of_sets};

#[derive(Clone, Copy)]
pub(crate) struct Avx2(pub(super) ());

#[derive(Clone, Copy)]
pub(crate) struct Ymm(__m256i);

impl Simd for Avx2 {
    type Register = Ymm;

    const LANES: usize = 8;
    const LOOKUP_BITS: usize = 4;

    #[inline(always)]
    fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn enabled<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` came from a `Kernel`, which tested each of these features.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn splat(self, word: u32) -> Ymm {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Ymm(unsafe { _mm256_set1_epi32(word as i32) })
    }

    #[inline(always)]
    fn load(self, words: &[u32]) -> Ymm {
        // SAFETY: the CPU has the instructions, and the slice is as long as the access.
        Ymm(unsafe { _mm256_loadu_si256(words[..8].as_ptr().cast()) })
    }

    #[inline(always)]
    fn members(self, lanes: u32) -> Ymm {
        #[repr(align(32))]
        struct Members([[u32; 8]; 256]);
        static MEMBERS: Members = Members(members_of_sets());
        // `% 256` never wraps: it removes a bounds check.
        debug_assert!(lanes < 256);
        self.load(&MEMBERS.0[lanes as usize % 256])
    }

    #[inline(always)]
    fn prefetch<T>(self, item: *const T) {
        // SAFETY: every x86-64 has the instruction, and it changes nothing and never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(item.cast()) }
    }
}

impl Register for Ymm {
    #[inline(always)]
    fn store(self, words: &mut [u32]) {
        // SAFETY: the CPU has the instructions, and the slice is as long as the access.
        unsafe { _mm256_storeu_si256(words[..8].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn store_piece(self, piece: usize, words: &mut [u32]) {
        // SAFETY: the CPU has the instructions, and the slice is as long as the access.
        unsafe {
            let piece = if piece == 0 { _mm256_castsi256_si128(self.0) } else { _mm256_extracti128_si256::<1>(self.0) };
            _mm_storeu_si128(words[..4].as_mut_ptr().cast(), piece);
        }
    }

    intrinsics! {
        and => _mm256_and_si256,
        or => _mm256_or_si256,
        xor => _mm256_xor_si256,
        wrapping_add => _mm256_add_epi32,
        wrapping_sub => _mm256_sub_epi32,
        wrapping_mul => _mm256_mullo_epi32,
        look_up => _mm256_shuffle_epi8,
        min => _mm256_min_epu32,
        saturating_add_halves => _mm256_adds_epu16
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { _mm256_sll_epi32(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { _mm256_srl_epi32(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        unsafe { [Self(_mm256_unpacklo_epi8(self.0, other.0)), Self(_mm256_unpackhi_epi8(self.0, other.0))] }
    }

    #[inline(always)]
    fn interleave_pieces(self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { _mm256_permutevar8x32_epi32(self.0, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)) })
    }

    #[inline(always)]
    fn to_float(self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { _mm256_castps_si256(_mm256_cvtepi32_ps(self.0)) })
    }

    #[inline(always)]
    fn meeting_bytes(self, other: Self) -> u64 {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        let apart = unsafe { _mm256_movemask_epi8(_mm256_cmpeq_epi8(self.and(other).0, _mm256_setzero_si256())) };
        (!apart as u32).into()
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        unsafe { _mm256_testz_si256(self.0, self.0) != 0 }
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        unsafe { _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(self.0, _mm256_setzero_si256()))) as u32 }
    }

    #[inline(always)]
    fn compress(self, lanes: u32) -> Self {
        let order = Avx2(()).members(lanes);
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { _mm256_permutevar8x32_epi32(self.0, order.0) })
    }
}
