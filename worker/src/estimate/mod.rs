//! Estimates what a count will cost, by timing some of it on this machine.
//!
//! It knows nothing of any kernel's speed. It samples whole units if enough of them end in time, else ever smaller
//! [pieces](piece) of units. If even the smallest are too slow, it samples two smaller boards and extrapolates.

mod piece;
mod sampling;

use std::time::{Duration, Instant};

use nqueens_common::{BoardSize, Layout, Method, Plan};

use self::sampling::Sampler;
use crate::Budget;

/// With the time to wind up, this keeps an estimate within a minute.
const TIME_LIMIT: Duration = Duration::from_secs(52);
/// How far the same work differs from run to run, as a natural logarithm like every error here.
const MACHINE_ERROR: f64 = 0.15;
/// How far the growth of one step of N may differ from that of the steps before it.
const GROWTH_ERROR: f64 = 0.1;
/// The steps of N over which growth is measured. An even number, as odd boards cost differently.
const GROWTH_STEPS: u32 = 4;

/// The CPU time of a count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The likeliest figure.
    pub cpu_seconds: f64,
    /// The truth is very probably within this factor of it, either way.
    pub error_factor: f64,
    /// What was timed.
    pub basis: Basis,
}

/// What an estimate rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The whole board was counted.
    Counted,
    /// So many of its units were counted.
    Units(usize),
    /// A random piece of each of so many units was counted.
    Pieces(usize),
    /// These two smaller boards were sampled.
    Extrapolated(BoardSize, BoardSize),
}

/// Why there is no estimate.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EstimateError {
    /// The time ran out.
    #[error("too little was counted in a minute to estimate from: try when this machine is less busy")]
    TooSlow,
    /// The system allows no more threads.
    #[error("cannot start a compute thread ({0}); try fewer --threads")]
    Spawn(#[from] std::io::Error),
}

/// Estimates the count of a whole board. It keeps all of `budget`'s threads busy, as the count would.
pub fn estimate(size: BoardSize, method: Method, budget: Budget) -> Result<Estimate, EstimateError> {
    let sampler = Sampler { budget, deadline: Instant::now() + TIME_LIMIT };
    let estimate = sample_or_extrapolate(size, |size| sampler.sample(&Layout::new(Plan::whole(size, method))))?;
    Ok(Estimate { error_factor: estimate.error_factor.ln().hypot(MACHINE_ERROR).exp(), ..estimate })
}

/// `sample` gives `None` for a board that is too slow to sample.
fn sample_or_extrapolate(
    size: BoardSize,
    mut sample: impl FnMut(BoardSize) -> Result<Option<Estimate>, EstimateError>,
) -> Result<Estimate, EstimateError> {
    let mut largest_sampled = |from: Option<u32>| {
        for n in (0..=from.ok_or(EstimateError::TooSlow)?).rev().step_by(2) {
            let size = BoardSize::new(n).expect("it is no larger than another size");
            if let Some(estimate) = sample(size)? {
                return Ok((size, estimate));
            }
        }
        Err(EstimateError::TooSlow)
    };
    let (high_size, high) = largest_sampled(Some(size.get()))?;
    if high_size == size {
        return Ok(high);
    }
    let (low_size, low) = largest_sampled(high_size.get().checked_sub(GROWTH_STEPS))?;
    let steps = f64::from(size.get() - high_size.get());
    let reach = steps / f64::from(high_size.get() - low_size.get());
    let sampling_error = f64::hypot((1.0 + reach) * high.error_factor.ln(), reach * low.error_factor.ln());
    Ok(Estimate {
        cpu_seconds: high.cpu_seconds * (high.cpu_seconds / low.cpu_seconds).powf(reach),
        error_factor: sampling_error.hypot(GROWTH_ERROR * steps).exp(),
        basis: Basis::Extrapolated(low_size, high_size),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn size(n: u32) -> BoardSize {
        BoardSize::new(n).unwrap()
    }

    /// On a machine that can sample boards up to `largest`, where each step of N costs six times more.
    fn on_model(n: u32, largest: u32) -> Result<Estimate, EstimateError> {
        sample_or_extrapolate(size(n), |size| {
            let cpu_seconds = 6f64.powi(size.get() as i32);
            Ok((size.get() <= largest).then_some(Estimate { cpu_seconds, error_factor: 1.2, basis: Basis::Units(99) }))
        })
    }

    #[test]
    fn only_a_board_that_cannot_be_sampled_is_extrapolated() {
        assert_eq!(on_model(26, 26).unwrap().basis, Basis::Units(99));
        let estimate = on_model(31, 26).unwrap();
        assert_eq!(estimate.basis, Basis::Extrapolated(size(21), size(25)));
        assert!((estimate.cpu_seconds / 6f64.powi(31) - 1.0).abs() < 1e-9);
    }

    #[test]
    fn the_range_widens_with_the_distance() {
        let factors = [26, 28, 30, 32].map(|n| on_model(n, 26).unwrap().error_factor);
        assert!(factors.is_sorted_by(|a, b| a < b), "{factors:?}");
    }

    #[test]
    fn nothing_to_extrapolate_from_is_an_error() {
        assert!(matches!(on_model(20, 3), Err(EstimateError::TooSlow)));
    }
}
