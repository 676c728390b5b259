//! What only a live run knows of its status: speeds, leases and who is here.

use std::time::{Duration, Instant};

use nqueens_common::status::{Status, Worker, WorkerState};

use super::Scheduler;
use super::pace::{Forecast, History, Reading, speed_memory};
use super::roster::{LiveWorker, Presence};
use crate::Tally;
use crate::summary::{LISTED, recorded_worker, summarise, unit_count};
use crate::work_map::WorkMap;

/// Workers batch their results, and threads share cores, so a shorter pause means nothing.
const SHORTEST_STALL: Duration = Duration::from_secs(5);

/// What the scheduler measures.
#[derive(Debug)]
pub(super) struct Gauges {
    expected_units: u64,
    best_progress: f64,
    forecast: Forecast,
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
            forecast: Forecast::new(reading(tally, now)),
            history: History::new(reading(tally, now)),
            map: WorkMap::new(tally.layout()),
        }
    }
}

impl Scheduler {
    /// The run as it stands.
    pub fn status(&mut self) -> Status {
        let forecast = &self.gauges.forecast;
        let mut status = summarise(&self.tally, self.gauges.expected_units, self.total, forecast.cost());
        self.gauges.best_progress = self.gauges.best_progress.max(status.progress);
        status.progress = self.gauges.best_progress;
        status.units.leased = self.backlog.leased().len() as u64;
        if let (None, Some(cores)) = (self.total, forecast.cores()) {
            status.seconds_left = status.cpu_seconds_left.map(|cpu| cpu / cores);
        }
        if self.total.is_none() && status.waiting_for.is_none() && status.units.leased == 0 {
            status.waiting_for = match status.units.unverified {
                _ if self.roster.threads() == 0 => Some("a worker".to_owned()),
                units @ 1.. if self.fresh.is_none() => {
                    Some(format!("a second worker, to verify {} on another kernel", unit_count(units)))
                }
                _ => None,
            };
        }
        status.troubled_units = self.backlog.troubled().take(LISTED).map(|unit| unit.0).collect();
        let tallied = self.tally.workers().iter();
        let faulty_and_gone =
            tallied.filter(|tallied| tallied.fault.is_some() && self.roster.get(tallied.id).is_none());
        status.workers = self.roster.iter().map(|live| self.describe(live)).collect();
        status.workers.extend(faulty_and_gone.map(recorded_worker));
        status.workers.sort_by(|a, b| a.name.cmp(&b.name));
        status.map = self.gauges.map.draw(&self.tally, self.backlog.leased().map(|(_, unit)| unit));
        status.throughput = self.gauges.history.throughput();
        status
    }

    fn describe(&self, live: &LiveWorker) -> Worker {
        let identity = &live.identity;
        let tallied = self.tally.worker(identity.id);
        Worker {
            id: identity.id.to_string(),
            name: identity.name.to_string(),
            kernel: identity.kernel.to_string(),
            threads: Some(identity.threads.get()),
            state: match live.presence {
                _ if self.tally.is_faulty(identity.id) => WorkerState::Faulty,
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

    pub(super) fn read_gauges(&mut self, now: Instant) {
        let (reading, memory) = (reading(&self.tally, now), self.speed_memory());
        // A killed worker keeps its lease for a while, but it is missed after a few heartbeats.
        let missed_after = (3 * self.policy.heartbeat()).max(Duration::from_secs(3));
        let alive = self.roster.iter().filter(|live| now - live.heard <= missed_after && !live.is_stalled);
        let busy_threads = alive.map(|live| live.units.len().min(live.identity.threads.get().into())).sum();
        self.gauges.forecast.update(reading, busy_threads, memory);
        self.gauges.history.note(reading);
    }

    /// How long a worker may hold units without sending a result: ten times what the slowest unit takes.
    pub(super) fn stall_limit(&self) -> Duration {
        // The first results come from the quickest units, so until there are enough, go by what units aim at.
        let aim = match self.tally.layout().plan().size().get() {
            _ if self.tally.result_count() >= 100 => 0,
            ..=20 => 1,
            _ => 60,
        };
        let slowest = self.tally.longest_cpu().max(Duration::from_secs(aim));
        slowest.saturating_mul(10).max(self.policy.lease).max(SHORTEST_STALL)
    }

    pub(super) fn speed_memory(&self) -> Duration {
        speed_memory(&self.tally)
    }

    /// How many results the run will have at its end, if all goes well.
    pub(crate) fn expected_results(&self) -> u64 {
        (self.gauges.expected_units as f64 * (1.0 + self.tally.verify_percent() / 100.0)) as u64
    }

    pub(super) fn unsettled_units(&self) -> u64 {
        self.gauges.expected_units.saturating_sub(self.tally.sums().settled)
    }
}
