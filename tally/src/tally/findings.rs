//! What the tallies of single ledgers have found, for a tally of all their results.
//!
//! Mixed with other results, the ones that convicted a worker might no longer do so, and no order of the ledgers is
//! the right one. So the results are only admitted, then the findings are upheld, and only then are disputes decided.

use std::collections::{BTreeMap, BTreeSet};

use nqueens_common::{KernelName, UnitId, WorkerId};
use serde::{Deserialize, Serialize};

use super::Tally;
use super::agreement::Kernels;
use super::docket::Docket;
use super::ruling::Conviction;

/// The names of kernels, each with a unit in which it lost a dispute.
pub type LostKernels = BTreeMap<String, UnitId>;

/// A merge stores it as JSON, so its form never changes.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    docket: Docket,
    convicted: BTreeMap<WorkerId, Conviction>,
    /// Each with a conviction of its machine that was in force when it began.
    spared: BTreeSet<(WorkerId, Conviction)>,
    pub void_kernels: BTreeMap<WorkerId, LostKernels>,
    pub buggy_kernels: LostKernels,
    has_vector_kernel: bool,
}

impl Findings {
    pub fn add(&mut self, tally: &Tally) {
        let named = |(kernel, &unit): (&KernelName, &UnitId)| (kernel.to_string(), unit);
        self.docket.absorb(&tally.docket);
        self.buggy_kernels.extend(tally.buggy_kernels.iter().map(named));
        self.has_vector_kernel |= tally.kernels == Kernels::Several;
        for conviction in tally.docket.in_force() {
            self.spared.extend(tally.spared_by(conviction).map(|worker| (worker.id, conviction.clone())));
        }
        for worker in &tally.workers {
            if let Some(conviction) = &worker.conviction
                && self.convicted.get(&worker.id).is_none_or(|known| !known.voids_confirmed_results())
            {
                self.convicted.insert(worker.id, conviction.clone());
            }
            if !worker.void_kernels.is_empty() {
                self.void_kernels.entry(worker.id).or_default().extend(worker.void_kernels.iter().map(named));
            }
        }
    }

    /// Upholds the findings in `tally`, and decides the disputes that [`Tally::admit`] left open.
    pub fn uphold(&self, tally: &mut Tally) {
        let parsed = |(kernel, &unit): (&String, &UnitId)| Some((kernel.parse::<KernelName>().ok()?, unit));
        // The findings know better which of their cases have been pardoned.
        tally.docket.cases.retain(|case| self.docket.cases.iter().all(|found| found.conviction != case.conviction));
        tally.docket.absorb(&self.docket);
        tally.buggy_kernels.extend(self.buggy_kernels.iter().filter_map(parsed));
        if self.has_vector_kernel {
            tally.kernels = Kernels::Several;
        }
        for worker in &mut tally.workers {
            worker.void_kernels.extend(self.void_kernels.get(&worker.id).into_iter().flatten().filter_map(parsed));
            if let Some(conviction) = self.convicted.get(&worker.id) {
                worker.convict(conviction);
            }
        }
        // A machine that one ledger has convicted may have counted for the others too.
        for conviction in self.docket.in_force() {
            tally.enforce(conviction, |worker| self.spared.contains(&(worker, conviction.clone())));
        }
        tally.decide_disputes();
    }
}
