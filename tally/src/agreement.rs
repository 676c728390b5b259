//! When results that agree are worth more than one.
//!
//! A buggy kernel repeats its mistake on every machine, and a faulty machine may repeat its own on every kernel. So a
//! result adds to a count's support only if it comes from another kernel and from another worker.

use nqueens_common::{Count, KernelName};

use crate::results::PackedResult;

/// The support that confirms a count, and the least that wins a dispute.
pub(crate) const CONFIRMED: usize = 2;
/// Once this many workers get the same count on one kernel, or one worker has tried it this often, another result
/// from that kernel would show nothing new.
const ENOUGH_ON_ONE_KERNEL: usize = 3;

/// Which kernels a run has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kernels {
    /// No worker has shown another, so a second worker is the best check that there is.
    OnlyPortable,
    /// Some worker has a vector kernel, and so the portable one too.
    Several,
}

impl Kernels {
    /// How many independent results there are among `results`.
    pub(crate) fn support(self, results: impl Iterator<Item = PackedResult> + Clone) -> usize {
        // `count` has no other worker, so each of its attempts stands in for one.
        let workers = distinct(results.clone().map(|result| (result.worker, result.attempt)));
        match self {
            Self::OnlyPortable => workers,
            Self::Several => workers.min(distinct(results.map(|result| result.kernel))),
        }
    }

    /// The count that is confirmed and has more support than any other, if there is one.
    pub(crate) fn winner(self, results: impl Iterator<Item = PackedResult> + Clone) -> Option<Count> {
        let support = |count| self.support(results.clone().filter(move |result| result.count() == count));
        let mut counts = results.clone().map(|result| result.count());
        let best = counts.clone().max_by_key(|&count| support(count))?;
        (support(best) >= CONFIRMED && counts.all(|count| count == best || support(count) < support(best)))
            .then_some(best)
    }
}

/// Whether `kernel` has been asked so often that `worker` need not try it.
pub(crate) fn is_exhausted(
    kernel: KernelName,
    worker: u32,
    results: impl Iterator<Item = PackedResult> + Clone,
) -> bool {
    let results = results.filter(move |result| result.kernel == kernel);
    let workers_with =
        |count| distinct(results.clone().filter(move |result| result.count() == count).map(|result| result.worker));
    results.clone().filter(|result| result.worker == worker).count() >= ENOUGH_ON_ONE_KERNEL
        || results.clone().any(|result| workers_with(result.count()) >= ENOUGH_ON_ONE_KERNEL)
}

/// Whether several workers made the mistake of `wrong` on its kernel, and none got anything else there.
pub(crate) fn shows_a_buggy_kernel(wrong: &PackedResult, results: &[PackedResult]) -> bool {
    is_all_its_kernel_gave(wrong, results)
        && results.iter().any(|result| result.kernel == wrong.kernel && result.worker != wrong.worker)
}

/// Whether the worker of `wrong` got the `agreed` count on another kernel, and this kernel gave only the wrong one.
pub(crate) fn points_to_its_kernel(wrong: &PackedResult, agreed: Count, results: &[PackedResult]) -> bool {
    is_all_its_kernel_gave(wrong, results)
        && results.iter().any(|result| result.worker == wrong.worker && result.count() == agreed)
}

fn is_all_its_kernel_gave(wrong: &PackedResult, results: &[PackedResult]) -> bool {
    results.iter().all(|result| result.kernel != wrong.kernel || result.count() == wrong.count())
}

/// A unit has only a few results, so comparing every pair is quicker than a set.
fn distinct<T: PartialEq>(items: impl Iterator<Item = T> + Clone) -> usize {
    items
        .clone()
        .enumerate()
        .filter(|(index, item)| !items.clone().take(*index).any(|earlier| earlier == *item))
        .count()
}
