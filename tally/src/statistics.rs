//! Statistics of cost: the CPU time of the results so far, and the error of a forecast that is based on them.
//!
//! Each error here is the natural logarithm of a factor: 0.15 is about 16% either way.

use std::time::Duration;

use nqueens_common::KernelName;

/// Fewer results than this may all have missed the rare, costly units.
pub const LEAST_SAMPLE: u64 = 16;
/// A forecast that may be off by more than a factor of two is withheld.
const MAX_ERROR: f64 = std::f64::consts::LN_2;
/// How far the time of the same work drifts on one machine.
const MACHINE_ERROR: f64 = 0.15;
/// A small sample understates how much costs vary. So the spread of an exponential distribution is mixed in, with the
/// weight of this many results.
const PRIOR_RESULTS: f64 = 16.0;

/// The results that a forecast is based on.
#[derive(Clone, Copy, Debug)]
pub struct CostSample {
    /// The CPU seconds of a result.
    pub mean: f64,
    /// How many results that is the mean of.
    pub results: f64,
    /// The units that were begun and have no result yet. They tend to be the slow ones, so the sample is biased
    /// towards the quick ones by about their share.
    pub unfinished: u64,
}

/// Sums over all results, doubted ones included, since they cost time too.
#[derive(Debug, Default)]
pub(crate) struct Statistics {
    pub(crate) results: u64,
    pub(crate) cpu: Duration,
    /// The portable kernel's part of `cpu`.
    pub(crate) portable_cpu: Duration,
    pub(crate) longest_cpu: Duration,
    /// The sum of the squares of the results' CPU seconds.
    squares: f64,
}

impl Statistics {
    pub(crate) fn add(&mut self, kernel: KernelName, cpu: Duration) {
        self.results += 1;
        self.cpu = self.cpu.saturating_add(cpu);
        if kernel == KernelName::Portable {
            self.portable_cpu = self.portable_cpu.saturating_add(cpu);
        }
        self.longest_cpu = self.longest_cpu.max(cpu);
        self.squares += cpu.as_secs_f64().powi(2);
    }

    /// The factor by which the cost of `results_left` may be off, unless it is too early to tell.
    pub(crate) fn error_factor(&self, sample: CostSample, results_left: f64) -> Option<f64> {
        let variance = self.relative_variance();
        let of_mean = (2.0 * (variance / sample.results).sqrt()).hypot(sample.unfinished as f64 / sample.results);
        // The last few units may cost anything, however well the mean is known.
        let of_rest = (2.0 * (variance / results_left.max(1.0)).sqrt()).min(MAX_ERROR);
        (self.results >= LEAST_SAMPLE && of_mean <= MAX_ERROR)
            .then(|| of_mean.hypot(of_rest).hypot(MACHINE_ERROR).exp())
    }

    /// The variance of a result's CPU time, over the square of its mean.
    fn relative_variance(&self) -> f64 {
        let results = self.results as f64;
        // If no result took any time, this is NaN, which `max` drops.
        let seen = (results * self.squares / self.cpu.as_secs_f64().powi(2) - 1.0).max(0.0);
        seen.max((results * seen + PRIOR_RESULTS) / (results + PRIOR_RESULTS))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forecast_needs_a_sample_that_is_large_for_the_spread_of_its_costs() {
        let factor = |results: u64, seconds: fn(u64) -> u64| {
            let mut statistics = Statistics::default();
            (0..results).for_each(|index| statistics.add(KernelName::Avx2, Duration::from_secs(seconds(index))));
            statistics.error_factor(CostSample { mean: 1.0, results: results as f64, unfinished: 0 }, 1e6)
        };
        assert_eq!(factor(LEAST_SAMPLE - 1, |_| 1), None);
        assert_eq!(factor(100, |index| if index == 0 { 1000 } else { 1 }), None);
        assert!(factor(100, |index| index).unwrap() > factor(100, |_| 1).unwrap());
        assert!((factor(10_000, |_| 0).unwrap().ln() - MACHINE_ERROR).abs() < 0.01);
    }
}
