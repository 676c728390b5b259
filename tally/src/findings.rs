//! What the tallies of single ledgers have found, for a tally of all their results.
//!
//! Mixed with other results, the ones that convicted a worker might no longer do so, and no order of the ledgers is
//! the right one. So the results are only admitted, then the findings are upheld, and only then are disputes decided.

use std::collections::{BTreeMap, BTreeSet};

use nqueens_common::{KernelName, UnitId, WorkerId};
use serde::{Deserialize, Serialize};

use crate::agreement::Kernels;
use crate::docket::Docket;
use crate::ruling::Conviction;
use crate::tally::Tally;

/// The names of kernels, each with a unit in which it lost a dispute.
pub type LostKernels = BTreeMap<String, UnitId>;

/// The blame that some ledgers have laid. A merge stores it as JSON, so its form never changes.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    docket: Docket,
    convicted: BTreeMap<WorkerId, Conviction>,
    /// The workers that started on a machine after its conviction, which therefore does not apply to them.
    spared: BTreeSet<(WorkerId, Conviction)>,
    /// The kernels on which each worker's results are void.
    pub void_kernels: BTreeMap<WorkerId, LostKernels>,
    /// The kernels that gave the same wrong count on several workers.
    pub buggy_kernels: LostKernels,
    has_vector_kernel: bool,
}

impl Findings {
    /// Adds what `tally` has found.
    pub fn add(&mut self, tally: &Tally) {
        let named = |(kernel, &unit): (&KernelName, &UnitId)| (kernel.to_string(), unit);
        self.docket.absorb(&tally.blame.docket);
        self.buggy_kernels.extend(tally.blame.buggy_kernels.iter().map(named));
        self.has_vector_kernel |= !tally.has_one_kernel();
        for conviction in tally.blame.docket.in_force() {
            self.spared.extend(tally.blame.spared_by(conviction).map(|worker| (worker.id, conviction.clone())));
        }
        for worker in &tally.blame.workers {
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
        // Where both have a case, the findings say whether it has been pardoned.
        tally
            .blame
            .docket
            .cases
            .retain(|case| self.docket.cases.iter().all(|found| found.conviction != case.conviction));
        tally.blame.docket.absorb(&self.docket);
        tally.blame.buggy_kernels.extend(self.buggy_kernels.iter().filter_map(parsed));
        if self.has_vector_kernel {
            tally.verdicts.kernels = Kernels::Several;
        }
        for worker in &mut tally.blame.workers {
            worker.void_kernels.extend(self.void_kernels.get(&worker.id).into_iter().flatten().filter_map(parsed));
            if let Some(conviction) = self.convicted.get(&worker.id) {
                worker.convict(conviction);
            }
        }
        // A machine that one ledger has convicted may have counted for the others too.
        for conviction in self.docket.in_force() {
            tally.blame.enforce(conviction, |worker| self.spared.contains(&(worker, conviction.clone())));
        }
        tally.decide_disputes();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{distrust, name, record, shard};
    use crate::ruling::Ruling;

    #[test]
    fn a_distrust_reaches_the_other_ledgers_of_a_merge_but_not_what_was_counted_under_it() {
        let (layout, units) = shard();
        let [mut one, mut pardoned, mut merged] = [(); 3].map(|()| Tally::new(layout.clone(), 0.0));
        let records = [1, 2, 3].map(|id| record(id, units[id as usize], 5, KernelName::Avx2));
        one.apply(&records[0]);
        one.rule(&distrust());
        one.apply(&records[1]);
        pardoned.rule(&distrust());
        pardoned.rule(&Ruling::Pardon(name("lab")));
        pardoned.apply(&records[2]);

        let mut findings = Findings::default();
        findings.add(&one);
        findings.add(&pardoned);
        records.iter().for_each(|record| _ = merged.admit(record));
        serde_json::from_str::<Findings>(&serde_json::to_string(&findings).unwrap()).unwrap().uphold(&mut merged);

        assert_eq!([0, 1, 2].map(|index| merged.workers()[index].conviction.is_some()), [true, false, true]);
    }
}
