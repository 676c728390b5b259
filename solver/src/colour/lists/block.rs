//! Bit slices: 512 placements of one quarter, stored with one bit each for every diagonal. One AND then tests them all
//! against a queen of the other quarter.

use crate::colour::bits::{Bits, Line, WORDS};
use crate::colour::cells::quarter::{MAX_COLUMNS, Quarter, ROWS_PER_WORD, Row};
use crate::simd::ops::{Register, Simd};

/// The placements in a block: the bits of a cache line, and of the widest register.
pub(crate) const BLOCK: usize = 512;

/// Which of a block's placements a bit of a [`Line`] stands for. Bit 0 of the 16 words is placements 0 to 15, bit 1 is
/// 16 to 31, and so on: the order that [`transpose_bits`] leaves.
#[inline(always)]
pub(crate) fn placement_at(word: usize, bit: usize) -> usize {
    // `% BLOCK` never wraps: it only tells the compiler the range.
    debug_assert!(word < WORDS && bit < 32);
    (bit * WORDS + word) % BLOCK
}

/// Up to 512 placements, a bit each.
pub(crate) struct Block {
    /// For each diagonal, the placements that use it.
    pub(crate) users: [Line; 64],
    /// The bits that stand for a placement: all of them, unless the block is partly empty.
    pub(crate) present: Line,
    /// Room to transpose one word of the codes in.
    planes: [Line; 32],
}

impl Block {
    pub(crate) fn empty() -> Self {
        Self { users: [Line::default(); 64], present: Line::default(), planes: Default::default() }
    }

    /// Slices `words`, which are codes of `quarter`.
    #[inline(always)]
    pub(crate) fn fill<S: Simd>(&mut self, simd: S, quarter: &Quarter, words: &[u32]) {
        let count = words.len() >> (quarter.code_width() - 1);
        debug_assert!(count <= BLOCK);
        // Word `w` holds placements w, w + 16, and so on. Of 18 placements, words 0 and 1 have two and the rest one.
        for (word, bits) in self.present.0.iter_mut().enumerate() {
            *bits = ((1u64 << ((count + WORDS - 1 - word) / WORDS)) - 1) as u32;
        }
        self.users = [Line::default(); 64];
        for (word, rows) in quarter.rows().rchunks(ROWS_PER_WORD).enumerate() {
            // What is left in it from another block is not `present`.
            let planes = &mut self.planes;
            if quarter.code_width() == 1 {
                let (whole, rest) = words.as_chunks();
                planes.iter_mut().zip(whole).for_each(|(plane, words)| plane.0 = *words);
                // `% 32` wraps on purpose for a full block, whose `rest` is empty.
                planes[whole.len() % 32].0[..rest.len()].copy_from_slice(rest);
            } else {
                copy_one_word(words, word, planes);
            }
            transpose_bits(simd, planes);
            for (&row, planes) in rows.iter().rev().zip(planes.as_chunks().0) {
                add_row(simd, &mut self.users, &self.present, row, quarter.column_count(), planes);
            }
        }
    }
}

/// Adds the queens of `row`. Plane `i` holds bit `i` of each placement's column in that row.
///
/// The placements in column 6 = 0b01_10, say, are those whose high two bits are 1 and whose low two bits are 2.
#[inline(always)]
fn add_row<S: Simd>(simd: S, users: &mut [Line; 64], present: &Line, row: Row, columns: usize, planes: &[Line; 4]) {
    let low = by_value(simd, Bits::load(simd, present), &planes[0], &planes[1]);
    let high = by_value(simd, Bits::splat(simd, !0), &planes[2], &planes[3]);
    // The last `% 4` below never wraps: it removes a bounds check.
    debug_assert!(columns <= MAX_COLUMNS);
    for column in 0..columns {
        let here = Bits::load(simd, &low[column % 4]).and(Bits::load(simd, &high[column / 4 % 4]));
        for diagonal in row.diagonals_at(column) {
            Bits::load(simd, &users[diagonal]).or(here).store(&mut users[diagonal]);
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

/// Transposes the 32 by 32 bit matrix at each word position: bit `j` of line `i` trades places with bit `i` of line
/// `j`. Given 512 codes, line `i` ends up with bit `i` of every code.
///
/// It takes five steps, with `d` = 1, 2, 4, 8 and 16 in any order. Each swaps groups of `d` bits between lines that are
/// `d` apart. They are done in two rounds, so that each round's lines fit in registers.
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

/// Does the steps of [`transpose_bits`] that involve only the `COUNT` planes 0, `APART`, 2 * `APART`, and so on.
#[inline(always)]
fn swap_planes<S: Simd, const COUNT: usize, const APART: usize>(simd: S, planes: &mut [Line], word: usize) {
    let mut registers = [simd.splat(0); COUNT];
    for (at, register) in registers.iter_mut().enumerate() {
        *register = simd.load(&planes[at * APART].0[word..]);
    }
    for step in 0..COUNT.ilog2() {
        let (gap, distance) = (1 << step, (APART as u32) << step);
        // Alternating groups of `distance` ones and zeros: 0x5555_5555 for 1, 0x3333_3333 for 2, 0x0f0f_0f0f for 4.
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

/// Splits the placements in `among` four ways, by the two-bit number that each has in the planes `high` and `low`.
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
