//! Bit slices: 512 placements of one quarter, turned so that one AND tests them all against a queen of the other.

use crate::colour::bits::{Bits, Line, WORDS};
use crate::colour::cells::quarter::{Quarter, ROWS_PER_WORD, Row};
use crate::colour::simd::ops::{Register, Simd};

/// The placements in a block.
pub(crate) const BLOCK: usize = 512;

/// Which of a block's placements a bit of a [`Line`] stands for.
#[inline(always)]
pub(crate) fn placement_at(word: usize, bit: usize) -> usize {
    (bit * WORDS + word) % BLOCK
}

/// Up to 512 placements, a bit each.
pub(crate) struct Block {
    /// For each diagonal, the placements that use it.
    pub(crate) users: [Line; 64],
    /// The bits that stand for a placement.
    pub(crate) present: Line,
}

impl Block {
    pub(crate) fn empty() -> Self {
        Self { users: [Line::default(); 64], present: Line::default() }
    }

    /// Slices `words`, which are codes of `quarter`.
    #[inline(always)]
    pub(crate) fn fill<S: Simd>(&mut self, simd: S, quarter: &Quarter, words: &[u32]) {
        let count = words.len() >> (quarter.code_width() - 1);
        for (word, bits) in self.present.0.iter_mut().enumerate() {
            *bits = ((1u64 << ((count + WORDS - 1 - word) / WORDS)) - 1) as u32;
        }
        self.users = [Line::default(); 64];
        for (word, rows) in quarter.rows().rchunks(ROWS_PER_WORD).enumerate() {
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
                self.add_row(simd, row, quarter.column_count(), planes);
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
