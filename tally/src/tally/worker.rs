//! What a tally knows of a worker.

use std::collections::BTreeMap;
use std::time::Duration;

use nqueens_common::{KernelName, UnitId, WorkerId, WorkerName};

use super::ruling::Conviction;

/// A worker with stored results.
#[derive(Clone, Debug)]
pub struct TalliedWorker {
    /// What tells it from others.
    pub id: WorkerId,
    /// What people call it.
    pub name: WorkerName,
    /// The kernel of its first result.
    pub kernel: KernelName,
    /// Whether it has results on any other.
    pub(super) has_other_kernel: bool,
    /// The kernel that it counts with by choice. Recounts do not show it, as they are steered to another.
    pub own_kernel: Option<KernelName>,
    /// The kernels on which it lost a dispute that may not be its own fault, each with that unit.
    pub void_kernels: BTreeMap<KernelName, UnitId>,
    /// How many results it has.
    pub results: u64,
    /// Their CPU time.
    pub cpu: Duration,
    /// Why it is not believed.
    pub conviction: Option<Conviction>,
}

impl TalliedWorker {
    /// Whether its results on `kernel` count for nothing, even where they are confirmed.
    pub(super) fn is_void(&self, kernel: KernelName) -> bool {
        self.conviction.as_ref().is_some_and(Conviction::voids_confirmed_results)
            || self.void_kernels.contains_key(&kernel)
    }

    /// Keeps the graver of its convictions, and says whether that is the new one.
    pub(super) fn convict(&mut self, conviction: &Conviction) -> bool {
        let is_graver = |known: &Conviction| conviction.voids_confirmed_results() && !known.voids_confirmed_results();
        let is_new = self.conviction.as_ref().is_none_or(is_graver);
        if is_new {
            self.conviction = Some(conviction.clone());
        }
        is_new
    }
}
