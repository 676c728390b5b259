//! Judges the results of a merge all at once, so that the order of its inputs decides nothing.

use nqueens_common::WorkerId;

use super::{Fault, Tally};

impl Tally {
    /// Each faulty worker, with the dispute that it lost.
    pub(crate) fn convictions(&self) -> impl Iterator<Item = (WorkerId, Fault)> {
        self.witnesses.iter().filter_map(|witness| Some((witness.id, witness.fault?)))
    }

    /// Changes the share of the units that need a second result.
    pub(crate) fn require_verification(&mut self, percent: f64) {
        self.verify_percent = percent;
        self.judge_all();
    }

    /// Upholds `earlier` convictions, and then decides the disputes that [`Tally::admit`] left open.
    pub(crate) fn judge_merged(&mut self, earlier: impl Iterator<Item = (WorkerId, Fault)>) {
        for (worker, fault) in earlier {
            if let Some(&index) = self.witness_index.get(&worker) {
                self.witnesses[index as usize].fault.get_or_insert(fault);
            }
        }
        self.decide_disputes();
    }
}
