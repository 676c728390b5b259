//! Workers that take a given time over each unit, around the real scheduler, on virtual time.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use nqueens_common::status::Status;
use nqueens_common::{Appetite, Beat, Identity, KernelName, Layout, Report, UnitId};
use nqueens_scheduler::{Origin, Policy, Scheduler};
use nqueens_tally::{Entry, Record, Tally};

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

pub struct Cluster<'a> {
    results: &'a Results,
    scheduler: Scheduler,
    ledger: Vec<Record>,
    workers: Vec<Worker>,
    hired: u64,
    now: Instant,
}

impl<'a> Cluster<'a> {
    pub fn new(layout: Layout, results: &'a Results, verify_percent: f64) -> Self {
        let now = Instant::now();
        let scheduler = Scheduler::new(Tally::new(layout, verify_percent), Policy::default(), now);
        Self { results, scheduler, ledger: Vec::new(), workers: Vec::new(), hired: 0, now }
    }

    pub fn hire(&mut self, workers: usize, threads: u16, speed: f64) {
        for _ in 0..workers {
            self.hired += 1;
            let identity = crate::identity(self.hired, "w", &[KernelName::Portable], threads);
            let threads = vec![(None, self.now); threads.into()];
            self.workers.push(Worker { identity, speed, share: 1.0, threads, queue: VecDeque::new(), heard: self.now });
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
        let mut tally = Tally::new(self.scheduler.tally().layout().clone(), self.scheduler.tally().verify_percent());
        for record in &self.ledger {
            tally.apply(record);
        }
        self.scheduler = Scheduler::new(tally, Policy::default(), self.now);
        self.workers.clear();
    }

    /// Runs until `progress`, and returns a status for each second.
    pub fn run_until(&mut self, progress: f64) -> Vec<(Instant, Status)> {
        let mut looks = Vec::new();
        loop {
            for _ in 0..TICKS_BETWEEN_LOOKS {
                self.tick();
            }
            let mut status = self.scheduler.status();
            status.workers = Vec::new();
            status.throughput = status.throughput.pop().into_iter().collect();
            let arrived = status.progress >= progress;
            looks.push((self.now, status));
            if arrived {
                return looks;
            }
        }
    }

    fn tick(&mut self) {
        self.now += Scheduler::TICK;
        for worker in &mut self.workers {
            let reports = worker.work(self.results, self.now);
            let running = worker.threads.iter().filter_map(|&(unit, _)| unit);
            let held: Vec<_> = running.chain(worker.queue.iter().copied()).collect();
            let pause = if held.len() < worker.threads.len() { Duration::ZERO } else { Policy::default().heartbeat() };
            if reports.is_empty() && self.now - worker.heard < pause {
                continue;
            }
            worker.heard = self.now;
            let beat = Beat { worker: worker.identity.clone(), reports, held, appetite: Appetite::Hungry };
            let orders = self.scheduler.beat(&beat, Origin::Remote, self.now).unwrap();
            worker.queue.retain(|unit| !orders.cancel.contains(unit));
            worker.queue.extend(orders.leases.iter().map(|lease| lease.unit));
        }
        self.ledger.extend(self.scheduler.take_entries().iter().filter_map(Entry::record).cloned());
        self.scheduler.tick(self.now);
    }
}
