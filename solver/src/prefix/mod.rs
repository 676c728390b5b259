//! The prefix method: backtracking below given first rows, on many boards at once.
//!
//! Boards wait in one [`stack`] for each number of empty rows. A [`pass`] puts one more queen on each board of a
//! batch, a [`vector`] of boards at a time, and the [`search`] decides which batch is next.

mod pass;
mod path;
mod search;
mod stack;
#[cfg(test)]
mod tests;
mod vector;

use std::sync::atomic::AtomicBool;

use nqueens_common::{BoardSize, Count, Prefix};

pub(crate) use self::path::{PATH_ROWS, Path, PathFinder};
use self::search::Search;
use crate::{Cancelled, Kernel};

/// The bytes that a count needs.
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
