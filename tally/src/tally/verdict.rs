//! What a tally makes of a unit, and of a new result.

use nqueens_common::Count;

/// What is known of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It has no result that stands.
    Uncounted,
    /// It has a count, which `--verify` wants confirmed by another kernel.
    Unverified(Count),
    /// Its results disagree, and no count has won.
    Disputed,
    /// It needs no more work.
    Settled(Count),
}

impl Verdict {
    /// The unit's count, if its results agree on one.
    pub fn count(self) -> Option<Count> {
        match self {
            Self::Unverified(count) | Self::Settled(count) => Some(count),
            Self::Uncounted | Self::Disputed => None,
        }
    }
}

/// What a result or a ruling did to a tally.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing: it was there already.
    Repeat,
    /// It bears on no unit but its own.
    Added,
    /// Any unit may be open again: it voided results, or it is the first sign of a vector kernel.
    Rejudged,
}

/// Running sums over the plan's units, for progress and projections. The total never comes from here.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sums {
    /// How many units are settled.
    pub settled: u64,
    /// How many of those have two independent results.
    pub verified: u64,
    /// How many wait to be confirmed.
    pub unverified: u64,
    /// The sum of the counts of both kinds of unit.
    pub counts: f64,
    /// The sum of the squares of those counts.
    pub squares: f64,
}

impl Sums {
    /// Adds a unit's verdict with `sign` 1, or takes it back with -1.
    pub(super) fn include(&mut self, verdict: Verdict, sign: i64) {
        let (units, count) = match verdict {
            Verdict::Settled(count) => (&mut self.settled, count as f64),
            Verdict::Unverified(count) => (&mut self.unverified, count as f64),
            Verdict::Uncounted | Verdict::Disputed => return,
        };
        *units = units.saturating_add_signed(sign);
        self.counts += sign as f64 * count;
        self.squares += sign as f64 * count * count;
    }
}
