//! What only a live run knows of its status: speeds, leases and who is here.

use std::time::{Duration, Instant};

use nqueens_common::status::{Status, Worker, WorkerState};
use nqueens_ledger::status::{LISTED, WorkMap, averaging_time, recorded_worker, summarise};
use nqueens_ledger::{CheckError, Outcome, Tally};

use super::backlog::Backlog;
use super::pace::{History, Pace, Reading};
use super::policy::Policy;
use super::roster::{LiveWorker, Presence, Roster};

/// Workers batch their results, and threads share cores, so a shorter pause means nothing.
const SHORTEST_STALL: Duration = Duration::from_secs(5);

/// What the scheduler measures.
#[derive(Debug)]
pub(super) struct Gauges {
    pub(super) expected_units: u64,
    best_progress: f64,
    pace: Pace,
    history: History,
    pub(super) map: WorkMap,
}

fn reading(tally: &Tally, now: Instant) -> Reading {
    Reading { at: now, results: tally.result_count(), cpu: tally.cpu() }
}

impl Gauges {
    pub(super) fn new(tally: &Tally, now: Instant) -> Self {
        Self {
            expected_units: tally.layout().expected_units(),
            best_progress: 0.0,
            pace: Pace::new(reading(tally, now)),
            history: History::new(reading(tally, now)),
            map: WorkMap::new(tally.layout()),
        }
    }

    pub(super) fn status(
        &mut self,
        tally: &Tally,
        outcome: Option<&Result<Outcome, CheckError>>,
        backlog: &Backlog,
        roster: &Roster,
    ) -> Status {
        let pace = &self.pace;
        let mut status = summarise(tally, self.expected_units, outcome, pace.cost());
        self.best_progress = self.best_progress.max(status.progress);
        status.progress = self.best_progress;
        status.units.leased = backlog.leased().len() as u64;
        if let (None, Some(cores)) = (outcome, pace.cores()) {
            status.seconds_left = status.cpu_seconds_left.map(|cpu| cpu / cores);
        }
        status.troubled_units = backlog.troubled().take(LISTED).map(|unit| unit.0).collect();
        let tallied = tally.workers().iter();
        let faulty_and_gone = tallied.filter(|tallied| tallied.fault.is_some() && roster.get(tallied.id).is_none());
        status.workers = roster.iter().map(|live| describe(tally, live)).collect();
        status.workers.extend(faulty_and_gone.map(recorded_worker));
        status.workers.sort_by(|a, b| a.name.cmp(&b.name));
        status.map = self.map.draw(tally, backlog.leased().map(|(_, unit)| unit));
        status.throughput = self.history.throughput();
        status
    }

    pub(super) fn update(&mut self, tally: &Tally, roster: &Roster, policy: Policy, now: Instant) {
        let (reading, time_constant) = (reading(tally, now), averaging_time(tally));
        // A killed worker keeps its lease for a while, but it is missed after a few heartbeats.
        let missed_after = (3 * policy.heartbeat()).max(Duration::from_secs(3));
        let alive = roster.iter().filter(|live| now - live.heard <= missed_after && !live.is_stalled);
        let busy_threads = alive.map(|live| live.units.len().min(live.identity.threads.get().into())).sum();
        self.pace.update(reading, busy_threads, time_constant);
        self.history.note(reading);
    }
}

fn describe(tally: &Tally, live: &LiveWorker) -> Worker {
    let identity = &live.identity;
    let tallied = tally.worker(identity.id);
    Worker {
        id: identity.id.to_string(),
        name: identity.name.to_string(),
        kernel: identity.kernel.to_string(),
        threads: Some(identity.threads.get()),
        state: match live.presence {
            _ if tally.is_faulty(identity.id) => WorkerState::Faulty,
            Presence::Here if live.units.is_empty() => WorkerState::Idle,
            Presence::Here if live.is_stalled => WorkerState::Silent,
            Presence::Here => WorkerState::Working,
            Presence::Silent => WorkerState::Silent,
            Presence::Left => WorkerState::Left,
        },
        units: tallied.map_or(0, |tallied| tallied.results),
        cpu_seconds: tallied.map_or(0.0, |tallied| tallied.cpu.as_secs_f64()),
        units_per_second: Some(if live.presence == Presence::Here { live.results.per_second() } else { 0.0 }),
    }
}

/// How long a worker may hold units without sending a result: ten times what the slowest unit takes.
pub(super) fn stall_limit(tally: &Tally, policy: Policy) -> Duration {
    // The first results come from the quickest units, so until there are enough, go by what units aim at.
    let plan = tally.layout().plan();
    let aim = match plan.size().get() {
        _ if tally.result_count() >= 100 => Duration::ZERO,
        ..=20 => Duration::from_secs(1),
        _ => Duration::from_secs(60).max(plan.ring_unit_time().unwrap_or_default()),
    };
    let slowest = tally.longest_cpu().max(aim);
    slowest.saturating_mul(10).max(policy.lease).max(SHORTEST_STALL)
}
