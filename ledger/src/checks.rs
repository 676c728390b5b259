//! The checks of a total that cost nothing.

use nqueens_common::{BoardSize, Count, Plan, published};

/// A finished run.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The exact count.
    pub count: Count,
    /// The CPU time of all its results, from all starts of the run.
    pub cpu_seconds: f64,
}

/// A total that cannot be right.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CheckError {
    /// Others got another number.
    #[error("the results add up to {total}, but the published Q({size}) is {published}; {ADVICE}")]
    Unpublished {
        /// The side of the board.
        size: BoardSize,
        /// Our sum.
        total: Count,
        /// Theirs.
        published: Count,
    },
    /// From N = 6 on, symmetry makes every total a multiple of 4.
    #[error("the results add up to {0}, which leaves {rest} when divided by 4, not 0; {ADVICE}", rest = .0 % 4)]
    NotAMultipleOfFour(Count),
}

impl CheckError {
    /// What the results add up to.
    pub fn total(&self) -> Count {
        let (Self::Unpublished { total, .. } | Self::NotAMultipleOfFour(total)) = self;
        *total
    }
}

const ADVICE: &str = "run again with --verify 100 to find the wrong result";

/// Passes `total` on if it can be the count of `plan`.
pub fn check_total(plan: &Plan, total: Count) -> Result<Count, CheckError> {
    let size = plan.size();
    match published::total(size) {
        _ if plan.is_part() => Ok(total),
        Some(published) if published != total => Err(CheckError::Unpublished { size, total, published }),
        _ if size.get() >= 6 && !total.is_multiple_of(4) => Err(CheckError::NotAMultipleOfFour(total)),
        _ => Ok(total),
    }
}

#[cfg(test)]
mod tests {
    use nqueens_common::Method;

    use super::*;

    fn whole(n: u32) -> Plan {
        Plan::whole(BoardSize::new(n).unwrap(), Method::Colour)
    }

    #[test]
    fn a_total_that_differs_from_the_published_one_shows_both() {
        let message = check_total(&whole(8), 100).unwrap_err().to_string();
        assert!(message.contains("100") && message.contains("92"), "{message}");
    }

    #[test]
    fn an_unpublished_total_has_to_be_a_multiple_of_four() {
        assert_eq!(check_total(&whole(30), 6), Err(CheckError::NotAMultipleOfFour(6)));
        assert_eq!(check_total(&whole(30), 12), Ok(12));
    }

    #[test]
    fn a_part_is_not_compared_with_the_whole() {
        assert_eq!(check_total(&whole(8).with_shard("0/2".parse().ok()), 7), Ok(7));
    }
}
