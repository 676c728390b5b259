//! Joins the verdicts, the blame and the statistics: a decided dispute lays blame, and blame changes verdicts.
//!
//! A tally follows from its results, its rulings and its `--verify` alone. A ledger stores all three, so a live run, a
//! resumed one, a merge and an export all judge alike.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use nqueens_common::status::{self, Claim, Dispute};
use nqueens_common::{Count, KernelName, Layout, UnitId, WorkerId, WorkerName};

use crate::agreement::Kernels;
use crate::blame::{Blame, TalliedWorker};
use crate::checks::{Check, CheckError, Outcome};
use crate::docket::Case;
use crate::record::{Effect, Record};
use crate::results::PackedResult;
use crate::ruling::{Conviction, Fault, Ruling};
use crate::statistics::Statistics;
use crate::verdicts::{Sums, Verdict, Verdicts};

/// All the results of a run, judged.
#[derive(Debug)]
pub struct Tally {
    pub(crate) verdicts: Verdicts,
    pub(crate) blame: Blame,
    pub(crate) statistics: Statistics,
}

impl Tally {
    /// About how much memory a run needs for each result, that of its scheduler included.
    pub const BYTES_PER_RESULT: u64 = 50;

    /// A tally with no results, in which `verify_percent` of the units need a second one.
    pub fn new(layout: Layout, verify_percent: f64) -> Self {
        let verdicts = Verdicts::new(layout, verify_percent);
        Self { verdicts, blame: Blame::default(), statistics: Statistics::default() }
    }

    /// Takes in a result, and decides its unit's dispute if it can. A copy of an earlier result is not added.
    pub fn apply(&mut self, record: &Record) -> Effect {
        let (effect, unit) = (self.admit(record), record.report.unit);
        if effect == Effect::Repeat || !self.disputed().contains(&unit) || !self.decide(unit) {
            return effect;
        }
        // With the losers' results void, other disputes may have a winner.
        self.decide_disputes();
        Effect::Rejudged
    }

    /// Takes in a result, but decides no dispute. It is for results that come in no meaningful order, as in a merge.
    pub fn admit(&mut self, record: &Record) -> Effect {
        let report = record.report;
        let is_news = report.kernel != KernelName::Portable && self.rule(&Ruling::VectorKernel) == Effect::Rejudged;
        let (result, is_recount) = (self.blame.enrol(record), self.has_result(report.unit));
        if !self.verdicts.add(report.unit, result, &self.blame) {
            return Effect::Repeat;
        }
        self.statistics.add(report.kernel, report.cpu);
        let worker = &mut self.blame.workers[result.worker as usize];
        worker.own_kernel = worker.own_kernel.or((!is_recount).then_some(report.kernel));
        worker.results += 1;
        worker.cpu = worker.cpu.saturating_add(report.cpu);
        if is_news { Effect::Rejudged } else { Effect::Added }
    }

    /// Takes in a ruling. A repeat need not be stored.
    pub fn rule(&mut self, ruling: &Ruling) -> Effect {
        if *ruling == Ruling::VectorKernel && self.has_one_kernel() {
            self.verdicts.kernels = Kernels::Several;
            self.verdicts.judge_all(&self.blame);
            return Effect::Rejudged;
        }
        let effect = self.blame.rule(ruling);
        if effect == Effect::Rejudged {
            self.decide_disputes();
        }
        effect
    }

    /// Convicts a worker that has results. [`crate::Findings::uphold`] has to follow, to judge its units anew.
    pub fn convict_worker(&mut self, worker: WorkerId, fault: Fault) {
        self.blame.convict_worker(worker, fault);
    }

    /// Changes the share of the units that need a second result.
    pub fn require_verification(&mut self, percent: f64) {
        if percent != self.verify_percent() {
            self.verdicts.verify_percent = percent;
            self.verdicts.judge_all(&self.blame);
        }
    }

    /// Decides every dispute that has a winner, and judges all units anew.
    pub(crate) fn decide_disputes(&mut self) {
        while self.disputed().clone().into_iter().any(|unit| self.decide(unit)) {}
        self.verdicts.judge_all(&self.blame);
    }

    /// If a count of `unit` has won, voids the results of those who gave another. Says whether there were any.
    fn decide(&mut self, unit: UnitId) -> bool {
        let Some(agreed) = self.verdicts.kernels.winner(self.standing(unit)) else { return false };
        let losers: Vec<_> = self.standing(unit).filter(|result| result.count() != agreed).collect();
        for loser in &losers {
            self.blame.outvote(loser, unit, agreed, self.verdicts.results.of(unit));
        }
        !losers.is_empty()
    }

    fn standing(&self, unit: UnitId) -> impl Iterator<Item = PackedResult> + Clone {
        self.verdicts.standing(self.verdicts.results.of(unit), &self.blame)
    }

    /// What is known of `unit`.
    pub fn verdict(&self, unit: UnitId) -> Verdict {
        self.verdicts.judge(unit, self.verdicts.results.of(unit), &self.blame)
    }

    /// The verdict on each unit of the plan that has a result, in order.
    pub fn verdicts(&self) -> impl Iterator<Item = (UnitId, Verdict)> {
        self.verdicts.counted().map(|(unit, results)| (unit, self.verdicts.judge(unit, results, &self.blame)))
    }

    /// Each unit whose results agree on a count, in order.
    pub fn counts(&self) -> impl Iterator<Item = (UnitId, Count)> {
        self.verdicts().filter_map(|(unit, verdict)| Some((unit, verdict.count()?)))
    }

    /// The sum of the units, if every one of them is settled: results and empty blocks then tile the plan exactly.
    pub fn total(&self) -> Option<Count> {
        let settled = |unit| match self.verdict(unit) {
            Verdict::Settled(count) => Some(count),
            _ => None,
        };
        self.layout().units().map(settled).sum()
    }

    /// How the run has ended, if it has: with a total that has passed its checks, or with one that cannot be right.
    pub fn outcome(&self) -> Option<Result<Outcome, CheckError>> {
        let (count, Sums { settled: units, verified: confirmed, .. }) = (self.total()?, self.sums());
        if !self.verdicts.results.are_intact() {
            return Some(Err(CheckError::changed_in_memory(count)));
        }
        let checks = Check::of_total(self.layout().plan(), units, Some(count));
        let outcome = Outcome { count, cpu_seconds: self.statistics.cpu.as_secs_f64(), units, confirmed };
        Some(checks.into_iter().find_map(|check| check.error).map_or(Ok(outcome), Err))
    }

    /// Whether a result of `unit` from this `attempt` of `worker` on `kernel` could bring it nearer to being settled.
    pub fn needs(&self, unit: UnitId, worker: WorkerId, attempt: u8, kernel: KernelName) -> bool {
        let index = self.blame.index_of(worker).unwrap_or(u32::MAX);
        !self.worker(worker).is_some_and(|worker| worker.is_void(kernel))
            && self.verdicts.needs(unit, index, attempt, kernel, &self.blame)
    }

    /// The kernel that another count of `unit` should avoid, so that a bug in that kernel cannot confirm itself.
    ///
    /// It is that of a result that stands, or else of a void one. In a dispute, a vector kernel is the suspect.
    pub fn suspect_kernel(&self, unit: UnitId) -> Option<KernelName> {
        let standing = self.standing(unit).min_by_key(|result| result.kernel == KernelName::Portable);
        standing.map(|result| result.kernel).or_else(|| self.kernels_of(unit).last())
    }

    /// The kernel of each result of `unit`, void ones included, unless their machine is known to be the cause.
    pub fn kernels_of(&self, unit: UnitId) -> impl Iterator<Item = KernelName> {
        let may_be_the_kernel = |result: &&PackedResult| {
            let conviction = self.blame.author(result).conviction.as_ref();
            conviction.is_none_or(|conviction| matches!(conviction.fault, Fault::Outvoted { .. }))
        };
        self.verdicts.results.of(unit).iter().filter(may_be_the_kernel).map(|result| result.kernel)
    }

    /// Whether `unit` has any result, even a void one.
    pub fn has_result(&self, unit: UnitId) -> bool {
        !self.verdicts.results.of(unit).is_empty()
    }

    /// Whether `unit` has results that stand and are independent of each other. They need not agree.
    pub fn has_independent_results(&self, unit: UnitId) -> bool {
        self.verdicts.are_independent(self.standing(unit))
    }

    /// The worker and the kernel of each result of `unit` that stands.
    pub fn sources(&self, unit: UnitId) -> impl Iterator<Item = (WorkerId, KernelName)> {
        self.standing(unit).map(|result| (self.blame.author(&result).id, result.kernel))
    }

    /// The results of `unit` that stand, as a status lists them.
    pub fn dispute(&self, unit: UnitId) -> Dispute {
        let claim = |result: PackedResult| Claim {
            worker: self.blame.author(&result).name.to_string(),
            count: result.count().to_string(),
        };
        Dispute { unit: unit.0, claims: self.standing(unit).map(claim).collect() }
    }

    /// The units that it judges.
    pub fn layout(&self) -> &Layout {
        &self.verdicts.layout
    }

    /// The share of the units that have to be confirmed.
    pub fn verify_percent(&self) -> f64 {
        self.verdicts.verify_percent
    }

    /// Whether `--verify` wants `unit` confirmed.
    pub fn is_sampled(&self, unit: UnitId) -> bool {
        self.verdicts.is_sampled(unit)
    }

    /// Whether no kernel but the portable one has been seen, so that it has had to confirm itself.
    pub fn has_one_kernel(&self) -> bool {
        self.verdicts.kernels == Kernels::OnlyPortable
    }

    /// The units in dispute.
    pub fn disputed(&self) -> &BTreeSet<UnitId> {
        &self.verdicts.disputed
    }

    /// The running sums.
    pub fn sums(&self) -> Sums {
        self.verdicts.sums
    }

    /// How many results it has.
    pub fn result_count(&self) -> u64 {
        self.statistics.results
    }

    /// The CPU time of all results.
    pub fn cpu(&self) -> Duration {
        self.statistics.cpu
    }

    /// About what a result would have cost on a vector kernel, on average, if times are recorded.
    pub fn mean_vector_seconds(&self) -> Option<f64> {
        let (all, portable) = (self.cpu().as_secs_f64(), self.statistics.portable_cpu.as_secs_f64());
        let slowdown = KernelName::Portable.slowdown(self.layout().plan().method());
        (all > 0.0).then(|| (all - portable + portable / slowdown) / self.result_count() as f64)
    }

    /// What a result has cost so far, on average.
    pub fn mean_cpu(&self) -> Option<Duration> {
        (self.result_count() > 0).then(|| self.cpu().div_f64(self.result_count() as f64))
    }

    /// What the slowest result has cost.
    pub fn longest_cpu(&self) -> Duration {
        self.statistics.longest_cpu
    }

    /// What is known of a worker, if it has a result.
    pub fn worker(&self, worker: WorkerId) -> Option<&TalliedWorker> {
        self.blame.worker(worker)
    }

    /// The workers with stored results, in the order of their first.
    pub fn workers(&self) -> &[TalliedWorker] {
        &self.blame.workers
    }

    /// Each kernel that gave the same wrong count on several workers, with the first such unit.
    pub fn buggy_kernels(&self) -> &BTreeMap<KernelName, UnitId> {
        &self.blame.buggy_kernels
    }

    /// A dispute that `worker` lost on a kernel that is not known to be buggy. Its machine may be at fault.
    pub fn unexplained_loss(&self, worker: &TalliedWorker) -> Option<(KernelName, UnitId)> {
        self.blame.unexplained_loss(worker)
    }

    /// Every conviction, oldest first.
    pub fn cases(&self) -> &[Case] {
        &self.blame.docket.cases
    }

    /// Every conviction, as a status lists it.
    pub fn convictions(&self) -> Vec<status::Conviction> {
        self.blame.convictions()
    }

    /// The conviction that keeps a worker from working. One that is yet to be started has only a name.
    pub fn bar(&self, worker: Option<WorkerId>, name: &WorkerName) -> Option<&Conviction> {
        self.blame.bar(worker, name)
    }

    /// Whether any worker, host or conviction of this run is on `machine`.
    pub fn knows(&self, machine: &WorkerName) -> bool {
        let docket = &self.blame.docket;
        docket.names(machine) || self.workers().iter().any(|worker| docket.is_on(&worker.name, machine))
    }
}

#[cfg(test)]
mod tests {
    use KernelName::{Avx2, Portable};

    use super::*;
    use crate::fixtures::{distrust, name, record, shard};

    #[test]
    fn a_caught_worker_keeps_its_confirmed_results_and_a_distrusted_one_keeps_none() {
        let (layout, units) = shard();
        let mut tally = Tally::new(layout, 100.0);
        tally.apply(&record(1, units[0], 5, Avx2));
        tally.apply(&record(1, units[1], 5, Avx2));
        tally.apply(&Record { name: name("other"), ..record(2, units[1], 5, Portable) });
        let verdicts = |tally: &Tally| [tally.verdict(units[0]), tally.verdict(units[1])];

        let caught = Ruling::Convict(Conviction::caught(name("lab-1"), Some(WorkerId(1)), "a check failed"));
        assert_eq!([tally.rule(&caught), tally.rule(&caught)], [Effect::Rejudged, Effect::Repeat]);
        assert_eq!(verdicts(&tally), [Verdict::Uncounted, Verdict::Settled(5)]);
        assert_eq!(tally.suspect_kernel(units[0]), None, "the recount may take the fast kernel");
        tally.rule(&distrust());
        assert_eq!(verdicts(&tally), [Verdict::Uncounted, Verdict::Unverified(5)]);
    }

    #[test]
    fn the_logins_to_a_host_share_a_conviction_and_other_workers_of_one_name_do_not() {
        for is_host in [false, true] {
            let (layout, units) = shard();
            let mut tally = Tally::new(layout, 0.0);
            tally.apply(&Record { name: name("lab-2"), ..record(1, units[0], 5, Avx2) });
            tally.apply(&record(2, units[1], 9, Avx2));
            tally.apply(&record(3, units[1], 1, Avx2));
            tally.apply(&record(4, units[1], 1, Portable));
            if is_host {
                tally.rule(&Ruling::Host(name("LAB-2")));
            }
            assert!(tally.workers()[1].conviction.is_some());
            assert_eq!(tally.verdict(units[0]) == Verdict::Uncounted, is_host);
            assert_eq!(tally.bar(None, &name("lab-2")).is_some(), is_host);
        }
    }

    #[test]
    fn a_pardon_lets_a_machine_work_and_restores_no_result() {
        let (layout, units) = shard();
        let mut tally = Tally::new(layout, 0.0);
        tally.apply(&record(1, units[0], 5, Avx2));
        tally.rule(&distrust());
        assert!(tally.bar(Some(WorkerId(2)), &name("lab-2")).is_some());

        tally.rule(&Ruling::Pardon(name("lab")));
        assert_eq!(tally.bar(Some(WorkerId(2)), &name("lab-2")), None);
        assert_eq!(tally.verdict(units[0]), Verdict::Uncounted);
        tally.apply(&record(2, units[0], 6, Avx2));
        assert_eq!(tally.verdict(units[0]), Verdict::Settled(6));

        tally.rule(&distrust());
        assert_eq!(tally.verdict(units[0]), Verdict::Uncounted);
    }

    #[test]
    fn a_count_that_changes_in_memory_gives_no_total() {
        let (layout, units) = shard();
        let mut tally = Tally::new(layout, 0.0);
        units.iter().for_each(|&unit| _ = tally.apply(&record(1, unit, 16, Avx2)));
        assert!(tally.outcome().unwrap().is_ok());
        tally.verdicts.results.flip_a_bit();
        assert!(tally.outcome().unwrap().unwrap_err().to_string().contains("changed in this machine's memory"));
    }
}
