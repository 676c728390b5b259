//! Goes from smaller boards to larger ones, two sizes at a time because odd boards cost differently.

use nqueens_common::{BoardSize, Method};

use super::outcome::{Basis, Estimate};

/// The smallest board that is timed. For an odd N it is the next one.
const FIRST_SIZE: u32 = 8;
/// How far a step of N may differ from its [`growth`].
const GROWTH_ERROR: f64 = 0.15;

/// The boards on the way to `size`, and that one.
pub(super) fn boards_up_to(size: BoardSize) -> impl DoubleEndedIterator<Item = BoardSize> {
    let first = size.get().min(FIRST_SIZE + size.get() % 2);
    (first..size.get() + 1).step_by(2).flat_map(BoardSize::new)
}

/// The cost of a board of side `n` over that of the board of side `n - 2`.
///
/// It is fitted to the table of `docs/performance.md`, and for prefixes to the number of solutions. It rises with N, so
/// the growth between boards that are quick to time would be far too low for the others.
fn growth(method: Method, n: u32) -> f64 {
    let each_step = match method {
        Method::Colour => (f64::from(n) - 4.5) / 4.0,
        Method::Prefix => 0.36 * f64::from(n),
    };
    each_step * each_step
}

/// A board and what it costs.
#[derive(Clone, Copy)]
pub(super) struct Timed(pub(super) BoardSize, pub(super) Estimate);

impl Timed {
    /// What that says of a board of `size`, which is no smaller and has the same parity.
    pub(super) fn extrapolate(self, method: Method, size: BoardSize) -> Estimate {
        let Self(timed, estimate) = self;
        let (steps, boards) = (size.get() - timed.get(), (timed.get() + 2..=size.get()).step_by(2));
        Estimate {
            error_factor: estimate.error_factor.ln().hypot(GROWTH_ERROR * f64::from(steps)).exp(),
            cpu_seconds: estimate.cpu_seconds * boards.map(|n| growth(method, n)).product::<f64>(),
            basis: Basis::Extrapolated(timed),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn size(n: u32) -> BoardSize {
        BoardSize::new(n).unwrap()
    }

    /// The core-hours of `docs/performance.md` from N = 24 to 30, in plain units and in rings.
    const MEASURED: [[f64; 7]; 2] =
        [[2.4, 15.0, 66.0, 490.0, 2400.0, 17e3, 99e3], [1.2, 12.0, 41.0, 460.0, 1550.0, 15e3, 51e3]];

    #[test]
    fn each_measured_board_is_within_the_range_from_each_smaller_one() {
        for (hours, from) in MEASURED.into_iter().flat_map(|hours| (0..5).map(move |from| (hours, from))) {
            let estimate = Estimate { cpu_seconds: hours[from], error_factor: 1.0, basis: Basis::Counted };
            for to in (from + 2..7).step_by(2) {
                let guess = Timed(size(24 + from as u32), estimate).extrapolate(Method::Colour, size(24 + to as u32));
                let off = (guess.cpu_seconds / hours[to]).ln().abs().exp();
                assert!(off < guess.error_factor.min(1.3), "{from} to {to}: {guess:?}");
            }
        }
    }
}
