//! How many units a worker gets, and which.

use std::iter;
use std::time::{Duration, Instant};

use nqueens_common::{Beat, UnitId, WorkerId};
use nqueens_ledger::Tally;

use super::backlog::Backlog;
use super::policy::Origin;
use super::roster::{LiveWorker, Roster};
use super::steering::Avoid;

/// A worker queues this much work for each thread, so that no core waits for the network or the disk.
const LOOKAHEAD: Duration = Duration::from_secs(1);
/// The units that each thread may queue before its speed is known: enough that quick ones do not each wait for a sync.
const FIRST_QUEUE: u64 = 16;
/// Keeps heartbeats small where units are very quick.
const MAX_QUEUED: u64 = 1024;
/// A lease younger than this, or than two mean units, is likely to end before a duplicate would.
const LEAST_AGE_TO_DUPLICATE: Duration = Duration::from_secs(2);

/// The parts of the scheduler that these choices depend on.
pub(super) struct Leasing<'a> {
    pub(super) tally: &'a Tally,
    pub(super) backlog: &'a Backlog,
    pub(super) roster: &'a Roster,
}

impl Leasing<'_> {
    /// A remote worker sends a result again until it is acknowledged, so its repeats cannot be taken for recounts.
    pub(super) fn next_attempt(&self, unit: UnitId, worker: WorkerId, origin: Origin) -> u8 {
        match origin {
            Origin::Local => self.tally.sources(unit).filter(|&(source, _)| source == worker).count() as u8,
            Origin::Remote => 0,
        }
    }

    /// What to tell a worker so that its result of `unit` is of most use, or `None` if it would be of no use.
    pub(super) fn steer(&self, live: &LiveWorker, unit: UnitId, now: Instant) -> Option<Avoid> {
        let (worker, attempt) = (live.identity.id, self.next_attempt(unit, live.identity.id, live.origin));
        // A duplicate lease can confirm the first, if it takes another kernel.
        let holders = if self.tally.is_sampled(unit) { self.backlog.holders(unit) } else { &[] };
        let uses = |kernel| {
            let under_way = holders.iter().filter_map(|&holder| self.roster.get(holder));
            let under_way = under_way.map(|holder| holder.steering.kernel_of(unit, now));
            self.tally.kernels_of(unit).chain(under_way).filter(|&used| used == kernel).count()
        };
        iter::once(self.tally.suspect_kernel(unit))
            .chain(live.steering.choices())
            .map(|avoid| (avoid, live.steering.predict(avoid, now)))
            .filter(|&(_, kernel)| self.tally.needs(unit, worker, attempt, kernel))
            .min_by_key(|&(_, kernel)| {
                (self.tally.buggy_kernels().contains_key(&kernel), uses(kernel), kernel != live.identity.kernel)
            })
            .map(|(avoid, _)| avoid)
    }

    /// How many units a worker should hold.
    pub(super) fn allowance(&self, live: &LiveWorker, expected_units: u64) -> usize {
        let threads = u64::from(live.identity.threads.get());
        let (results, cpu) =
            self.tally.worker(live.identity.id).map_or((0, Duration::ZERO), |tallied| (tallied.results, tallied.cpu));
        // For a worker without results this is NaN, which the cast turns into 0.
        let by_speed = ((threads * results) as f64 * LOOKAHEAD.div_duration_f64(cpu)) as u64;
        let queued = match live.origin {
            Origin::Local => by_speed.max(FIRST_QUEUE * threads),
            Origin::Remote => {
                // The first few units say little of a worker's speed, so its queue grows with its results. Near the
                // end it gets only its share of what is left, so that all the workers finish together.
                let earned = FIRST_QUEUE * threads + 2 * results;
                let share =
                    expected_units.saturating_sub(self.tally.sums().settled) * threads / self.roster.threads().max(1);
                by_speed.min(earned).min(share).max(threads)
            }
        };
        ((threads + queued.min(MAX_QUEUED.max(threads))) as usize).min(Beat::MAX_UNITS)
    }

    /// Open units come first, then `fresh`, then troubled ones, and last of all duplicates.
    pub(super) fn next_lease(&self, live: &LiveWorker, fresh: Option<UnitId>, now: Instant) -> Option<(UnitId, Avoid)> {
        let mut units =
            self.backlog.candidates().chain(fresh).chain(self.backlog.back()).chain(self.stragglers(live, now));
        units.find_map(|unit| Some((unit, self.steer(live, unit, now)?)))
    }

    /// The oldest leases, for a worker with an idle thread. Their holders may be slow, or may never send a result.
    fn stragglers(&self, live: &LiveWorker, now: Instant) -> impl Iterator<Item = UnitId> {
        let is_idle = live.units.len() < live.identity.threads.get().into();
        let age = self.tally.mean_cpu().unwrap_or_default().saturating_mul(2).max(LEAST_AGE_TO_DUPLICATE);
        let old = self.backlog.leased().take_while(move |&(since, _)| is_idle && now - since >= age);
        old.map(|(_, unit)| unit).filter(|unit| !live.units.contains(unit))
    }
}
