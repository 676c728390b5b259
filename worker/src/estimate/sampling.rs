//! Times the first units of a layout, which its scrambled order makes a fair sample.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};
use fastrand::Rng;
use nqueens_common::{Layout, Method, UnitId};
use nqueens_solver::Counter;

use super::piece::Piece;
use super::{Basis, Estimate, EstimateError};
use crate::Budget;

/// Pieces are too large unless [`TRIAL_PIECES`] of them end within this time.
const TRIAL: Duration = Duration::from_secs(1);
const TRIAL_PIECES: usize = 6;
/// A trial in which a busy machine gave us less CPU time than this proves nothing.
const TRIAL_CPU: Duration = Duration::from_millis(250);
/// The halvings from one trial to the next.
const HALVINGS: usize = 3;

/// Sampling ends after this time if it has [`ENOUGH_PIECES`] and its error is down to [`WANTED_ERROR`].
const SHORTEST: Duration = Duration::from_secs(3);
const ENOUGH_PIECES: usize = 100;
const WANTED_ERROR: f64 = 0.1;
/// It ends after this time in any case.
const LONGEST: Duration = Duration::from_secs(12);
/// Then the pieces in hand may still finish. They tend to be the slow ones, so leaving them out would flatter.
const GRACE: Duration = Duration::from_secs(4);
const POLL: Duration = Duration::from_millis(20);

pub(super) struct Sampler {
    pub(super) budget: Budget,
    pub(super) deadline: Instant,
}

impl Sampler {
    /// The cost of `layout`, unless even its smallest pieces are too slow.
    pub(super) fn sample(&self, layout: &Layout) -> Result<Option<Estimate>, EstimateError> {
        let most_halvings = match layout.plan().method() {
            Method::Colour => layout.block_bits().next_multiple_of(HALVINGS as u32),
            Method::Prefix => u32::MAX,
        };
        for halvings in (0..=most_halvings).step_by(HALVINGS) {
            if Instant::now() >= self.deadline {
                return Err(EstimateError::TooSlow);
            }
            if let Some(costs) = self.time_pieces(layout, halvings)? {
                return Ok(Some(costs.estimate(layout.expected_units(), halvings)));
            }
        }
        Ok(None)
    }

    /// `None` if the pieces fail their trial.
    fn time_pieces(&self, layout: &Layout, halvings: u32) -> Result<Option<Costs>, EstimateError> {
        let units = Mutex::new(layout.units());
        let (enough, cancel) = (AtomicBool::new(false), AtomicBool::new(false));
        let next_unit = || {
            let mut units = units.lock().expect("finding a unit does not panic");
            if enough.load(Ordering::Relaxed) { None } else { units.next() }
        };
        thread::scope(|scope| {
            let (outbox, inbox) = mpsc::channel();
            let spawned = (0..self.budget.threads.get()).try_for_each(|_| {
                let (outbox, cancel) = (outbox.clone(), &cancel);
                let work = move || {
                    let mut counter = Counter::new(self.budget.kernel, self.budget.thread_memory);
                    while let Some(unit) = next_unit() {
                        let _ = outbox.send(time_piece(&mut counter, layout, unit, halvings, cancel));
                    }
                };
                thread::Builder::new().spawn_scoped(scope, work).map(drop)
            });
            drop(outbox);
            let costs = spawned.map(|()| self.collect(&inbox, &enough));
            enough.store(true, Ordering::Relaxed);
            cancel.store(true, Ordering::Relaxed);
            Ok(costs?.map(|mut costs| {
                costs.0.extend(inbox);
                costs
            }))
        })
    }

    /// Gathers costs until the threads have ended or their time is up, and tells them when there are `enough`.
    fn collect(&self, inbox: &mpsc::Receiver<f64>, enough: &AtomicBool) -> Option<Costs> {
        let (started, cpu) = (Instant::now(), ProcessTime::now());
        let mut costs = Costs::default();
        let mut end = self.deadline;
        while Instant::now() < end {
            match inbox.recv_timeout(POLL) {
                Ok(cost) => costs.0.push(cost),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => return Some(costs),
            }
            let (elapsed, pieces) = (started.elapsed(), costs.0.len());
            if pieces < TRIAL_PIECES {
                if elapsed >= TRIAL && cpu.elapsed() >= TRIAL_CPU {
                    return None;
                }
            } else if elapsed >= LONGEST
                || (elapsed >= SHORTEST && pieces >= ENOUGH_PIECES && costs.error() <= WANTED_ERROR)
            {
                enough.store(true, Ordering::Relaxed);
                end = end.min(Instant::now() + GRACE);
            }
        }
        (costs.0.len() >= TRIAL_PIECES).then_some(costs)
    }
}

/// The CPU seconds of `unit`, judging by a piece of it.
fn time_piece(counter: &mut Counter, layout: &Layout, unit: UnitId, halvings: u32, cancel: &AtomicBool) -> f64 {
    let piece = Piece::cut(layout.task(unit), halvings, &mut Rng::new());
    let clock = ThreadTime::now();
    let outcome = counter.count(&piece.task, cancel);
    let seconds = clock.elapsed().as_secs_f64() * piece.weight;
    // A piece that was cut short is taken to have been half done.
    if outcome.is_ok() { seconds } else { 2.0 * seconds }
}

/// The CPU seconds of the first units.
#[derive(Default)]
struct Costs(Vec<f64>);

impl Costs {
    fn mean(&self) -> f64 {
        if self.0.is_empty() { 0.0 } else { self.0.iter().sum::<f64>() / self.0.len() as f64 }
    }

    /// Two standard errors of the mean, as a share of it.
    fn error(&self) -> f64 {
        let (mean, n) = (self.mean(), self.0.len() as f64);
        if mean == 0.0 || n < 2.0 {
            return 0.0;
        }
        let variance = self.0.iter().map(|cost| (cost - mean).powi(2)).sum::<f64>() / (n - 1.0);
        2.0 * (variance / n).sqrt() / mean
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
