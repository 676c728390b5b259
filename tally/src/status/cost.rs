//! What the results so far say of the cost of the rest, and whether that can be believed.
//!
//! Each error here is the natural logarithm of a factor: 0.15 is about 16% either way.

use crate::tally::Tally;

/// Fewer results than this may all have missed the rare, costly units.
pub const LEAST_SAMPLE: u64 = 16;
/// A forecast that may be off by more than a factor of two is withheld.
const MAX_ERROR: f64 = std::f64::consts::LN_2;
/// How far the time of the same work drifts on one machine.
const MACHINE_ERROR: f64 = 0.15;
/// A small sample understates how much costs vary. So the spread of an exponential distribution is mixed in, with the
/// weight of this many results.
const PRIOR_RESULTS: f64 = 16.0;

/// The results that a forecast rests on.
#[derive(Clone, Copy, Debug)]
pub struct CostSample {
    /// The CPU seconds of a result.
    pub mean: f64,
    /// How many results that is the mean of.
    pub results: f64,
    /// The units that were begun and have no result yet. They tend to be the slow ones, so the sample leans to the
    /// quick ones by about their share.
    pub unfinished: u64,
}

impl CostSample {
    /// The factor by which the cost of `results_left` may be off, unless it is too early to tell.
    pub(super) fn error_factor(self, tally: &Tally, results_left: f64) -> Option<f64> {
        let variance = relative_variance(tally);
        let of_mean = (2.0 * (variance / self.results).sqrt()).hypot(self.unfinished as f64 / self.results);
        // The last few units may cost anything, however well the mean is known.
        let of_rest = (2.0 * (variance / results_left.max(1.0)).sqrt()).min(MAX_ERROR);
        (tally.result_count() >= LEAST_SAMPLE && of_mean <= MAX_ERROR)
            .then(|| of_mean.hypot(of_rest).hypot(MACHINE_ERROR).exp())
    }
}

/// The variance of a result's CPU time, over the square of its mean.
fn relative_variance(tally: &Tally) -> f64 {
    let results = tally.result_count() as f64;
    // If no result took any time, this is NaN, which `max` drops.
    let seen = (results * tally.cpu_squares() / tally.cpu().as_secs_f64().powi(2) - 1.0).max(0.0);
    seen.max((results * seen + PRIOR_RESULTS) / (results + PRIOR_RESULTS))
}
