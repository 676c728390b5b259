//! Fits the compute threads into the process's share of the machine.

use std::num::NonZeroU16;
use std::thread;

use bytesize::ByteSize;
use nqueens_common::{BoardSize, Method};
use nqueens_solver::{Counter, Kernel};
use sysinfo::{MemoryRefreshKind, System};
use tracing::warn;

use crate::cgroup;

/// The program, its connection or ledger, and its queue of units.
const PROCESS_OVERHEAD: u64 = 20 << 20;
/// A thread's stack, and what the allocator keeps back.
const THREAD_OVERHEAD: u64 = 1 << 20;

/// What the user allows.
#[derive(Clone, Copy, Debug)]
pub struct Resources {
    /// The kernel to count with.
    pub kernel: Kernel,
    /// The most compute threads.
    pub threads: NonZeroU16,
    /// The most memory for the whole process, in bytes.
    pub memory: u64,
}

/// What a pool takes for one board.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The kernel to count with.
    pub kernel: Kernel,
    /// The compute threads.
    pub threads: NonZeroU16,
    /// The bytes of each thread's counter.
    pub thread_memory: usize,
}

/// Not even one thread fits.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("one thread at N = {size} needs {} MiB of memory, but the limit is {limit}", needed.div_ceil(1 << 20))]
pub struct TooLittleMemory {
    size: BoardSize,
    needed: u64,
    limit: ByteSize,
}

impl Resources {
    /// Fills in what is absent from the process's affinity and control group, which also caps `memory`.
    pub fn new(kernel: Kernel, threads: Option<NonZeroU16>, memory: Option<u64>) -> Self {
        let cores = || thread::available_parallelism().ok().and_then(|cores| cores.try_into().ok());
        let memory = memory.unwrap_or_else(|| {
            let mut system = System::new();
            system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
            // A quarter is left for everything else on the machine. Zero means that the system does not say.
            Some(system.total_memory() / 4 * 3).filter(|&bytes| bytes > 0).unwrap_or(u64::MAX)
        });
        Self {
            kernel,
            threads: threads.or_else(cores).unwrap_or(NonZeroU16::MIN),
            memory: memory.min(cgroup::memory_limit().unwrap_or(u64::MAX)),
        }
    }

    /// Shares the memory out among the threads, or among as many as fit.
    pub fn fit(self, size: BoardSize, method: Method) -> Result<Budget, TooLittleMemory> {
        let least = Counter::least_memory(size, method) as u64 + THREAD_OVERHEAD;
        let room = self.memory.saturating_sub(PROCESS_OVERHEAD);
        let limit = ByteSize(self.memory);
        let threads = NonZeroU16::new((room / least).min(self.threads.get().into()) as u16).ok_or(TooLittleMemory {
            size,
            needed: PROCESS_OVERHEAD + least,
            limit,
        })?;
        if threads < self.threads {
            warn!("{limit} of memory holds {threads} of {} threads: each needs {}", self.threads, ByteSize(least));
        }
        let share = room / u64::from(threads.get()) - THREAD_OVERHEAD;
        let thread_memory = share.min(Counter::wanted_memory(size, method) as u64) as usize;
        Ok(Budget { kernel: self.kernel, threads, thread_memory })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(n: u32, threads: u16, memory: u64) -> Result<Budget, TooLittleMemory> {
        let threads = threads.try_into().unwrap();
        Resources { kernel: Kernel::PORTABLE, threads, memory }.fit(BoardSize::new(n).unwrap(), Method::Colour)
    }

    #[test]
    fn the_threads_together_stay_within_the_limit() {
        for (n, threads) in [(8, 1000), (20, 16), (28, 16), (28, 1000), (32, 16)] {
            let budget = fit(n, threads, 512 << 20).unwrap();
            assert!(budget.thread_memory * usize::from(budget.threads.get()) < 512 << 20);
            assert!(budget.thread_memory >= Counter::least_memory(BoardSize::new(n).unwrap(), Method::Colour));
        }
    }

    #[test]
    fn the_memory_that_a_refusal_asks_for_is_enough() {
        let refusal = fit(28, 4, 1 << 20).unwrap_err();
        assert_eq!(fit(28, 4, refusal.needed).unwrap().threads.get(), 1);
        assert!(fit(28, 4, refusal.needed - 1).is_err());
    }
}
