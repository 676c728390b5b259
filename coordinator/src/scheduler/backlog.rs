//! The units that have been reached and are not yet settled: who holds them, and which to offer next.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use nqueens_common::{UnitId, WorkerId};

/// A unit lost this often may be what kills its workers.
const MAX_LOSSES: u8 = 3;

/// Where an open unit is filed.
#[derive(Clone, Copy, Debug)]
enum Place {
    /// Filed under a worker that has counted it, so that this worker need not look through its own units.
    Waiting(Option<WorkerId>),
    /// Offered only when nothing else is left.
    Back,
    /// Since its latest lease.
    Leased(Instant),
}

#[derive(Debug)]
struct Open {
    place: Place,
    holders: Vec<WorkerId>,
    losses: u8,
}

#[derive(Debug, Default)]
struct Queues {
    waiting: BTreeMap<Option<WorkerId>, BTreeSet<UnitId>>,
    back: BTreeSet<UnitId>,
    leased: BTreeSet<(Instant, UnitId)>,
}

impl Queues {
    fn file(&mut self, unit: UnitId, place: Place) {
        match place {
            Place::Waiting(voter) => self.waiting.entry(voter).or_default().insert(unit),
            Place::Back => self.back.insert(unit),
            Place::Leased(since) => self.leased.insert((since, unit)),
        };
    }

    fn unfile(&mut self, unit: UnitId, place: Place) {
        match place {
            Place::Waiting(voter) => {
                let queue = self.waiting.get_mut(&voter).expect("a waiting unit is in its queue");
                queue.remove(&unit);
                if queue.is_empty() {
                    self.waiting.remove(&voter);
                }
            }
            Place::Back => drop(self.back.remove(&unit)),
            Place::Leased(since) => drop(self.leased.remove(&(since, unit))),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Backlog {
    open: BTreeMap<UnitId, Open>,
    queues: Queues,
    troubled: BTreeSet<UnitId>,
}

impl Backlog {
    pub(super) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub(super) fn contains(&self, unit: UnitId) -> bool {
        self.open.contains_key(&unit)
    }

    pub(super) fn units(&self) -> impl Iterator<Item = UnitId> {
        self.open.keys().copied()
    }

    /// Makes `unit` wait for a worker, unless one holds it. `voter` is a worker that has counted it.
    pub(super) fn offer(&mut self, unit: UnitId, voter: Option<WorkerId>) {
        if self.open.get(&unit).is_none_or(|open| open.holders.is_empty()) {
            self.put(unit, if self.troubled.contains(&unit) { Place::Back } else { Place::Waiting(voter) });
        }
    }

    pub(super) fn lease(&mut self, unit: UnitId, worker: WorkerId, now: Instant) {
        self.put(unit, Place::Leased(now)).holders.push(worker);
    }

    /// Ends `worker`'s lease. The unit then has to be offered or closed.
    pub(super) fn release(&mut self, unit: UnitId, worker: WorkerId) {
        if let Some(open) = self.open.get_mut(&unit) {
            open.holders.retain(|&holder| holder != worker);
        }
    }

    /// Notes that a lease ended without a result, and says whether that was once too often.
    pub(super) fn lose(&mut self, unit: UnitId) -> bool {
        let Some(open) = self.open.get_mut(&unit) else { return false };
        open.losses = open.losses.saturating_add(1);
        open.losses == MAX_LOSSES && self.troubled.insert(unit)
    }

    pub(super) fn close(&mut self, unit: UnitId) {
        if let Some(open) = self.open.remove(&unit) {
            self.queues.unfile(unit, open.place);
            self.troubled.remove(&unit);
        }
    }

    pub(super) fn is_held_by(&self, unit: UnitId, worker: WorkerId) -> bool {
        self.open.get(&unit).is_some_and(|open| open.holders.contains(&worker))
    }

    /// The units that wait for a worker, without most of those that `voter` has counted.
    pub(super) fn waiting(&self, voter: Option<WorkerId>) -> impl Iterator<Item = UnitId> {
        let queues = self.queues.waiting.iter().filter(move |(key, _)| key.is_none() || **key != voter);
        queues.flat_map(|(_, queue)| queue).copied()
    }

    pub(super) fn back(&self) -> impl Iterator<Item = UnitId> {
        self.queues.back.iter().copied()
    }

    /// Oldest lease first.
    pub(super) fn leased(&self) -> impl ExactSizeIterator<Item = (Instant, UnitId)> {
        self.queues.leased.iter().copied()
    }

    pub(super) fn troubled(&self) -> impl Iterator<Item = UnitId> {
        self.troubled.iter().copied()
    }

    fn put(&mut self, unit: UnitId, place: Place) -> &mut Open {
        if let Some(open) = self.open.get(&unit) {
            self.queues.unfile(unit, open.place);
        }
        self.queues.file(unit, place);
        let open = self.open.entry(unit).or_insert(Open { place, holders: Vec::new(), losses: 0 });
        open.place = place;
        open
    }
}
