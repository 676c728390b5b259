//! Counts a whole board in one call.

use std::sync::atomic::AtomicBool;

use nqueens_common::{BoardSize, Count, Layout, Method, Plan, SizeError};

use crate::counter::Counter;
use crate::kernel::Kernel;

/// Counts the solutions of the `n` by `n` board, on this thread.
///
/// # Errors
///
/// If `n` is above 32.
///
/// # Panics
///
/// If a check finds a [`Miscount`](crate::Miscount).
pub fn count(n: u32) -> Result<Count, SizeError> {
    Ok(count_with(BoardSize::new(n)?, Method::Colour, Kernel::best()))
}

/// Counts the solutions of a board by a given method and kernel, on this thread.
///
/// ```
/// use nqueens_solver::{BoardSize, Kernel, Method, count_with};
///
/// for kernel in Kernel::available() {
///     assert_eq!(count_with(BoardSize::new(10)?, Method::Prefix, kernel), 724);
/// }
/// # Ok::<(), nqueens_solver::SizeError>(())
/// ```
///
/// # Panics
///
/// If a check finds a [`Miscount`](crate::Miscount).
pub fn count_with(size: BoardSize, method: Method, kernel: Kernel) -> Count {
    let layout = Layout::new(Plan::whole(size, method).in_faster_units());
    let (mut counter, never) = (Counter::new(kernel, Counter::wanted_memory(layout.plan())), AtomicBool::new(false));
    layout.units().map(|unit| counter.count(&layout.task(unit), &never).expect("nothing sets the flag")).sum()
}
