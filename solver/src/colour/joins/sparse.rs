//! The sparse join, for a colour where few pairs survive: it finds each one, and adds 1 to its cell.
//!
//! The stream is in order of its codes, so neighbours share the look-ups of their first queens.

use std::ops::Range;

use super::input::JoinInput;
use super::survivors::Survivors;
use super::walk::{BUFFER_PER_WORD, Visitor, walk};
use crate::colour::bits::{Line, WORDS};
use crate::colour::cells::quarter::Diagonals;
use crate::colour::cells::table::{Cell, Table};
use crate::colour::lists::block::placement_at;
use crate::colour::lists::code::code;
use crate::colour::lists::set_index::SetIndexer;
use crate::colour::lists::sieve::{SLACK, Sieve};
use crate::error::CountError;
use crate::simd::ops::Simd;

/// The most hits that are collected before their survivors are recorded. [`Hits::find`] stops when a group of 64 might
/// not fit, so it collects more than 64 unless the stream ends.
const MAX_HITS: usize = 128;

/// The low bytes that are looked up for every code. The others are looked up once for the neighbours that share them.
const FRESH: usize = 3;

/// Streamed codes in order, as their low words. A high word is stored once, as the *stem* of the codes that share it,
/// which halves the work of filtering them.
#[derive(Clone, Copy, Hash)]
struct Stems<'a> {
    words: &'a [u32],
    /// The high word of each stem's codes, and how many it has.
    stems: &'a [[u32; 2]],
}

impl<'a> Stems<'a> {
    /// Each stem, with the low words of its codes.
    #[inline(always)]
    fn iter(mut self) -> impl Iterator<Item = (u32, &'a [u32])> {
        self.stems.iter().map(move |&[stem, len]| (stem, self.words.split_off(..len as usize).expect("lengths add up")))
    }
}

/// Adds the pairs of `input` to `table`.
pub(super) fn join<S: Simd>(
    input: &mut JoinInput<'_, S>,
    buffer: &mut [u32],
    table: &mut Table,
) -> Result<(), CountError> {
    let (tree, stream, width) = (input.tree, input.stream, input.streamed.quarter.code_width());
    let (sieve, indexer) = (Sieve::new(&input.streamed.quarter), SetIndexer::new(input.streamed));
    let mut join = SparseJoin { input, sieve, indexer, table, hits: Hits::new() };
    for words in stream.words.chunks((buffer.len() / BUFFER_PER_WORD).next_multiple_of(2)) {
        if width == 1 {
            walk(&mut join, &tree.nodes, Stems { words, stems: &[[0, words.len() as u32]] }, 0, buffer)?;
        } else {
            let codes = words.as_chunks::<2>().0;
            let stems: Vec<_> =
                codes.chunk_by(|a, b| a[1] == b[1]).map(|codes| [codes[0][1], codes.len() as u32]).collect();
            let (words, buffer) = buffer.split_at_mut(codes.len());
            words.iter_mut().zip(codes).for_each(|(word, code)| *word = code[0]);
            walk(&mut join, &tree.nodes, Stems { words, stems: &stems }, 0, buffer)?;
        }
    }
    join.hits.add_fetched(join.table);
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
    type Stream<'a> = Stems<'a>;

    fn buffer_for(stream: Stems<'_>) -> Option<usize> {
        (!stream.words.is_empty()).then_some(2 * stream.stems.len() + stream.words.len() + SLACK)
    }

    fn filter<'a>(&mut self, stream: Stems<'_>, diagonal: usize, buffer: &'a mut [u32]) -> (Stems<'a>, &'a mut [u32]) {
        let (stems, buffer) = buffer.split_at_mut(2 * stream.stems.len());
        let (stems, mut kept_stems, mut kept) = (stems.as_chunks_mut().0, 0, 0);
        for (stem, words) in stream.iter() {
            let len = self.sieve.filter_stem(self.input.simd, diagonal, stem, words, &mut buffer[kept..]);
            stems[kept_stems] = [stem, len as u32];
            kept_stems += usize::from(len > 0);
            kept += len;
        }
        let (words, buffer) = buffer.split_at_mut(kept);
        (Stems { words, stems: &stems[..kept_stems] }, buffer)
    }

    fn join(&mut self, stream: Stems<'_>, block: Range<usize>, avoided: Diagonals) -> Result<(), CountError> {
        self.input.load_block(block.clone(), avoided)?;
        let block = &self.input.tree.indexes[block];
        match self.input.streamed.quarter.rows().len() {
            0..=6 => self.scan::<1, 3>(stream, block),
            7..=8 => self.scan::<1, 4>(stream, block),
            _ => self.scan::<2, 6>(stream, block),
        }
        Ok(())
    }
}

impl<S: Simd> SparseJoin<'_, '_, S> {
    /// Joins codes of `WIDTH` words and `BYTES` bytes.
    fn scan<const WIDTH: usize, const BYTES: usize>(&mut self, stream: Stems<'_>, block: &[u16]) {
        let (simd, survivors) = (self.input.simd, &*self.input.survivors);
        let (hits, indexer, table) = (&mut self.hits, &self.indexer, &mut *self.table);
        simd.enter(
            #[inline(always)]
            move || {
                for (stem, mut words) in stream.iter() {
                    while !words.is_empty() {
                        let count = hits.find::<S, BYTES>(simd, survivors, stem, &mut words);
                        // `min` changes nothing: it removes the bounds checks.
                        debug_assert!(count <= MAX_HITS);
                        for hit in 0..count.min(MAX_HITS) {
                            let words = [hits.words[hit], stem];
                            let survivors = survivors.of::<S, 0, BYTES>(simd, &words);
                            survivors.store(&mut hits.lines[hit]);
                            hits.pending[hit] = (hit as u32) << 16 | survivors.occupied_words();
                            hits.indexes[hit] = indexer.of::<WIDTH>(code(&words));
                        }
                        hits.record(simd, count, block, table);
                    }
                }
            },
        );
    }
}

/// A *hit* is a streamed code that has survivors in the block.
struct Hits {
    /// Their low words.
    words: [u32; MAX_HITS],
    /// The indexes of their column sets.
    indexes: [u16; MAX_HITS],
    /// The survivors that are still to be recorded.
    lines: [Line; MAX_HITS],
    /// The hits that have survivors left: a hit's number in the high 16 bits, and a mask of the non-zero words of its
    /// line in the low 16. Hit 3 with survivors in words 0 and 2 is 0x0003_0005.
    pending: [u32; MAX_HITS],
    /// The cells of recorded survivors. They are scattered over the table, so they wait here while they are fetched.
    fetched: Vec<Cell>,
}

impl Hits {
    fn new() -> Self {
        Self {
            words: [0; MAX_HITS],
            indexes: [0; MAX_HITS],
            lines: [Line::default(); MAX_HITS],
            pending: [0; MAX_HITS],
            fetched: Vec::new(),
        }
    }

    /// Takes codes of one `stem` from `stream` until there are enough hits, and returns how many there are.
    #[inline(always)]
    fn find<S: Simd, const BYTES: usize>(
        &mut self,
        simd: S,
        survivors: &Survivors,
        stem: u32,
        stream: &mut &[u32],
    ) -> usize {
        let mut count = 0;
        while count + 64 <= MAX_HITS
            && let Some(&first) = stream.first()
        {
            let shared = survivors.of::<S, FRESH, BYTES>(simd, &[first, stem]);
            // The greatest code with the same high bytes: 0x1305_2476 gives 0x13ff_ffff.
            let last = first | ((1 << (8 * FRESH)) - 1);
            let mut group = &stream[..stream.len().min(64)];
            if group[group.len() - 1] > last {
                group = &group[..group.partition_point(|&word| word <= last)];
            }
            // One bit for each code of the group, shifted in from the right, so the last code has bit 0.
            let mut hits = 0u64;
            for &word in group {
                hits = 2 * hits + u64::from(survivors.of::<S, 0, FRESH>(simd, &[word]).intersects(shared));
            }
            while hits != 0 {
                let hit = group[group.len() - 1 - hits.trailing_zeros() as usize];
                // `% MAX_HITS` never wraps: it removes a bounds check.
                debug_assert!(count < MAX_HITS);
                self.words[count % MAX_HITS] = hit;
                count += 1;
                hits &= hits - 1;
            }
            *stream = &stream[group.len()..];
        }
        count
    }

    /// Adds the last call's survivors to `table`, and fetches the cells of those of the first `count` hits. Each round
    /// takes one survivor from every pending hit, because a loop over one hit's would end at an unpredictable branch.
    #[inline(always)]
    fn record(&mut self, simd: impl Simd, mut count: usize, block: &[u16], table: &mut Table) {
        self.add_fetched(table);
        while count > 0 {
            for at in 0..std::mem::take(&mut count) {
                let pending = self.pending[at];
                // No `%` in this loop ever wraps: they remove bounds checks.
                debug_assert!(((pending >> 16) as usize) < MAX_HITS && pending as u16 != 0 && count < MAX_HITS);
                let (hit, word) = ((pending >> 16) as usize % MAX_HITS, pending.trailing_zeros() as usize % WORDS);
                let bits = &mut self.lines[hit].0[word];
                let sliced = block[placement_at(word, bits.trailing_zeros() as usize)].into();
                let cell = Cell { sliced, streamed: self.indexes[hit].into() };
                table.prefetch(simd, cell);
                // Clear that bit, and the word's bit in `pending` if it was the last.
                *bits &= bits.wrapping_sub(1);
                let pending = pending ^ u32::from(*bits == 0) << word;
                // Always written, but kept only if survivors are left. That avoids a branch.
                self.pending[count % MAX_HITS] = pending;
                count += usize::from(pending as u16 != 0);
                self.fetched.push(cell);
            }
        }
    }

    #[inline(always)]
    fn add_fetched(&mut self, table: &mut Table) {
        for &cell in &self.fetched {
            table.add(cell, 1);
        }
        self.fetched.clear();
    }
}
