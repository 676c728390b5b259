//! Judges results: which units are settled, which are in doubt, and which workers are faulty.
//!
//! A tally follows from its records alone. So a live run, a resumed one, a merge and an export all judge alike.

mod merging;
mod votes;

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use nqueens_common::status::{Claim, Dispute};
use nqueens_common::{Count, KernelName, Layout, Sample, UnitId, WorkerId, WorkerName};

use self::votes::{Vote, Votes};
use crate::Record;

/// What is known of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// No sound worker has counted it.
    Uncounted,
    /// It has one result, and is in the sample that needs two.
    Unverified(Count),
    /// Its results disagree, and none has a majority.
    Disputed,
    /// It needs no more work.
    Settled(Count),
}

/// A worker with stored results.
#[derive(Clone, Debug)]
pub(crate) struct Witness {
    pub(crate) id: WorkerId,
    pub(crate) name: WorkerName,
    /// The kernel of its first result.
    pub(crate) kernel: KernelName,
    pub(crate) results: u64,
    pub(crate) cpu: Duration,
    /// The dispute that it lost.
    pub(crate) fault: Option<Fault>,
}

/// A result that other workers refuted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub(crate) unit: UnitId,
    pub(crate) claimed: Count,
    pub(crate) agreed: Count,
}

/// What a record did to a tally.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Nothing: it was there already.
    Repeat,
    /// It bears on its own unit alone.
    Added,
    /// It decided a dispute, so any unit of the loser may be open again.
    Convicted,
}

/// Running sums over the plan's units, for progress and projections. The total never comes from here.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sums {
    pub(crate) settled: u64,
    pub(crate) unverified: u64,
    /// Of the counts of both, with their squares.
    pub(crate) counts: f64,
    pub(crate) squares: f64,
}

impl Sums {
    fn include(&mut self, verdict: Verdict, sign: i64) {
        let (units, count) = match verdict {
            Verdict::Settled(count) => (&mut self.settled, count as f64),
            Verdict::Unverified(count) => (&mut self.unverified, count as f64),
            Verdict::Uncounted | Verdict::Disputed => return,
        };
        *units = units.saturating_add_signed(sign);
        self.counts += sign as f64 * count;
        self.squares += sign as f64 * count * count;
    }
}

/// All the results of a run, judged.
#[derive(Debug)]
pub struct Tally {
    layout: Layout,
    sample: Sample,
    verify_percent: f64,
    votes: Votes,
    witnesses: Vec<Witness>,
    witness_index: HashMap<WorkerId, u32>,
    disputed: BTreeSet<UnitId>,
    sums: Sums,
    results: u64,
    cpu: Duration,
}

impl Tally {
    /// A tally with no results, in which `verify_percent` of the units need a second one.
    pub fn new(layout: Layout, verify_percent: f64) -> Self {
        Self {
            sample: Sample { seed: layout.plan().run_id().0 },
            layout,
            verify_percent,
            votes: Votes::default(),
            witnesses: Vec::new(),
            witness_index: HashMap::new(),
            disputed: BTreeSet::new(),
            sums: Sums::default(),
            results: 0,
            cpu: Duration::ZERO,
        }
    }

    /// The units that it judges.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Takes in a record, and says whether it is new. A repeat is compared, never added.
    pub fn add(&mut self, record: &Record) -> bool {
        self.apply(record) != Effect::Repeat
    }

    /// What is known of `unit`.
    pub fn verdict(&self, unit: UnitId) -> Verdict {
        self.judge(unit, self.votes.of(unit))
    }

    /// The sum of the units, if every one of them is settled: results and empty blocks then tile the plan exactly.
    pub fn total(&self) -> Option<Count> {
        let settled = |unit| match self.verdict(unit) {
            Verdict::Settled(count) => Some(count),
            _ => None,
        };
        self.layout.units().map(settled).sum()
    }

    /// The verdict on each unit of the plan that has a result, in order.
    pub fn verdicts(&self) -> impl Iterator<Item = (UnitId, Verdict)> {
        let positions = self.layout.positions();
        let ours = self.votes.iter().filter(move |(unit, _)| positions.contains(&unit.0));
        ours.map(|(unit, votes)| (unit, self.judge(unit, votes)))
    }

    /// Whether `worker` lost a dispute, which voids its results.
    pub fn is_faulty(&self, worker: WorkerId) -> bool {
        self.witness(worker).is_some_and(|witness| witness.fault.is_some())
    }

    /// The kernel that another count of `unit` should avoid, lest a bug in that kernel confirm itself.
    ///
    /// It is that of a result that stands, or else of a void one. In a dispute, a vector kernel is the suspect.
    pub fn suspect_kernel(&self, unit: UnitId) -> Option<KernelName> {
        let votes = self.votes.of(unit);
        let standing = self.sound(votes).min_by_key(|vote| vote.kernel == KernelName::Portable);
        standing.or(votes.last()).map(|vote| vote.kernel)
    }

    /// The CPU time of all results.
    pub fn cpu(&self) -> Duration {
        self.cpu
    }

    pub(crate) fn apply(&mut self, record: &Record) -> Effect {
        if !self.admit(record) {
            return Effect::Repeat;
        }
        let unit = record.report.unit;
        if !self.disputed.contains(&unit) || !self.convict(unit) {
            return Effect::Added;
        }
        // With the losers' votes gone, other disputes may have a majority.
        self.decide_disputes();
        Effect::Convicted
    }

    /// Takes in a record as [`Tally::add`] does, but decides no dispute.
    pub(crate) fn admit(&mut self, record: &Record) -> bool {
        let report = record.report;
        let witness = self.enrol(record);
        let earlier = self.votes.of(report.unit);
        let vote = Vote::new(report.count, witness, record.attempt, report.kernel);
        if earlier.iter().any(|old| (old.witness, old.attempt, old.count()) == (witness, vote.attempt, report.count)) {
            return false;
        }
        let before = self.judge(report.unit, earlier);
        self.votes.add(report.unit, vote);
        let witness = &mut self.witnesses[witness as usize];
        witness.results += 1;
        witness.cpu = witness.cpu.saturating_add(report.cpu);
        self.results += 1;
        self.cpu = self.cpu.saturating_add(report.cpu);
        if !self.layout.positions().contains(&report.unit.0) {
            // Another shard's unit: kept for a merge, which will judge it.
            return true;
        }

        let after = self.verdict(report.unit);
        self.sums.include(before, -1);
        self.sums.include(after, 1);
        if after == Verdict::Disputed {
            self.disputed.insert(report.unit);
        }
        true
    }

    fn decide_disputes(&mut self) {
        while self.disputed.clone().into_iter().any(|unit| self.convict(unit)) {}
        self.judge_all();
    }

    fn enrol(&mut self, record: &Record) -> u32 {
        *self.witness_index.entry(record.worker).or_insert_with(|| {
            self.witnesses.push(Witness {
                id: record.worker,
                name: record.name.clone(),
                kernel: record.report.kernel,
                results: 0,
                cpu: Duration::ZERO,
                fault: None,
            });
            self.witnesses.len() as u32 - 1
        })
    }

    fn sound<'a>(&self, votes: &'a [Vote]) -> impl Iterator<Item = &'a Vote> {
        votes.iter().filter(|vote| self.witnesses[vote.witness as usize].fault.is_none())
    }

    fn judge(&self, unit: UnitId, votes: &[Vote]) -> Verdict {
        let mut sound = self.sound(votes).map(Vote::count);
        let Some(count) = sound.next() else { return Verdict::Uncounted };
        if sound.any(|other| other != count) {
            return Verdict::Disputed;
        }
        // A faulty worker confirms nothing: its machine may be back, under a new id, with the same mistake.
        let confirmed = self.sound(votes).count() > 1;
        if confirmed || !self.sample.includes(unit, self.verify_percent) {
            Verdict::Settled(count)
        } else {
            Verdict::Unverified(count)
        }
    }

    /// If one count of `unit` has more votes than any other, marks the workers who claim another as faulty.
    fn convict(&mut self, unit: UnitId) -> bool {
        let votes: Vec<Vote> = self.sound(self.votes.of(unit)).copied().collect();
        let support = |count| votes.iter().filter(|vote| vote.count() == count).count();
        let Some(agreed) = votes.iter().map(Vote::count).max_by_key(|&count| support(count)) else { return false };
        let losers: Vec<&Vote> = votes.iter().filter(|vote| vote.count() != agreed).collect();
        if losers.is_empty() || losers.iter().any(|vote| support(vote.count()) == support(agreed)) {
            return false;
        }
        for vote in losers {
            self.witnesses[vote.witness as usize].fault = Some(Fault { unit, claimed: vote.count(), agreed });
        }
        true
    }

    fn judge_all(&mut self) {
        let (mut sums, mut disputed) = (Sums::default(), BTreeSet::new());
        for (unit, verdict) in self.verdicts() {
            sums.include(verdict, 1);
            if verdict == Verdict::Disputed {
                disputed.insert(unit);
            }
        }
        (self.sums, self.disputed) = (sums, disputed);
    }

    pub(crate) fn has_result(&self, unit: UnitId) -> bool {
        !self.votes.of(unit).is_empty()
    }

    /// The workers whose results of `unit` stand, once for each result.
    pub(crate) fn voters(&self, unit: UnitId) -> impl Iterator<Item = WorkerId> {
        self.sound(self.votes.of(unit)).map(|vote| self.witnesses[vote.witness as usize].id)
    }

    pub(crate) fn dispute(&self, unit: UnitId) -> Dispute {
        let claim = |vote: &Vote| Claim {
            worker: self.witnesses[vote.witness as usize].name.to_string(),
            count: vote.count().to_string(),
        };
        Dispute { unit: unit.0, claims: self.sound(self.votes.of(unit)).map(claim).collect() }
    }

    pub(crate) fn disputed(&self) -> &BTreeSet<UnitId> {
        &self.disputed
    }

    pub(crate) fn witness(&self, worker: WorkerId) -> Option<&Witness> {
        self.witness_index.get(&worker).map(|&index| &self.witnesses[index as usize])
    }

    pub(crate) fn witnesses(&self) -> &[Witness] {
        &self.witnesses
    }

    pub(crate) fn sums(&self) -> Sums {
        self.sums
    }

    pub(crate) fn results(&self) -> u64 {
        self.results
    }

    pub(crate) fn verify_percent(&self) -> f64 {
        self.verify_percent
    }

    /// What a result has cost so far, on average.
    pub(crate) fn mean_cpu(&self) -> Option<Duration> {
        (self.results > 0).then(|| self.cpu.div_f64(self.results as f64))
    }
}
