//! Estimates what a count will cost, by timing some of it on this machine.
//!
//! It knows nothing of any kernel's speed. It times ever larger boards up to the wanted one, two sizes apart because
//! odd boards cost differently. The smaller boards tell how to sample the next: by whole units, or by [pieces](piece)
//! of them. If it runs out of time on the way, it extrapolates.

pub(crate) mod outcome;
mod piece;
mod sampling;

use std::time::{Duration, Instant};

use nqueens_common::{BoardSize, Layout, Method, Plan};

use self::outcome::{Basis, Estimate, EstimateError};
use self::sampling::{Effort, FEW_PIECES, Sampler};
use crate::limits::budget::Budget;

/// The smallest board that is timed. For an odd N it is the next one.
const FIRST_SIZE: u32 = 8;
/// No board is begun after this time, which keeps an estimate within a minute.
const LAST_START: Duration = Duration::from_secs(36);
/// How far the time of the same work differs from run to run. Like every error here, it is the natural logarithm of
/// a factor: 0.15 is about 16% either way.
const MACHINE_ERROR: f64 = 0.15;
/// How far the growth of a step of N may differ from that of the steps before it.
const GROWTH_ERROR: f64 = 0.2;

/// As [`estimate_board`], for plain units.
pub fn estimate(size: BoardSize, method: Method, budget: Budget) -> Result<Estimate, EstimateError> {
    estimate_board(&Plan::whole(size, method), budget)
}

/// Estimates the count of the whole board of `plan`. It keeps all of `budget`'s threads busy, as the count would.
pub fn estimate_board(plan: &Plan, budget: Budget) -> Result<Estimate, EstimateError> {
    let (size, started) = (plan.size(), Instant::now());
    let estimate = climb(size, |board, expected_seconds| {
        if started.elapsed() > LAST_START {
            return Ok(None);
        }
        let effort = if board == size { Effort::Thorough } else { Effort::Quick };
        let plan = Plan::whole(board, plan.method())
            .with_units_version(plan.units_version())
            .expect("another board has these units");
        Sampler::new(budget, &Layout::new(plan), expected_seconds, effort).sample()
    })?;
    Ok(Estimate { error_factor: estimate.error_factor.ln().hypot(MACHINE_ERROR).exp(), ..estimate })
}

/// `sample` is told a board and the CPU seconds to expect of it, and gives `None` if it is too slow to sample.
fn climb(
    size: BoardSize,
    mut sample: impl FnMut(BoardSize, f64) -> Result<Option<Estimate>, EstimateError>,
) -> Result<Estimate, EstimateError> {
    let mut sampled = Vec::new();
    for n in (size.get().min(FIRST_SIZE + size.get() % 2)..=size.get()).step_by(2) {
        let board = BoardSize::new(n).expect("it is no larger than another size");
        let expected = extrapolate(&sampled, board).map_or(0.0, |estimate| estimate.cpu_seconds);
        let Some(estimate) = sample(board, expected)? else { break };
        if board == size {
            return Ok(estimate);
        }
        sampled.push((board, estimate));
        // The pieces of the next board can only be slower.
        if matches!(estimate.basis, Basis::Units(pieces) | Basis::Pieces(pieces) if pieces < FEW_PIECES) {
            break;
        }
    }
    extrapolate(&sampled, size).ok_or(EstimateError::TooSlow)
}

/// Carries on the growth over the last three boards, or two.
fn extrapolate(sampled: &[(BoardSize, Estimate)], size: BoardSize) -> Option<Estimate> {
    let [(low_size, low), .., (high_size, high)] = sampled[sampled.len().saturating_sub(3)..] else { return None };
    let steps = f64::from(size.get() - high_size.get());
    let reach = steps / f64::from(high_size.get() - low_size.get());
    let sampling_error = f64::hypot((1.0 + reach) * high.error_factor.ln(), reach * low.error_factor.ln());
    // A coarse clock can make a small board look free.
    let growth = if low.cpu_seconds > 0.0 { high.cpu_seconds / low.cpu_seconds } else { 1.0 };
    Some(Estimate {
        cpu_seconds: high.cpu_seconds * growth.powf(reach),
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
        climb(size(n), |size, expected| {
            let cpu_seconds = 6f64.powi(size.get() as i32);
            assert!(size.get() < FIRST_SIZE + 4 || (expected / cpu_seconds - 1.0).abs() < 1e-9);
            Ok((size.get() <= largest).then_some(Estimate { cpu_seconds, error_factor: 1.2, basis: Basis::Units(99) }))
        })
    }

    #[test]
    fn only_a_board_that_cannot_be_sampled_is_extrapolated() {
        for n in 0..=26 {
            assert_eq!(on_model(n, 26).unwrap().basis, Basis::Units(99));
        }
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
        assert!(matches!(on_model(20, FIRST_SIZE), Err(EstimateError::TooSlow)));
    }
}
