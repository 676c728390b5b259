//! Counts row sets, one after another.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use nqueens_common::{BoardSize, Count, RowSet, UnitsVersion};

use super::budget::{Budget, LARGEST_BOARD_CACHED_WHOLE};
use super::cells::column_sets::{ColumnSets, sliced_parity};
use super::cells::quarter::Parity;
use super::cells::table::Table;
use super::cells::tile::Tile;
use super::cells::weights::Weights;
use super::checksum::Sealed;
use super::joins::joiner::Joiner;
use super::spot_check::SpotChecker;
use crate::cancel::check_cancel;
use crate::error::CountError;
use crate::kernel::Kernel;
use crate::simd::dispatch::with_simd;
use crate::simd::ops::Simd;

/// Counts row sets of one board, within a memory budget.
pub(crate) struct RowSetCounter {
    size: BoardSize,
    kernel: Kernel,
    budget: Budget,
    pub(super) column_sets: Sealed<ColumnSets>,
    pub(super) joiner: Joiner,
    tables: [Table; 2],
    pub(super) spot_checker: SpotChecker,
    /// Lets a test corrupt the tables before they are checked.
    #[cfg(test)]
    pub(super) planted_bug: fn(&mut [Table; 2]),
}

impl RowSetCounter {
    pub(crate) fn new(size: BoardSize, kernel: Kernel, memory: usize) -> Self {
        Self::with_budget(size, kernel, Budget::within(size, UnitsVersion::Plain, memory))
    }

    pub(super) fn with_budget(size: BoardSize, kernel: Kernel, budget: Budget) -> Self {
        Self {
            size,
            kernel,
            budget,
            column_sets: Sealed::new(ColumnSets::new(size)),
            joiner: Joiner::new(size, budget),
            tables: [(); 2].map(|()| Table::with_capacity(budget.cells)),
            spot_checker: SpotChecker::new(kernel, UnitsVersion::Plain),
            #[cfg(test)]
            planted_bug: |_| {},
        }
    }

    /// The sum of the values of `row_sets`, unless `cancel` is set first or a check fails.
    pub(crate) fn count(&mut self, row_sets: Range<u64>, cancel: &AtomicBool) -> Result<Count, CountError> {
        if self.size.get() > LARGEST_BOARD_CACHED_WHOLE {
            self.joiner.keep_only(&[]);
        }
        let mut total = 0;
        for rows in row_sets.map(|rows| rows as u32) {
            check_cancel(cancel)?;
            let images = RowSet::new(self.size, rows).weight();
            if images > 0 {
                let value = with_simd!(self.kernel, |simd| self.count_one(simd, rows, Some(rows), cancel))?;
                total += Count::from(images) * value;
            }
        }
        self.column_sets.verify("the column sets")?;
        Ok(total)
    }

    /// The sum over all C of Even(R, C) * Odd(!R, !C), for balanced `rows`.
    pub(crate) fn count_unweighted(&mut self, rows: u32, cancel: &AtomicBool) -> Result<Count, CountError> {
        let twice = with_simd!(self.kernel, |simd| self.count_one(simd, rows, None, cancel))?;
        self.column_sets.verify("the column sets")?;
        Ok(twice / 2)
    }

    /// The value of one row set, before it is multiplied by the number of its reflections. Column sets are weighed
    /// `against` the same rows, or against none.
    fn count_one(
        &mut self,
        simd: impl Simd,
        rows: u32,
        against: Option<u32>,
        cancel: &AtomicBool,
    ) -> Result<Count, CountError> {
        let size = self.size;
        let weights = Weights::new(size, against);
        let candidates = self.column_sets.candidates(rows, weights, self.budget.reuse(size));
        let ([evens, odds], reuse) = (candidates.halves(), candidates.reuse);
        if evens.wanted == 0 || odds.wanted == 0 {
            return Ok(0);
        }
        let parity = sliced_parity(size, rows, [evens.sets.len(), odds.sets.len()]);
        let (sliced, streamed) = if parity == Parity::Even { (evens, odds) } else { (odds, evens) };
        let [sliced_per_tile, streamed_per_tile] = self.budget.tile(sliced.sets.len(), streamed.sets.len());
        let mut total = 0;
        for sliced in sliced.per_tile(sliced_per_tile) {
            for streamed in streamed.per_tile(streamed_per_tile) {
                let tile = Tile { size, colour: Parity::Even, rows, sliced, streamed };
                let start = Instant::now();
                for (colour, table) in [Parity::Even, Parity::Odd].into_iter().zip(&mut self.tables) {
                    self.joiner.fill_table(simd, &tile.sides(colour), reuse, table, cancel)?;
                }
                #[cfg(test)]
                (self.planted_bug)(&mut self.tables);
                self.spot_checker.allowance.earn(start.elapsed());
                let sums = tile.sums(simd, weights, &self.tables, cancel)?;
                total += sums.iter().sum::<Count>();
                self.spot_checker.check(tile, against, &self.tables, &sums, cancel)?;
            }
        }
        Ok(total)
    }
}
