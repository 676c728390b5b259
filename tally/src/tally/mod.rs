//! Judges results: which units are settled, which are in doubt, and which workers are faulty.
//!
//! A tally follows from its results, its rulings and its `--verify` alone. A ledger stores all three, so a live run, a
//! resumed one, a merge and an export all judge alike.

mod agreement;
mod blame;
pub(crate) mod docket;
pub(crate) mod findings;
mod results;
pub(crate) mod ruling;
#[cfg(test)]
mod tests;
pub(crate) mod verdict;
pub(crate) mod worker;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use nqueens_common::status::{Claim, Dispute};
use nqueens_common::{Count, KernelName, Layout, Sample, UnitId, WorkerId};

use self::agreement::{CONFIRMED, Kernels};
use self::docket::Docket;
use self::results::{PackedResult, Results};
use self::ruling::{Fault, Ruling};
use self::verdict::{Effect, Sums, Verdict};
use self::worker::TalliedWorker;
use crate::checks::{CheckError, Outcome, check_total};
use crate::record::Record;

/// All the results of a run, judged.
#[derive(Debug)]
pub struct Tally {
    layout: Layout,
    sample: Sample,
    /// The run's `--verify`. A ledger stores it between starts, and everything else asks the tally.
    verify_percent: f64,
    kernels: Kernels,
    /// The kernels that gave the same wrong count on several workers, each with the first such unit.
    buggy_kernels: BTreeMap<KernelName, UnitId>,
    results: Results,
    workers: Vec<TalliedWorker>,
    worker_index: HashMap<WorkerId, u32>,
    docket: Docket,
    disputed: BTreeSet<UnitId>,
    sums: Sums,
    result_count: u64,
    cpu: Duration,
    cpu_squares: f64,
    /// The portable kernel's part of `cpu`.
    portable_cpu: Duration,
    longest_cpu: Duration,
}

impl Tally {
    /// About how much memory a run needs for each result, that of its scheduler included.
    pub const BYTES_PER_RESULT: u64 = 50;

    /// A tally with no results, in which `verify_percent` of the units need a second one.
    pub fn new(layout: Layout, verify_percent: f64) -> Self {
        Self {
            sample: Sample { seed: layout.plan().run_id().0 },
            layout,
            verify_percent,
            kernels: Kernels::OnlyPortable,
            buggy_kernels: BTreeMap::new(),
            results: Results::default(),
            workers: Vec::new(),
            worker_index: HashMap::new(),
            docket: Docket::default(),
            disputed: BTreeSet::new(),
            sums: Sums::default(),
            result_count: 0,
            cpu: Duration::ZERO,
            cpu_squares: 0.0,
            portable_cpu: Duration::ZERO,
            longest_cpu: Duration::ZERO,
        }
    }

    /// The units that it judges.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Takes in a result, and says whether it is new. A repeat is compared, never added.
    pub fn add(&mut self, record: &Record) -> bool {
        self.apply(record) != Effect::Repeat
    }

    /// What is known of `unit`.
    pub fn verdict(&self, unit: UnitId) -> Verdict {
        self.judge(unit, self.results.of(unit))
    }

    /// The sum of the units, if every one of them is settled: results and empty blocks then tile the plan exactly.
    pub fn total(&self) -> Option<Count> {
        let settled = |unit| match self.verdict(unit) {
            Verdict::Settled(count) => Some(count),
            _ => None,
        };
        self.layout.units().map(settled).sum()
    }

    /// How the run has ended, if it has: with a total that has passed its checks, or with one that cannot be right.
    pub fn outcome(&self) -> Option<Result<Outcome, CheckError>> {
        let total = self.total()?;
        if !self.results.are_intact() {
            return Some(Err(CheckError::ChangedInMemory(total)));
        }
        let checked = check_total(self.layout.plan(), total);
        let (cpu_seconds, units) = (self.cpu.as_secs_f64(), self.sums.settled);
        Some(checked.map(|count| Outcome { count, cpu_seconds, units, confirmed: self.sums.verified }))
    }

    /// The verdict on each unit of the plan that has a result, in order.
    pub fn verdicts(&self) -> impl Iterator<Item = (UnitId, Verdict)> {
        let positions = self.layout.positions();
        let ours = self.results.iter().filter(move |(unit, _)| positions.contains(&unit.0));
        ours.map(|(unit, results)| (unit, self.judge(unit, results)))
    }

    /// The kernel that another count of `unit` should avoid, so that a bug in that kernel cannot confirm itself.
    ///
    /// It is that of a result that stands, or else of a void one. In a dispute, a vector kernel is the suspect.
    pub fn suspect_kernel(&self, unit: UnitId) -> Option<KernelName> {
        let results = self.results.of(unit);
        let standing = self.standing(results).min_by_key(|result| result.kernel == KernelName::Portable);
        standing.map(|result| result.kernel).or_else(|| self.kernels_of(unit).last())
    }

    /// The CPU time of all results.
    pub fn cpu(&self) -> Duration {
        self.cpu
    }

    /// The CPU time of the results of the portable kernel, which is far slower than the others.
    pub fn portable_cpu(&self) -> Duration {
        self.portable_cpu
    }

    /// Takes in a result as [`Tally::add`] does, and says what it did.
    pub fn apply(&mut self, record: &Record) -> Effect {
        let (effect, unit) = (self.admit(record), record.report.unit);
        if effect == Effect::Repeat || !self.disputed.contains(&unit) || !self.decide(unit) {
            return effect;
        }
        // With the losers' results void, other disputes may have a winner.
        self.decide_disputes();
        Effect::Rejudged
    }

    /// Takes in a result as [`Tally::apply`] does, but decides no dispute.
    pub fn admit(&mut self, record: &Record) -> Effect {
        let report = record.report;
        let is_news = report.kernel != KernelName::Portable && self.rule(&Ruling::VectorKernel) == Effect::Rejudged;
        let effect = if is_news { Effect::Rejudged } else { Effect::Added };
        let worker = self.enrol(record);
        let earlier = self.results.of(report.unit);
        let result = PackedResult::new(report.count, worker, record.attempt, report.kernel);
        if earlier.iter().any(|old| result.is_copy_of(old)) {
            return Effect::Repeat;
        }
        let before = self.judge(report.unit, earlier);
        let (is_recount, was_verified) = (!earlier.is_empty(), self.is_verified(report.unit, before));
        self.results.add(report.unit, result);
        let worker = &mut self.workers[worker as usize];
        worker.own_kernel = worker.own_kernel.or((!is_recount).then_some(report.kernel));
        worker.results += 1;
        worker.has_other_kernel |= report.kernel != worker.kernel;
        worker.cpu = worker.cpu.saturating_add(report.cpu);
        self.result_count += 1;
        self.cpu = self.cpu.saturating_add(report.cpu);
        self.cpu_squares += report.cpu.as_secs_f64().powi(2);
        if report.kernel == KernelName::Portable {
            self.portable_cpu = self.portable_cpu.saturating_add(report.cpu);
        }
        self.longest_cpu = self.longest_cpu.max(report.cpu);
        if !self.layout.positions().contains(&report.unit.0) {
            // Another shard's unit: kept for a merge, which will judge it.
            return effect;
        }

        let after = self.verdict(report.unit);
        self.sums.include(before, -1);
        self.sums.include(after, 1);
        self.sums.verified += u64::from(self.is_verified(report.unit, after));
        self.sums.verified = self.sums.verified.saturating_sub(was_verified.into());
        if after == Verdict::Disputed {
            self.disputed.insert(report.unit);
        }
        effect
    }

    /// Changes the share of the units that need a second result.
    pub fn require_verification(&mut self, percent: f64) {
        if percent != self.verify_percent {
            self.verify_percent = percent;
            self.judge_all();
        }
    }

    /// Whether a result of `unit` from this `attempt` of `worker` on `kernel` could bring it nearer to being settled.
    pub fn needs(&self, unit: UnitId, worker: WorkerId, attempt: u8, kernel: KernelName) -> bool {
        if self.worker(worker).is_some_and(|worker| worker.is_void(kernel)) {
            return false;
        }
        let results = self.results.of(unit);
        let standing = self.standing(results);
        let worker = self.worker_index.get(&worker).copied().unwrap_or(u32::MAX);
        match self.judge(unit, results) {
            Verdict::Uncounted => true,
            Verdict::Unverified(count) => {
                self.kernels.support(standing.chain([PackedResult::new(count, worker, attempt, kernel)])) >= CONFIRMED
            }
            // A kernel that has been used may still show that the fault was one machine's.
            Verdict::Disputed => {
                !agreement::is_exhausted(kernel, worker, standing.clone())
                    && standing
                        .clone()
                        .all(|result| (result.worker, result.attempt, result.kernel) != (worker, attempt, kernel))
            }
            Verdict::Settled(_) => false,
        }
    }

    /// Whether `unit` has results that stand and are independent of each other. They need not agree.
    pub fn has_independent_results(&self, unit: UnitId) -> bool {
        self.kernels.support(self.standing(self.results.of(unit))) >= CONFIRMED
    }

    fn is_verified(&self, unit: UnitId, verdict: Verdict) -> bool {
        matches!(verdict, Verdict::Settled(_)) && self.has_independent_results(unit)
    }

    /// Whether `--verify` wants `unit` confirmed.
    pub fn is_sampled(&self, unit: UnitId) -> bool {
        self.sample.includes(unit, self.verify_percent)
    }

    /// Whether no kernel but the portable one has been seen, so that it has had to confirm itself.
    pub fn has_one_kernel(&self) -> bool {
        self.kernels == Kernels::OnlyPortable
    }

    fn enrol(&mut self, record: &Record) -> u32 {
        *self.worker_index.entry(record.worker).or_insert_with(|| {
            self.workers.push(TalliedWorker {
                id: record.worker,
                name: record.name.clone(),
                kernel: record.report.kernel,
                own_kernel: None,
                has_other_kernel: false,
                void_kernels: BTreeMap::new(),
                results: 0,
                cpu: Duration::ZERO,
                conviction: None,
            });
            self.workers.len() as u32 - 1
        })
    }

    /// Void results confirm nothing: their machine may be back, under a new id. Those of a worker that was caught
    /// stand only where they are confirmed.
    fn standing<'a>(&'a self, results: &'a [PackedResult]) -> impl Iterator<Item = PackedResult> + Clone {
        let worker = |result: &PackedResult| &self.workers[result.worker as usize];
        let valid = results.iter().copied().filter(move |result| !worker(result).is_void(result.kernel));
        valid.clone().filter(move |result| {
            let agreeing = valid.clone().filter(|other| other.count() == result.count());
            worker(result).conviction.is_none() || self.kernels.support(agreeing) >= CONFIRMED
        })
    }

    fn judge(&self, unit: UnitId, results: &[PackedResult]) -> Verdict {
        let standing = self.standing(results);
        let mut counts = standing.clone().map(|result| result.count());
        let Some(count) = counts.next() else { return Verdict::Uncounted };
        let is_suspect = |result: PackedResult| {
            self.buggy_kernels.contains_key(&result.kernel)
                || self.unexplained_loss(&self.workers[result.worker as usize]).is_some()
        };
        let is_in_doubt = || self.is_sampled(unit) || standing.clone().any(is_suspect);
        if counts.any(|other| other != count) {
            Verdict::Disputed
        } else if is_in_doubt() && self.kernels.support(standing.clone()) < CONFIRMED {
            Verdict::Unverified(count)
        } else {
            Verdict::Settled(count)
        }
    }

    fn judge_all(&mut self) {
        let (mut sums, mut disputed) = (Sums::default(), BTreeSet::new());
        for (unit, verdict) in self.verdicts() {
            sums.include(verdict, 1);
            sums.verified += u64::from(self.is_verified(unit, verdict));
            if verdict == Verdict::Disputed {
                disputed.insert(unit);
            }
        }
        (self.sums, self.disputed) = (sums, disputed);
    }

    /// The kernel of each result of `unit`, void ones included, unless their machine is known to be the cause.
    pub fn kernels_of(&self, unit: UnitId) -> impl Iterator<Item = KernelName> {
        let may_be_the_kernel = |result: &&PackedResult| {
            let conviction = self.workers[result.worker as usize].conviction.as_ref();
            conviction.is_none_or(|conviction| matches!(conviction.fault, Fault::Outvoted { .. }))
        };
        self.results.of(unit).iter().filter(may_be_the_kernel).map(|result| result.kernel)
    }

    /// Whether `unit` has any result, even a void one.
    pub fn has_result(&self, unit: UnitId) -> bool {
        !self.results.of(unit).is_empty()
    }

    /// The worker and the kernel of each result of `unit` that stands.
    pub fn sources(&self, unit: UnitId) -> impl Iterator<Item = (WorkerId, KernelName)> {
        self.standing(self.results.of(unit)).map(|result| (self.workers[result.worker as usize].id, result.kernel))
    }

    /// The results of `unit` that stand, as a status lists them.
    pub fn dispute(&self, unit: UnitId) -> Dispute {
        let claim = |result: PackedResult| Claim {
            worker: self.workers[result.worker as usize].name.to_string(),
            count: result.count().to_string(),
        };
        Dispute { unit: unit.0, claims: self.standing(self.results.of(unit)).map(claim).collect() }
    }

    /// Each kernel that gave the same wrong count on several workers, with the first such unit.
    pub fn buggy_kernels(&self) -> &BTreeMap<KernelName, UnitId> {
        &self.buggy_kernels
    }

    /// The units in dispute.
    pub fn disputed(&self) -> &BTreeSet<UnitId> {
        &self.disputed
    }

    /// What is known of a worker, if it has a result.
    pub fn worker(&self, worker: WorkerId) -> Option<&TalliedWorker> {
        self.worker_index.get(&worker).map(|&index| &self.workers[index as usize])
    }

    /// The workers with stored results, in order of their first.
    pub fn workers(&self) -> &[TalliedWorker] {
        &self.workers
    }

    /// The running sums.
    pub fn sums(&self) -> Sums {
        self.sums
    }

    /// How many results it has.
    pub fn result_count(&self) -> u64 {
        self.result_count
    }

    /// The share of the units that have to be confirmed.
    pub fn verify_percent(&self) -> f64 {
        self.verify_percent
    }

    /// What a result has cost so far, on average.
    pub fn mean_cpu(&self) -> Option<Duration> {
        (self.result_count > 0).then(|| self.cpu.div_f64(self.result_count as f64))
    }

    /// The sum of the squares of the results' CPU seconds.
    pub fn cpu_squares(&self) -> f64 {
        self.cpu_squares
    }

    /// What the slowest result has cost.
    pub fn longest_cpu(&self) -> Duration {
        self.longest_cpu
    }
}
