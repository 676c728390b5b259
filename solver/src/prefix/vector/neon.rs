//! Four lanes of NEON.

use std::arch::aarch64::*;

use super::ops::{Vector, members_of_sets};
use crate::prefix::pass::Pass;

static SHUFFLES: [[u32; 4]; 16] = byte_shuffles();

/// NEON shuffles bytes, so each lane number becomes its four byte numbers: lane 2 is 0x0b0a_0908.
const fn byte_shuffles() -> [[u32; 4]; 16] {
    let mut table = members_of_sets();
    let slots = table.as_flattened_mut();
    let mut slot = 0;
    while slot < slots.len() {
        slots[slot] = slots[slot] * 0x0404_0404 + 0x0302_0100;
        slot += 1;
    }
    table
}

#[target_feature(enable = "neon")]
pub(super) fn run<const PATHS: bool>(pass: Pass<PATHS>) {
    pass.run::<Neon>();
}

#[derive(Clone, Copy)]
struct Neon(uint32x4_t);

impl Vector for Neon {
    const LANES: usize = 4;

    #[inline(always)]
    fn splat(value: u32) -> Self {
        // SAFETY: only `run` uses this type, with NEON enabled.
        unsafe { Self(vdupq_n_u32(value)) }
    }

    #[inline(always)]
    fn load(from: &[u32]) -> Self {
        // SAFETY: only `run` uses this type, with NEON enabled, and the slice is a whole vector.
        unsafe { Self(vld1q_u32(from[..Self::LANES].as_ptr())) }
    }

    #[inline(always)]
    fn store(self, to: &mut [u32]) {
        // SAFETY: only `run` uses this type, with NEON enabled, and the slice is a whole vector.
        unsafe { vst1q_u32(to[..Self::LANES].as_mut_ptr(), self.0) }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: only `run` uses this type, with NEON enabled.
        unsafe { Self(vandq_u32(self.0, other.0)) }
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: only `run` uses this type, with NEON enabled.
        unsafe { Self(vbicq_u32(self.0, other.0)) }
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: only `run` uses this type, with NEON enabled.
        unsafe { Self(vorrq_u32(self.0, other.0)) }
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: only `run` uses this type, with NEON enabled.
        unsafe { Self(vaddq_u32(self.0, other.0)) }
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        // SAFETY: only `run` uses this type, with NEON enabled.
        unsafe { Self(vminq_u32(self.0, other.0)) }
    }

    #[inline(always)]
    fn shift_right(self) -> Self {
        // SAFETY: only `run` uses this type, with NEON enabled.
        unsafe { Self(vshrq_n_u32::<1>(self.0)) }
    }

    #[inline(always)]
    fn nonzero_lanes(self) -> u32 {
        // NEON has no instruction for a lane mask. Give each non-zero lane its bit's value, and add the lanes up.
        let bits = Self::load(&[1, 2, 4, 8]);
        // SAFETY: only `run` uses this type, with NEON enabled.
        unsafe { vaddvq_u32(vandq_u32(vtstq_u32(self.0, self.0), bits.0)) }
    }

    #[inline(always)]
    fn compress(self, lanes: u32) -> Self {
        // `& 0xf` changes nothing, as `Stack::store` asserts: it removes a bounds check.
        let shuffle = Self::load(&SHUFFLES[lanes as usize & 0xf]);
        // SAFETY: only `run` uses this type, with NEON enabled.
        unsafe { Self(vreinterpretq_u32_u8(vqtbl1q_u8(vreinterpretq_u8_u32(self.0), vreinterpretq_u8_u32(shuffle.0)))) }
    }
}
