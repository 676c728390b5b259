//! Counts one colour's placements for many column sets at once, by joining its two quarters.
//!
//! The quarter in the even columns is *sliced* into blocks, and the other is *streamed* past them.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use super::block::{BLOCK, Block, Survivors};
use super::dense::{self, DenseBuffers};
use super::placements::Placements;
use super::quarter::{Code, Diagonals};
use super::side::Side;
use super::sieve::SLACK;
use super::simd::Simd;
use super::sparse;
use super::table::Table;
use super::tree::{Grower, Node};
use crate::Cancelled;

/// The room for filtered copies of a stream, as a multiple of its length.
const ROOM: usize = 3;

/// How to count the pairs that survive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Join {
    Dense,
    Sparse,
}

/// The memory that joins work in. It is reserved once, and touched only as far as it is needed.
pub(super) struct Joiner {
    batch_size: usize,
    codes: Vec<Code>,
    stream: Vec<Code>,
    nodes: Vec<Node>,
    room: Vec<u32>,
    survivors: Box<Survivors>,
    dense: DenseBuffers,
}

/// A batch of each quarter's placements, ready to be joined.
pub(super) struct Batch<'a, S> {
    pub(super) simd: S,
    pub(super) sliced: &'a Side,
    pub(super) streamed: &'a Side,
    /// The sliced placements, in the order of the tree's leaves.
    pub(super) codes: &'a [Code],
    pub(super) nodes: &'a [Node],
    pub(super) stream: &'a [Code],
    pub(super) survivors: &'a mut Survivors,
    cancel: &'a AtomicBool,
}

impl Joiner {
    /// What each placement of a batch costs. The last byte is for the tree.
    pub(super) const BYTES_A_PLACEMENT: usize = (2 + ROOM) * size_of::<Code>() + DenseBuffers::BYTES_A_PLACEMENT + 1;

    /// A joiner that holds up to `batch_size` placements of each quarter at a time.
    pub(super) fn new(batch_size: usize) -> Self {
        Self {
            batch_size,
            codes: Vec::with_capacity(batch_size),
            stream: Vec::with_capacity(batch_size),
            nodes: Vec::with_capacity(2 * batch_size / BLOCK),
            room: Vec::with_capacity(ROOM * batch_size + SLACK),
            survivors: Survivors::new(),
            dense: DenseBuffers::with_capacity(batch_size),
        }
    }

    /// Fills `table` with the count of each of the first side's column sets with each of the second's.
    pub(super) fn tabulate(
        &mut self,
        simd: impl Simd,
        join: Join,
        [sliced, streamed]: &[Side; 2],
        table: &mut Table,
        cancel: &AtomicBool,
    ) -> Result<(), Cancelled> {
        let Self { batch_size, codes, stream, nodes, room, survivors, dense } = self;
        let fully_coded = sliced.quarter.spare_rows().is_empty() && streamed.quarter.spare_rows().is_empty();
        table.reset(sliced.sets.len(), streamed.sets.len());
        let mut streamed_placements = Placements::new(simd, streamed);
        while streamed_placements.next_batch(simd, stream, *batch_size) {
            check(cancel)?;
            let mut sliced_placements = Placements::new(simd, sliced);
            while sliced_placements.next_batch(simd, codes, *batch_size) {
                check(cancel)?;
                room.resize(room.len().max(codes.len().max(ROOM * stream.len()) + SLACK), 0);
                Grower::grow(simd, (&sliced.quarter, codes), (&streamed.quarter, stream), room, nodes);
                check(cancel)?;
                let mut batch = Batch { simd, sliced, streamed, codes, nodes, stream, survivors, cancel };
                match join {
                    Join::Dense if fully_coded => dense::join(&mut batch, dense, room, table)?,
                    _ => sparse::join(&mut batch, room, table)?,
                }
            }
        }
        Ok(())
    }
}

impl<S: Simd> Batch<'_, S> {
    /// Sets `survivors` up for the sliced placements in `block`, and a stream that avoids `avoided`.
    pub(super) fn open(&mut self, block: Range<usize>, avoided: Diagonals) -> Result<(), Cancelled> {
        let simd = self.simd;
        simd.enter(
            #[inline(always)]
            || {
                let block = Block::new(simd, &self.sliced.quarter, &self.codes[block]);
                self.survivors.tabulate(simd, &block, &self.streamed.quarter, avoided);
            },
        );
        check(self.cancel)
    }
}

pub(super) fn check(cancel: &AtomicBool) -> Result<(), Cancelled> {
    if cancel.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
}
