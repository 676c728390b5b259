//! What a sample of costs says of their sum.

use super::outcome::{Basis, Estimate};

/// The CPU seconds of the first units.
#[derive(Default)]
pub(super) struct Costs {
    pub(super) seconds: Vec<f64>,
    /// Whether they are scaled up from parts of units, so that each is itself a guess.
    pub(super) are_guesses: bool,
}

impl Costs {
    fn mean(&self) -> f64 {
        if self.seconds.is_empty() { 0.0 } else { self.seconds.iter().sum::<f64>() / self.seconds.len() as f64 }
    }

    /// About three standard errors of the mean, and more for a small sample, as a share of the mean. Two would be too
    /// few: a sample that misses the rare slow units has both a low mean and a small variance.
    pub(super) fn error(&self) -> f64 {
        let (mean, n) = (self.mean(), self.seconds.len() as f64);
        if mean == 0.0 || n < 2.0 {
            return 0.0;
        }
        let variance = self.seconds.iter().map(|cost| (cost - mean).powi(2)).sum::<f64>() / (n - 1.0);
        (3.0 + 5.0 / n) * (variance / n).sqrt() / mean
    }

    /// The cost of `units` such units.
    pub(super) fn estimate(&self, units: u64) -> Estimate {
        let sampled = self.seconds.len();
        let (basis, unseen) = match sampled as u64 {
            _ if self.are_guesses => (Basis::Pieces(sampled), 1.0),
            seen if seen >= units => (Basis::Counted, 0.0),
            seen => (Basis::Units(sampled), 1.0 - seen as f64 / units as f64),
        };
        let error_factor = (self.error() * f64::sqrt(unseen)).exp();
        Estimate { cpu_seconds: self.mean() * units as f64, error_factor, basis }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn the_range_holds_the_total_nearly_every_time() {
        let mut rng = Rng::with_seed(1);
        // Costs that differ by three orders of magnitude.
        let mut units: Vec<_> = (0..5000).map(|_| 1000f64.powf(rng.f64())).collect();
        let total: f64 = units.iter().sum();
        let mut misses = 0;
        for _ in 0..200 {
            rng.shuffle(&mut units);
            let estimate = Costs { seconds: units[..100].to_vec(), are_guesses: false }.estimate(5000);
            assert!(estimate.error_factor < 2.0, "{estimate:?}");
            misses += u32::from((estimate.cpu_seconds / total).ln().abs() > estimate.error_factor.ln());
        }
        assert!(misses <= 4, "{misses}");
    }

    #[test]
    fn all_the_units_leave_no_sampling_error() {
        let estimate = Costs { seconds: vec![1.0, 5.0, 3.0], are_guesses: false }.estimate(3);
        assert_eq!(estimate, Estimate { cpu_seconds: 9.0, error_factor: 1.0, basis: Basis::Counted });
    }
}
