//! The workers that have been heard from.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::time::{Duration, Instant};

use nqueens_common::{Author, Identity, UnitId, WorkerId, WorkerName};
use nqueens_tally::status::Rate;

use crate::policy::Origin;
use crate::timesheet::Timesheet;

/// Bounds the memory that workers can take.
const MAX_WORKERS: usize = 200_000;
/// How long a status still lists a worker that is gone.
const LISTED_FOR: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Here,
    Silent,
    /// This is final, so that a heartbeat which arrives after the goodbye does not bring the worker back.
    Left,
}

/// What the scheduler knows of a worker besides its results.
#[derive(Debug)]
pub(crate) struct LiveWorker {
    pub(crate) identity: Identity,
    pub(crate) author: Author,
    /// That of `author`, which each choice of a recount compares.
    pub(crate) machine: String,
    pub(crate) origin: Origin,
    pub(crate) presence: Presence,
    pub(crate) last_beat: Instant,
    /// When its leases were last renewed: by a heartbeat, or after a stall of the coordinator.
    pub(crate) heard: Instant,
    /// What it held or was given at its last heartbeat.
    pub(crate) units: BTreeSet<UnitId>,
    pub(crate) results: Rate,
    /// When it last sent a result, or had no unit to count.
    pub(crate) delivered: Instant,
    /// It sends heartbeats, but has held units for far too long without a result.
    pub(crate) is_stalled: bool,
    /// Whether it asked for more at its last heartbeat.
    pub(crate) is_hungry: bool,
    pub(crate) timesheet: Timesheet,
}

impl LiveWorker {
    fn active_threads(&self) -> u64 {
        if self.presence == Presence::Here { self.identity.threads.get().into() } else { 0 }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Roster {
    workers: BTreeMap<WorkerId, LiveWorker>,
    threads: u64,
}

impl Roster {
    /// The worker's entry, which is new if it has none, unless the roster is full.
    pub(crate) fn admit(&mut self, identity: &Identity, origin: Origin, now: Instant) -> Option<&mut LiveWorker> {
        if self.workers.len() >= MAX_WORKERS && !self.workers.contains_key(&identity.id) {
            return None;
        }
        Some(self.workers.entry(identity.id).or_insert_with(|| LiveWorker {
            identity: identity.clone(),
            author: identity.author(),
            machine: identity.author().machine(),
            origin,
            presence: Presence::Silent,
            last_beat: now,
            heard: now,
            units: BTreeSet::new(),
            results: Rate::new(now),
            delivered: now,
            is_stalled: false,
            is_hungry: false,
            timesheet: Timesheet::default(),
        }))
    }

    pub(crate) fn get(&self, worker: WorkerId) -> Option<&LiveWorker> {
        self.workers.get(&worker)
    }

    pub(crate) fn get_mut(&mut self, worker: WorkerId) -> &mut LiveWorker {
        self.workers.get_mut(&worker).expect("the scheduler asks only for workers that it admitted")
    }

    pub(crate) fn set_presence(&mut self, worker: WorkerId, presence: Presence) {
        let live = self.get_mut(worker);
        let before = live.active_threads();
        if live.presence != Presence::Left {
            live.presence = presence;
        }
        let after = live.active_threads();
        self.threads = self.threads + after - before;
    }

    /// The threads of the workers that are here.
    pub(crate) fn threads(&self) -> u64 {
        self.threads
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &LiveWorker> {
        self.workers.values()
    }

    /// Marks the workers whose last result is more than `patience` old, and returns the names of those that are new.
    pub(crate) fn mark_stalled(&mut self, patience: Duration) -> Vec<WorkerName> {
        let mut names = Vec::new();
        for live in self.workers.values_mut().filter(|live| live.origin == Origin::Remote) {
            let was_stalled = mem::replace(&mut live.is_stalled, live.heard - live.delivered > patience);
            names.extend((live.is_stalled && !was_stalled).then(|| live.identity.name.clone()));
        }
        names
    }

    /// Starts every lease afresh.
    pub(crate) fn renew_all(&mut self, now: Instant) {
        for live in self.workers.values_mut().filter(|live| live.presence == Presence::Here) {
            (live.heard, live.delivered) = (now, now);
        }
    }

    pub(crate) fn forget_the_departed(&mut self, now: Instant) {
        self.workers.retain(|_, live| live.presence == Presence::Here || now - live.heard < LISTED_FOR);
    }
}
