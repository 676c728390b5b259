//! The workers that have been heard from.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use nqueens_common::{Identity, UnitId, WorkerId};

use super::Origin;
use super::pace::Rate;

/// Bounds the memory that workers can take.
const MAX_WORKERS: usize = 200_000;
/// How long a status still lists a worker that is gone.
const MEMORY: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    Here,
    Silent,
    /// For good: a heartbeat that was overtaken by the goodbye does not bring it back.
    Left,
}

#[derive(Debug)]
pub(super) struct Peer {
    pub(super) identity: Identity,
    pub(super) origin: Origin,
    pub(super) presence: Presence,
    pub(super) heard: Instant,
    /// What it held or was given at its last heartbeat.
    pub(super) units: BTreeSet<UnitId>,
    pub(super) results: Rate,
}

impl Peer {
    fn active_threads(&self) -> u64 {
        if self.presence == Presence::Here { self.identity.threads.get().into() } else { 0 }
    }
}

#[derive(Debug, Default)]
pub(super) struct Roster {
    peers: BTreeMap<WorkerId, Peer>,
    threads: u64,
}

impl Roster {
    /// The worker's entry, which is new if it has none, unless the roster is full.
    pub(super) fn admit(&mut self, identity: &Identity, origin: Origin, now: Instant) -> Option<&mut Peer> {
        if self.peers.len() >= MAX_WORKERS && !self.peers.contains_key(&identity.id) {
            return None;
        }
        Some(self.peers.entry(identity.id).or_insert_with(|| Peer {
            identity: identity.clone(),
            origin,
            presence: Presence::Silent,
            heard: now,
            units: BTreeSet::new(),
            results: Rate::new(now),
        }))
    }

    pub(super) fn get(&self, worker: WorkerId) -> Option<&Peer> {
        self.peers.get(&worker)
    }

    pub(super) fn get_mut(&mut self, worker: WorkerId) -> &mut Peer {
        self.peers.get_mut(&worker).expect("the scheduler asks only for workers that it admitted")
    }

    pub(super) fn set_presence(&mut self, worker: WorkerId, presence: Presence) {
        let peer = self.get_mut(worker);
        let before = peer.active_threads();
        if peer.presence != Presence::Left {
            peer.presence = presence;
        }
        let after = peer.active_threads();
        self.threads = self.threads + after - before;
    }

    /// The threads of the workers that are here.
    pub(super) fn threads(&self) -> u64 {
        self.threads
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Peer> {
        self.peers.values()
    }

    /// Starts every lease afresh.
    pub(super) fn renew_all(&mut self, now: Instant) {
        for peer in self.peers.values_mut().filter(|peer| peer.presence == Presence::Here) {
            peer.heard = now;
        }
    }

    pub(super) fn forget_the_departed(&mut self, now: Instant) {
        self.peers.retain(|_, peer| peer.presence == Presence::Here || now - peer.heard < MEMORY);
    }
}
