//! 512-bit registers. The kernel has two variants, with the same results: from Ice Lake and Zen 4 on, `VBMI` looks
//! bytes up in a whole register. Skylake does without.

use std::arch::x86_64::*;

use super::ops::{Register, Simd, intrinsics};

#[derive(Clone, Copy)]
pub(crate) struct Avx512<const VBMI: bool>(pub(super) ());

#[derive(Clone, Copy)]
pub(crate) struct Zmm<const VBMI: bool>(__m512i);

impl<const VBMI: bool> Simd for Avx512<VBMI> {
    type Register = Zmm<VBMI>;

    const LANES: usize = 16;
    const LOOKUP_BITS: usize = if VBMI { 6 } else { 4 };

    #[inline(always)]
    fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,lzcnt,popcnt")]
        fn enabled<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,bmi1,bmi2,lzcnt,popcnt")]
        fn enabled_with_vbmi<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` came from a `Kernel`, which tested each of its variant's features.
        unsafe { if VBMI { enabled_with_vbmi(work) } else { enabled(work) } }
    }

    #[inline(always)]
    fn splat(self, word: u32) -> Zmm<VBMI> {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Zmm(unsafe { _mm512_set1_epi32(word as i32) })
    }

    #[inline(always)]
    fn load(self, words: &[u32]) -> Zmm<VBMI> {
        // SAFETY: the CPU has the instructions, and the slice is as long as the access.
        Zmm(unsafe { _mm512_loadu_si512(words[..16].as_ptr().cast()) })
    }

    #[inline(always)]
    fn members(self, lanes: u32) -> Zmm<VBMI> {
        self.load(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]).compress(lanes)
    }

    #[inline(always)]
    fn prefetch<T>(self, item: *const T) {
        // SAFETY: every x86-64 has the instruction, and it changes nothing and never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(item.cast()) }
    }
}

impl<const VBMI: bool> Register for Zmm<VBMI> {
    #[inline(always)]
    fn store(self, words: &mut [u32]) {
        // SAFETY: the CPU has the instructions, and the slice is as long as the access.
        unsafe { _mm512_storeu_si512(words[..16].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn store_piece(self, piece: usize, words: &mut [u32]) {
        // SAFETY: the CPU has the instructions, and the slice is as long as the access.
        unsafe {
            let piece = match piece {
                0 => _mm512_castsi512_si128(self.0),
                1 => _mm512_extracti32x4_epi32::<1>(self.0),
                2 => _mm512_extracti32x4_epi32::<2>(self.0),
                _ => _mm512_extracti32x4_epi32::<3>(self.0),
            };
            _mm_storeu_si128(words[..4].as_mut_ptr().cast(), piece);
        }
    }

    intrinsics! {
        and => _mm512_and_si512,
        or => _mm512_or_si512,
        xor => _mm512_xor_si512,
        wrapping_add => _mm512_add_epi32,
        wrapping_sub => _mm512_sub_epi32,
        wrapping_mul => _mm512_mullo_epi32,
        min => _mm512_min_epu32,
        saturating_add_halves => _mm512_adds_epu16
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { _mm512_andnot_si512(other.0, self.0) })
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { _mm512_sll_epi32(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { _mm512_srl_epi32(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        unsafe { [Self(_mm512_unpacklo_epi8(self.0, other.0)), Self(_mm512_unpackhi_epi8(self.0, other.0))] }
    }

    #[inline(always)]
    fn look_up(self, indexes: Self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe {
            if VBMI { _mm512_permutexvar_epi8(indexes.0, self.0) } else { _mm512_shuffle_epi8(self.0, indexes.0) }
        })
    }

    #[inline(always)]
    fn interleave_pieces(self) -> Self {
        let order = Avx512::<VBMI>(()).load(&[0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15]);
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { _mm512_permutexvar_epi32(order.0, self.0) })
    }

    #[inline(always)]
    fn to_float(self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { _mm512_castps_si512(_mm512_cvtepi32_ps(self.0)) })
    }

    #[inline(always)]
    fn meeting_bytes(self, other: Self) -> u64 {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        unsafe { _mm512_test_epi8_mask(self.0, other.0) }
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        unsafe { _mm512_test_epi32_mask(self.0, self.0) == 0 }
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        unsafe { _mm512_testn_epi32_mask(self.0, self.0).into() }
    }

    #[inline(always)]
    fn compress(self, lanes: u32) -> Self {
        // The merging form, into a register. On Zen 4 and 5 the zeroing form waits for the old value of its destination,
        // and on Zen 4 compressing straight to memory is very slow.
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { _mm512_mask_compress_epi32(self.0, lanes as u16, self.0) })
    }

    #[inline(always)]
    fn full_add(self, b: Self, c: Self) -> [Self; 2] {
        // Truth tables: bit `4a + 2b + c` is the result for a, b and c. 0x96 has bits 1, 2, 4 and 7, where an odd
        // number of them are set, and 0xe8 has bits 3, 5, 6 and 7, where two or more are.
        const PARITY: i32 = 0x96;
        const MAJORITY: i32 = 0xe8;
        // SAFETY: a value of this type proves that the CPU has the instructions.
        unsafe {
            [
                Self(_mm512_ternarylogic_epi32::<PARITY>(self.0, b.0, c.0)),
                Self(_mm512_ternarylogic_epi32::<MAJORITY>(self.0, b.0, c.0)),
            ]
        }
    }
}
