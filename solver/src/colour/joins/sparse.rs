//! The sparse join, for a colour where few pairs survive: it finds each one, and adds 1 to its cell.
//!
//! The stream is in order of its codes, so neighbours share the look-ups of their first queens.

use std::ops::Range;

use super::hits::MAX_HITS;
use super::input::JoinInput;
use super::survivors::Survivors;
use super::walk::{Visitor, walk, words_per_walk};
use crate::colour::cells::quarter::Diagonals;
use crate::colour::cells::table::Table;
use crate::colour::lists::code::code;
use crate::colour::lists::set_index::SetIndexer;
use crate::colour::lists::sieve::{SLACK, Sieve};
use crate::error::CountError;
use crate::simd::ops::Simd;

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
    input.hits.begin(1);
    let mut join = SparseJoin { input, sieve, indexer, table, found: [0; MAX_HITS] };
    for words in stream.words.chunks(words_per_walk(buffer)) {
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
    join.input.hits.add_fetched(join.table);
    Ok(())
}

struct SparseJoin<'a, 'b, S> {
    input: &'a mut JoinInput<'b, S>,
    sieve: Sieve,
    /// For the streamed codes.
    indexer: SetIndexer,
    table: &'a mut Table,
    /// The low words of the streamed codes that have survivors.
    found: [u32; MAX_HITS],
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
        let (hits, found, indexer, table) = (&mut *self.input.hits, &mut self.found, &self.indexer, &mut *self.table);
        simd.enter(
            #[inline(always)]
            move || {
                for (stem, mut words) in stream.iter() {
                    while !words.is_empty() {
                        let count = find_hits::<S, BYTES>(found, simd, survivors, stem, &mut words);
                        for (hit, &word) in found[..count].iter().enumerate() {
                            let words = [word, stem];
                            survivors.of::<S, 0, BYTES>(simd, &words).store(&mut hits.lines[hit]);
                            hits.indexes[hit] = indexer.of::<WIDTH>(code(&words));
                        }
                        hits.record(simd, 0..count, block, table);
                    }
                }
            },
        );
    }
}

/// Takes codes of one `stem` from `stream` until `found` might not hold another 64 hits, and returns how many it has.
#[inline(always)]
fn find_hits<S: Simd, const BYTES: usize>(
    found: &mut [u32; MAX_HITS],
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
            found[count % MAX_HITS] = hit;
            count += 1;
            hits &= hits - 1;
        }
        *stream = &stream[group.len()..];
    }
    count
}
