//! Counts one colour's placements for many column sets at once, by joining its two quarters.

use std::sync::atomic::AtomicBool;

use nqueens_common::BoardSize;

use super::choice::{Join, faster_join};
use super::job::{Job, SPARE_BYTES};
use super::sizes::Sizes;
use super::{dense, sparse};
use crate::colour::arena::Arena;
use crate::colour::budget::Budget;
use crate::colour::cells::column_sets::Reuse;
use crate::colour::cells::quarter::Shape;
use crate::colour::cells::side::Side;
use crate::colour::cells::table::Table;
use crate::colour::lists::placements::Placements;
use crate::error::CountError;
use crate::simd::ops::Simd;

/// The memory that joins work in.
pub(crate) struct Joiner {
    size: BoardSize,
    /// Tests set it.
    pub(in crate::colour) forced: Option<Join>,
    arena: Arena,
    list_bytes: usize,
    placements: Box<Placements>,
    pub(in crate::colour) dense: dense::workspace::Workspace,
    pub(in crate::colour) sparse: sparse::Workspace,
}

impl Joiner {
    pub(in crate::colour) fn new(size: BoardSize, Budget { list_bytes, cache_bytes, .. }: Budget) -> Self {
        Self {
            size,
            forced: None,
            arena: Arena::new(list_bytes + SPARE_BYTES),
            list_bytes,
            placements: Placements::new(),
            dense: dense::workspace::Workspace::new(cache_bytes),
            sparse: sparse::Workspace::default(),
        }
    }

    /// Drops the cached lists of all quarters but those of these `shapes`.
    pub(crate) fn keep_only(&mut self, shapes: &[Shape]) {
        self.dense.listers.iter_mut().for_each(|lister| lister.keep_only(shapes));
    }

    /// Fills `table` with a count for each pair of a sliced and a streamed column set.
    pub(crate) fn fill_table<S: Simd>(
        &mut self,
        simd: S,
        sides: &[Side; 2],
        reuse: Reuse,
        table: &mut Table,
        cancel: &AtomicBool,
    ) -> Result<(), CountError> {
        table.reset(sides[0].sets.len(), sides[1].sets.len());
        let (placements, room, list_bytes) = (&mut *self.placements, self.arena.room(), self.list_bytes);
        let job = Job { simd, sides, placements, room, list_bytes, table, cancel };
        let sizes = Sizes::predict(self.size, sides, reuse);
        match self.forced.unwrap_or_else(|| faster_join::<S>(sizes, sides[1].wanted, reuse)) {
            Join::FourPlanes => self.dense.join::<_, 4>(job, reuse),
            Join::TwoPlanes => self.dense.join::<_, 2>(job, reuse),
            Join::Sparse => self.sparse.join(job, sizes),
        }
    }
}
