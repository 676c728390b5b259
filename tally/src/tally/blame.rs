//! The part of a tally that finds out who is wrong: by deciding disputes, or by being told.

use std::collections::BTreeMap;

use nqueens_common::{KernelName, UnitId, WorkerId, WorkerName, status};

use super::Tally;
use super::agreement::{self, Kernels};
use super::docket::Case;
use super::ruling::{Conviction, Fault, Ruling};
use super::verdict::Effect;
use super::worker::TalliedWorker;

impl Tally {
    /// Takes in a ruling, and says what it did. A repeat need not be stored.
    pub fn rule(&mut self, ruling: &Ruling) -> Effect {
        let (is_new, has_voided) = match ruling {
            Ruling::Convict(conviction) => {
                let is_new = self.docket.open(conviction);
                (is_new, is_new && self.enforce(conviction, |_| false))
            }
            Ruling::Distrust(machine) => {
                let conviction = Conviction::distrusted(machine.clone());
                (self.docket.open(&conviction), self.enforce(&conviction, |_| false))
            }
            Ruling::Pardon(machine) => (self.docket.pardon(machine), false),
            Ruling::Host(name) => {
                let is_new = self.docket.add_host(name);
                // One of its logins may have been convicted before it was known to be a host.
                let shared = self.bar(None, name).filter(|known| is_new && known.fault != Fault::Distrusted).cloned();
                (is_new, shared.is_some_and(|conviction| self.enforce(&conviction, |_| false)))
            }
            Ruling::VectorKernel if self.kernels == Kernels::Several => (false, false),
            Ruling::VectorKernel => {
                self.kernels = Kernels::Several;
                self.judge_all();
                return Effect::Rejudged;
            }
        };
        if has_voided {
            self.decide_disputes();
            return Effect::Rejudged;
        }
        if is_new { Effect::Added } else { Effect::Repeat }
    }

    /// Every conviction, oldest first.
    pub fn cases(&self) -> &[Case] {
        &self.docket.cases
    }

    /// The conviction that keeps a worker from working. One that is yet to be started has only a name.
    pub fn bar(&self, worker: Option<WorkerId>, name: &WorkerName) -> Option<&Conviction> {
        let own = worker.and_then(|worker| self.worker(worker)?.conviction.as_ref());
        own.or_else(|| self.docket.in_force().find(|conviction| self.docket.covers(conviction, worker, name)))
    }

    /// Whether `machine` stands for any worker, host or case of this run.
    pub fn knows(&self, machine: &WorkerName) -> bool {
        self.docket.names(machine) || self.workers.iter().any(|worker| self.docket.is_on(&worker.name, machine))
    }

    /// Every conviction, as a status lists it.
    pub fn convictions(&self) -> Vec<status::Conviction> {
        let mut results = BTreeMap::new();
        for worker in &self.workers {
            *results.entry(worker.conviction.as_ref()).or_default() += worker.results;
        }
        let describe = |Case { conviction, is_pardoned }: &Case, results| status::Conviction {
            name: conviction.name.to_string(),
            worker_id: conviction.worker.map(|worker| worker.to_string()),
            fault: match conviction.fault {
                Fault::Outvoted { .. } => status::Fault::Outvoted,
                Fault::Caught(_) => status::Fault::Caught,
                Fault::Distrusted => status::Fault::Distrusted,
            },
            cause: conviction.cause(),
            results,
            later_results: match conviction.fault {
                Fault::Distrusted if !is_pardoned => self.spared_by(conviction).map(|worker| worker.results).sum(),
                _ => 0,
            },
            pardoned: *is_pardoned,
        };
        // Where a pardoned machine is convicted again for the same cause, the later case stands for both.
        let newest_first = self.cases().iter().rev();
        let mut convictions: Vec<_> =
            newest_first.map(|case| describe(case, results.remove(&Some(&case.conviction)).unwrap_or(0))).collect();
        convictions.reverse();
        convictions
    }

    /// The workers that began on a convicted machine afterwards, as `count` may.
    pub(super) fn spared_by(&self, conviction: &Conviction) -> impl Iterator<Item = &TalliedWorker> {
        let sound = self.workers.iter().filter(|worker| worker.conviction.is_none());
        sound.filter(|worker| self.docket.covers(conviction, None, &worker.name))
    }

    /// Convicts a worker that has results. [`Tally::decide_disputes`] has to follow.
    pub fn convict_worker(&mut self, worker: WorkerId, fault: Fault) {
        let Some(name) = self.worker(worker).map(|worker| worker.name.clone()) else { return };
        let conviction = Conviction { name, worker: Some(worker), fault, board: None };
        self.docket.open(&conviction);
        self.enforce(&conviction, |_| false);
    }

    /// Convicts the workers that `conviction` covers, and says whether any result may have fallen.
    pub(super) fn enforce(&mut self, conviction: &Conviction, is_spared: impl Fn(WorkerId) -> bool) -> bool {
        let mut has_voided = false;
        for worker in &mut self.workers {
            if self.docket.covers(conviction, Some(worker.id), &worker.name) && !is_spared(worker.id) {
                has_voided |= worker.convict(conviction);
            }
        }
        has_voided
    }

    /// Decides every dispute that has a winner, and judges all units anew.
    pub(super) fn decide_disputes(&mut self) {
        while self.disputed.clone().into_iter().any(|unit| self.decide(unit)) {}
        self.judge_all();
    }

    /// A dispute that `worker` lost on a kernel that is not known to be buggy. Its machine may be at fault.
    pub fn unexplained_loss(&self, worker: &TalliedWorker) -> Option<(KernelName, UnitId)> {
        let mut losses = worker.void_kernels.iter().map(|(&kernel, &unit)| (kernel, unit));
        losses.find(|(kernel, _)| !self.buggy_kernels.contains_key(kernel))
    }

    /// If a count of `unit` has won, voids the results of those who gave another.
    pub(super) fn decide(&mut self, unit: UnitId) -> bool {
        let results = self.results.of(unit).to_vec();
        let Some(agreed) = self.kernels.winner(self.standing(&results)) else { return false };
        let losers: Vec<_> = self.standing(&results).filter(|result| result.count() != agreed).collect();
        for loser in &losers {
            if agreement::shows_a_buggy_kernel(loser, &results) {
                self.buggy_kernels.entry(loser.kernel).or_insert(unit);
            }
            let worker = &mut self.workers[loser.worker as usize];
            let is_excused = if self.buggy_kernels.contains_key(&loser.kernel) {
                worker.has_other_kernel
            } else {
                worker.void_kernels.keys().all(|&kernel| kernel == loser.kernel)
                    && agreement::points_to_its_kernel(loser, agreed, &results)
            };
            if is_excused {
                worker.void_kernels.entry(loser.kernel).or_insert(unit);
            } else if !worker.is_void(loser.kernel) {
                let worker = worker.id;
                self.convict_worker(worker, Fault::Outvoted { unit, claimed: loser.count(), agreed });
            }
        }
        !losers.is_empty()
    }
}
