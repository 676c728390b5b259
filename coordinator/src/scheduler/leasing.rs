//! How many units a worker gets, and which.

use std::time::{Duration, Instant};

use nqueens_common::{Appetite, Beat, Lease, Task, UnitId};

use super::roster::{Peer, Presence};
use super::{Origin, Scheduler};

/// A worker queues this much work for each thread, so that no core waits for the network or the disk.
const LOOKAHEAD: Duration = Duration::from_secs(1);
const MAX_QUEUED: u64 = 1024;
/// Keeps an answer far below the 4 MiB that a worker accepts.
const MAX_PREFIXES: usize = 100_000;
/// A lease younger than this, or than two mean units, is likely to end before a duplicate would.
const LEAST_AGE_TO_DUPLICATE: Duration = Duration::from_secs(2);

impl Scheduler {
    pub(super) fn lease_more(&mut self, beat: &Beat, now: Instant) -> Vec<Lease> {
        let worker = beat.worker.id;
        let peer = self.roster.get(worker).expect("a heartbeat admits its worker");
        if beat.appetite != Appetite::Hungry || peer.presence != Presence::Here {
            return Vec::new();
        }
        let wanted = self.allowance(peer).saturating_sub(peer.units.len());
        let (mut leases, mut prefixes) = (Vec::new(), 0);
        while leases.len() < wanted && prefixes < MAX_PREFIXES {
            let fresh = self.peek_fresh();
            let peer = self.roster.get(worker).expect("a heartbeat admits its worker");
            let Some(unit) = self.next_unit(peer, fresh, now) else { break };
            self.backlog.lease(unit, worker, now);
            self.roster.get_mut(worker).units.insert(unit);
            let task = self.tally.layout().task(unit);
            if let Task::Prefixes(_, list) = &task {
                prefixes += list.len();
            }
            leases.push(Lease { unit, task, avoid: self.tally.suspect_kernel(unit) });
        }
        leases
    }

    /// A second opinion has to come from another worker, unless there can be no other.
    pub(super) fn may_count(&self, peer: &Peer, unit: UnitId) -> bool {
        peer.origin == Origin::Local || self.tally.voters(unit).all(|voter| voter != peer.identity.id)
    }

    /// How many units a worker should hold.
    fn allowance(&self, peer: &Peer) -> usize {
        let threads = u64::from(peer.identity.threads.get());
        let (results, cpu) =
            self.tally.witness(peer.identity.id).map_or((0, Duration::ZERO), |witness| (witness.results, witness.cpu));
        // The cast makes 0 of the NaN of a worker without results.
        let by_speed = ((threads * results) as f64 * LOOKAHEAD.div_duration_f64(cpu)) as u64;
        let queued = match peer.origin {
            Origin::Local => by_speed.max(16 * threads),
            Origin::Remote => {
                // The first few units say little of a worker's speed, and the last ones are shared evenly.
                let earned = 16 * threads + 2 * results;
                let share = self.unsettled_units() * threads / self.roster.threads().max(1);
                by_speed.min(earned).min(share).max(threads)
            }
        };
        ((threads + queued.min(MAX_QUEUED.max(threads))) as usize).min(Beat::MAX_UNITS)
    }

    fn next_unit(&self, peer: &Peer, fresh: Option<UnitId>, now: Instant) -> Option<UnitId> {
        let may_count = |unit: &UnitId| self.may_count(peer, *unit);
        let voter = (peer.origin == Origin::Remote).then_some(peer.identity.id);
        self.backlog
            .waiting(voter)
            .find(may_count)
            .or(fresh)
            .or_else(|| self.backlog.back().find(may_count))
            .or_else(|| self.straggler(peer, now))
    }

    /// The oldest lease, for a worker with an idle thread. Its holder may be slow, or may never report.
    fn straggler(&self, peer: &Peer, now: Instant) -> Option<UnitId> {
        if peer.units.len() >= peer.identity.threads.get().into() {
            return None;
        }
        let age = self.tally.mean_cpu().unwrap_or_default().saturating_mul(2).max(LEAST_AGE_TO_DUPLICATE);
        let old = self.backlog.leased().take_while(|&(since, _)| now - since >= age);
        old.map(|(_, unit)| unit).find(|unit| !peer.units.contains(unit) && self.may_count(peer, *unit))
    }
}
