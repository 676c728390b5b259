//! Counts one colour's placements for many column sets at once, by joining its two quarters.
//!
//! One quarter is *sliced* into blocks, and the other is *streamed* past them.

use std::sync::atomic::AtomicBool;

use nqueens_common::BoardSize;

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

/// The buffer for filtered streams is sized for at most this many words, to bound its memory. The sparse join cuts a
/// longer stream into pieces, and the dense join skips any filter that does not fit.
const WORDS_PER_WALK: usize = 4 << 20;

/// How to count the pairs that survive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Join {
    Dense,
    Sparse,
}

/// The faster join for a colour on `rows`. From a crowding of about 0.71 on, only about one test in ten finds a
/// survivor, so picking survivors out costs less than counting them in bulk. Both joins give the same counts.
pub(crate) fn faster_join(size: BoardSize, rows: u32) -> Join {
    if bound::crowding(size, rows) < 0.71 { Join::Dense } else { Join::Sparse }
}

/// The memory that joins work in. It is reserved once, and touched only as far as it is needed.
pub(crate) struct Joiner {
    /// For the sliced side, and for the streamed side.
    pub(in crate::colour) listers: [Lister; 2],
    scratch: Vec<u32>,
    survivors: Box<Survivors>,
}

impl Joiner {
    /// The memory for each word of a batch: a list on each side, and the scratch space.
    pub(crate) const BYTES_PER_WORD: usize = 2 * Lister::BYTES_PER_WORD + size_of::<u32>();

    pub(crate) fn new(batch_words: usize, cache_bytes: usize) -> Self {
        Self {
            listers: [(); 2].map(|()| Lister::new(batch_words, cache_bytes / 2)),
            scratch: Vec::with_capacity(batch_words + SLACK),
            survivors: Survivors::new(),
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
        let Self { listers: [trees, streams], scratch, survivors } = self;
        table.reset(sliced.sets.len(), streamed.sets.len());
        let arrangement = if join == Join::Dense { Arrangement::Runs } else { Arrangement::Increasing };
        let to_stream = Request { side: streamed, partner: &sliced.quarter, arrangement, reuse };
        let to_slice = Request { side: sliced, partner: &streamed.quarter, arrangement: Arrangement::Tree, reuse };
        streams.for_each_batch(simd, to_stream, scratch, cancel, |stream, scratch| {
            if stream.words.is_empty() {
                return Ok(());
            }
            trees.for_each_batch(simd, to_slice, scratch, cancel, |tree, buffer| {
                let wanted = BUFFER_PER_WORD * (stream.words.len().min(WORDS_PER_WALK) + stream.bounds.len() + SLACK);
                buffer.resize(buffer.len().max(wanted).min(buffer.capacity()), 0);
                let mut input = JoinInput { simd, sliced, streamed, tree, stream, survivors, cancel };
                match join {
                    Join::Dense => dense::join(&mut input, buffer, table),
                    Join::Sparse => sparse::join(&mut input, buffer, table),
                }
            })
        })
    }
}
