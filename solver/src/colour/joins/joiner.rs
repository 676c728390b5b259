//! Counts one colour's placements for many column sets at once, by joining its two quarters.
//!
//! One quarter is *sliced* into blocks, and the other is *streamed* past them.

use std::sync::atomic::AtomicBool;

use super::batch::Batch;
use super::survivors::Survivors;
use super::walk::ROOM;
use super::{dense, sparse};
use crate::cancel::Cancelled;
use crate::colour::cells::column_sets::Demand;
use crate::colour::cells::side::Side;
use crate::colour::cells::table::Table;
use crate::colour::lists::list::{Order, Request};
use crate::colour::lists::lister::Lister;
use crate::colour::lists::sieve::SLACK;
use crate::colour::simd::ops::Simd;

/// The most words of a stream that go through a tree at once, where there is a choice.
const WORDS_A_WALK: usize = 4 << 20;

/// How to count the pairs that survive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Join {
    Dense,
    Sparse,
}

/// The memory that joins work in. It is reserved once, and touched only as far as it is needed.
pub(crate) struct Joiner {
    listers: [Lister; 2],
    scratch: Vec<u32>,
    survivors: Box<Survivors>,
}

impl Joiner {
    pub(crate) const BYTES_A_WORD: usize = 2 * Lister::BYTES_A_WORD + size_of::<u32>();

    pub(crate) fn new(batch_words: usize, shelf_bytes: usize) -> Self {
        Self {
            listers: [(); 2].map(|()| Lister::new(batch_words, shelf_bytes / 2)),
            scratch: Vec::with_capacity(batch_words + SLACK),
            survivors: Survivors::new(),
        }
    }

    pub(crate) fn clear_shelves(&mut self) {
        self.listers.iter_mut().for_each(Lister::clear_shelf);
    }

    /// Fills `table` with the count of each of the first side's column sets with each of the second's.
    pub(crate) fn tabulate(
        &mut self,
        simd: impl Simd,
        join: Join,
        [sliced, streamed]: &[Side; 2],
        demand: Demand,
        table: &mut Table,
        cancel: &AtomicBool,
    ) -> Result<(), Cancelled> {
        let Self { listers: [trees, streams], scratch, survivors } = self;
        table.reset(sliced.sets.len(), streamed.sets.len());
        let order = if join == Join::Dense { Order::Runs } else { Order::Increasing };
        let to_stream = Request { side: streamed, partner: &sliced.quarter, order, demand };
        let to_slice = Request { side: sliced, partner: &streamed.quarter, order: Order::Tree, demand };
        streams.for_each_batch(simd, to_stream, scratch, cancel, |stream, scratch| {
            if stream.words.is_empty() {
                return Ok(());
            }
            trees.for_each_batch(simd, to_slice, scratch, cancel, |tree, room| {
                let wanted = ROOM * (stream.words.len().min(WORDS_A_WALK) + stream.bounds.len() + SLACK);
                room.resize(room.len().max(wanted).min(room.capacity()), 0);
                let mut batch = Batch { simd, sliced, streamed, tree, stream, survivors, cancel };
                match join {
                    Join::Dense => dense::join(&mut batch, room, table),
                    Join::Sparse => sparse::join(&mut batch, room, table),
                }
            })
        })
    }
}
