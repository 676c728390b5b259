//! Takes each batch of one quarter past each batch of the other.

use super::counts::Counts;
use super::hits::Hits;
use super::input::JoinInput;
use super::join;
use super::survivors::Survivors;
use crate::colour::cells::column_sets::Reuse;
use crate::colour::joins::job::Job;
use crate::colour::lists::list::{Arrangement, Request};
use crate::colour::lists::lister::{Batch, Lister};
use crate::colour::lists::sieve::SLACK;
use crate::error::CountError;
use crate::simd::ops::Simd;

/// The most words in a batch of the stream. Beyond that, memory does more good in the tree: a longer stream only saves
/// slicing, while a tree of twice the size saves a quarter of the tests.
const MAX_STREAM_WORDS: usize = 12 << 20;
/// The room for each word of a tree: the word, and its set's index.
const BYTES_PER_TREE_WORD: usize = size_of::<u32>() + size_of::<u16>();
/// The room for each word of the stream, with the buffer that its filtered copies go to.
const BYTES_PER_STREAM_WORD: usize = 2 * size_of::<u32>();

/// What the dense join keeps from table to table.
pub(crate) struct Workspace {
    /// For the sliced side, and for the streamed side.
    pub(crate) listers: [Lister; 2],
    survivors: Box<Survivors>,
    counts: Box<Counts>,
    hits: Box<Hits>,
}

impl Workspace {
    pub(crate) fn new(cache_bytes: usize) -> Self {
        let listers = [(); 2].map(|()| Lister::new(cache_bytes / 2));
        Self { listers, survivors: Survivors::new(), counts: Box::default(), hits: Hits::new() }
    }

    /// Does `job` with counters of two or four planes.
    pub(crate) fn join<S: Simd, const PLANES: usize>(
        &mut self,
        job: Job<'_, S>,
        reuse: Reuse,
    ) -> Result<(), CountError> {
        let Job { simd, sides: [sliced, streamed], placements, mut room, list_bytes, table, cancel } = job;
        let Self { listers: [trees, streams], survivors, counts, hits } = self;
        let stream_words = (list_bytes / (BYTES_PER_TREE_WORD + BYTES_PER_STREAM_WORD)).min(MAX_STREAM_WORDS);
        let tree_words = (list_bytes - stream_words * BYTES_PER_STREAM_WORD) / BYTES_PER_TREE_WORD;
        let mut for_trees = Batch { words: room.take(tree_words), indexes: room.take(tree_words) };
        let mut for_streams = Batch { words: room.take(stream_words), indexes: &mut [] };
        let buffer = room.take(stream_words + SLACK);

        let to_slice = Request { side: sliced, partner: &streamed.quarter, arrangement: Arrangement::Tree, reuse };
        let to_stream = Request { side: streamed, partner: &sliced.quarter, arrangement: Arrangement::Runs, reuse };
        trees.for_each_batch(simd, to_slice, placements, &mut for_trees, cancel, |tree, placements| {
            if tree.words.is_empty() {
                return Ok(());
            }
            streams.for_each_batch(simd, to_stream, placements, &mut for_streams, cancel, |stream, _| {
                let mut input = JoinInput { simd, sliced, streamed, tree, stream, survivors, counts, hits, cancel };
                join::<S, PLANES>(&mut input, buffer, table)
            })
        })
    }
}
