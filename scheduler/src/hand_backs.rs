//! Notices a run whose workers are taken away sooner than its units end.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use nqueens_common::UnitId;

/// A unit that is handed back is the next to be offered, so short-lived workers keep getting the same ones.
const TIMES_TO_WARN: u8 = 3;
/// Thousands of units may be in that state.
const PAUSE: Duration = Duration::from_secs(600);

#[derive(Debug, Default)]
pub(crate) struct HandBacks {
    /// For each unit, since its last result.
    times: BTreeMap<UnitId, u8>,
    warned: Option<Instant>,
}

impl HandBacks {
    /// Notes that a worker has left in the middle of `unit`, and says whether it is time for a warning.
    pub(crate) fn note(&mut self, unit: UnitId, now: Instant) -> bool {
        let times = self.times.entry(unit).or_default();
        *times = times.saturating_add(1);
        let is_due = *times >= TIMES_TO_WARN && self.warned.is_none_or(|warned| now - warned >= PAUSE);
        if is_due {
            self.warned = Some(now);
        }
        is_due
    }

    pub(crate) fn forget(&mut self, unit: UnitId) {
        self.times.remove(&unit);
    }
}
