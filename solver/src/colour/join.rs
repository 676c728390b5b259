//! Counts one colour's placements for many column sets at once, by joining its two quarters.
//!
//! One quarter is *sliced* into blocks, and the other is *streamed* past them.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use super::block::Survivors;
use super::budget::Budget;
use super::list::{Demand, List, Lister, Order, Request};
use super::quarter::Diagonals;
use super::side::Side;
use super::sieve::SLACK;
use super::simd::Simd;
use super::table::Table;
use super::{dense, sparse};
use crate::Cancelled;

/// The room that the filtered copies of a stream take, as a multiple of its length.
pub(super) const ROOM: usize = 3;

/// The most words of a stream that go through a tree at once, where there is a choice.
const WORDS_A_WALK: usize = 4 << 20;

/// How to count the pairs that survive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Join {
    Dense,
    Sparse,
}

/// The memory that joins work in. It is reserved once, and touched only as far as it is needed.
pub(super) struct Joiner {
    listers: [Lister; 2],
    scratch: Vec<u32>,
    survivors: Box<Survivors>,
}

/// A batch of each quarter's placements, ready to be joined.
pub(super) struct Batch<'a, S> {
    pub(super) simd: S,
    pub(super) sliced: &'a Side,
    pub(super) streamed: &'a Side,
    pub(super) tree: &'a List,
    pub(super) stream: &'a List,
    pub(super) survivors: &'a mut Survivors,
    pub(super) cancel: &'a AtomicBool,
}

impl Joiner {
    pub(super) const BYTES_A_WORD: usize = 2 * Lister::BYTES_A_WORD + size_of::<u32>();

    pub(super) fn new(budget: Budget) -> Self {
        Self {
            listers: [(); 2].map(|()| Lister::new(budget.batch_words, budget.shelf_bytes / 2)),
            scratch: Vec::with_capacity(budget.batch_words + SLACK),
            survivors: Survivors::new(),
        }
    }

    pub(super) fn clear_shelves(&mut self) {
        self.listers.iter_mut().for_each(Lister::clear_shelf);
    }

    /// Fills `table` with the count of each of the first side's column sets with each of the second's.
    pub(super) fn tabulate(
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

impl<S: Simd> Batch<'_, S> {
    /// Sets `survivors` up for the sliced placements in `block`, and a stream that avoids `avoided`.
    pub(super) fn open(&mut self, block: Range<usize>, avoided: Diagonals) -> Result<(), Cancelled> {
        let (simd, sliced) = (self.simd, &self.sliced.quarter);
        let words = &self.tree.words[block.start * sliced.code_width()..block.end * sliced.code_width()];
        simd.enter(
            #[inline(always)]
            || {
                self.survivors.block.fill(simd, sliced, words);
                self.survivors.tabulate(simd, &self.streamed.quarter, avoided);
            },
        );
        check(self.cancel)
    }
}

#[inline(always)]
pub(super) fn check(cancel: &AtomicBool) -> Result<(), Cancelled> {
    if cancel.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
}
