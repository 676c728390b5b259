//! A model of a worker process.

use std::collections::VecDeque;
use std::time::Duration;

use fastrand::Rng;
use nqueens_common::{Appetite, Beat, Count, Identity, KernelName, Orders, Report, UnitId, WorkerId};

/// Large enough that a few units outgrow 64 bits.
pub fn true_count(unit: UnitId) -> Count {
    Count::from(unit.0.wrapping_mul(0x9e37_79b9_7f4a_7c15)) * 3
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Character {
    Honest,
    /// Gets some counts wrong.
    Liar,
    /// Renews its leases, and never reports.
    Hoarder,
}

pub struct Worker {
    pub character: Character,
    identity: Identity,
    queue: VecDeque<UnitId>,
    unacknowledged: Vec<Report>,
    /// Numbers its calls: like a real worker, it hears only the answer to the latest.
    pub call: u64,
    sent: usize,
    pub exited: bool,
}

impl Worker {
    pub fn new(character: Character, rng: &mut Rng) -> Self {
        let identity = Identity {
            id: WorkerId(rng.u64(..)),
            name: "namesake".parse().unwrap(),
            version: String::new(),
            kernel: KernelName::Portable,
            threads: rng.u16(1..4).try_into().unwrap(),
        };
        let call = rng.u64(..u64::MAX / 2);
        Self { character, identity, queue: VecDeque::new(), unacknowledged: Vec::new(), call, sent: 0, exited: false }
    }

    pub fn id(&self) -> WorkerId {
        self.identity.id
    }

    /// Counts some of its units, and makes its next call.
    pub fn beat(&mut self, appetite: Appetite, rng: &mut Rng) -> Beat {
        let finished = if self.character == Character::Hoarder { 0 } else { rng.usize(..=self.queue.len().min(3)) };
        for unit in self.queue.drain(..finished) {
            // A fault belongs to one process: two that err alike would outvote the truth in any design.
            let error = if self.character == Character::Liar && rng.bool() { self.identity.id.0 | 8 } else { 0 };
            let (count, cpu) = (true_count(unit) + Count::from(error), Duration::from_millis(rng.u64(..2000)));
            self.unacknowledged.push(Report { unit, count, kernel: self.identity.kernel, cpu });
        }
        if appetite == Appetite::Leaving {
            self.queue.clear();
        }
        self.call += 1;
        self.sent = self.unacknowledged.len();
        let held = self.queue.iter().copied().collect();
        Beat { worker: self.identity.clone(), reports: self.unacknowledged.clone(), held, appetite }
    }

    /// Takes the answer to its latest call, and returns the reports that it acknowledges.
    pub fn obey(&mut self, orders: Orders) -> Vec<Report> {
        self.call += 1;
        self.exited = orders.done;
        self.queue.retain(|unit| !orders.cancel.contains(unit));
        for lease in orders.leases {
            if !self.queue.contains(&lease.unit) {
                self.queue.push_back(lease.unit);
            }
        }
        self.unacknowledged.drain(..self.sent).collect()
    }
}
