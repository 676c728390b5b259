//! Times the first units of a layout, which its scrambled order makes a fair sample.

use std::collections::HashMap;
use std::thread::sleep;
use std::time::{Duration, Instant};

use fastrand::Rng;
use nqueens_common::{Layout, Lease};

use super::outcome::{Basis, Estimate, EstimateError};
use super::piece::Piece;
use crate::limits::budget::Budget;
use crate::pool::Pool;

/// Fewer pieces than this are no sample.
const FEWEST_PIECES: usize = 6;
/// A sample of a smaller board ends once it has this many pieces and has taken [`QUICKEST`].
pub(super) const FEW_PIECES: usize = 20;
const QUICKEST: Duration = Duration::from_secs(1);
/// That of the wanted board needs this many, [`SHORTEST`], and an error of [`WANTED_ERROR`] at most.
const MANY_PIECES: usize = 100;
const SHORTEST: Duration = Duration::from_secs(3);
const WANTED_ERROR: f64 = 0.1;
/// No piece is begun after this time.
const LONGEST: Duration = Duration::from_secs(12);
/// The time for pieces that have begun to finish. They tend to be slow, so without them the estimate would be low.
const GRACE: Duration = Duration::from_secs(6);
/// The most that a piece should take, however many threads there are.
const PIECE_SECONDS: f64 = 0.5;
const POLL: Duration = Duration::from_millis(5);
/// Enough to keep a thread busy from one poll to the next, except on boards that take a few milliseconds in all.
const QUEUED_PER_THREAD: usize = 32;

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
}

impl<'a> Sampler<'a> {
    /// Takes the largest pieces that give a thorough sample in time: the parts of a unit share work, so that small
    /// pieces overstate its cost.
    pub(super) fn new(budget: Budget, layout: &'a Layout, expected_seconds: f64, effort: Effort) -> Self {
        let units = layout.expected_units();
        let thread_seconds = LONGEST.as_secs_f64() * f64::from(budget.threads.get());
        let piece_seconds = PIECE_SECONDS.min(thread_seconds / MANY_PIECES as f64);
        let halvings = (expected_seconds / units.max(1) as f64 / piece_seconds).log2().ceil() as u32;
        Self { budget, layout, units, halvings, effort }
    }

    /// The cost of the layout, unless its pieces are too slow.
    pub(super) fn sample(&self) -> Result<Option<Estimate>, EstimateError> {
        let version = self.layout.plan().units_version();
        let mut pool = Pool::start_for(self.budget, version)?;
        let (mut units, mut weights) = (self.layout.units(), HashMap::new());
        let (mut costs, mut reports) = (Costs::default(), Vec::new());
        let (started, mut is_enough) = (Instant::now(), false);
        while started.elapsed() < LONGEST + GRACE {
            while !is_enough
                && pool.held().len() < QUEUED_PER_THREAD * pool.threads()
                && let Some(unit) = units.next()
            {
                let Piece { task, weight } =
                    Piece::cut(self.layout.task(unit), version, self.halvings, &mut Rng::new());
                weights.insert(unit, weight);
                pool.submit(Lease { unit, task, avoid: None });
            }
            if pool.held().len() == 0 {
                break;
            }
            sleep(POLL);
            pool.collect(&mut reports)?;
            costs.0.extend(reports.drain(..).map(|report| report.cpu.as_secs_f64() * weights[&report.unit]));
            if !is_enough && self.is_enough(&costs, started.elapsed()) {
                is_enough = true;
                pool.cancel_queued();
            }
        }
        let finished = costs.0.len();
        // A piece that was cut short is taken to have been half done.
        costs.0.extend(pool.cut_short()?.iter().map(|(unit, cpu)| 2.0 * cpu.as_secs_f64() * weights[unit]));
        // Those are guesses, and must not outnumber the others.
        let is_sample = finished >= FEWEST_PIECES && 2 * finished >= costs.0.len();
        Ok((is_sample || finished as u64 == self.units).then(|| costs.estimate(self.units, self.halvings)))
    }

    fn is_enough(&self, costs: &Costs, elapsed: Duration) -> bool {
        let pieces = costs.0.len();
        elapsed >= LONGEST
            || match self.effort {
                Effort::Quick => elapsed >= QUICKEST && pieces >= FEW_PIECES,
                Effort::Thorough => elapsed >= SHORTEST && pieces >= MANY_PIECES && costs.error() <= WANTED_ERROR,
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
        // Near Student's t for 95%, which is 3.2 for a sample of 4, and 2.3 for one of 10.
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
