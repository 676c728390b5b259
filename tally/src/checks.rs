//! The checks of a total that cost nothing.

use std::fmt;

use nqueens_common::{BoardSize, Count, Plan, published};
use serde::Serialize;

/// A finished run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// The exact count.
    pub count: Count,
    /// The CPU time of all its results, from all starts of the run.
    pub cpu_seconds: f64,
    /// How many units the count is the sum of.
    pub units: u64,
    /// How many of them have a second, independent result.
    pub confirmed: u64,
}

impl Outcome {
    /// The checks that this count of `plan` has passed, in one line.
    pub fn passed_checks(&self, plan: &Plan) -> String {
        let checks = Check::of_total(plan, self.units, Some(self.count));
        let (passed, not_made): (Vec<_>, Vec<_>) = checks.into_iter().partition(|check| check.outcome == Mark::Passed);
        let mut parts: Vec<_> = passed.into_iter().map(|check| check.detail).collect();
        parts.push(confirmed_share(self.confirmed, self.units));
        let is_unpublished = |check: &Check| check.name == PUBLISHED && !plan.is_part();
        parts.extend(not_made.into_iter().filter(is_unpublished).map(|check| check.detail));
        format!("checks passed: {}", parts.join("; "))
    }
}

/// "1 unit", or "2 units".
pub fn unit_count(units: u64) -> String {
    if units == 1 { "1 unit".to_owned() } else { format!("{units} units") }
}

/// How many of `units` are confirmed, in words. The share is rounded down, so that only all of them are 100%.
pub fn confirmed_share(confirmed: u64, units: u64) -> String {
    match (confirmed * 1000).checked_div(units) {
        Some(share) if confirmed > 0 => {
            format!("a second count confirms {confirmed} of {units} units ({}.{}%)", share / 10, share % 10)
        }
        _ => "no unit is confirmed by a second count".to_owned(),
    }
}

/// One check, and how it went.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub outcome: Mark,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Passed,
    Failed,
    NotMade,
}

const PUBLISHED: &str = "published";

impl Check {
    pub fn new(name: &'static str, outcome: Mark, detail: impl Into<String>) -> Self {
        Self { name, outcome, detail: detail.into() }
    }

    /// What [`check_total`] makes of the `total` of so many settled `units`, and last whether they tile the plan.
    pub fn of_total(plan: &Plan, units: u64, total: Option<Count>) -> [Self; 3] {
        use Mark::{Failed, NotMade, Passed};
        let size = plan.size();
        let (outcome, detail) = match (total, published::total(size)) {
            _ if plan.is_part() => (NotMade, "a part has no published total to compare with".to_owned()),
            (_, None) => (NotMade, format!("no published Q({size}) is known to compare with")),
            (None, _) => (NotMade, format!("there is no total yet to compare with the published Q({size})")),
            (ours, theirs) if ours == theirs => (Passed, format!("the total equals the published Q({size})")),
            (_, Some(theirs)) => (Failed, format!("the total differs from the published Q({size}), which is {theirs}")),
        };
        let published = Self::new(PUBLISHED, outcome, detail);
        let (outcome, detail) = match total.filter(|_| !plan.is_part() && size.get() >= FIRST_MULTIPLE_OF_FOUR) {
            None => (NotMade, "only the total of a whole board from N = 6 on has to be a multiple of 4"),
            Some(total) if total.is_multiple_of(4) => (Passed, "the total is a multiple of 4"),
            Some(_) => (Failed, "the total is no multiple of 4, as symmetry demands"),
        };
        let tiling = match total {
            Some(_) => {
                Self::new("tiling", Passed, format!("the plan is covered exactly once, by {}", unit_count(units)))
            }
            None => Self::new("tiling", NotMade, "some units of the plan are not settled"),
        };
        [published, Self::new("multiple_of_4", outcome, detail), tiling]
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Passed => "passed",
            Self::Failed => "FAILED",
            Self::NotMade => "not checked",
        })
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.outcome, self.detail)
    }
}

/// A total that cannot be right.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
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
    /// The sum is not that of the results as they came in.
    #[error("a result has changed in this machine's memory, but not in the ledger; resume it on a sound machine")]
    ChangedInMemory(Count),
}

impl CheckError {
    /// What the results add up to.
    pub fn total(&self) -> Count {
        let (Self::Unpublished { total, .. } | Self::NotAMultipleOfFour(total) | Self::ChangedInMemory(total)) = self;
        *total
    }

    /// The message without its advice, which is for the owner of a ledger.
    pub fn fact(&self) -> String {
        self.to_string().trim_end_matches(ADVICE).trim_end_matches("; ").to_owned()
    }
}

const FIRST_MULTIPLE_OF_FOUR: u32 = 6;
const ADVICE: &str = "run again with --verify 100 to find the wrong result";

/// Passes `total` on if it can be the count of `plan`.
pub fn check_total(plan: &Plan, total: Count) -> Result<Count, CheckError> {
    let size = plan.size();
    match published::total(size) {
        _ if plan.is_part() => Ok(total),
        Some(published) if published != total => Err(CheckError::Unpublished { size, total, published }),
        _ if size.get() >= FIRST_MULTIPLE_OF_FOUR && !total.is_multiple_of(4) => {
            Err(CheckError::NotAMultipleOfFour(total))
        }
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
