//! The units that have been reached and are not yet settled: who holds them, and which to offer next.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use nqueens_common::{KernelName, UnitId, WorkerId};

/// A unit lost this often may be what kills its workers.
const MAX_LOSSES: u8 = 3;

/// Where a unit waits. Millions can wait for `--verify`, so a waiting unit costs only its entry in one queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Queue {
    /// Uncounted, or with several results.
    Mixed,
    /// With one result, from this worker and kernel. Whoever can confirm one of these units can confirm them all.
    Unconfirmed(WorkerId, KernelName),
}

#[derive(Debug)]
struct Leased {
    /// When it was last handed out.
    since: Instant,
    /// Each with the kernel that it counts the unit on.
    holders: Vec<(WorkerId, KernelName)>,
}

#[derive(Debug, Default)]
pub(crate) struct Backlog {
    queues: BTreeMap<Queue, BTreeSet<UnitId>>,
    /// The troubled units that wait. They are offered only when nothing else is left.
    back: BTreeSet<UnitId>,
    leased: BTreeMap<UnitId, Leased>,
    by_age: BTreeSet<(Instant, UnitId)>,
    losses: BTreeMap<UnitId, u8>,
}

impl Backlog {
    pub(crate) fn is_empty(&self) -> bool {
        self.queues.is_empty() && self.back.is_empty() && self.leased.is_empty()
    }

    /// Whether it has `unit`, which has no result.
    pub(crate) fn contains(&self, unit: UnitId) -> bool {
        self.leased.contains_key(&unit)
            || self.back.contains(&unit)
            || self.queues.get(&Queue::Mixed).is_some_and(|units| units.contains(&unit))
    }

    /// Makes `unit` wait in `queue`, unless a worker holds it.
    pub(crate) fn offer(&mut self, unit: UnitId, queue: Queue) {
        if self.leased.contains_key(&unit) {
            return;
        }
        if self.losses.get(&unit) == Some(&MAX_LOSSES) {
            self.back.insert(unit);
        } else {
            self.queues.entry(queue).or_default().insert(unit);
        }
    }

    /// Ends the wait of `unit`, if it was offered in `queue`.
    pub(crate) fn withdraw(&mut self, unit: UnitId, queue: Queue) {
        self.back.remove(&unit);
        if self.queues.get_mut(&queue).is_some_and(|units| units.remove(&unit) && units.is_empty()) {
            self.queues.remove(&queue);
        }
    }

    /// Ends every wait, and returns the units that may have no result, which the tally does not list.
    pub(crate) fn withdraw_all(&mut self) -> Vec<UnitId> {
        let mixed = std::mem::take(&mut self.queues).remove(&Queue::Mixed).into_iter().flatten();
        mixed.chain(std::mem::take(&mut self.back)).chain(self.leased.keys().copied()).collect()
    }

    /// Hands out a unit that does not wait.
    pub(crate) fn lease(&mut self, unit: UnitId, worker: WorkerId, kernel: KernelName, now: Instant) {
        let mut holders = self.end_leases(unit);
        holders.push((worker, kernel));
        self.leased.insert(unit, Leased { since: now, holders });
        self.by_age.insert((now, unit));
    }

    /// Ends `worker`'s lease. The unit then has to be offered or closed.
    pub(crate) fn release(&mut self, unit: UnitId, worker: WorkerId) {
        let Some(leased) = self.leased.get_mut(&unit) else { return };
        leased.holders.retain(|&(holder, _)| holder != worker);
        if leased.holders.is_empty() {
            self.end_leases(unit);
        }
    }

    /// Notes that a lease ended without a result, and says whether the unit has just reached `MAX_LOSSES`.
    pub(crate) fn lose(&mut self, unit: UnitId) -> bool {
        let losses = self.losses.entry(unit).or_default();
        let is_troubled_now = *losses == MAX_LOSSES - 1;
        *losses = MAX_LOSSES.min(*losses + 1);
        is_troubled_now
    }

    /// Forgets a settled unit that does not wait.
    pub(crate) fn close(&mut self, unit: UnitId) {
        self.end_leases(unit);
        self.losses.remove(&unit);
    }

    pub(crate) fn holders(&self, unit: UnitId) -> &[(WorkerId, KernelName)] {
        self.leased.get(&unit).map_or(&[], |leased| &leased.holders)
    }

    pub(crate) fn holds(&self, unit: UnitId, worker: WorkerId) -> bool {
        self.holders(unit).iter().any(|&(holder, _)| holder == worker)
    }

    /// The units to try next. One unit stands for each queue of unconfirmed ones.
    pub(crate) fn candidates(&self) -> impl Iterator<Item = UnitId> {
        let few = |queue: &Queue| if *queue == Queue::Mixed { usize::MAX } else { 1 };
        self.queues.iter().flat_map(move |(queue, units)| units.iter().take(few(queue))).copied()
    }

    pub(crate) fn back(&self) -> impl Iterator<Item = UnitId> {
        self.back.iter().copied()
    }

    /// Oldest lease first.
    pub(crate) fn leased(&self) -> impl ExactSizeIterator<Item = (Instant, UnitId)> {
        self.by_age.iter().copied()
    }

    pub(crate) fn troubled(&self) -> impl Iterator<Item = UnitId> {
        self.losses.iter().filter(|&(_, &losses)| losses == MAX_LOSSES).map(|(&unit, _)| unit)
    }

    /// Returns the workers that held it.
    fn end_leases(&mut self, unit: UnitId) -> Vec<(WorkerId, KernelName)> {
        let Some(Leased { since, holders }) = self.leased.remove(&unit) else { return Vec::new() };
        self.by_age.remove(&(since, unit));
        holders
    }
}
