//! The sparse join, for a colour where few pairs survive: it finds each one, and adds 1 to its cell.
//!
//! The stream is in order of its codes, so neighbours share the look-ups of their first queens.

use std::ops::Range;

use super::input::JoinInput;
use super::survivors::Survivors;
use super::walk::{BUFFER_PER_WORD, Visitor, walk};
use crate::cancel::Cancelled;
use crate::colour::bits::{Line, WORDS};
use crate::colour::cells::quarter::Diagonals;
use crate::colour::cells::table::{Cell, Table};
use crate::colour::lists::block::placement_at;
use crate::colour::lists::code::code;
use crate::colour::lists::set_index::SetIndexer;
use crate::colour::lists::sieve::{SLACK, Sieve};
use crate::colour::simd::ops::Simd;

/// The most hits that are collected before their survivors are recorded. [`Hits::find`] stops when a group of 64 might
/// not fit, so it collects more than 64 unless the stream ends.
const MAX_HITS: usize = 128;

/// Adds the pairs of `input` to `table`.
pub(super) fn join<S: Simd>(
    input: &mut JoinInput<'_, S>,
    buffer: &mut [u32],
    table: &mut Table,
) -> Result<(), Cancelled> {
    let (tree, stream) = (input.tree, input.stream);
    let (sieve, indexer) = (Sieve::new(&input.streamed.quarter), SetIndexer::new(input.streamed));
    let mut join = SparseJoin { input, sieve, indexer, table, hits: Hits::new() };
    for words in stream.words.chunks((buffer.len() / BUFFER_PER_WORD).next_multiple_of(2)) {
        walk(&mut join, &tree.nodes, words, 0, buffer)?;
    }
    Ok(())
}

struct SparseJoin<'a, 'b, S> {
    input: &'a mut JoinInput<'b, S>,
    sieve: Sieve,
    /// For the streamed codes.
    indexer: SetIndexer,
    table: &'a mut Table,
    hits: Hits,
}

impl<S: Simd> Visitor for SparseJoin<'_, '_, S> {
    type Stream<'a> = &'a [u32];

    fn buffer_for(words: &[u32]) -> Option<usize> {
        (!words.is_empty()).then_some(words.len() + SLACK)
    }

    fn filter<'a>(&mut self, words: &[u32], diagonal: usize, buffer: &'a mut [u32]) -> (&'a [u32], &'a mut [u32]) {
        let kept = self.sieve.filter(self.input.simd, diagonal, words, buffer);
        let (kept, buffer) = buffer.split_at_mut(kept);
        (kept, buffer)
    }

    fn join(&mut self, words: &[u32], block: Range<usize>, avoided: Diagonals) -> Result<(), Cancelled> {
        self.input.load_block(block.clone(), avoided)?;
        let block = &self.input.tree.indexes[block];
        match self.input.streamed.quarter.rows().len() {
            0..=6 => self.scan::<1, 2, 3>(words, block),
            7..=8 => self.scan::<1, 3, 4>(words, block),
            _ => self.scan::<2, 3, 6>(words, block),
        }
        Ok(())
    }
}

impl<S: Simd> SparseJoin<'_, '_, S> {
    /// Joins codes of `WIDTH` words and `BYTES` bytes. The low `FRESH` bytes are looked up for every code, and the
    /// others once for a group of neighbours that share them.
    fn scan<const WIDTH: usize, const FRESH: usize, const BYTES: usize>(&mut self, words: &[u32], block: &[u16]) {
        let (simd, survivors) = (self.input.simd, &*self.input.survivors);
        let (hits, indexer, table) = (&mut self.hits, &self.indexer, &mut *self.table);
        let mut stream = words.as_chunks::<WIDTH>().0;
        simd.enter(
            #[inline(always)]
            move || {
                while !stream.is_empty() {
                    let count = hits.find::<S, WIDTH, FRESH, BYTES>(simd, survivors, &mut stream);
                    // `min` changes nothing: it removes the bounds checks.
                    debug_assert!(count <= MAX_HITS);
                    for hit in 0..count.min(MAX_HITS) {
                        let survivors = survivors.of::<S, 0, BYTES>(simd, &hits.codes[hit]);
                        survivors.store(&mut hits.lines[hit]);
                        hits.pending[hit] = (hit as u32) << 16 | survivors.occupied_words();
                        hits.indexes[hit] = indexer.of::<WIDTH>(code(&hits.codes[hit]));
                    }
                    hits.record(count, block, table);
                }
            },
        );
    }
}

/// A *hit* is a streamed code that has survivors in the block.
struct Hits {
    codes: [[u32; 2]; MAX_HITS],
    /// The indexes of their column sets.
    indexes: [u16; MAX_HITS],
    /// The survivors that are still to be recorded.
    lines: [Line; MAX_HITS],
    /// The hits that have survivors left: a hit's number in the high 16 bits, and a mask of the non-zero words of its
    /// line in the low 16. Hit 3 with survivors in words 0 and 2 is 0x0003_0005.
    pending: [u32; MAX_HITS],
}

impl Hits {
    fn new() -> Self {
        Self {
            codes: [[0; 2]; MAX_HITS],
            indexes: [0; MAX_HITS],
            lines: [Line::default(); MAX_HITS],
            pending: [0; MAX_HITS],
        }
    }

    /// Takes codes from `stream` until there are enough hits, and returns how many there are.
    #[inline(always)]
    fn find<S: Simd, const WIDTH: usize, const FRESH: usize, const BYTES: usize>(
        &mut self,
        simd: S,
        survivors: &Survivors,
        stream: &mut &[[u32; WIDTH]],
    ) -> usize {
        let mut count = 0;
        while count + 64 <= MAX_HITS
            && let Some(first) = stream.first()
        {
            let shared = survivors.of::<S, FRESH, BYTES>(simd, first);
            // The greatest code with the same high bytes: with two fresh bytes, 0x13_0524 gives 0x13_ffff.
            let last = code(first) | ((1 << (8 * FRESH)) - 1);
            let mut group = &stream[..stream.len().min(64)];
            if code(&group[group.len() - 1]) > last {
                group = &group[..group.partition_point(|words| code(words) <= last)];
            }
            // One bit for each code of the group, shifted in from the right, so the last code has bit 0.
            let mut hits = 0u64;
            for words in group {
                hits = 2 * hits + u64::from(survivors.of::<S, 0, FRESH>(simd, words).intersects(shared));
            }
            while hits != 0 {
                let hit = &group[group.len() - 1 - hits.trailing_zeros() as usize];
                // `% MAX_HITS` never wraps: it removes a bounds check.
                debug_assert!(count < MAX_HITS);
                self.codes[count % MAX_HITS][..WIDTH].copy_from_slice(hit);
                count += 1;
                hits &= hits - 1;
            }
            *stream = &stream[group.len()..];
        }
        count
    }

    /// Adds the survivors of the first `count` hits to `table`. Each round takes one survivor from every pending hit,
    /// because a loop over one hit's survivors would end at an unpredictable branch.
    #[inline(always)]
    fn record(&mut self, mut count: usize, block: &[u16], table: &mut Table) {
        let mut cells = [[0; 2]; MAX_HITS];
        while count > 0 {
            let round = &mut cells[..count];
            count = 0;
            for (at, cell) in round.iter_mut().enumerate() {
                let pending = self.pending[at];
                // No `%` in this loop ever wraps: they remove bounds checks.
                debug_assert!(((pending >> 16) as usize) < MAX_HITS && pending as u16 != 0 && count < MAX_HITS);
                let (hit, word) = ((pending >> 16) as usize % MAX_HITS, pending.trailing_zeros() as usize % WORDS);
                let bits = &mut self.lines[hit].0[word];
                *cell = [block[placement_at(word, bits.trailing_zeros() as usize)], self.indexes[hit]];
                // Clear that bit, and the word's bit in `pending` if it was the last.
                *bits &= bits.wrapping_sub(1);
                let pending = pending ^ u32::from(*bits == 0) << word;
                // Always written, but kept only if survivors are left. That avoids a branch.
                self.pending[count % MAX_HITS] = pending;
                count += usize::from(pending as u16 != 0);
            }
            // Adding in a separate loop lets the table's cache misses overlap.
            for &mut [sliced, streamed] in round {
                table.add(Cell { sliced: sliced.into(), streamed: streamed.into() }, 1);
            }
        }
    }
}
