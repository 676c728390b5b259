//! Decides who counts what.
//!
//! There is no clock, socket or disk in here. Heartbeats and the time go in; orders, records and notices come out.
//! The caller has to store the records before it sends the orders, because an answer acknowledges a report.

mod backlog;
mod leasing;
mod notice;
pub(crate) mod pace;
mod roster;
mod status;
mod steering;

use std::collections::{BTreeSet, HashSet};
use std::mem;
use std::time::{Duration, Instant};

use nqueens_common::{Appetite, Beat, Count, Identity, KernelName, Orders, Report, UnitId, WorkerId};

use self::backlog::{Backlog, Queue};
pub use self::notice::Notice;
use self::roster::{LiveWorker, Presence, Roster};
use self::status::Gauges;
use crate::tally::{Effect, Fault};
use crate::{Record, Tally, Verdict};

/// The longest that the scheduler believes what it has seen of a worker's kernels.
const LONGEST_LESSON: Duration = Duration::from_secs(3600);

/// The choices of a run that leave its count alone.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// How long a silent worker keeps its units.
    pub lease: Duration,
    /// The share of the units that is counted twice.
    pub verify_percent: f64,
}

impl Default for Policy {
    fn default() -> Self {
        Self { lease: Duration::from_secs(30), verify_percent: 0.0 }
    }
}

impl Policy {
    /// The longest pause between a worker's heartbeats: short enough to keep its leases, and to hear of the end.
    pub fn heartbeat(&self) -> Duration {
        (self.lease / 4).min(Duration::from_secs(2))
    }
}

/// Where a worker runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// In this process, as the only one. Its leases never expire, and it verifies its own results.
    Local,
    /// Across a network.
    Remote,
}

/// Why a heartbeat gets no orders.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// A report names a block that is empty or does not exist.
    #[error("unit {0} is unknown: it is not a unit of this run")]
    UnknownUnit(UnitId),
    /// The worker lost a dispute.
    #[error(
        "this worker is faulty: it counted {claimed} in unit {unit}, where the majority counted {agreed}; \
         check its hardware and its build"
    )]
    Faulty {
        /// The unit of the dispute.
        unit: UnitId,
        /// Its count.
        claimed: Count,
        /// The majority's.
        agreed: Count,
    },
    /// The roster is full.
    #[error("the coordinator has too many workers")]
    Crowded,
    /// The only worker has counted a unit in every way that it can, and the unit is still not settled.
    #[error(
        "unit {0} needs a result from a kernel that this CPU lacks, to confirm its count or to decide its dispute; \
         resume the ledger on a CPU with another kernel"
    )]
    TooFewKernels(UnitId),
}

/// The state machine of a run.
#[derive(Debug)]
pub struct Scheduler {
    policy: Policy,
    tally: Tally,
    /// The first unit that has no result and was never offered.
    fresh: Option<UnitId>,
    backlog: Backlog,
    roster: Roster,
    announced_faulty: HashSet<WorkerId>,
    announced_buggy: HashSet<KernelName>,
    total: Option<Count>,
    last_tick: Instant,
    last_beat: Instant,
    gauges: Gauges,
    records: Vec<Record>,
    notices: Vec<Notice>,
}

impl Scheduler {
    /// How often to call [`Scheduler::tick`].
    pub const TICK: Duration = Duration::from_millis(250);

    /// Carries on from the results in `tally`.
    pub fn new(tally: Tally, policy: Policy, now: Instant) -> Self {
        let mut scheduler = Self {
            policy,
            fresh: Some(UnitId(0)),
            backlog: Backlog::default(),
            roster: Roster::default(),
            announced_faulty: HashSet::new(),
            announced_buggy: HashSet::new(),
            total: None,
            last_tick: now,
            last_beat: now,
            gauges: Gauges::new(&tally, now),
            records: Vec::new(),
            notices: Vec::new(),
            tally,
        };
        let disputes = scheduler.tally.disputed().iter().map(|&unit| scheduler.tally.dispute(unit));
        scheduler.notices.extend(disputes.map(Notice::Disputed));
        scheduler.review_all();
        scheduler.conclude();
        scheduler
    }

    /// Takes a worker's results, renews its leases and gives it more.
    pub fn beat(&mut self, beat: &Beat, origin: Origin, now: Instant) -> Result<Orders, Refusal> {
        let worker = beat.worker.id;
        self.ensure_sound(worker)?;
        if let Some(report) = beat.reports.iter().find(|report| !self.tally.layout().is_unit(report.unit)) {
            return Err(Refusal::UnknownUnit(report.unit));
        }
        self.hear(beat, origin, now)?;
        // A late worker does not take back a count that a coordinator has printed.
        if (origin == Origin::Local || self.total.is_none()) && self.tally.note_kernel(beat.worker.kernel) {
            self.review_all();
        }
        for &report in &beat.reports {
            self.accept(report, &beat.worker, origin, now);
        }
        let orders = self.ensure_sound(worker).map(|()| Orders {
            cancel: self.renew(beat, now),
            leases: self.lease_more(beat, now),
            done: false,
        });
        self.conclude();
        // No other worker is coming, so the only one would wait for ever.
        if origin == Origin::Local
            && beat.appetite == Appetite::Hungry
            && orders.as_ref().is_ok_and(|orders| orders.leases.is_empty() && beat.held.is_empty())
            && let Some(unit) = self.backlog.candidates().chain(self.backlog.back()).next()
        {
            return Err(Refusal::TooFewKernels(unit));
        }
        orders.map(|orders| self.amend(orders))
    }

    /// Brings an answer up to date before it is sent. A later heartbeat may have opened a finished run again, and a
    /// worker that is told of the end does not come back.
    pub fn amend(&self, orders: Orders) -> Orders {
        Orders { done: self.total.is_some(), ..orders }
    }

    /// Lets time pass.
    pub fn tick(&mut self, now: Instant) {
        // Workers that went unheard during a stall of ours are not to blame.
        if now - self.last_tick > (self.policy.lease / 4).max(2 * Self::TICK) {
            self.roster.renew_all(now);
        }
        self.last_tick = now;
        let expired: Vec<_> = self
            .roster
            .iter()
            .filter(|live| live.presence == Presence::Here && live.origin == Origin::Remote)
            .filter(|live| now - live.heard > self.policy.lease)
            .map(|live| (live.identity.id, live.heard))
            .collect();
        for (worker, heard) in expired {
            self.notices.push(Notice::Silent(self.roster.get_mut(worker).identity.name.clone()));
            // If nobody has been heard since, our own network is down, and the units are not to blame.
            let network_is_healthy = self.last_beat - heard > self.policy.lease / 2;
            for unit in self.dismiss(worker, Presence::Silent) {
                if network_is_healthy {
                    self.note_loss(unit);
                }
            }
        }
        self.notices.extend(self.roster.mark_stalled(self.stall_limit()).into_iter().map(Notice::Stalled));
        self.roster.forget_the_departed(now);
        self.read_gauges(now);
    }

    /// The sum of the units, while all of them are settled.
    pub fn total(&self) -> Option<Count> {
        self.total
    }

    /// The results so far.
    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// The results that are new since the last call.
    pub fn take_records(&mut self) -> Vec<Record> {
        mem::take(&mut self.records)
    }

    /// The events since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        mem::take(&mut self.notices)
    }

    fn ensure_sound(&self, worker: WorkerId) -> Result<(), Refusal> {
        match self.tally.worker(worker).and_then(|tallied| tallied.fault) {
            Some(Fault { unit, claimed, agreed }) => Err(Refusal::Faulty { unit, claimed, agreed }),
            None => Ok(()),
        }
    }

    fn hear(&mut self, beat: &Beat, origin: Origin, now: Instant) -> Result<(), Refusal> {
        let memory = self.speed_memory();
        let live = self.roster.admit(&beat.worker, origin, now).ok_or(Refusal::Crowded)?;
        live.heard = now;
        if !beat.reports.is_empty() || live.units.is_empty() {
            live.delivered = now;
        }
        live.results.update(beat.reports.len() as f64, memory, now);
        self.last_beat = now;
        if origin == Origin::Remote {
            match (live.presence, beat.appetite) {
                (Presence::Here, Appetite::Leaving) => self.notices.push(Notice::Left(beat.worker.name.clone())),
                (Presence::Silent, Appetite::Hungry) => self.notices.push(Notice::Joined(beat.worker.clone())),
                _ => {}
            }
        }
        let presence = if beat.appetite == Appetite::Leaving { Presence::Left } else { Presence::Here };
        self.roster.set_presence(beat.worker.id, presence);
        Ok(())
    }

    /// A result needs no lease.
    fn accept(&mut self, report: Report, worker: &Identity, origin: Origin, now: Instant) {
        let unit = report.unit;
        let attempt = self.next_attempt(unit, worker.id, origin);
        let record =
            Record { report, worker: worker.id, name: worker.name.clone(), version: worker.version.clone(), attempt };
        let was_settled = matches!(self.tally.verdict(unit), Verdict::Settled(_));
        // The result may move the unit to another queue.
        self.backlog.withdraw(unit, queue_of(&self.tally, unit));
        let effect = self.tally.apply(&record);
        let believe_until = now + self.speed_memory().min(LONGEST_LESSON);
        let live = self.roster.get_mut(worker.id);
        live.units.remove(&unit);
        live.steering.learn(unit, report.kernel, believe_until);
        self.release(unit, worker.id);
        if effect == Effect::Repeat {
            return;
        }
        self.records.push(record);
        if effect == Effect::Rejudged {
            self.review_all();
        }
        if self.tally.disputed().contains(&unit) {
            self.notices.push(Notice::Disputed(self.tally.dispute(unit)));
            if was_settled {
                self.gauges.map.reset();
            }
        }
    }

    /// A remote worker sends a result again until it is acknowledged, so its repeats cannot be taken for recounts.
    fn next_attempt(&self, unit: UnitId, worker: WorkerId, origin: Origin) -> u8 {
        match origin {
            Origin::Local => self.tally.sources(unit).filter(|&(source, _)| source == worker).count() as u8,
            Origin::Remote => 0,
        }
    }

    /// Makes the worker's leases what it says that it holds, and returns the units that it should drop.
    fn renew(&mut self, beat: &Beat, now: Instant) -> Vec<UnitId> {
        let worker = beat.worker.id;
        let (held, cancel): (BTreeSet<_>, BTreeSet<_>) =
            beat.held.iter().partition(|&&unit| self.still_needs(unit, worker, now));
        for &unit in &held {
            // After an expiry, or a restart of ours.
            if !self.backlog.holders(unit).contains(&worker) {
                self.hand_out(unit, worker, now);
            }
        }
        self.roster.get_mut(worker).steering.keep(&held);
        let before = mem::replace(&mut self.roster.get_mut(worker).units, held.clone());
        for &unit in before.difference(&held) {
            self.release(unit, worker);
            if beat.appetite == Appetite::Hungry && !cancel.contains(&unit) {
                self.note_loss(unit);
            }
        }
        cancel.into_iter().collect()
    }

    fn still_needs(&self, unit: UnitId, worker: WorkerId, now: Instant) -> bool {
        let layout = self.tally.layout();
        let is_useful = |live: &LiveWorker| live.presence == Presence::Here && self.steer(live, unit, now).is_some();
        self.backlog.holders(unit).contains(&worker)
            || (layout.positions().contains(&unit.0)
                && self.roster.get(worker).is_some_and(is_useful)
                && layout.is_unit(unit))
    }

    fn hand_out(&mut self, unit: UnitId, worker: WorkerId, now: Instant) {
        self.backlog.withdraw(unit, queue_of(&self.tally, unit));
        self.backlog.lease(unit, worker, now);
    }

    /// Takes all a worker's units away, and returns them.
    fn dismiss(&mut self, worker: WorkerId, presence: Presence) -> BTreeSet<UnitId> {
        self.roster.set_presence(worker, presence);
        let units = mem::take(&mut self.roster.get_mut(worker).units);
        for &unit in &units {
            self.release(unit, worker);
        }
        units
    }

    fn release(&mut self, unit: UnitId, worker: WorkerId) {
        self.backlog.release(unit, worker);
        self.review(unit);
    }

    fn note_loss(&mut self, unit: UnitId) {
        if !matches!(self.tally.verdict(unit), Verdict::Settled(_)) && self.backlog.lose(unit) {
            self.notices.push(Notice::Troubled(unit));
            self.backlog.withdraw(unit, queue_of(&self.tally, unit));
            self.review(unit);
        }
    }

    /// Brings the backlog in line with the tally's verdict on `unit`.
    fn review(&mut self, unit: UnitId) {
        if matches!(self.tally.verdict(unit), Verdict::Settled(_)) {
            self.backlog.close(unit);
        } else if self.tally.layout().positions().contains(&unit.0) {
            self.backlog.offer(unit, queue_of(&self.tally, unit));
        }
    }

    /// At the start, and when the tally has judged every unit anew.
    fn review_all(&mut self) {
        for tallied in self.tally.workers().to_vec() {
            let Some(Fault { unit, claimed, agreed }) = tallied.fault else { continue };
            if self.announced_faulty.insert(tallied.id) {
                self.notices.push(Notice::Faulty { worker: tallied.name, unit, claimed, agreed });
                if self.roster.get(tallied.id).is_some() {
                    self.dismiss(tallied.id, Presence::Left);
                }
            }
        }
        for (&kernel, &unit) in self.tally.buggy_kernels() {
            self.notices.extend(self.announced_buggy.insert(kernel).then_some(Notice::BuggyKernel(kernel, unit)));
        }
        for unit in self.backlog.withdraw_all() {
            self.review(unit);
        }
        for (unit, _) in self.tally.verdicts().filter(|(_, verdict)| !matches!(verdict, Verdict::Settled(_))) {
            self.backlog.offer(unit, queue_of(&self.tally, unit));
        }
        self.gauges.map.reset();
        self.total = None;
    }

    /// Moves past the units that need no first offer.
    fn peek_fresh(&mut self) -> Option<UnitId> {
        let is_fresh = |&unit: &UnitId| !self.tally.has_result(unit) && !self.backlog.contains(unit);
        self.fresh = self.tally.layout().units_from(self.fresh?.0).find(is_fresh);
        self.fresh
    }

    fn conclude(&mut self) {
        if self.peek_fresh().is_some() || !self.backlog.is_empty() {
            self.total = None;
        } else if self.total.is_none() {
            // The tally walks every unit again, so no slip of ours can pass a partial sum off as the total.
            self.total = self.tally.total();
            if self.tally.has_one_kernel() && self.tally.verify_percent() > 0.0 && self.tally.result_count() > 0 {
                self.notices.push(Notice::OneKernel);
            }
        }
    }
}

/// Where `unit` waits, as long as it gets no new result and the tally judges nothing anew.
fn queue_of(tally: &Tally, unit: UnitId) -> Queue {
    let mut sources = tally.sources(unit);
    match (sources.next(), sources.next()) {
        (Some((worker, kernel)), None) => Queue::Unconfirmed(worker, kernel),
        _ => Queue::Mixed,
    }
}
