//! A model of a worker process.

use std::collections::VecDeque;
use std::time::Duration;

use fastrand::Rng;
use nqueens_common::KernelName::{Avx2, Avx512, Neon, Portable};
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

/// The kernels of each kind of CPU, fastest first.
pub const CPUS: [&[KernelName]; 4] = [&[Avx512, Avx2, Portable], &[Avx2, Portable], &[Neon, Portable], &[Portable]];

/// A computer, and how `nqueens worker` is started on it.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub character: Character,
    kernels: &'static [KernelName],
    usual: KernelName,
    /// Its name, which its owner changes once it is refused.
    pub number: u32,
}

impl Machine {
    /// Some are started with `--kernel`.
    pub fn new(character: Character, kernels: &'static [KernelName], rng: &mut Rng) -> Self {
        let usual = kernels[if rng.u8(..4) == 0 { rng.usize(..kernels.len()) } else { 0 }];
        Self { character, kernels, usual, number: rng.u32(..) }
    }

    /// An honest one that counts on `usual`, which is not AVX-512, and has the portable kernel besides.
    pub fn with(usual: KernelName, rng: &mut Rng) -> Self {
        let kernels = *CPUS.iter().find(|kernels| kernels[0] == usual).unwrap();
        Self { character: Character::Honest, kernels, usual, number: rng.u32(..) }
    }
}

pub struct Worker {
    pub machine: Machine,
    /// It adds 8 to some units, the same ones on every machine.
    buggy_kernel: Option<KernelName>,
    pub has_erred: bool,
    pub identity: Identity,
    queue: VecDeque<(UnitId, KernelName)>,
    unacknowledged: Vec<Report>,
    /// Numbers its calls: like a real worker, it hears only the answer to the latest.
    pub call: u64,
    sent: usize,
    pub exited: bool,
}

impl Worker {
    pub fn new(machine: Machine, buggy_kernel: Option<KernelName>, rng: &mut Rng) -> Self {
        let others = machine.kernels.iter().copied().filter(|&kernel| kernel != machine.usual);
        let kernels: Vec<_> = std::iter::once(machine.usual).chain(others).collect();
        let mut identity = crate::identity(rng.u64(..), "namesake", &kernels, rng.u16(1..4));
        identity.machine = machine.number.to_string().parse().ok();
        let call = rng.u64(..u64::MAX / 2);
        Self {
            machine,
            buggy_kernel,
            has_erred: false,
            identity,
            queue: VecDeque::new(),
            unacknowledged: Vec::new(),
            call,
            sent: 0,
            exited: false,
        }
    }

    pub fn id(&self) -> WorkerId {
        self.identity.id
    }

    /// Counts some of its units, and makes its next call.
    pub fn beat(&mut self, appetite: Appetite, rng: &mut Rng) -> Beat {
        let finished =
            if self.machine.character == Character::Hoarder { 0 } else { rng.usize(..=self.queue.len().min(3)) };
        for (unit, kernel) in self.queue.drain(..finished) {
            // A fault belongs to one process and one kernel: two kernels that err alike confirm each other.
            let is_lie = self.machine.character == Character::Liar && rng.bool();
            let error = if is_lie { (self.identity.id.0 ^ (kernel as u64) << 4) | 8 } else { 0 };
            let bug = if self.buggy_kernel == Some(kernel) && unit.0 % 4 == 0 { 8 } else { 0 };
            let (count, cpu) = (true_count(unit) + Count::from(error) + bug, Duration::from_millis(rng.u64(..2000)));
            self.has_erred |= count != true_count(unit);
            self.unacknowledged.push(Report::new(unit, count, kernel, cpu));
        }
        if appetite == Appetite::Leaving {
            self.queue.clear();
        }
        self.call += 1;
        self.sent = self.unacknowledged.len();
        let held = self.queue.iter().map(|&(unit, _)| unit).collect();
        Beat { worker: self.identity.clone(), reports: self.unacknowledged.clone(), held, appetite }
    }

    /// Takes the answer to its latest call, and returns the reports that it acknowledges.
    pub fn obey(&mut self, orders: Orders) -> Vec<Report> {
        self.call += 1;
        self.exited = orders.done;
        self.queue.retain(|(unit, _)| !orders.cancel.contains(unit));
        for lease in orders.leases {
            assert!(self.machine.kernels.contains(&lease.kernel));
            if self.queue.iter().all(|&(unit, _)| unit != lease.unit) {
                self.queue.push_back((lease.unit, lease.kernel));
            }
        }
        self.unacknowledged.drain(..self.sent).collect()
    }
}
