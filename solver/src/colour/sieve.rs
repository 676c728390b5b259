//! Separates the placements that use one diagonal from those that do not.

use super::quarter::{Code, Quarter};
use super::simd::{MAX_LANES, Register, Simd, store_lanes};

/// The room that an output needs beyond its input's length, because whole registers are stored.
pub(super) const SLACK: usize = MAX_LANES;

/// A test for one diagonal, on the codes of one quarter.
#[derive(Clone, Copy, Default)]
pub(super) struct Sieve {
    /// The column where the diagonal crosses each row.
    crossings: Code,
    /// 1 in the nibble of each row that it crosses.
    crossed: Code,
}

/// What became of one register of input: how many codes were kept before it, and which of its own.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    kept_before: u32,
    lanes: u32,
}

impl Sieve {
    /// A sieve for every diagonal.
    pub(super) fn all(quarter: &Quarter) -> [Self; 64] {
        let mut sieves = [Self::default(); 64];
        for (nibble, row) in quarter.coded_rows().iter().rev().enumerate() {
            for column in 0..quarter.width() {
                for diagonal in row.diagonals_at(column) {
                    sieves[diagonal].crossings |= (column as Code) << (4 * nibble);
                    sieves[diagonal].crossed |= 1 << (4 * nibble);
                }
            }
        }
        sieves
    }

    /// A bit for each of `codes` that avoids the diagonal. Only a nibble that matches its crossing borrows.
    #[inline(always)]
    fn avoiders<S: Simd>(self, simd: S, codes: S::Register) -> u32 {
        let distances = codes.xor(simd.splat(self.crossings));
        let borrows = distances.wrapping_sub(simd.splat(self.crossed)).and_not(distances);
        borrows.and(simd.splat(self.crossed << 3)).zero_lanes()
    }

    /// Copies the codes that avoid the diagonal to `kept`, and returns how many they are.
    #[inline(always)]
    pub(super) fn filter<S: Simd>(self, simd: S, codes: &[Code], kept: &mut [Code]) -> usize {
        let mut count = 0;
        let registers = codes.chunks_exact(S::LANES);
        let (last, last_lanes) = load_partly(simd, registers.remainder());
        for codes in registers {
            let codes = simd.load(codes);
            count += store_lanes(codes, self.avoiders(simd, codes), &mut kept[count..]);
        }
        count + store_lanes(last, self.avoiders(simd, last) & last_lanes, &mut kept[count..])
    }

    /// Like [`Sieve::filter`], and translates `bounds`, which are positions in `codes`, to positions in `kept`.
    #[inline(always)]
    pub(super) fn filter_runs<S: Simd>(
        self,
        simd: S,
        (codes, bounds): (&[Code], &[u32]),
        (kept, kept_bounds): (&mut [Code], &mut [u32]),
        marks: &mut [Mark],
    ) -> usize {
        let mut count = 0;
        let registers = codes.chunks_exact(S::LANES);
        let (last, last_lanes) = load_partly(simd, registers.remainder());
        for (codes, mark) in registers.zip(&mut *marks) {
            let codes = simd.load(codes);
            *mark = Mark { kept_before: count as u32, lanes: self.avoiders(simd, codes) };
            count += store_lanes(codes, mark.lanes, &mut kept[count..]);
        }
        let lanes = self.avoiders(simd, last) & last_lanes;
        marks[codes.len() / S::LANES] = Mark { kept_before: count as u32, lanes };
        for (&bound, kept_bound) in bounds.iter().zip(kept_bounds) {
            let mark = marks[bound as usize / S::LANES];
            *kept_bound = mark.kept_before + (mark.lanes & ((1 << (bound as usize % S::LANES)) - 1)).count_ones();
        }
        count + store_lanes(last, lanes, &mut kept[count..])
    }

    /// Moves the codes that use the diagonal to the front, and returns how many they are.
    #[inline(always)]
    pub(super) fn partition<S: Simd>(self, simd: S, codes: &mut [Code], scratch: &mut [Code]) -> usize {
        let (mut users, mut others) = (0, 0);
        let whole = codes.len() / S::LANES * S::LANES;
        for at in (0..whole).step_by(S::LANES) {
            let register = simd.load(&codes[at..]);
            let avoiders = self.avoiders(simd, register);
            users += store_lanes(register, avoiders ^ ((1 << S::LANES) - 1), &mut codes[users..]);
            others += store_lanes(register, avoiders, &mut scratch[others..]);
        }
        for at in whole..codes.len() {
            let code = codes[at];
            let avoids = self.avoiders(simd, simd.splat(code)) as usize & 1;
            (codes[users], scratch[others]) = (code, code);
            users += 1 - avoids;
            others += avoids;
        }
        codes[users..].copy_from_slice(&scratch[..others]);
        users
    }
}

/// Loads fewer codes than a register holds, and returns the lanes that they fill too.
#[inline(always)]
fn load_partly<S: Simd>(simd: S, codes: &[Code]) -> (S::Register, u32) {
    let mut padded = [0; MAX_LANES];
    padded[..codes.len()].copy_from_slice(codes);
    (simd.load(&padded), (1 << codes.len()) - 1)
}
