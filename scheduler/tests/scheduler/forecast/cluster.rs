//! Workers that take a given time over each unit, around the real scheduler, on virtual time.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use nqueens_common::status::Status;
use nqueens_common::{Appetite, Beat, Identity, KernelName, Plan, Report, UnitId};
use nqueens_scheduler::{Policy, Scheduler};

use crate::run::Run;

const TICKS_BETWEEN_LOOKS: u32 = 4;

/// What each unit is worth, and what it costs on a machine of speed 1.
pub type Results = BTreeMap<UnitId, Report>;

struct Worker {
    identity: Identity,
    /// How much faster than speed 1 its CPU is.
    speed: f64,
    /// How much of a core each thread gets.
    share: f64,
    /// For each thread, the unit that it counts and when it is, or was, free.
    threads: Vec<(Option<UnitId>, Instant)>,
    queue: VecDeque<UnitId>,
    heard: Instant,
}

impl Worker {
    /// Counts until `now`, and returns the results.
    fn work(&mut self, results: &Results, now: Instant) -> Vec<Report> {
        let cpu = |unit: &UnitId| results[unit].cpu.div_f64(self.speed);
        let mut reports = Vec::new();
        while let Some((unit, free)) = self.threads.iter_mut().filter(|(_, free)| *free < now).min_by_key(|it| it.1) {
            reports.extend(unit.map(|unit| Report { cpu: cpu(&unit), ..results[&unit] }));
            *unit = self.queue.pop_front();
            *free = unit.as_ref().map_or(now, |unit| *free + cpu(unit).div_f64(self.share));
        }
        reports
    }
}

pub struct Cluster {
    pub results: Results,
    run: Run,
    workers: Vec<Worker>,
    hired: u64,
}

impl Cluster {
    pub fn new(plan: &Plan, results: Results, verify_percent: f64) -> Self {
        Self { results, run: Run::of(plan.clone().into(), verify_percent), workers: Vec::new(), hired: 0 }
    }

    pub fn hire(&mut self, workers: usize, threads: u16, speed: f64) {
        for _ in 0..workers {
            self.hired += 1;
            let identity = crate::identity(self.hired, "w", &[KernelName::Portable], threads);
            let threads = vec![(None, self.run.now); threads.into()];
            self.workers.push(Worker {
                identity,
                speed,
                share: 1.0,
                threads,
                queue: VecDeque::new(),
                heard: self.run.now,
            });
        }
    }

    /// From now on, every thread gets only `share` of a core.
    pub fn throttle(&mut self, share: f64) {
        self.workers.iter_mut().for_each(|worker| worker.share = share);
    }

    /// All but `survivors` vanish without a word.
    pub fn kill(&mut self, survivors: usize) {
        self.workers.truncate(survivors);
    }

    /// A new coordinator on the same ledger, with no workers.
    pub fn restart(&mut self) {
        self.run.restart();
        self.workers.clear();
    }

    /// Runs until `progress`, and returns a status for each second.
    pub fn run_until(&mut self, progress: f64) -> Vec<(Instant, Status)> {
        let mut looks = Vec::new();
        loop {
            for _ in 0..TICKS_BETWEEN_LOOKS {
                self.tick();
            }
            let mut status = self.run.scheduler.status();
            status.workers = Vec::new();
            status.throughput = status.throughput.pop().into_iter().collect();
            let arrived = status.progress >= progress;
            looks.push((self.run.now, status));
            if arrived {
                return looks;
            }
        }
    }

    fn tick(&mut self) {
        self.run.now += Scheduler::TICK;
        for worker in &mut self.workers {
            let reports = worker.work(&self.results, self.run.now);
            let running = worker.threads.iter().filter_map(|&(unit, _)| unit);
            let held: Vec<_> = running.chain(worker.queue.iter().copied()).collect();
            let pause = if held.len() < worker.threads.len() { Duration::ZERO } else { Policy::default().heartbeat() };
            if reports.is_empty() && self.run.now - worker.heard < pause {
                continue;
            }
            worker.heard = self.run.now;
            let beat = Beat { worker: worker.identity.clone(), reports, held, appetite: Appetite::Hungry };
            let orders = self.run.beat(beat).unwrap();
            worker.queue.retain(|unit| !orders.cancel.contains(unit));
            worker.queue.extend(orders.leases.iter().map(|lease| lease.unit));
        }
        self.run.scheduler.tick(self.run.now);
    }
}
