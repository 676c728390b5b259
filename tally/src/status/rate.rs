//! Moving averages that decay exponentially.

use std::mem;
use std::time::{Duration, Instant};

use crate::tally::Tally;

/// The time constant for speeds: long enough to span ten units, and to even out a few heartbeats.
pub fn averaging_time(tally: &Tally) -> Duration {
    tally.mean_cpu().unwrap_or_default().saturating_mul(10).max(Duration::from_secs(15))
}

/// The quotient of two sums, in which older terms count less.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ratio {
    amount: f64,
    per: f64,
}

impl Ratio {
    /// Decays both sums by `e^-time_constants`, and then adds to them.
    pub fn add(&mut self, amount: f64, per: f64, time_constants: f64) {
        let decay = (-time_constants).exp();
        *self = Self { amount: self.amount * decay + amount, per: self.per * decay + per };
    }

    /// The quotient, unless nothing has been added.
    pub fn get(self) -> Option<f64> {
        (self.per > 0.0).then(|| self.amount / self.per)
    }
}

/// An amount per second, in which older amounts count less.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    ratio: Ratio,
    updated: Instant,
}

impl Rate {
    /// A rate of 0, measured from `now`.
    pub fn new(now: Instant) -> Self {
        Self { ratio: Ratio::default(), updated: now }
    }

    /// Adds what was done since the last update. What is one `time_constant` old counts 1/e as much.
    pub fn update(&mut self, amount: f64, time_constant: Duration, now: Instant) {
        let elapsed = now - mem::replace(&mut self.updated, now);
        self.ratio.add(amount, elapsed.as_secs_f64(), elapsed.div_duration_f64(time_constant));
    }

    /// The present rate.
    pub fn per_second(self) -> f64 {
        self.ratio.get().unwrap_or(0.0)
    }
}
