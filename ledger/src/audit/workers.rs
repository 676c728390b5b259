//! Who counted each unit. Each worker process has a random id, which tells a second run from a copy of the first.

use std::collections::BTreeSet;

use nqueens_common::{UnitId, WorkerId};
use nqueens_tally::Tally;

/// Stands in for the worker of a row that names none.
pub(super) const UNKNOWN: WorkerId = WorkerId(0);

/// The workers of a table's confirmations and other results, which its tally lacks. A ledger's tally lacks none.
#[derive(Debug, Default)]
pub(super) struct FurtherWorkers(BTreeSet<(UnitId, WorkerId)>);

impl FurtherWorkers {
    pub(super) fn add(&mut self, unit: UnitId, cell: &str) {
        self.0.extend(ids(cell).map(|worker| (unit, worker)));
    }

    /// All who are known to have counted `unit`: these, and those in the `tally` that they belong to.
    pub(super) fn with(&self, tally: &Tally, unit: UnitId) -> Vec<WorkerId> {
        let further = self.0.range((unit, WorkerId(0))..=(unit, WorkerId(u64::MAX))).map(|&(_, worker)| worker);
        tally.sources(unit).map(|(worker, _)| worker).chain(further).filter(|&worker| worker != UNKNOWN).collect()
    }
}

/// The ids in a table's cell. An export writes each as `0x` and 16 digits.
pub(super) fn ids(cell: &str) -> impl Iterator<Item = WorkerId> {
    let words = cell.split(|character: char| !character.is_ascii_alphanumeric());
    let digits = words.filter_map(|word| word.strip_prefix("0x").or(word.strip_prefix("0X")));
    digits.filter(|digits| digits.len() == 16).filter_map(|digits| u64::from_str_radix(digits, 16).ok()).map(WorkerId)
}
