//! Bit slices: 512 placements of one quarter, turned so that one AND tests them all against a queen of the other.

use super::bits::{Bits, Line, WORDS, ones};
use super::quarter::{CODED_ROWS, Code, Diagonals, MAX_COLUMNS, Quarter};
use super::simd::{Register, Simd};

/// The placements in a block.
pub(super) const BLOCK: usize = 512;

/// A code that nothing survives, to pad with: it has two queens in one column.
pub(super) const DEAD_CODE: Code = Code::MAX;

/// Which of a block's placements a bit of a [`Line`] stands for.
#[inline(always)]
pub(super) fn placement_at(word: usize, bit: usize) -> usize {
    (bit * WORDS + word) % BLOCK
}

/// Up to 512 placements, a bit each.
pub(super) struct Block {
    /// For each diagonal, the placements that use it.
    pub(super) users: [Line; 64],
    /// The bits that stand for a placement.
    pub(super) present: Line,
}

impl Block {
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, quarter: &Quarter, codes: &[Code]) -> Self {
        let mut present = Line::default();
        for (word, bits) in present.0.iter_mut().enumerate() {
            *bits = ((1u64 << ((codes.len() + WORDS - 1 - word) / WORDS)) - 1) as u32;
        }
        let mut block = Self { users: [Line::default(); 64], present };
        let planes = bit_planes(simd, codes);
        let (all, present) = (Bits::splat(simd, !0), Bits::load(simd, &present));
        for (row, planes) in quarter.coded_rows().iter().rev().zip(planes.as_chunks::<4>().0) {
            let low = by_value(simd, present, &planes[0], &planes[1]);
            let high = by_value(simd, all, &planes[2], &planes[3]);
            for column in 0..quarter.width() {
                let here = Bits::load(simd, &low[column % 4]).and(Bits::load(simd, &high[column / 4 % 4]));
                for diagonal in row.diagonals_at(column) {
                    Bits::load(simd, &block.users[diagonal]).or(here).store(&mut block.users[diagonal]);
                }
            }
        }
        block
    }
}

/// Transposes `codes`: line `i` holds bit `i` of each.
#[inline(always)]
fn bit_planes<S: Simd>(simd: S, codes: &[Code]) -> [Line; 32] {
    let mut planes = [Line::default(); 32];
    let (whole, rest) = codes.as_chunks();
    for (plane, codes) in planes.iter_mut().zip(whole) {
        plane.0 = *codes;
    }
    if !rest.is_empty() {
        planes[whole.len()].0[..rest.len()].copy_from_slice(rest);
    }
    swap_planes::<S, 16>(simd, &mut planes, 0x0000_ffff);
    swap_planes::<S, 8>(simd, &mut planes, 0x00ff_00ff);
    swap_planes::<S, 4>(simd, &mut planes, 0x0f0f_0f0f);
    swap_planes::<S, 2>(simd, &mut planes, 0x3333_3333);
    swap_planes::<S, 1>(simd, &mut planes, 0x5555_5555);
    planes
}

#[inline(always)]
fn swap_planes<S: Simd, const DISTANCE: usize>(simd: S, planes: &mut [Line; 32], mask: u32) {
    for pair in 0..16 {
        let low = pair / DISTANCE * 2 * DISTANCE + pair % DISTANCE;
        for word in (0..WORDS).step_by(S::LANES) {
            let (a, b) = (simd.load(&planes[low].0[word..]), simd.load(&planes[low + DISTANCE].0[word..]));
            let [a, b] = a.swap_bits(b, DISTANCE as u32, simd.splat(mask));
            a.store(&mut planes[low].0[word..]);
            b.store(&mut planes[low + DISTANCE].0[word..]);
        }
    }
}

/// Splits `among` four ways, by the two-bit number that `low` and `high` spell.
#[inline(always)]
fn by_value<S: Simd>(simd: S, among: Bits<S>, low: &Line, high: &Line) -> [Line; 4] {
    let (low, high) = (Bits::load(simd, low), Bits::load(simd, high));
    let mut lines = [Line::default(); 4];
    among.and_not(high).and_not(low).store(&mut lines[0]);
    among.and_not(high).and(low).store(&mut lines[1]);
    among.and(high).and_not(low).store(&mut lines[2]);
    among.and(high).and(low).store(&mut lines[3]);
    lines
}

/// For each byte of a streamed code, and so for each two of its queens: the placements of a block that they spare.
pub(super) struct Survivors([[Line; 256]; CODED_ROWS / 2]);

impl Survivors {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self([[Line::default(); 256]; CODED_ROWS / 2]))
    }

    /// Fills the entries for the codes of `streamed` that avoid the diagonals in `avoided`.
    #[inline(always)]
    pub(super) fn tabulate<S: Simd>(&mut self, simd: S, block: &Block, streamed: &Quarter, avoided: Diagonals) {
        let mut rows = streamed.coded_rows().iter().rev();
        let mut spared = [[Line::default(); MAX_COLUMNS]; 2];
        for entries in &mut self.0 {
            // A nibble without a row is 0, and spares everything.
            let mut open = [1; 2];
            for (spared, open) in spared.iter_mut().zip(&mut open) {
                spared[0] = block.present;
                let Some(row) = rows.next() else { continue };
                *open = u32::from(streamed.columns() & !row.attacked(avoided));
                for column in ones(*open) {
                    let [rising, falling] = row.diagonals_at(column);
                    let hit = Bits::load(simd, &block.users[rising]).or(Bits::load(simd, &block.users[falling]));
                    Bits::load(simd, &block.present).and_not(hit).store(&mut spared[column % MAX_COLUMNS]);
                }
            }
            for high in ones(open[1]) {
                let by_high = Bits::load(simd, &spared[1][high % MAX_COLUMNS]);
                for low in ones(open[0]) {
                    let by_low = Bits::load(simd, &spared[0][low % MAX_COLUMNS]);
                    by_high.and(by_low).store(&mut entries[(high * MAX_COLUMNS + low) % 256]);
                }
            }
        }
        self.0[0][DEAD_CODE as usize % 256] = Line::default();
    }

    /// The placements that survive the queens in bytes `FROM..TO` of `code`.
    #[inline(always)]
    pub(super) fn of<S: Simd, const FROM: usize, const TO: usize>(&self, simd: S, code: Code) -> Bits<S> {
        let mut survivors = Bits::splat(simd, !0);
        for byte in FROM..TO {
            survivors = survivors.and(Bits::load(simd, &self.0[byte][(code >> (8 * byte)) as usize % 256]));
        }
        survivors
    }
}
