//! The prefix method: backtracking below given first rows.

use std::sync::atomic::{AtomicBool, Ordering};

use nqueens_common::{BoardSize, Count, Prefix};

use crate::{Cancelled, Kernel};

/// The bytes that a count needs.
pub(crate) const MEMORY: usize = 1 << 20;

/// The weighted number of solutions that begin with `prefixes`.
pub(crate) fn count(
    _kernel: Kernel,
    size: BoardSize,
    prefixes: &[Prefix],
    cancel: &AtomicBool,
) -> Result<Count, Cancelled> {
    prefixes.iter().map(|&prefix| complete(size, prefix, cancel)).sum()
}

fn complete(size: BoardSize, prefix: Prefix, cancel: &AtomicBool) -> Result<Count, Cancelled> {
    if cancel.load(Ordering::Relaxed) {
        return Err(Cancelled);
    }
    if prefix.columns == size.mask() {
        return Ok(prefix.weight.into());
    }
    (0..size.get()).filter_map(|column| prefix.place(size, column)).map(|child| complete(size, child, cancel)).sum()
}
