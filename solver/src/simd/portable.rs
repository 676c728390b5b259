//! Plain arrays, which the compiler vectorises as far as the target's baseline allows.

use std::array;
use std::mem::transmute;

use bytemuck::cast;

use super::ops::{Register, Simd, members_of_sets};

#[derive(Clone, Copy)]
pub(crate) struct Portable;

#[derive(Clone, Copy)]
#[repr(align(16))]
pub(crate) struct Words([u32; 4]);

impl Simd for Portable {
    type Register = Words;

    const LANES: usize = 4;
    const LOOKUP_BITS: usize = 1;

    #[inline(never)]
    fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn splat(self, word: u32) -> Words {
        Words([word; 4])
    }

    #[inline(always)]
    fn load(self, words: &[u32]) -> Words {
        Words(words[..4].try_into().expect("the slice has four words"))
    }

    #[inline(always)]
    fn members(self, lanes: u32) -> Words {
        static MEMBERS: [[u32; 4]; 16] = members_of_sets();
        // `% 16` never wraps: it removes a bounds check.
        debug_assert!(lanes < 16);
        self.load(&MEMBERS[lanes as usize % 16])
    }
}

impl Words {
    #[inline(always)]
    fn combine(self, other: Self, operation: impl Fn(u32, u32) -> u32) -> Self {
        let (a, b) = (self.0, other.0);
        Self([operation(a[0], b[0]), operation(a[1], b[1]), operation(a[2], b[2]), operation(a[3], b[3])])
    }
}

macro_rules! lanewise {
    ($($operation:ident => $of_words:expr),*) => {$(
        #[inline(always)]
        fn $operation(self, other: Self) -> Self {
            self.combine(other, $of_words)
        }
    )*};
}

impl Register for Words {
    #[inline(always)]
    fn store(self, words: &mut [u32]) {
        words[..4].copy_from_slice(&self.0);
    }

    #[inline(always)]
    fn store_piece(self, _piece: usize, words: &mut [u32]) {
        self.store(words);
    }

    lanewise! {
        and => |a, b| a & b,
        or => |a, b| a | b,
        xor => |a, b| a ^ b,
        and_not => |a, b| a & !b,
        wrapping_add => u32::wrapping_add,
        wrapping_sub => u32::wrapping_sub,
        wrapping_mul => u32::wrapping_mul,
        min => u32::min
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        self.combine(self, |word, _| word << bits)
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        self.combine(self, |word, _| word >> bits)
    }

    #[inline(always)]
    fn saturating_add_halves(self, other: Self) -> Self {
        let [a, b]: [[u16; 8]; 2] = cast([self.0, other.0]);
        Self(cast::<[u16; 8], _>(array::from_fn(|half| a[half].saturating_add(b[half]))))
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // The compiler does not vectorise this, which halves the speed. So it takes what every such CPU has.
        // SAFETY: those instructions are in the target's baseline. The types have the same size, and any bits are valid.
        unsafe {
            std::cfg_select! {
                all(target_arch = "x86_64", target_feature = "sse2") => {
                    use std::arch::x86_64::{__m128i, _mm_unpackhi_epi8, _mm_unpacklo_epi8};
                    let [a, b] = transmute::<[Self; 2], [__m128i; 2]>([self, other]);
                    transmute::<[__m128i; 2], [Self; 2]>([_mm_unpacklo_epi8(a, b), _mm_unpackhi_epi8(a, b)])
                }
                all(target_arch = "aarch64", target_feature = "neon", target_endian = "little") => {
                    use std::arch::aarch64::{uint8x16_t, uint8x16x2_t, vzipq_u8};
                    let [a, b] = transmute::<[Self; 2], [uint8x16_t; 2]>([self, other]);
                    transmute::<uint8x16x2_t, [Self; 2]>(vzipq_u8(a, b))
                }
                _ => {
                    let bytes = transmute::<[[u32; 4]; 2], [[u8; 16]; 2]>([self.0, other.0].map(|it| it.map(u32::to_le)));
                    let zipped = transmute::<[u8; 32], [[u32; 4]; 2]>(array::from_fn(|at| bytes[at % 2][at / 2]));
                    zipped.map(|words| Self(words.map(u32::from_le)))
                }
            }
        }
    }

    #[inline(always)]
    fn look_up(self, indexes: Self) -> Self {
        let (table, indexes): ([u8; 16], [u8; 16]) = (cast(self.0.map(u32::to_le)), cast(indexes.0));
        Self(cast(indexes.map(|index| table[usize::from(index) % 16])))
    }

    #[inline(always)]
    fn to_float(self) -> Self {
        self.combine(self, |word, _| (word as i32 as f32).to_bits())
    }

    #[inline(always)]
    fn meeting_bytes(self, other: Self) -> u64 {
        // Adding 0x7f carries any of a byte's low bits into its top one. The product then gathers the eight top bits.
        const LOW: u64 = 0x7f7f_7f7f_7f7f_7f7f;
        let gather = |bytes: u64| ((((bytes & LOW) + LOW) | bytes) & !LOW).wrapping_mul(0x0002_0408_1020_4081) >> 56;
        let [low, high] = cast::<_, [u64; 2]>(self.and(other).0.map(u32::to_le)).map(u64::from_le);
        gather(low) | gather(high) << 8
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.0 == [0; 4]
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        (0..4).fold(0, |lanes, lane| lanes | u32::from(self.0[lane] == 0) << lane)
    }

    #[inline(always)]
    fn compress(self, lanes: u32) -> Self {
        let order = Portable.members(lanes).0;
        // `% 4` never wraps: it removes a bounds check.
        debug_assert!(order.iter().all(|&lane| lane < 4));
        Self(array::from_fn(|lane| self.0[order[lane] as usize % 4]))
    }
}
