//! Counts a whole board on many threads.

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use nqueens_common::{BoardSize, Count, Layout, Method, Plan};

use crate::cancel::check_cancel;
use crate::counter::Counter;
use crate::error::CountError;
use crate::kernel::Kernel;

/// How often the caller's flag is read while no unit ends.
const POLL: Duration = Duration::from_millis(10);

/// How far a count is. Units are counted in a scrambled order, so their share is also that of the time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The units that are counted.
    pub done: u64,
    /// All the units. On large boards it is an estimate, but it equals `done` in the last call and in no other.
    pub total: u64,
}

impl Progress {
    /// The share that is done, from 0 to 1.
    pub fn fraction(self) -> f64 {
        if self.done == self.total { 1.0 } else { self.done as f64 / self.total as f64 }
    }
}

/// Counts the solutions of a board on all cores, unless `cancel` is set first.
///
/// `on_progress` is called on this thread, at the start and after each unit. Each core takes up to
/// [`Counter::wanted_memory`] bytes, which is 1 GiB at most.
///
/// ```
/// use std::sync::atomic::AtomicBool;
///
/// use nqueens_solver::{BoardSize, count_parallel};
///
/// let cancel = AtomicBool::new(false);
/// let all = count_parallel(BoardSize::new(14)?, &cancel, |progress| eprintln!("{:.2}", progress.fraction()))?;
/// assert_eq!(all, 365_596);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If `cancel` is set first, or if a check fails. Every thread has ended by then.
///
/// # Panics
///
/// If the system refuses a thread.
pub fn count_parallel(
    size: BoardSize,
    cancel: &AtomicBool,
    on_progress: impl FnMut(Progress),
) -> Result<Count, CountError> {
    let cores = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    count_parallel_with(size, Method::Colour, Kernel::best(), cores, cancel, on_progress)
}

/// As [`count_parallel`], by a given method and kernel, on a given number of threads.
///
/// # Errors
///
/// If `cancel` is set first, or if a check fails.
///
/// # Panics
///
/// If the system refuses a thread.
pub fn count_parallel_with(
    size: BoardSize,
    method: Method,
    kernel: Kernel,
    threads: NonZeroUsize,
    cancel: &AtomicBool,
    mut on_progress: impl FnMut(Progress),
) -> Result<Count, CountError> {
    let layout = Layout::new(Plan::whole(size, method).in_faster_units());
    let expected = layout.expected_units();
    let (units, stop) = (Mutex::new(layout.units()), AtomicBool::new(false));
    let next_unit = || units.lock().ok()?.next();
    let (total, done) = thread::scope(|scope| {
        let _stop = SetOnDrop(&stop);
        let (outbox, results) = mpsc::channel();
        for _ in 0..threads.get().min(expected.max(1) as usize) {
            let (outbox, layout, stop) = (outbox.clone(), &layout, &stop);
            scope.spawn(move || {
                let mut counter = Counter::new(kernel, Counter::wanted_memory(layout.plan()));
                while let Some(unit) = next_unit()
                    && outbox.send(counter.try_count(&layout.task(unit), stop)).is_ok()
                {}
            });
        }
        drop(outbox);
        // Only the end shows that a unit was the last.
        add_up(&results, cancel, |done| {
            if done != expected {
                on_progress(Progress { done, total: expected.max(done + 1) });
            }
        })
    })?;
    on_progress(Progress { done, total: done });
    Ok(total)
}

/// The sum of the results and their number, once every thread has run out of units.
fn add_up(
    results: &Receiver<Result<Count, CountError>>,
    cancel: &AtomicBool,
    mut on_unit: impl FnMut(u64),
) -> Result<(Count, u64), CountError> {
    let (mut total, mut done) = (0, 0);
    on_unit(done);
    loop {
        check_cancel(cancel)?;
        match results.recv_timeout(POLL) {
            Ok(count) => {
                (total, done) = (total + count?, done + 1);
                on_unit(done);
            }
            Err(RecvTimeoutError::Timeout) => {}
            // If a thread panicked, so does its scope, and this sum is never seen.
            Err(RecvTimeoutError::Disconnected) => return Ok((total, done)),
        }
    }
}

/// Stops the threads however the count ends, even if the caller's callback panics.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
