//! How fast the run goes.

use std::mem;
use std::time::{Duration, Instant};

use nqueens_common::status::Throughput;
use nqueens_ledger::status::Ratio;

/// The most points that a chart of the whole run gets.
const MAX_POINTS: usize = 240;
/// A lower speed is only what is left of a decaying average, and would put time left at centuries.
const LEAST_CORES: f64 = 1e-4;

/// The three factors of time left. Each is measured by itself, because they change at different speeds.
#[derive(Debug)]
pub(super) struct Pace {
    /// CPU seconds for a result. Units vary a lot, so this takes thousands of them.
    cost: Ratio,
    /// CPU seconds for each second of a busy thread: below 1 on a shared or throttled machine.
    share: Ratio,
    /// Not averaged, so that time left follows at once when workers come and go.
    busy_threads: f64,
    last: Reading,
}

impl Pace {
    /// How many results the cost is averaged over, at least.
    const COST_WINDOW: f64 = 2000.0;
    /// Earlier starts may have run on other machines, so all their results weigh as this many new ones.
    const EARLIER_RESULTS: u64 = 100;

    pub(super) fn new(start: Reading) -> Self {
        let per = start.results.min(Self::EARLIER_RESULTS) as f64;
        let mut cost = Ratio::default();
        cost.add(start.cpu.as_secs_f64() * per / start.results.max(1) as f64, per, 0.0);
        Self { cost, share: Ratio::default(), busy_threads: 0.0, last: start }
    }

    pub(super) fn update(&mut self, reading: Reading, busy_threads: usize, time_constant: Duration) {
        let last = mem::replace(&mut self.last, reading);
        let (cpu, results) = ((reading.cpu - last.cpu).as_secs_f64(), (reading.results - last.results) as f64);
        self.cost.add(cpu, results, results / Self::COST_WINDOW.max(10.0 * self.busy_threads));
        // Time without workers says nothing of their speed.
        let elapsed = if self.busy_threads > 0.0 { reading.at - last.at } else { Duration::ZERO };
        self.share.add(cpu, self.busy_threads * elapsed.as_secs_f64(), elapsed.div_duration_f64(time_constant));
        self.busy_threads = busy_threads as f64;
    }

    /// The CPU seconds that a result takes now.
    pub(super) fn cost(&self) -> Option<f64> {
        self.cost.get()
    }

    /// The CPU seconds that the workers put in each second, if they have been seen to put in any.
    pub(super) fn cores(&self) -> Option<f64> {
        Some(self.share.get()? * self.busy_threads).filter(|&cores| cores >= LEAST_CORES)
    }
}

/// The totals of a run at one moment.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    pub(super) at: Instant,
    pub(super) results: u64,
    pub(super) cpu: Duration,
}

/// Readings over the whole run, ever further apart as it gets longer.
#[derive(Debug)]
pub(super) struct History {
    readings: Vec<Reading>,
    spacing: Duration,
}

impl History {
    pub(super) fn new(start: Reading) -> Self {
        Self { readings: vec![start], spacing: Duration::from_secs(1) }
    }

    pub(super) fn note(&mut self, reading: Reading) {
        if self.readings.last().is_some_and(|last| reading.at - last.at < self.spacing) {
            return;
        }
        self.readings.push(reading);
        if self.readings.len() > MAX_POINTS {
            self.readings = self.readings.iter().step_by(2).copied().collect();
            self.spacing *= 2;
        }
    }

    pub(super) fn throughput(&self) -> Vec<Throughput> {
        let between = |[from, to]: &[Reading; 2]| {
            let seconds = (to.at - from.at).as_secs_f64();
            Throughput {
                seconds: (to.at - self.readings[0].at).as_secs_f64(),
                units_per_second: (to.results - from.results) as f64 / seconds,
                cores: (to.cpu - from.cpu).as_secs_f64() / seconds,
            }
        };
        self.readings.array_windows().map(between).collect()
    }
}
