//! How fast the run goes.

use std::time::{Duration, Instant};

use nqueens_common::status::Throughput;

use crate::Tally;

/// The most points that a chart of the whole run gets.
const MAX_POINTS: usize = 240;

/// How long speeds are averaged over: several units, or a quarter of a minute if that is longer.
pub(crate) fn speed_memory(tally: &Tally) -> Duration {
    tally.mean_cpu().unwrap_or_default().saturating_mul(10).max(Duration::from_secs(15))
}

/// An amount per second, in which the past fades.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rate {
    amount: f64,
    seconds: f64,
    updated: Instant,
}

impl Rate {
    pub(crate) fn new(now: Instant) -> Self {
        Self { amount: 0.0, seconds: 0.0, updated: now }
    }

    /// Adds what was done since the last update. What is `memory` old counts a third as much.
    pub(crate) fn update(&mut self, amount: f64, memory: Duration, now: Instant) {
        let elapsed = (now - self.updated).as_secs_f64();
        let fading = (-elapsed / memory.as_secs_f64()).exp();
        *self = Self { amount: self.amount * fading + amount, seconds: self.seconds * fading + elapsed, updated: now };
    }

    pub(crate) fn per_second(self) -> f64 {
        if self.seconds > 0.0 { self.amount / self.seconds } else { 0.0 }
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
