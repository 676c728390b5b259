//! The running sums of a run's verdicts.

use std::collections::BTreeSet;

use nqueens_common::UnitId;

use crate::agreement::Verdict;

/// Running sums over the plan's units, for progress and projections. The total never comes from here.
#[derive(Clone, Debug, Default)]
pub struct Sums {
    /// How many units are settled.
    pub settled: u64,
    /// How many of those are confirmed.
    pub verified: u64,
    /// How many wait to be confirmed, for `--verify` or because they are in doubt.
    pub unverified: u64,
    /// The units in dispute.
    pub disputed: BTreeSet<UnitId>,
    /// How many units have a [count](Verdict::count).
    pub(crate) counted: u64,
    /// The sum of those counts, and of their squares.
    pub(crate) counts: f64,
    pub(crate) squares: f64,
}

impl Sums {
    /// Adds a unit with `sign` 1, or takes it back with -1.
    pub(crate) fn add(&mut self, sign: i64, unit: UnitId, verdict: Verdict, is_confirmed: bool) {
        let step = |units: &mut u64| *units = units.saturating_add_signed(sign);
        match verdict {
            Verdict::Uncounted => {}
            Verdict::Disputed if sign > 0 => _ = self.disputed.insert(unit),
            Verdict::Disputed => _ = self.disputed.remove(&unit),
            Verdict::Doubted | Verdict::Unverified(_) => step(&mut self.unverified),
            Verdict::Settled(_) => step(&mut self.settled),
        }
        if is_confirmed {
            step(&mut self.verified);
        }
        if let Some(count) = verdict.count().map(|count| count as f64) {
            step(&mut self.counted);
            self.counts += sign as f64 * count;
            self.squares += sign as f64 * count * count;
        }
    }
}
