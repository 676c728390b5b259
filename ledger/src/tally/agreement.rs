//! When results that agree are worth more than one.
//!
//! A buggy kernel repeats its mistake on every machine, and a faulty machine may repeat its own on every kernel. So a
//! result adds to a count's support only if it comes from another kernel and from another worker.

use nqueens_common::{Count, KernelName};

use super::results::PackedResult;

/// The support that confirms a count, and the least that wins a dispute.
pub(super) const CONFIRMED: usize = 2;
/// Once this many workers agree on a kernel, that is what the kernel counts, and asking it again would tell nothing.
const ENOUGH_ON_ONE_KERNEL: usize = 3;

/// Which kernels a run has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kernels {
    /// No worker has shown another, so a second worker is the best check that there is.
    OnlyPortable,
    /// Any CPU with a vector kernel has the portable one too.
    Several,
}

impl Kernels {
    /// How many independent results there are among `results`.
    pub(super) fn support(self, results: impl Iterator<Item = PackedResult> + Clone) -> usize {
        // `count` has no other worker, so each of its attempts stands in for one.
        let workers = distinct(results.clone().map(|result| (result.worker, result.attempt)));
        match self {
            Self::OnlyPortable => workers,
            Self::Several => workers.min(distinct(results.map(|result| result.kernel))),
        }
    }

    /// The count that is confirmed and has more support than any other, if there is one.
    pub(super) fn winner(self, results: impl Iterator<Item = PackedResult> + Clone) -> Option<Count> {
        let support = |count| self.support(results.clone().filter(move |result| result.count() == count));
        let mut counts = results.clone().map(|result| result.count());
        let best = counts.clone().max_by_key(|&count| support(count))?;
        (support(best) >= CONFIRMED && counts.all(|count| count == best || support(count) < support(best)))
            .then_some(best)
    }
}

/// Whether `kernel` has given the same count so often that it need not be asked again.
pub(super) fn is_exhausted(kernel: KernelName, results: impl Iterator<Item = PackedResult> + Clone) -> bool {
    let counts = results.filter(move |result| result.kernel == kernel).map(|result| result.count());
    counts.clone().any(|count| counts.clone().filter(|&other| other == count).count() >= ENOUGH_ON_ONE_KERNEL)
}

/// Whether several workers made the mistake of `wrong` on its kernel, and none got anything else there.
pub(super) fn shows_a_buggy_kernel(wrong: &PackedResult, results: &[PackedResult]) -> bool {
    let mut on_its_kernel = results.iter().filter(|result| result.kernel == wrong.kernel);
    on_its_kernel.clone().all(|result| result.count() == wrong.count())
        && on_its_kernel.any(|result| result.worker != wrong.worker)
}

/// A unit has only a few results, so comparing every pair is quicker than a set.
fn distinct<T: PartialEq>(items: impl Iterator<Item = T> + Clone) -> usize {
    items
        .clone()
        .enumerate()
        .filter(|(index, item)| !items.clone().take(*index).any(|earlier| earlier == *item))
        .count()
}
