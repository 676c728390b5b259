//! Counts one task at a time, by either method.

use std::sync::atomic::AtomicBool;

use nqueens_common::{BoardSize, Count, Method, Task};

use crate::cancel::Cancelled;
use crate::colour::budget;
use crate::colour::row_sets::RowSetCounter;
use crate::error::CountError;
use crate::kernel::Kernel;
use crate::prefix::search;

/// Counts tasks on one thread. Keep it from task to task: it reuses its memory, and the lists that tasks share.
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
            Method::Colour => budget::least_memory(size),
            Method::Prefix => search::MEMORY,
        }
    }

    /// The bytes beyond which a counter gets no faster.
    pub fn wanted_memory(size: BoardSize, method: Method) -> usize {
        match method {
            Method::Colour => budget::wanted_memory(size),
            Method::Prefix => search::MEMORY,
        }
    }

    /// The kernel that it counts with.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The value of `task`, unless `cancel` is set first.
    ///
    /// # Panics
    ///
    /// If a spot check finds a [`Miscount`](crate::Miscount). [`Counter::try_count`] returns it instead.
    pub fn count(&mut self, task: &Task, cancel: &AtomicBool) -> Result<Count, Cancelled> {
        self.try_count(task, cancel).map_err(|error| match error {
            CountError::Cancelled => Cancelled,
            CountError::Miscounted(miscount) => panic!("{miscount}"),
        })
    }

    /// The value of `task`. The colour method spends up to 1% of its time on spot checks, which recount random cells
    /// of its tables by plain backtracking.
    ///
    /// # Errors
    ///
    /// If `cancel` is set first, or if a spot check fails.
    pub fn try_count(&mut self, task: &Task, cancel: &AtomicBool) -> Result<Count, CountError> {
        match task {
            Task::Prefixes(size, prefixes) => {
                search::count(self.kernel, *size, prefixes, cancel).map_err(CountError::cancelled)
            }
            Task::RowSets(size, range) => {
                let end = range.end.min(1 << size.get());
                self.row_set_counter(*size).count(range.start.min(end)..end, cancel)
            }
        }
    }

    pub(crate) fn row_set_counter(&mut self, size: BoardSize) -> &mut RowSetCounter {
        self.row_sets.take_if(|(last_size, _)| *last_size != size);
        let memory = self.memory.max(budget::least_memory(size));
        let (_, counter) = self.row_sets.get_or_insert_with(|| (size, RowSetCounter::new(size, self.kernel, memory)));
        counter
    }
}
