//! Stops a count when its flag is set.

use std::sync::atomic::{AtomicBool, Ordering};

/// The count was stopped by its flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the count was cancelled")]
pub struct Cancelled;

/// Fails if the flag is set.
#[inline(always)]
pub(crate) fn check_cancel(cancel: &AtomicBool) -> Result<(), Cancelled> {
    if cancel.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
}
