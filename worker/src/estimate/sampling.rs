//! Times the first units of a layout, which its scrambled order makes a fair sample.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use fastrand::Rng;
use nqueens_common::{Layout, UnitId};
use nqueens_solver::{CountError, Counter, Miscount};

use super::piece::Piece;
use super::{Basis, Estimate, EstimateError};
use crate::Budget;

/// Fewer pieces than this are no sample.
const FEWEST_PIECES: usize = 6;
/// What a quick sample needs, together with [`QUICKEST`].
pub(super) const FEW_PIECES: usize = 20;
const QUICKEST: Duration = Duration::from_secs(1);
/// What a thorough one needs, together with [`SHORTEST`] and [`WANTED_ERROR`].
const MANY_PIECES: usize = 100;
const SHORTEST: Duration = Duration::from_secs(3);
const WANTED_ERROR: f64 = 0.1;
/// No piece is begun after this time.
const LONGEST: Duration = Duration::from_secs(12);
/// Then those in hand may still finish. They tend to be the slow ones, so leaving them out would flatter.
const GRACE: Duration = Duration::from_secs(6);
/// The most that a piece should take, however many threads there are.
const PIECE_SECONDS: f64 = 0.5;
const POLL: Duration = Duration::from_millis(20);

/// When a sample is large enough.
#[derive(Clone, Copy)]
pub(super) enum Effort {
    Quick,
    Thorough,
}

pub(super) struct Sampler<'a> {
    budget: Budget,
    layout: &'a Layout,
    units: u64,
    /// How often a unit is halved to give a piece.
    halvings: u32,
    effort: Effort,
    /// Tells the threads to begin no more pieces.
    enough: AtomicBool,
    cancel: AtomicBool,
}

impl<'a> Sampler<'a> {
    /// Takes the largest pieces that give a thorough sample in time: the parts of a unit share work, so that small
    /// pieces overstate its cost.
    pub(super) fn new(budget: Budget, layout: &'a Layout, expected_seconds: f64, effort: Effort) -> Self {
        let units = layout.expected_units();
        let thread_seconds = LONGEST.as_secs_f64() * f64::from(budget.threads.get());
        let piece_seconds = PIECE_SECONDS.min(thread_seconds / MANY_PIECES as f64);
        let halvings = (expected_seconds / units.max(1) as f64 / piece_seconds).log2().ceil() as u32;
        Self { budget, layout, units, halvings, effort, enough: false.into(), cancel: false.into() }
    }

    /// The cost of the layout, unless its pieces are too slow.
    pub(super) fn sample(&self) -> Result<Option<Estimate>, EstimateError> {
        let units = Mutex::new(self.layout.units());
        let next_unit = || {
            let mut units = units.lock().expect("finding a unit does not panic");
            if self.enough.load(Ordering::Relaxed) { None } else { units.next() }
        };
        thread::scope(|scope| {
            let (outbox, inbox) = mpsc::channel();
            let spawned = (0..self.budget.threads.get()).try_for_each(|_| {
                let outbox = outbox.clone();
                let work = move || {
                    let mut counter = Counter::new(self.budget.kernel, self.budget.thread_memory);
                    while let Some(unit) = next_unit() {
                        let _ = outbox.send(self.time_piece(&mut counter, unit));
                    }
                };
                thread::Builder::new().spawn_scoped(scope, work).map(drop)
            });
            drop(outbox);
            let collected = spawned.map(|()| self.collect(&inbox));
            self.enough.store(true, Ordering::Relaxed);
            self.cancel.store(true, Ordering::Relaxed);
            let mut costs = collected??;
            let finished = costs.0.len();
            costs.0.extend(inbox.into_iter().collect::<Result<Vec<_>, _>>()?);
            // Pieces that were cut short are guesses, and must not outnumber the others.
            let is_sample = finished >= FEWEST_PIECES && 2 * finished >= costs.0.len();
            Ok((is_sample || finished as u64 == self.units).then(|| costs.estimate(self.units, self.halvings)))
        })
    }

    /// Gathers costs until the threads have ended or their time is up.
    fn collect(&self, inbox: &mpsc::Receiver<Result<f64, Miscount>>) -> Result<Costs, Miscount> {
        let started = Instant::now();
        let mut costs = Costs::default();
        while started.elapsed() < LONGEST + GRACE {
            match inbox.recv_timeout(POLL) {
                Ok(cost) => costs.0.push(cost?),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
            }
            let (elapsed, pieces) = (started.elapsed(), costs.0.len());
            let enough = match self.effort {
                Effort::Quick => elapsed >= QUICKEST && pieces >= FEW_PIECES,
                Effort::Thorough => elapsed >= SHORTEST && pieces >= MANY_PIECES && costs.error() <= WANTED_ERROR,
            };
            self.enough.fetch_or(enough || elapsed >= LONGEST, Ordering::Relaxed);
        }
        Ok(costs)
    }

    /// The CPU seconds of `unit`, judging by a piece of it.
    fn time_piece(&self, counter: &mut Counter, unit: UnitId) -> Result<f64, Miscount> {
        let piece = Piece::cut(self.layout.task(unit), self.halvings, &mut Rng::new());
        let clock = ThreadTime::now();
        let outcome = counter.try_count(&piece.task, &self.cancel);
        let seconds = clock.elapsed().as_secs_f64() * piece.weight;
        match outcome {
            Ok(_) => Ok(seconds),
            Err(CountError::Miscounted(miscount)) => Err(miscount),
            // A piece that was cut short is taken to have been half done.
            Err(_) => Ok(2.0 * seconds),
        }
    }
}

/// The CPU seconds of the first units.
#[derive(Default)]
struct Costs(Vec<f64>);

impl Costs {
    fn mean(&self) -> f64 {
        if self.0.is_empty() { 0.0 } else { self.0.iter().sum::<f64>() / self.0.len() as f64 }
    }

    /// About two standard errors of the mean, and more for a small sample, as a share of the mean.
    fn error(&self) -> f64 {
        let (mean, n) = (self.mean(), self.0.len() as f64);
        if mean == 0.0 || n < 2.0 {
            return 0.0;
        }
        let variance = self.0.iter().map(|cost| (cost - mean).powi(2)).sum::<f64>() / (n - 1.0);
        (2.0 + 5.0 / n) * (variance / n).sqrt() / mean
    }

    fn estimate(&self, units: u64, halvings: u32) -> Estimate {
        let sampled = self.0.len();
        let (basis, unseen) = match halvings {
            0 if sampled as u64 >= units => (Basis::Counted, 0.0),
            0 => (Basis::Units(sampled), 1.0 - sampled as f64 / units as f64),
            _ => (Basis::Pieces(sampled), 1.0),
        };
        Estimate {
            cpu_seconds: self.mean() * units as f64,
            error_factor: (self.error() * f64::sqrt(unseen)).exp(),
            basis,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_range_holds_the_total_nine_times_in_ten() {
        let mut rng = Rng::with_seed(1);
        // Costs that differ by three orders of magnitude.
        let mut units: Vec<_> = (0..5000).map(|_| 1000f64.powf(rng.f64())).collect();
        let total: f64 = units.iter().sum();
        let mut misses = 0;
        for _ in 0..200 {
            rng.shuffle(&mut units);
            let estimate = Costs(units[..100].to_vec()).estimate(5000, 0);
            assert!(estimate.error_factor < 2.0, "{estimate:?}");
            misses += u32::from((estimate.cpu_seconds / total).ln().abs() > estimate.error_factor.ln());
        }
        assert!(misses <= 20, "{misses}");
    }

    #[test]
    fn all_the_units_leave_no_sampling_error() {
        let estimate = Costs(vec![1.0, 5.0, 3.0]).estimate(3, 0);
        assert_eq!(estimate, Estimate { cpu_seconds: 9.0, error_factor: 1.0, basis: Basis::Counted });
    }
}
