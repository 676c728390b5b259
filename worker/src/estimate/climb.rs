//! Times ever larger boards, two sizes apart because odd boards cost differently, and extrapolates their growth.

use nqueens_common::BoardSize;

use super::effort::FEW_PIECES;
use super::outcome::{Basis, Estimate};

/// The smallest board that is timed. For an odd N it is the next one.
const FIRST_SIZE: u32 = 8;
/// How far the growth of a step of N may differ from that of the steps before it.
const GROWTH_ERROR: f64 = 0.2;

/// The boards that have been timed, smallest first.
#[derive(Default)]
pub(super) struct Climb {
    sampled: Vec<(BoardSize, Estimate)>,
    /// A board was too slow to sample well, and the pieces of the next can only be slower.
    pub(super) is_stuck: bool,
}

/// The boards on the way to `size`, and that one.
pub(super) fn boards_up_to(size: BoardSize) -> impl DoubleEndedIterator<Item = BoardSize> {
    let first = size.get().min(FIRST_SIZE + size.get() % 2);
    (first..size.get() + 1).step_by(2).flat_map(BoardSize::new)
}

impl Climb {
    /// Times the boards below `size`. `sample` is told a board and the CPU seconds to expect of it, and gives `None`
    /// if it is too slow to sample.
    pub(super) fn towards(
        size: BoardSize,
        mut sample: impl FnMut(BoardSize, f64) -> anyhow::Result<Option<Estimate>>,
    ) -> anyhow::Result<Self> {
        let mut climb = Self::default();
        for board in boards_up_to(size).filter(|&board| board != size) {
            let estimate = sample(board, climb.expected_seconds(board))?;
            climb.sampled.extend(estimate.map(|estimate| (board, estimate)));
            let is_small = |basis| matches!(basis, Basis::Units(..FEW_PIECES) | Basis::Pieces(..FEW_PIECES));
            climb.is_stuck = estimate.is_none_or(|estimate| is_small(estimate.basis));
            if climb.is_stuck {
                break;
            }
        }
        Ok(climb)
    }

    /// Makes `board` the largest that has been timed.
    pub(super) fn end_at(&mut self, board: BoardSize, estimate: Estimate) {
        self.sampled.retain(|&(smaller, _)| smaller < board);
        self.sampled.push((board, estimate));
    }

    /// 0 if there is nothing to go by.
    pub(super) fn expected_seconds(&self, size: BoardSize) -> f64 {
        self.extrapolate(size).map_or(0.0, |estimate| estimate.cpu_seconds)
    }

    /// Extrapolates the growth over the last three boards, or two.
    pub(super) fn extrapolate(&self, size: BoardSize) -> Option<Estimate> {
        let last_three = &self.sampled[self.sampled.len().saturating_sub(3)..];
        let [(low_size, low), .., (high_size, high)] = *last_three else { return None };
        let steps = f64::from(size.get()) - f64::from(high_size.get());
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
}

#[cfg(test)]
mod tests {
    use super::*;

    fn size(n: u32) -> BoardSize {
        BoardSize::new(n).unwrap()
    }

    /// On a machine that can sample boards up to `largest`, where each step of N costs six times more.
    fn on_model(n: u32, largest: u32) -> Climb {
        let sample = |size: BoardSize, expected: f64| {
            let cpu_seconds = 6f64.powi(size.get() as i32);
            assert!(size.get() < FIRST_SIZE + 4 || (expected / cpu_seconds - 1.0).abs() < 1e-9);
            Ok((size.get() <= largest).then_some(Estimate { cpu_seconds, error_factor: 1.2, basis: Basis::Units(99) }))
        };
        Climb::towards(size(n), sample).unwrap()
    }

    #[test]
    fn it_is_stuck_only_below_a_board_that_cannot_be_sampled() {
        assert!((0..=28).all(|n| !on_model(n, 26).is_stuck));
        let climb = on_model(31, 26);
        let estimate = climb.extrapolate(size(31)).unwrap();
        assert_eq!((climb.is_stuck, estimate.basis), (true, Basis::Extrapolated(size(21), size(25))));
        assert!((estimate.cpu_seconds / 6f64.powi(31) - 1.0).abs() < 1e-9);
    }

    #[test]
    fn the_range_widens_with_the_distance_and_a_nearer_board_narrows_it() {
        let mut climb = on_model(32, 26);
        let factors = [26, 28, 30, 32].map(|n| climb.extrapolate(size(n)).unwrap().error_factor);
        assert!(factors.is_sorted_by(|a, b| a < b), "{factors:?}");
        climb.end_at(size(30), Estimate { cpu_seconds: 6f64.powi(30), error_factor: 1.2, basis: Basis::Units(99) });
        assert!(climb.extrapolate(size(32)).unwrap().error_factor < factors[2]);
    }

    #[test]
    fn one_board_is_nothing_to_extrapolate_from() {
        assert_eq!(on_model(20, FIRST_SIZE).extrapolate(size(20)), None);
    }
}
