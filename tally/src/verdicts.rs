//! Verdicts on units: which are settled, which wait for a second result, and which are in dispute.
//!
//! They follow from the results and from whom [`Blame`] believes. Nothing here changes that.

use std::collections::BTreeSet;

use nqueens_common::{Count, KernelName, Layout, Sample, UnitId};

use crate::agreement::{self, CONFIRMED, Kernels};
use crate::blame::Blame;
use crate::results::{PackedResult, Results};

/// What is known of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It has no result that stands.
    Uncounted,
    /// It has a count, which another kernel has yet to confirm.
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

/// Running sums over the plan's units, for progress and projections. The total never comes from here.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sums {
    /// How many units are settled.
    pub settled: u64,
    /// How many of those have two independent results.
    pub verified: u64,
    /// How many wait to be confirmed.
    pub unverified: u64,
    /// The sum of the counts of the settled and the unverified units.
    pub(crate) counts: f64,
    /// The sum of the squares of those counts.
    pub(crate) squares: f64,
}

/// A run's results, and what they show of each unit.
#[derive(Debug)]
pub(crate) struct Verdicts {
    pub(crate) layout: Layout,
    pub(crate) results: Results,
    sample: Sample,
    /// The run's `--verify`. After a change to it, to `kernels` or to the blame, call [`Verdicts::judge_all`].
    pub(crate) verify_percent: f64,
    pub(crate) kernels: Kernels,
    pub(crate) disputed: BTreeSet<UnitId>,
    pub(crate) sums: Sums,
}

impl Verdicts {
    pub(crate) fn new(layout: Layout, verify_percent: f64) -> Self {
        Self {
            sample: Sample { seed: layout.plan().run_id().0 },
            layout,
            results: Results::default(),
            verify_percent,
            kernels: Kernels::OnlyPortable,
            disputed: BTreeSet::new(),
            sums: Sums::default(),
        }
    }

    /// Adds a result, unless it is a copy of an earlier one. Says whether it did.
    pub(crate) fn add(&mut self, unit: UnitId, result: PackedResult, blame: &Blame) -> bool {
        let earlier = self.results.of(unit);
        if earlier.iter().any(|old| result.is_copy_of(old)) {
            return false;
        }
        let mut sums = self.sums;
        self.sum_up(&mut sums, -1, unit, earlier, blame);
        self.results.add(unit, result);
        // Another shard's unit is only kept for a merge, which will judge it.
        if self.layout.positions().contains(&unit.0) {
            if self.sum_up(&mut sums, 1, unit, self.results.of(unit), blame) == Verdict::Disputed {
                self.disputed.insert(unit);
            }
            self.sums = sums;
        }
        true
    }

    /// Works the sums and the disputes out anew.
    pub(crate) fn judge_all(&mut self, blame: &Blame) {
        let (mut sums, mut disputed) = (Sums::default(), BTreeSet::new());
        for (unit, results) in self.counted() {
            if self.sum_up(&mut sums, 1, unit, results, blame) == Verdict::Disputed {
                disputed.insert(unit);
            }
        }
        (self.sums, self.disputed) = (sums, disputed);
    }

    /// Judges a unit, and adds it to `sums` with `sign` 1, or takes it back with -1.
    fn sum_up(&self, sums: &mut Sums, sign: i64, unit: UnitId, results: &[PackedResult], blame: &Blame) -> Verdict {
        let verdict = self.judge(unit, results, blame);
        let (units, count) = match verdict {
            Verdict::Settled(count) => (&mut sums.settled, count as f64),
            Verdict::Unverified(count) => (&mut sums.unverified, count as f64),
            Verdict::Uncounted | Verdict::Disputed => return verdict,
        };
        *units = units.saturating_add_signed(sign);
        sums.counts += sign as f64 * count;
        sums.squares += sign as f64 * count * count;
        if self.are_independent(self.standing(results, blame)) {
            sums.verified = sums.verified.saturating_add_signed(sign);
        }
        verdict
    }

    /// Each unit of the plan that has results, in order.
    pub(crate) fn counted(&self) -> impl Iterator<Item = (UnitId, &[PackedResult])> {
        let positions = self.layout.positions();
        self.results.iter().filter(move |(unit, _)| positions.contains(&unit.0))
    }

    pub(crate) fn judge(&self, unit: UnitId, results: &[PackedResult], blame: &Blame) -> Verdict {
        let standing = self.standing(results, blame);
        let mut counts = standing.clone().map(|result| result.count());
        let Some(count) = counts.next() else { return Verdict::Uncounted };
        let is_in_doubt = || self.is_sampled(unit) || standing.clone().any(|result| blame.suspects(&result));
        if counts.any(|other| other != count) {
            Verdict::Disputed
        } else if is_in_doubt() && !self.are_independent(standing.clone()) {
            Verdict::Unverified(count)
        } else {
            Verdict::Settled(count)
        }
    }

    /// The results that are believed. Those of a worker that failed a check stand only where they are confirmed.
    /// Void results confirm nothing, because their machine may have rejoined under a new id.
    pub(crate) fn standing(
        &self,
        results: &[PackedResult],
        blame: &Blame,
    ) -> impl Iterator<Item = PackedResult> + Clone {
        let valid = results.iter().copied().filter(|result| !blame.author(result).is_void(result.kernel));
        valid.clone().filter(move |result| {
            let agreeing = valid.clone().filter(|other| other.count() == result.count());
            blame.author(result).conviction.is_none() || self.are_independent(agreeing)
        })
    }

    /// Whether there are enough independent results among these to confirm a count.
    pub(crate) fn are_independent(&self, results: impl Iterator<Item = PackedResult> + Clone) -> bool {
        self.kernels.support(results) >= CONFIRMED
    }

    pub(crate) fn is_sampled(&self, unit: UnitId) -> bool {
        self.sample.includes(unit, self.verify_percent)
    }

    /// Whether a result from this `attempt` of `worker` on `kernel` could bring `unit` nearer to being settled.
    pub(crate) fn needs(&self, unit: UnitId, worker: u32, attempt: u8, kernel: KernelName, blame: &Blame) -> bool {
        let results = self.results.of(unit);
        let mut standing = self.standing(results, blame);
        match self.judge(unit, results, blame) {
            Verdict::Uncounted => true,
            Verdict::Unverified(count) => {
                self.are_independent(standing.chain([PackedResult::new(count, worker, attempt, kernel)]))
            }
            // A kernel that has been used may still show that the fault was one machine's.
            Verdict::Disputed => {
                !agreement::is_exhausted(kernel, worker, standing.clone())
                    && standing
                        .all(|result| (result.worker, result.attempt, result.kernel) != (worker, attempt, kernel))
            }
            Verdict::Settled(_) => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use KernelName::{Avx2, Portable};
    use Verdict::{Disputed, Settled, Unverified};

    use super::*;
    use crate::fixtures::{record, shard};

    /// The verdict on a unit with these workers' results, and the settled, verified and unverified units in the sums.
    fn judge(percent: f64, kernels: Kernels, results: &[(u64, Count, KernelName)]) -> (Verdict, [u64; 3]) {
        let ((layout, units), mut blame) = (shard(), Blame::default());
        let (mut verdicts, unit) = (Verdicts { kernels, ..Verdicts::new(layout, percent) }, units[0]);
        for &(id, count, kernel) in results {
            let result = blame.enrol(&record(id, unit, count, kernel));
            assert!(verdicts.add(unit, result, &blame) && !verdicts.add(unit, result, &blame), "a copy is not added");
        }
        let Sums { settled, verified, unverified, .. } = verdicts.sums;
        (verdicts.judge(unit, verdicts.results.of(unit), &blame), [settled, verified, unverified])
    }

    #[test]
    fn one_result_settles_a_unit_unless_it_is_sampled_or_contradicted() {
        assert_eq!(judge(0.0, Kernels::Several, &[(1, 5, Avx2)]), (Settled(5), [1, 0, 0]));
        assert_eq!(judge(100.0, Kernels::Several, &[(1, 5, Avx2)]), (Unverified(5), [0, 0, 1]));
        assert_eq!(judge(0.0, Kernels::Several, &[(1, 5, Avx2), (2, 6, Avx2)]), (Disputed, [0, 0, 0]));
    }

    #[test]
    fn a_confirmation_takes_another_worker_and_another_kernel_if_the_run_has_one() {
        let after = |kernels, second| judge(100.0, kernels, &[(1, 5, Portable), second]);
        assert_eq!(after(Kernels::Several, (2, 5, Avx2)), (Settled(5), [1, 1, 0]));
        assert_eq!(after(Kernels::Several, (1, 5, Avx2)).0, Unverified(5));
        assert_eq!(after(Kernels::Several, (2, 5, Portable)).0, Unverified(5));
        assert_eq!(after(Kernels::OnlyPortable, (2, 5, Portable)).0, Settled(5));
    }
}
