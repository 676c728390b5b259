//! Counts one task at a time, by either method.

use std::sync::atomic::AtomicBool;

use nqueens_common::{BoardSize, Count, Method, Task};

use crate::colour::{self, RowSetCounter};
use crate::{Kernel, prefix};

/// The count was stopped by its flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the count was cancelled")]
pub struct Cancelled;

/// One thread's workbench. Keep it from task to task: it reuses its memory, and what tasks have in common.
pub struct Counter {
    kernel: Kernel,
    memory: usize,
    row_sets: Option<(BoardSize, RowSetCounter)>,
}

impl Counter {
    /// A counter that stays within `memory` bytes, or within [`Counter::least_memory`] if that is more.
    pub fn new(kernel: Kernel, memory: usize) -> Self {
        Self { kernel, memory, row_sets: None }
    }

    /// The fewest bytes that a counter works in.
    pub fn least_memory(size: BoardSize, method: Method) -> usize {
        match method {
            Method::Colour => colour::least_memory(size),
            Method::Prefix => prefix::MEMORY,
        }
    }

    /// The bytes beyond which a counter gets no faster.
    pub fn wanted_memory(size: BoardSize, method: Method) -> usize {
        match method {
            Method::Colour => colour::wanted_memory(size),
            Method::Prefix => prefix::MEMORY,
        }
    }

    /// The kernel that it counts with.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The value of `task`, unless `cancel` is set first.
    pub fn count(&mut self, task: &Task, cancel: &AtomicBool) -> Result<Count, Cancelled> {
        match task {
            Task::Prefixes(size, prefixes) => prefix::count(self.kernel, *size, prefixes, cancel),
            Task::RowSets(size, range) => {
                let end = range.end.min(1 << size.get());
                self.row_set_counter(*size).count(range.start.min(end)..end, cancel)
            }
        }
    }

    fn row_set_counter(&mut self, size: BoardSize) -> &mut RowSetCounter {
        self.row_sets.take_if(|(last_size, _)| *last_size != size);
        let memory = self.memory.max(colour::least_memory(size));
        let (_, counter) = self.row_sets.get_or_insert_with(|| (size, RowSetCounter::new(size, self.kernel, memory)));
        counter
    }
}
