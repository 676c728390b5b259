//! The order of the passes: depth first, by whole batches, so that vectors are full and memory is bounded.

use std::sync::atomic::AtomicBool;

use nqueens_common::{BoardSize, Count, Prefix};

use super::pass::Pass;
use super::path::Path;
use super::stack::{BATCH, Node, Stack};
use crate::cancel::{Cancelled, check_cancel};
use crate::kernel::Kernel;
use crate::simd::dispatch::with_simd;

/// The bytes that a count needs: up to 33 stacks of 21 KiB, rounded up.
pub(crate) const MEMORY: usize = 1 << 20;

/// The weighted number of solutions that begin with `prefixes`.
pub(crate) fn count(
    kernel: Kernel,
    size: BoardSize,
    prefixes: &[Prefix],
    cancel: &AtomicBool,
) -> Result<Count, Cancelled> {
    let mut search = Search::new(kernel, size);
    let mut total = 0;
    // Boards in a stack carry no weight, so each run of equal weights is searched by itself.
    for run in prefixes.chunk_by(|a, b| a.weight == b.weight) {
        let solutions: Count = search.run(run, cancel)?;
        total += solutions * Count::from(run[0].weight);
    }
    Ok(total)
}

/// What a search keeps of the solutions that it finds: their number, or their paths.
pub(super) trait Solutions: Default {
    /// Whether the search must track paths. If not, only the length of the slice given to `record` has meaning.
    const PATHS: bool;

    /// An error ends the search.
    fn record(&mut self, paths: &[u32]) -> Result<(), Cancelled>;
}

impl Solutions for Count {
    const PATHS: bool = false;

    fn record(&mut self, paths: &[u32]) -> Result<(), Cancelled> {
        *self += paths.len() as Count;
        Ok(())
    }
}

pub(crate) struct Search {
    kernel: Kernel,
    size: BoardSize,
    /// Indexed by the number of empty rows. Every board in them has a free square in its next row.
    stacks: Vec<Stack>,
}

impl Search {
    pub(crate) fn new(kernel: Kernel, size: BoardSize) -> Self {
        Self { kernel, size, stacks: Vec::new() }
    }

    /// The solutions that begin with `prefixes`, whatever their weights. Bits off the board are ignored.
    pub(super) fn run<S: Solutions>(&mut self, prefixes: &[Prefix], cancel: &AtomicBool) -> Result<S, Cancelled> {
        let mut solutions = S::default();
        self.stacks.iter_mut().for_each(|stack| stack.len = 0);
        for &prefix in prefixes {
            let open = self.size.mask() & !prefix.columns;
            let rows = open.count_ones() as usize;
            if rows == 0 || prefix.free(self.size) != 0 {
                self.stacks.resize_with(self.stacks.len().max(rows + 1), Stack::new);
                let right = prefix.right & self.size.mask();
                self.stacks[rows].push(Node { open, left: prefix.left, right, path: 0 });
                self.shrink(rows, BATCH, &mut solutions, cancel)?;
            }
        }
        for rows in (0..self.stacks.len()).rev() {
            self.shrink(rows, 1, &mut solutions, cancel)?;
        }
        Ok(solutions)
    }

    /// Works on a stack until it has fewer than `limit` boards.
    fn shrink<S: Solutions>(
        &mut self,
        rows: usize,
        limit: usize,
        solutions: &mut S,
        cancel: &AtomicBool,
    ) -> Result<(), Cancelled> {
        while self.stacks[rows].len >= limit {
            check_cancel(cancel)?;
            if rows > 1 {
                self.expand_batch(rows, solutions, cancel)?;
            } else {
                // A board with one empty row has one open column, so a free square there is exactly one solution.
                solutions.record(self.stacks[rows].paths())?;
                self.stacks[rows].len = 0;
            }
        }
        Ok(())
    }

    /// Replaces the top batch of a stack by its children.
    fn expand_batch<S: Solutions>(
        &mut self,
        rows: usize,
        solutions: &mut S,
        cancel: &AtomicBool,
    ) -> Result<(), Cancelled> {
        let first = self.stacks[rows].len.saturating_sub(BATCH);
        let mut choice = 0;
        while self.stacks[rows].len > first {
            let [children, parents] = self.stacks.get_disjoint_mut([rows - 1, rows]).expect("both stacks exist");
            let rows = rows - 1;
            if S::PATHS {
                let pass = Pass::<true> { parents, first, children, rows, choice, path_step: Path::step(choice, rows) };
                with_simd!(self.kernel, |simd| pass.run(simd));
            } else {
                let pass = Pass::<false> { parents, first, children, rows, choice, path_step: 0 };
                with_simd!(self.kernel, |simd| pass.run(simd));
            }
            self.shrink(rows, BATCH, solutions, cancel)?;
            choice += 1;
        }
        Ok(())
    }
}
