//! How fast the run goes.

use std::mem;
use std::time::{Duration, Instant};

use nqueens_common::status::Throughput;

use crate::Tally;

/// The most points that a chart of the whole run gets.
const MAX_POINTS: usize = 240;
/// Below this, a speed is the fading memory of one, and time left would run to centuries.
const LEAST_CORES: f64 = 1e-4;

/// How long speeds are averaged over: several units, or a quarter of a minute if that is longer.
pub(crate) fn speed_memory(tally: &Tally) -> Duration {
    tally.mean_cpu().unwrap_or_default().saturating_mul(10).max(Duration::from_secs(15))
}

/// One sum over another, in which the past fades.
#[derive(Clone, Copy, Debug, Default)]
struct Ratio {
    amount: f64,
    per: f64,
}

impl Ratio {
    /// Ages both sums by `memories`, of which one leaves about a third, and adds to them.
    fn add(&mut self, amount: f64, per: f64, memories: f64) {
        let fading = (-memories).exp();
        *self = Self { amount: self.amount * fading + amount, per: self.per * fading + per };
    }

    fn get(self) -> Option<f64> {
        (self.per > 0.0).then(|| self.amount / self.per)
    }
}

/// An amount per second, in which the past fades.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rate {
    ratio: Ratio,
    updated: Instant,
}

impl Rate {
    pub(crate) fn new(now: Instant) -> Self {
        Self { ratio: Ratio::default(), updated: now }
    }

    /// Adds what was done since the last update. What is `memory` old counts a third as much.
    pub(crate) fn update(&mut self, amount: f64, memory: Duration, now: Instant) {
        let elapsed = now - mem::replace(&mut self.updated, now);
        self.ratio.add(amount, elapsed.as_secs_f64(), elapsed.div_duration_f64(memory));
    }

    pub(crate) fn per_second(self) -> f64 {
        self.ratio.get().unwrap_or(0.0)
    }
}

/// Measures the three factors of time left apart, because each changes at a pace of its own.
#[derive(Debug)]
pub(super) struct Forecast {
    /// CPU seconds for a result. Units vary a lot, so this takes thousands of them.
    cost: Ratio,
    /// CPU seconds for each second of a busy thread: below 1 on a shared or throttled machine.
    share: Ratio,
    /// Known at once, when workers come and go.
    busy_threads: f64,
    last: Reading,
}

impl Forecast {
    /// How many results the cost is averaged over, at least.
    const COST_MEMORY: f64 = 2000.0;
    /// Earlier starts may have run on other machines, so all their results weigh as this many new ones.
    const EARLIER_RESULTS: u64 = 100;

    pub(super) fn new(start: Reading) -> Self {
        let per = start.results.min(Self::EARLIER_RESULTS) as f64;
        let cost = Ratio { amount: start.cpu.as_secs_f64() * per / start.results.max(1) as f64, per };
        Self { cost, share: Ratio::default(), busy_threads: 0.0, last: start }
    }

    pub(super) fn update(&mut self, reading: Reading, busy_threads: usize, memory: Duration) {
        let last = mem::replace(&mut self.last, reading);
        let (cpu, results) = ((reading.cpu - last.cpu).as_secs_f64(), (reading.results - last.results) as f64);
        self.cost.add(cpu, results, results / Self::COST_MEMORY.max(10.0 * self.busy_threads));
        // Time without workers says nothing of their speed.
        let elapsed = if self.busy_threads > 0.0 { reading.at - last.at } else { Duration::ZERO };
        self.share.add(cpu, self.busy_threads * elapsed.as_secs_f64(), elapsed.div_duration_f64(memory));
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
