//! Works out how long a worker's threads have been on their units. Heartbeats do not carry that.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use nqueens_common::UnitId;

/// When each unit that a worker is counting began.
///
/// A free thread is taken to begin the lowest unit that waits. Where that guess is wrong, one unit is charged with the
/// time of another, and the sums are still right.
#[derive(Debug, Default)]
pub(crate) struct Timesheet {
    began: BTreeMap<UnitId, Instant>,
}

impl Timesheet {
    /// Returns the time that `unit` has taken. That of a unit which began and ended between two heartbeats is in the
    /// time of the one before it.
    pub(crate) fn finish(&mut self, unit: UnitId, now: Instant) -> Duration {
        self.began.remove(&unit).map_or(Duration::ZERO, |began| now - began)
    }

    /// Forgets the units that are no longer `held`, and gives each free thread one that is.
    pub(crate) fn assign(&mut self, held: &BTreeSet<UnitId>, threads: usize, now: Instant) {
        self.began.retain(|unit, _| held.contains(unit));
        for &unit in held {
            if self.began.len() >= threads {
                break;
            }
            self.began.entry(unit).or_insert(now);
        }
    }

    /// The time that `unit` has taken so far, if it has begun.
    pub(crate) fn spent_on(&self, unit: UnitId, now: Instant) -> Option<Duration> {
        self.began.get(&unit).map(|&began| now - began)
    }

    pub(crate) fn busy_threads(&self) -> usize {
        self.began.len()
    }

    /// The time that all the unfinished units have taken.
    pub(crate) fn in_hand(&self, now: Instant) -> Duration {
        self.began.values().map(|&began| now - began).sum()
    }
}
