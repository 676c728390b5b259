//! Tells a second run from a copy of the first, by the random id of each worker process.

use std::collections::HashSet;

use nqueens_common::{UnitId, WorkerId};

use crate::tally::Tally;

/// Stands in for the worker of a row that names none.
pub(super) const UNKNOWN: WorkerId = WorkerId(0);

/// Every worker that has a result in a run, whether it stands or not.
#[derive(Debug, Default)]
pub(super) struct Workers(HashSet<WorkerId>);

impl Workers {
    pub(super) fn of(tally: &Tally) -> Self {
        Self(tally.workers().iter().map(|worker| worker.id).collect())
    }

    /// Adds the ids in a table's cell, and returns the first. An export writes each as `0x` and 16 digits.
    pub(super) fn add_from(&mut self, cell: &str) -> Option<WorkerId> {
        let words = cell.split(|character: char| !character.is_ascii_alphanumeric());
        let digits = words.filter_map(|word| word.strip_prefix("0x").or(word.strip_prefix("0X")));
        let mut ids = digits.filter(|digits| digits.len() == 16).flat_map(|digits| u64::from_str_radix(digits, 16));
        let first = WorkerId(ids.next()?);
        self.0.extend(ids.map(WorkerId).chain([first]));
        Some(first)
    }

    /// Whether one of them stands behind the count of `unit` in `other`.
    pub(super) fn have_counted(&self, other: &Tally, unit: UnitId) -> bool {
        other.sources(unit).any(|(worker, _)| self.0.contains(&worker))
    }
}

/// Whether nothing says who counted `unit`.
pub(super) fn is_unattributed(tally: &Tally, unit: UnitId) -> bool {
    tally.sources(unit).all(|(worker, _)| worker == UNKNOWN)
}
