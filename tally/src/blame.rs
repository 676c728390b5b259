//! Blame on workers and kernels: which are not believed, because of a ruling or a lost dispute.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use nqueens_common::{Count, KernelName, UnitId, WorkerId, WorkerName, status};

use crate::agreement;
use crate::docket::{Case, Docket};
use crate::record::{Effect, Record};
use crate::results::PackedResult;
use crate::ruling::{Conviction, Fault, Ruling};

/// A worker with stored results.
#[derive(Clone, Debug)]
pub struct TalliedWorker {
    /// Its random id.
    pub id: WorkerId,
    /// Its name, which need not be unique.
    pub name: WorkerName,
    /// The version of its program.
    pub(crate) build: String,
    /// The kernel of its first result.
    kernel: KernelName,
    /// Whether it has results on any other.
    has_other_kernel: bool,
    /// The kernel of its first result that was no recount, since recounts are given another kernel on purpose.
    pub(crate) own_kernel: Option<KernelName>,
    /// The kernels on which it lost a dispute that may not be its own fault, each with that unit.
    pub(crate) void_kernels: BTreeMap<KernelName, UnitId>,
    /// How many results it has.
    pub results: u64,
    /// Their CPU time.
    pub cpu: Duration,
    /// Why it is not believed.
    pub conviction: Option<Conviction>,
}

impl TalliedWorker {
    /// Whether its results on `kernel` are ignored, even where they are confirmed.
    pub(crate) fn is_void(&self, kernel: KernelName) -> bool {
        self.conviction.as_ref().is_some_and(Conviction::voids_confirmed_results)
            || self.void_kernels.contains_key(&kernel)
    }

    /// Keeps the more severe of its convictions, and says whether that is the new one.
    pub(crate) fn convict(&mut self, conviction: &Conviction) -> bool {
        let is_worse = |known: &Conviction| conviction.voids_confirmed_results() && !known.voids_confirmed_results();
        let is_new = self.conviction.as_ref().is_none_or(is_worse);
        if is_new {
            self.conviction = Some(conviction.clone());
        }
        is_new
    }
}

/// The workers of a run, and what is held against them and against its kernels.
#[derive(Debug, Default)]
pub(crate) struct Blame {
    /// In the order of their first results.
    pub(crate) workers: Vec<TalliedWorker>,
    indices: HashMap<WorkerId, u32>,
    pub(crate) docket: Docket,
    /// The kernels that gave the same wrong count on several workers, each with the first such unit.
    pub(crate) buggy_kernels: BTreeMap<KernelName, UnitId>,
}

impl Blame {
    /// Adds the worker of `record` if it is new, and packs the result with that worker's index.
    pub(crate) fn enrol(&mut self, record: &Record) -> PackedResult {
        let index = *self.indices.entry(record.worker).or_insert_with(|| {
            self.workers.push(TalliedWorker {
                id: record.worker,
                name: record.name.clone(),
                build: record.version.clone(),
                kernel: record.report.kernel,
                has_other_kernel: false,
                own_kernel: None,
                void_kernels: BTreeMap::new(),
                results: 0,
                cpu: Duration::ZERO,
                conviction: None,
            });
            self.workers.len() as u32 - 1
        });
        let worker = &mut self.workers[index as usize];
        worker.has_other_kernel |= record.report.kernel != worker.kernel;
        PackedResult::new(record.report.count, index, record.attempt, record.report.kernel)
    }

    pub(crate) fn index_of(&self, worker: WorkerId) -> Option<u32> {
        self.indices.get(&worker).copied()
    }

    pub(crate) fn worker(&self, worker: WorkerId) -> Option<&TalliedWorker> {
        self.index_of(worker).map(|index| &self.workers[index as usize])
    }

    pub(crate) fn author(&self, result: &PackedResult) -> &TalliedWorker {
        &self.workers[result.worker as usize]
    }

    /// Whether `result` has to be confirmed, even where `--verify` does not ask for that.
    pub(crate) fn suspects(&self, result: &PackedResult) -> bool {
        self.buggy_kernels.contains_key(&result.kernel) || self.unexplained_loss(self.author(result)).is_some()
    }

    /// A dispute that `worker` lost on a kernel that is not known to be buggy. Its machine may be at fault.
    pub(crate) fn unexplained_loss(&self, worker: &TalliedWorker) -> Option<(KernelName, UnitId)> {
        let mut losses = worker.void_kernels.iter().map(|(&kernel, &unit)| (kernel, unit));
        losses.find(|(kernel, _)| !self.buggy_kernels.contains_key(kernel))
    }

    /// The conviction that keeps a worker from working. One that is yet to be started has only a name.
    pub(crate) fn bar(&self, worker: Option<WorkerId>, name: &WorkerName) -> Option<&Conviction> {
        let own = worker.and_then(|worker| self.worker(worker)?.conviction.as_ref());
        own.or_else(|| self.docket.in_force().find(|conviction| self.docket.covers(conviction, worker, name)))
    }

    /// Takes in a ruling. The effect is [`Effect::Rejudged`] if results may have become void.
    pub(crate) fn rule(&mut self, ruling: &Ruling) -> Effect {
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
            Ruling::VectorKernel => (false, false),
        };
        match (has_voided, is_new) {
            (true, _) => Effect::Rejudged,
            (false, true) => Effect::Added,
            (false, false) => Effect::Repeat,
        }
    }

    /// Blames the worker of `loser`, or only its kernel, now that `agreed` has won among the `results` of `unit`.
    pub(crate) fn outvote(&mut self, loser: &PackedResult, unit: UnitId, agreed: Count, results: &[PackedResult]) {
        if agreement::shows_a_buggy_kernel(loser, results) {
            self.buggy_kernels.entry(loser.kernel).or_insert(unit);
        }
        let worker = &mut self.workers[loser.worker as usize];
        let is_excused = if self.buggy_kernels.contains_key(&loser.kernel) {
            worker.has_other_kernel
        } else {
            worker.void_kernels.keys().all(|&kernel| kernel == loser.kernel)
                && agreement::points_to_its_kernel(loser, agreed, results)
        };
        if is_excused {
            worker.void_kernels.entry(loser.kernel).or_insert(unit);
        } else if !worker.is_void(loser.kernel) {
            let worker = worker.id;
            self.convict_worker(worker, Fault::Outvoted { unit, claimed: loser.count(), agreed });
        }
    }

    /// Does nothing to a worker that has no results.
    pub(crate) fn convict_worker(&mut self, worker: WorkerId, fault: Fault) {
        let Some(name) = self.worker(worker).map(|worker| worker.name.clone()) else { return };
        let conviction = Conviction { name, worker: Some(worker), fault, board: None };
        self.docket.open(&conviction);
        self.enforce(&conviction, |_| false);
    }

    /// Convicts the workers that `conviction` covers, and says whether any result may have become void.
    pub(crate) fn enforce(&mut self, conviction: &Conviction, is_spared: impl Fn(WorkerId) -> bool) -> bool {
        let mut has_voided = false;
        for worker in &mut self.workers {
            if self.docket.covers(conviction, Some(worker.id), &worker.name) && !is_spared(worker.id) {
                has_voided |= worker.convict(conviction);
            }
        }
        has_voided
    }

    /// The workers that started on a machine after its conviction, as `count` is allowed to.
    pub(crate) fn spared_by(&self, conviction: &Conviction) -> impl Iterator<Item = &TalliedWorker> {
        let sound = self.workers.iter().filter(|worker| worker.conviction.is_none());
        sound.filter(|worker| self.docket.covers(conviction, None, &worker.name))
    }

    /// Every conviction, as a status lists it.
    pub(crate) fn convictions(&self) -> Vec<status::Conviction> {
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
        // If a pardoned machine is convicted again for the same cause, the later case gets the results of both.
        let newest_first = self.docket.cases.iter().rev();
        let mut convictions: Vec<_> =
            newest_first.map(|case| describe(case, results.remove(&Some(&case.conviction)).unwrap_or(0))).collect();
        convictions.reverse();
        convictions
    }
}

#[cfg(test)]
mod tests {
    use KernelName::{Avx2, Portable};

    use super::*;
    use crate::fixtures::record;

    /// After the first of `results` has lost to the count 1: whether its worker is convicted, and its kernel buggy.
    fn outvote(results: &[(u64, Count, KernelName)]) -> [bool; 2] {
        let (mut blame, unit) = (Blame::default(), UnitId(0));
        let results: Vec<_> =
            results.iter().map(|&(id, n, kernel)| blame.enrol(&record(id, unit, n, kernel))).collect();
        blame.outvote(&results[0], unit, 1, &results);
        assert!(blame.workers[0].is_void(Avx2));
        [blame.workers[0].conviction.is_some(), blame.buggy_kernels.contains_key(&Avx2)]
    }

    #[test]
    fn a_loser_is_convicted_unless_it_has_used_another_kernel_and_this_one_may_be_at_fault() {
        assert_eq!(outvote(&[(1, 9, Avx2), (2, 1, Portable)]), [true, false]);
        assert_eq!(outvote(&[(1, 9, Avx2), (1, 1, Portable)]), [false, false]);
        assert_eq!(outvote(&[(1, 9, Avx2), (1, 1, Portable), (2, 1, Avx2)]), [true, false]);
    }

    #[test]
    fn the_same_wrong_count_from_two_workers_shows_a_buggy_kernel() {
        assert_eq!(outvote(&[(1, 9, Avx2), (2, 9, Avx2), (1, 1, Portable)]), [false, true]);
        assert_eq!(outvote(&[(1, 9, Avx2), (2, 8, Avx2)]), [true, false]);
    }
}
