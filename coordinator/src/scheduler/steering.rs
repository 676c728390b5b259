//! Gets a worker to count on the kernel that a unit needs.
//!
//! A lease can name only one kernel to avoid, and a worker does not say which others it has. So the scheduler
//! predicts which kernel each `avoid` leads to, and corrects itself from the results. A wrong prediction wastes one
//! count and no more, because the tally goes by the kernel that a result names.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use nqueens_common::KernelName::{self, Avx2, Avx512, Portable};
use nqueens_common::UnitId;

/// A lease's kernel to avoid.
pub(super) type Avoid = Option<KernelName>;

/// What is known of one worker's kernels.
#[derive(Debug)]
pub(super) struct Steering {
    /// The kernel that it counts with unless it is told otherwise.
    usual: KernelName,
    /// What each lease in its hands told it.
    asked: BTreeMap<UnitId, Avoid>,
    /// The kernel that it used when last told to avoid each one, and until when to believe that. A result can answer
    /// an older lease of the same unit, so no lesson is for ever.
    learnt: BTreeMap<Avoid, (KernelName, Instant)>,
}

impl Steering {
    pub(super) fn new(usual: KernelName) -> Self {
        Self { usual, asked: BTreeMap::new(), learnt: BTreeMap::new() }
    }

    /// The values of `avoid` that reach all its kernels, the faster ones first.
    pub(super) fn choices(&self) -> [Avoid; 3] {
        [None, Some(self.usual), Some(Avx2)]
    }

    /// The kernel that it is likely to use when told to avoid `avoid`.
    pub(super) fn predict(&self, avoid: Avoid, now: Instant) -> KernelName {
        match (self.learnt.get(&avoid), self.usual, avoid) {
            (Some(&(kernel, until)), ..) if now < until => kernel,
            (_, Avx512, Some(Avx512)) => Avx2,
            (_, Avx512, Some(Avx2)) => Portable,
            // It may have been started with `--kernel portable`. Any vector kernel will do as a guess.
            (_, Portable, Some(Portable)) => Avx512,
            (_, usual, Some(avoid)) if avoid == usual => Portable,
            (_, usual, _) => usual,
        }
    }

    /// The kernel that it is likely to be counting `unit` on.
    pub(super) fn kernel_of(&self, unit: UnitId, now: Instant) -> KernelName {
        self.predict(self.asked.get(&unit).copied().flatten(), now)
    }

    pub(super) fn ask(&mut self, unit: UnitId, avoid: Avoid) {
        self.asked.insert(unit, avoid);
    }

    /// Notes that it counted `unit` on `kernel`.
    pub(super) fn learn(&mut self, unit: UnitId, kernel: KernelName, until: Instant) {
        if let Some(avoid) = self.asked.remove(&unit) {
            self.learnt.insert(avoid, (kernel, until));
        }
    }

    /// Forgets the leases of all units but `held`.
    pub(super) fn keep(&mut self, held: &BTreeSet<UnitId>) {
        self.asked.retain(|unit, _| held.contains(unit));
    }
}
