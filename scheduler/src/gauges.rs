//! What only a live run knows of its status: speeds, leases and who is here.

use std::time::{Duration, Instant};

use nqueens_common::status::{Status, Worker, WorkerState};
use nqueens_tally::status::{LISTED, WorkMap, averaging_time, forecast_time, recorded_worker, summarise};
use nqueens_tally::{CheckError, Doubt, Outcome, Tally};

use crate::backlog::Backlog;
use crate::pace::{History, Pace, Reading};
use crate::policy::Policy;
use crate::roster::{LiveWorker, Presence, Roster};

/// Workers batch their results, and threads share cores, so a shorter pause is no sign of a stall.
const SHORTEST_STALL: Duration = Duration::from_secs(5);

/// What the scheduler measures.
#[derive(Debug)]
pub(crate) struct Gauges {
    pub(crate) expected_units: u64,
    /// The wall time that threads have spent on the units whose results came in.
    pub(crate) thread_time: Duration,
    best_progress: f64,
    pace: Pace,
    history: History,
    pub(crate) map: WorkMap,
}

impl Gauges {
    pub(crate) fn new(tally: &Tally, now: Instant) -> Self {
        let start = Reading { at: now, results: tally.result_count(), cpu: tally.cpu(), thread_time: Duration::ZERO };
        Self {
            expected_units: tally.layout().expected_units(),
            thread_time: Duration::ZERO,
            best_progress: 0.0,
            pace: Pace::new(start),
            history: History::new(start),
            map: WorkMap::new(tally.layout()),
        }
    }

    pub(crate) fn status(
        &mut self,
        tally: &Tally,
        outcome: Option<&Result<Outcome, CheckError>>,
        backlog: &Backlog,
        roster: &Roster,
        now: Instant,
    ) -> Status {
        let counting = roster.iter().filter(|live| outcome.is_none() && !live.is_stalled);
        let in_hand: Vec<_> = counting
            .map(|live| (live.identity.id, live.timesheet.in_hand(live.heard).as_secs_f64() * self.pace.share()))
            .collect();
        let all_in_hand = in_hand.iter().fold(0.0, |sum, (_, cpu)| sum + cpu);
        let mut status = summarise(tally, self.expected_units, outcome, self.pace.cost(all_in_hand));
        if let Some(cores) = self.pace.cores() {
            forecast_time(&mut status, cores, 0.0);
        }
        status.cpu_seconds_in_hand = Some(all_in_hand);
        let noticeable = in_hand.into_iter().filter(|&(_, cpu)| cpu >= 1.0);
        status.cpu_seconds_in_hand_by_worker = noticeable.map(|(id, cpu)| (id.to_string(), cpu as u64)).collect();

        self.best_progress = self.best_progress.max(status.progress);
        status.progress = self.best_progress;
        status.units.leased = backlog.leased().len() as u64;
        status.troubled_units = backlog.troubled().take(LISTED).map(|unit| unit.0).collect();
        let faulty =
            tally.workers().iter().filter(|tallied| tally.doubt_on(&tallied.author).is_some_and(Doubt::bars_work));
        let faulty_and_gone = faulty.filter(|tallied| roster.get(tallied.author.id).is_none());
        status.workers = roster.iter().map(|live| describe(tally, live, now)).collect();
        status.workers.extend(faulty_and_gone.map(|tallied| recorded_worker(tally, tallied)));
        status.workers.sort_by(|a, b| a.name.cmp(&b.name));
        status.map = self.map.draw(tally, backlog.leased().map(|(_, unit)| unit));
        status.throughput = self.history.throughput();
        status
    }

    pub(crate) fn update(&mut self, tally: &Tally, roster: &Roster, policy: Policy, now: Instant) {
        let reading =
            Reading { at: now, results: tally.result_count(), cpu: tally.cpu(), thread_time: self.thread_time };
        // A killed worker keeps its lease for a while, but counts as gone after a few missed heartbeats.
        let missed_after = (3 * policy.heartbeat()).max(Duration::from_secs(3));
        let alive = roster.iter().filter(|live| now - live.heard <= missed_after && !live.is_stalled);
        self.pace.update(reading, alive.map(|live| live.timesheet.busy_threads()).sum(), averaging_time(tally));
        self.history.note(reading, self.pace.cores().unwrap_or(0.0));
    }
}

fn describe(tally: &Tally, live: &LiveWorker, now: Instant) -> Worker {
    let identity = &live.identity;
    let tallied = tally.worker(identity.id);
    Worker {
        id: identity.id.to_string(),
        name: identity.name.to_string(),
        machine: live.machine.clone(),
        kernel: identity.kernel.to_string(),
        threads: Some(identity.threads.get()),
        state: match live.presence {
            _ if tally.doubt_on(&live.author).is_some_and(Doubt::bars_work) => WorkerState::Faulty,
            Presence::Here if live.units.is_empty() => WorkerState::Idle,
            Presence::Here if live.is_stalled => WorkerState::Silent,
            Presence::Here => WorkerState::Working,
            Presence::Silent => WorkerState::Silent,
            Presence::Left => WorkerState::Left,
        },
        units: tallied.map_or(0, |tallied| tallied.results),
        cpu_seconds: tallied.map_or(0.0, |tallied| tallied.cpu.as_secs_f64()),
        units_per_second: Some(if live.presence == Presence::Here { live.results.per_second() } else { 0.0 }),
        build: identity.build.clone(),
        seconds_since_heard: Some((now - live.last_beat).as_secs_f64().floor()),
    }
}

/// How long a worker may hold units without sending a result: ten times what the slowest unit takes.
pub(crate) fn stall_limit(tally: &Tally, policy: Policy) -> Duration {
    // The first results come from the quickest units, so until there are enough, use the units' target time.
    let plan = tally.layout().plan();
    let aim = match plan.size().get() {
        _ if tally.result_count() >= 100 => Duration::ZERO,
        ..=20 => Duration::from_secs(1),
        _ => Duration::from_secs(60).max(plan.ring_unit_time().unwrap_or_default()),
    };
    let slowest = tally.longest_cpu().max(aim);
    slowest.saturating_mul(10).max(policy.lease).max(SHORTEST_STALL)
}
