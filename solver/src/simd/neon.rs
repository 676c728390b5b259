//! 128-bit registers, on 64-bit Arm.

use std::arch::aarch64::*;

use super::ops::{Register, Simd, intrinsics, members_of_sets};

#[derive(Clone, Copy)]
pub(crate) struct Neon(pub(super) ());

#[derive(Clone, Copy)]
pub(crate) struct Quad(uint32x4_t);

impl Simd for Neon {
    type Register = Quad;

    const LANES: usize = 4;
    const LOOKUP_BITS: usize = 4;

    #[inline(always)]
    fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "neon")]
        fn enabled<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` came from a `Kernel`, which tested each of these features.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn splat(self, word: u32) -> Quad {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Quad(unsafe { vdupq_n_u32(word) })
    }

    #[inline(always)]
    fn load(self, words: &[u32]) -> Quad {
        // SAFETY: the CPU has the instructions, and the slice is as long as the access.
        Quad(unsafe { vld1q_u32(words[..4].as_ptr()) })
    }

    #[inline(always)]
    fn members(self, lanes: u32) -> Quad {
        static MEMBERS: [[u32; 4]; 16] = members_of_sets();
        // `% 16` never wraps, here or in `compress`: it removes a bounds check.
        debug_assert!(lanes < 16);
        self.load(&MEMBERS[lanes as usize % 16])
    }
}

impl Register for Quad {
    #[inline(always)]
    fn store(self, words: &mut [u32]) {
        // SAFETY: the CPU has the instructions, and the slice is as long as the access.
        unsafe { vst1q_u32(words[..4].as_mut_ptr(), self.0) }
    }

    #[inline(always)]
    fn store_piece(self, _piece: usize, words: &mut [u32]) {
        self.store(words);
    }

    intrinsics! {
        and => vandq_u32,
        or => vorrq_u32,
        xor => veorq_u32,
        and_not => vbicq_u32,
        wrapping_add => vaddq_u32,
        wrapping_sub => vsubq_u32,
        wrapping_mul => vmulq_u32,
        min => vminq_u32
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { vshlq_u32(self.0, vdupq_n_s32(bits as i32)) })
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { vshlq_u32(self.0, vdupq_n_s32(-(bits as i32))) })
    }

    #[inline(always)]
    fn saturating_add_halves(self, other: Self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe {
            vreinterpretq_u32_u16(vqaddq_u16(vreinterpretq_u16_u32(self.0), vreinterpretq_u16_u32(other.0)))
        })
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        unsafe {
            let (a, b) = (vreinterpretq_u8_u32(self.0), vreinterpretq_u8_u32(other.0));
            [Self(vreinterpretq_u32_u8(vzip1q_u8(a, b))), Self(vreinterpretq_u32_u8(vzip2q_u8(a, b)))]
        }
    }

    #[inline(always)]
    fn look_up(self, indexes: Self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { vreinterpretq_u32_u8(vqtbl1q_u8(vreinterpretq_u8_u32(self.0), vreinterpretq_u8_u32(indexes.0))) })
    }

    #[inline(always)]
    fn to_float(self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { vreinterpretq_u32_f32(vcvtq_f32_s32(vreinterpretq_s32_u32(self.0))) })
    }

    #[inline(always)]
    fn meeting_bytes(self, other: Self) -> u64 {
        // Give each byte that meets its bit's value. Three pairwise sums then add up each eight.
        let bits = Neon(()).load(&[0x0804_0201, 0x8040_2010, 0x0804_0201, 0x8040_2010]);
        // SAFETY: a value of this type proves that the CPU has the instructions.
        unsafe {
            let meeting = vtstq_u8(vreinterpretq_u8_u32(self.0), vreinterpretq_u8_u32(other.0));
            let mut sums = vandq_u8(meeting, vreinterpretq_u8_u32(bits.0));
            for _ in 0..3 {
                sums = vpaddq_u8(sums, sums);
            }
            vgetq_lane_u16::<0>(vreinterpretq_u16_u8(sums)).into()
        }
    }

    /// The pairwise maximum folds four lanes into the low two, which are read as one 64-bit number.
    #[inline(always)]
    fn is_zero(self) -> bool {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        unsafe { vgetq_lane_u64::<0>(vreinterpretq_u64_u32(vpmaxq_u32(self.0, self.0))) == 0 }
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        // NEON has no instruction for a lane mask. Give each zero lane its bit's value, and add the lanes up.
        let bits = Neon(()).load(&[1, 2, 4, 8]);
        // SAFETY: a value of this type proves that the CPU has the instructions.
        unsafe { vaddvq_u32(vandq_u32(vceqzq_u32(self.0), bits.0)) }
    }

    #[inline(always)]
    fn compress(self, lanes: u32) -> Self {
        // NEON shuffles bytes, so each lane number becomes its four byte numbers: lane 2 is 0x0b0a_0908.
        static BYTE_ORDERS: [[u32; 4]; 16] = {
            let mut orders = members_of_sets();
            let mut at = 0;
            while at < 64 {
                orders[at / 4][at % 4] = orders[at / 4][at % 4] * 0x0404_0404 + 0x0302_0100;
                at += 1;
            }
            orders
        };
        debug_assert!(lanes < 16);
        self.look_up(Neon(()).load(&BYTE_ORDERS[lanes as usize % 16]))
    }

    #[inline(always)]
    fn full_add(self, b: Self, c: Self) -> [Self; 2] {
        // Where `b` and `c` differ the carry is `self`, and elsewhere it is `b`: one bit select.
        let odd = b.xor(c);
        // SAFETY: a value of this type proves that the CPU has the instructions.
        [self.xor(odd), Self(unsafe { vbslq_u32(odd.0, self.0, b.0) })]
    }
}
