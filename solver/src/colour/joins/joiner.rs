//! Counts one colour's placements for many column sets at once, by joining its two quarters.
//!
//! One quarter is *sliced* into blocks, and the other is *streamed* past them.

use std::sync::atomic::AtomicBool;

use nqueens_common::BoardSize;

use super::counts::Counts;
use super::hits::Hits;
use super::input::JoinInput;
use super::survivors::Survivors;
use super::walk::BUFFER_PER_WORD;
use super::{dense, sparse};
use crate::colour::cells::bound;
use crate::colour::cells::column_sets::Reuse;
use crate::colour::cells::quarter::Shape;
use crate::colour::cells::side::Side;
use crate::colour::cells::table::Table;
use crate::colour::lists::list::{Arrangement, Request};
use crate::colour::lists::lister::Lister;
use crate::colour::lists::sieve::SLACK;
use crate::error::CountError;
use crate::simd::ops::Simd;

/// The most words in a batch of the stream. Beyond that, memory does more good in the tree: a longer stream only saves
/// slicing, while a tree of twice the size saves a quarter of the tests.
const MAX_STREAM_WORDS: usize = 12 << 20;
/// The memory for each word of the stream's batch, with the scratch space that its filtered copies go to.
const BYTES_PER_STREAM_WORD: usize = Lister::BYTES_PER_WORD + size_of::<u32>();

/// How to count the pairs that survive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Join {
    /// The dense join, with counters of four bits.
    FourPlanes,
    /// The dense join, with counters of two bits.
    TwoPlanes,
    Sparse,
}

/// The fastest join for a colour on `rows`. All give the same counts, and the limits are fitted.
///
/// The more crowded the colour, the fewer pairs survive, until picking them out costs less than counting in bulk.
/// Two planes pay where a run has few survivors, which also depends on the colour's lead in queens.
pub(crate) fn faster_join(size: BoardSize, rows: u32) -> Join {
    let lead = f64::from(2 * rows.count_ones()) - f64::from(size.get());
    match bound::crowding(size, rows) {
        0.735.. => Join::Sparse,
        crowding if crowding + 0.02 * lead >= 0.645 => Join::TwoPlanes,
        _ => Join::FourPlanes,
    }
}

/// The memory that joins work in. It is reserved once, and touched only as far as it is needed.
pub(crate) struct Joiner {
    /// For the sliced side, and for the streamed side.
    pub(in crate::colour) listers: [Lister; 2],
    scratch: Vec<u32>,
    survivors: Box<Survivors>,
    counts: Box<Counts>,
    hits: Box<Hits>,
}

impl Joiner {
    /// The memory for batches of up to so many words.
    pub(crate) fn bytes(batch_words: usize) -> usize {
        batch_words * Lister::BYTES_PER_WORD + batch_words.min(MAX_STREAM_WORDS) * BYTES_PER_STREAM_WORD
    }

    /// The most words in a batch that `bytes` allow.
    pub(crate) fn batch_words(bytes: usize) -> usize {
        let beside_full_stream =
            bytes.saturating_sub(MAX_STREAM_WORDS * BYTES_PER_STREAM_WORD) / Lister::BYTES_PER_WORD;
        beside_full_stream.max(bytes / Self::bytes(1))
    }

    pub(crate) fn new(batch_words: usize, cache_bytes: usize) -> Self {
        let stream_words = batch_words.min(MAX_STREAM_WORDS);
        Self {
            listers: [batch_words, stream_words].map(|words| Lister::new(words, cache_bytes / 2)),
            scratch: Vec::with_capacity(stream_words + SLACK),
            survivors: Survivors::new(),
            counts: Box::default(),
            hits: Hits::new(),
        }
    }

    /// Drops the cached lists of all quarters but those of these `shapes`.
    pub(crate) fn keep_only(&mut self, shapes: &[Shape]) {
        self.listers.iter_mut().for_each(|lister| lister.keep_only(shapes));
    }

    /// Fills `table` with a count for each pair of a sliced and a streamed column set.
    pub(crate) fn fill_table(
        &mut self,
        simd: impl Simd,
        join: Join,
        [sliced, streamed]: &[Side; 2],
        reuse: Reuse,
        table: &mut Table,
        cancel: &AtomicBool,
    ) -> Result<(), CountError> {
        let Self { listers: [trees, streams], scratch, survivors, counts, hits } = self;
        table.reset(sliced.sets.len(), streamed.sets.len());
        let arrangement = if join == Join::Sparse { Arrangement::Increasing } else { Arrangement::Runs };
        let to_stream = Request { side: streamed, partner: &sliced.quarter, arrangement, reuse };
        let to_slice = Request { side: sliced, partner: &streamed.quarter, arrangement: Arrangement::Tree, reuse };
        trees.for_each_batch(simd, to_slice, scratch, cancel, |tree, scratch| {
            if tree.words.is_empty() {
                return Ok(());
            }
            streams.for_each_batch(simd, to_stream, scratch, cancel, |stream, buffer| {
                let wanted = BUFFER_PER_WORD * (stream.words.len() + stream.bounds.len() + SLACK);
                buffer.resize(buffer.len().max(wanted).min(buffer.capacity()), 0);
                let mut input = JoinInput { simd, sliced, streamed, tree, stream, survivors, counts, hits, cancel };
                match join {
                    Join::FourPlanes => dense::join::<_, 4>(&mut input, buffer, table),
                    Join::TwoPlanes => dense::join::<_, 2>(&mut input, buffer, table),
                    Join::Sparse => sparse::join(&mut input, buffer, table),
                }
            })
        })
    }
}
