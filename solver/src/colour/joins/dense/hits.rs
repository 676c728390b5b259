//! Adds to the table for each set bit of a few lines, one cell at a time.

use crate::colour::bits::{Bits, Line, WORDS};
use crate::colour::cells::table::{Cell, Table};
use crate::colour::lists::block::placement_at;
use crate::simd::ops::Simd;

/// The most hits that are collected before they are recorded.
pub(super) const MAX_HITS: usize = 128;

/// A *hit* is a line with a bit for some of a block's placements, and the index of a streamed column set.
pub(super) struct Hits {
    pub(super) lines: [Line; MAX_HITS],
    pub(super) indexes: [u16; MAX_HITS],
    /// What each bit adds to its cell.
    worth: u32,
    /// The hits that have bits left: a hit's number in the high 16 bits, and a mask of the non-zero words of its
    /// line in the low 16. Hit 3 with bits in words 0 and 2 is 0x0003_0005.
    pending: [u32; MAX_HITS],
    /// The cells of recorded bits. They are scattered over the table, so they wait here while they are fetched.
    fetched: Vec<Cell>,
}

impl Hits {
    pub(super) fn new() -> Box<Self> {
        let lines = [Line::default(); MAX_HITS];
        Box::new(Self { lines, indexes: [0; MAX_HITS], worth: 0, pending: [0; MAX_HITS], fetched: Vec::new() })
    }

    /// Begins a join in which each bit is worth so much. A join that was cancelled may have left cells behind.
    pub(super) fn begin(&mut self, worth: u32) {
        self.worth = worth;
        self.fetched.clear();
    }

    /// Adds the last call's bits to `table`, and fetches the cell of each bit of `hits`. Each round
    /// takes one bit from every pending hit, because a loop over one hit's would end at an unpredictable branch.
    #[inline(always)]
    pub(super) fn record(
        &mut self,
        simd: impl Simd,
        hits: impl Iterator<Item = usize>,
        block: &[u16],
        table: &mut Table,
    ) {
        self.add_fetched(table);
        let mut count = 0;
        for hit in hits {
            // No `%` in this function ever wraps: they remove bounds checks.
            let words = Bits::load(simd, &self.lines[hit % MAX_HITS]).occupied_words();
            self.pending[count % MAX_HITS] = (hit as u32) << 16 | words;
            count += 1;
        }
        while count > 0 {
            for at in 0..std::mem::take(&mut count) {
                let pending = self.pending[at];
                debug_assert!(((pending >> 16) as usize) < MAX_HITS && pending as u16 != 0 && count < MAX_HITS);
                let (hit, word) = ((pending >> 16) as usize % MAX_HITS, pending.trailing_zeros() as usize % WORDS);
                let bits = &mut self.lines[hit].0[word];
                let sliced = block[placement_at(word, bits.trailing_zeros() as usize)].into();
                let cell = Cell { sliced, streamed: self.indexes[hit].into() };
                table.prefetch(simd, cell);
                // Clear that bit, and the word's bit in `pending` if it was the last.
                *bits &= bits.wrapping_sub(1);
                let pending = pending ^ u32::from(*bits == 0) << word;
                // Always written, but kept only if bits are left. That avoids a branch.
                self.pending[count % MAX_HITS] = pending;
                count += usize::from(pending as u16 != 0);
                self.fetched.push(cell);
            }
        }
    }

    /// It has to follow the last [`Hits::record`].
    #[inline(always)]
    pub(super) fn add_fetched(&mut self, table: &mut Table) {
        for &cell in &self.fetched {
            table.add(cell, self.worth);
        }
        self.fetched.clear();
    }
}
