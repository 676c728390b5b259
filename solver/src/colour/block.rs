//! Bit slices: 512 placements of one quarter, turned so that one AND tests them all against a queen of the other.

use super::bits::{Bits, Line, WORDS, ones};
use super::code::{MAX_BYTES, ROWS_A_WORD};
use super::quarter::{Diagonals, MAX_COLUMNS, Quarter, Row};
use super::simd::{Register, Simd};

/// The placements in a block.
pub(super) const BLOCK: usize = 512;

/// No placement survives a code that starts with this word, to pad with: it has two queens in one column.
pub(super) const DEAD_WORD: u32 = 0xff;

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
    pub(super) fn empty() -> Self {
        Self { users: [Line::default(); 64], present: Line::default() }
    }

    /// Slices `words`, which are codes of `quarter`.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(&mut self, simd: S, quarter: &Quarter, words: &[u32]) {
        let count = words.len() >> (quarter.code_width() - 1);
        for (word, bits) in self.present.0.iter_mut().enumerate() {
            *bits = ((1u64 << ((count + WORDS - 1 - word) / WORDS)) - 1) as u32;
        }
        self.users = [Line::default(); 64];
        for (word, rows) in quarter.rows().rchunks(ROWS_A_WORD).enumerate() {
            let mut planes = [Line::default(); 32];
            if quarter.code_width() == 1 {
                let (whole, rest) = words.as_chunks();
                planes.iter_mut().zip(whole).for_each(|(plane, words)| plane.0 = *words);
                planes[whole.len() % 32].0[..rest.len()].copy_from_slice(rest);
            } else {
                copy_one_word(words, word, &mut planes);
            }
            transpose_bits(simd, &mut planes);
            for (&row, planes) in rows.iter().rev().zip(planes.as_chunks().0) {
                self.add_row(simd, row, quarter.width(), planes);
            }
        }
    }

    /// Adds the queens of `row`, given the four bit planes of their columns.
    #[inline(always)]
    fn add_row<S: Simd>(&mut self, simd: S, row: Row, columns: usize, planes: &[Line; 4]) {
        let low = by_value(simd, Bits::load(simd, &self.present), &planes[0], &planes[1]);
        let high = by_value(simd, Bits::splat(simd, !0), &planes[2], &planes[3]);
        for column in 0..columns {
            let here = Bits::load(simd, &low[column % 4]).and(Bits::load(simd, &high[column / 4 % 4]));
            for diagonal in row.diagonals_at(column) {
                Bits::load(simd, &self.users[diagonal]).or(here).store(&mut self.users[diagonal]);
            }
        }
    }
}

/// Copies one of the two words of each code. Inlined, it would become slow vector gathers.
#[inline(never)]
fn copy_one_word(words: &[u32], word: usize, lines: &mut [Line; 32]) {
    for (line, codes) in lines.iter_mut().zip(words.as_chunks::<2>().0.chunks(WORDS)) {
        line.0.iter_mut().zip(codes).for_each(|(slot, code)| *slot = if word == 0 { code[0] } else { code[1] });
    }
}

/// Within each word, swaps the line's number with the bit's: line `i` gets bit `i` of every code.
#[inline(always)]
fn transpose_bits<S: Simd>(simd: S, planes: &mut [Line; 32]) {
    for word in (0..WORDS).step_by(S::LANES) {
        for first in 0..8 {
            swap_planes::<S, 4, 8>(simd, &mut planes[first..], word);
        }
        for first in 0..4 {
            swap_planes::<S, 8, 1>(simd, &mut planes[8 * first..], word);
        }
    }
}

/// Does, in registers, the steps of the transposition that stay among `COUNT` planes that lie `APART`.
#[inline(always)]
fn swap_planes<S: Simd, const COUNT: usize, const APART: usize>(simd: S, planes: &mut [Line], word: usize) {
    let mut registers = [simd.splat(0); COUNT];
    for (at, register) in registers.iter_mut().enumerate() {
        *register = simd.load(&planes[at * APART].0[word..]);
    }
    for step in 0..COUNT.ilog2() {
        let (gap, distance) = (1 << step, (APART as u32) << step);
        let low_bits = simd.splat(u32::MAX / ((1 << distance) + 1));
        for pair in 0..COUNT / 2 {
            let low = pair / gap * 2 * gap + pair % gap;
            [registers[low], registers[low + gap]] = registers[low].swap_bits(registers[low + gap], distance, low_bits);
        }
    }
    for (at, register) in registers.iter().enumerate() {
        register.store(&mut planes[at * APART].0[word..]);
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
pub(super) struct Survivors {
    tables: [[Line; 256]; MAX_BYTES],
    pub(super) block: Block,
}

impl Survivors {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self { tables: [[Line::default(); 256]; MAX_BYTES], block: Block::empty() })
    }

    /// Fills the entries for the codes of `streamed` that avoid the diagonals in `avoided`.
    #[inline(always)]
    pub(super) fn tabulate<S: Simd>(&mut self, simd: S, streamed: &Quarter, avoided: Diagonals) {
        let block = &self.block;
        let mut rows = streamed.rows().iter().rev();
        let mut spared = [[Line::default(); MAX_COLUMNS]; 2];
        for entries in &mut self.tables {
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
        self.tables[0][DEAD_WORD as usize] = Line::default();
    }

    /// The placements that survive the queens in bytes `FROM..TO` of the code in `words`.
    #[inline(always)]
    pub(super) fn of<S: Simd, const FROM: usize, const TO: usize>(&self, simd: S, words: &[u32]) -> Bits<S> {
        let mut survivors = Bits::splat(simd, !0);
        for pair in FROM..TO {
            let byte = (words[pair / 4] >> (8 * (pair % 4))) as usize % 256;
            survivors = survivors.and(Bits::load(simd, &self.tables[pair][byte]));
        }
        survivors
    }
}
