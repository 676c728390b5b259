//! The limits on a process's memory, each of which counts it in its own way.

use bytesize::ByteSize;
use nqueens_common::Plan;
use nqueens_solver::Counter;

/// The program, its connection or ledger, and its queue of units.
const PROCESS_OVERHEAD: u64 = 20 << 20;
/// The used part of a thread's stack, and what the allocator keeps back.
const THREAD_OVERHEAD: u64 = 1 << 20;

/// One limit, and what counts against it besides the solver's own memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ceiling {
    pub(crate) bytes: u64,
    pub(crate) per_process: u64,
    pub(crate) per_thread: u64,
    /// How much of `per_process` and of one `per_thread` the allocator takes only if it can.
    pub(crate) optional: u64,
    /// What it limits, in words.
    pub(crate) resource: &'static str,
}

impl Ceiling {
    /// A limit of `bytes` on the memory in use, as `--memory` and control groups set, and those of `ulimit`.
    pub(crate) fn all(bytes: u64) -> Vec<Self> {
        let (per_process, per_thread) = (PROCESS_OVERHEAD, THREAD_OVERHEAD);
        let in_use = Self { bytes, per_process, per_thread, optional: 0, resource: "memory" };
        [vec![in_use], Self::of_ulimit()].concat()
    }

    /// What one thread with the least memory needs of this limit, beside `reserved` bytes.
    pub(crate) fn needed(&self, plan: &Plan, reserved: u64) -> u64 {
        self.per_process + reserved + self.per_thread + Counter::least_memory(plan) as u64
    }

    /// The message for a limit that is below that.
    pub(crate) fn shortage(&self, plan: &Plan, reserved: u64) -> String {
        let (size, needed) = (plan.size(), self.needed(plan, reserved).div_ceil(1 << 20));
        let (resource, limit) = (self.resource, ByteSize(self.bytes));
        format!("one thread at N = {size} needs {needed} MiB of {resource}, but the limit is {limit}; raise that limit")
    }

    /// The limits of `ulimit`, which also count what is reserved and never used.
    #[cfg(unix)]
    fn of_ulimit() -> Vec<Self> {
        use rlimit::Resource;
        /// The threads besides the compute threads: those of the log, of the ledger, and two for files.
        const HELPERS: u64 = 4;
        /// The mapped binary and its libraries.
        const PROGRAM: u64 = 20 << 20;
        /// Rust's default for a thread.
        const STACK: u64 = 2 << 20;
        /// glibc reserves this much address space for each thread that allocates.
        const ARENA: u64 = if cfg!(target_env = "gnu") { 64 << 20 } else { 0 };
        let ceiling = |(limit, arena, resource): (Resource, u64, _)| {
            let bytes = limit.get_soft().ok().filter(|&bytes| bytes != rlimit::INFINITY)?;
            let per_process = PROCESS_OVERHEAD + PROGRAM + HELPERS * (STACK + arena);
            let per_thread = THREAD_OVERHEAD + STACK + arena;
            Some(Self { bytes, per_process, per_thread, optional: (HELPERS + 1) * arena, resource })
        };
        [(Resource::AS, ARENA, "address space (`ulimit -v`)"), (Resource::DATA, 0, "data (`ulimit -d`)")]
            .into_iter()
            .filter_map(ceiling)
            .collect()
    }

    #[cfg(not(unix))]
    fn of_ulimit() -> Vec<Self> {
        Vec::new()
    }
}
