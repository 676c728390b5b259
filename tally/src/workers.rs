//! The workers that have results.

use std::collections::HashMap;
use std::time::Duration;

use nqueens_common::{Author, KernelName, WorkerId};

use crate::record::Record;

/// A worker with stored results.
#[derive(Clone, Debug)]
pub struct TalliedWorker {
    /// Who it is.
    pub author: Author,
    /// The version of its program.
    pub(crate) build: String,
    /// The kernel of its first result that was no recount, since recounts are given another kernel on purpose.
    pub(crate) own_kernel: Option<KernelName>,
    /// How many results it has.
    pub results: u64,
    /// Their CPU time.
    pub cpu: Duration,
    /// Whether it or its machine is doubted.
    pub(crate) is_doubted: bool,
    /// Whether that would be so without the wrong counts among the results.
    pub(crate) is_accused: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Workers {
    /// In the order of their first results.
    pub(crate) all: Vec<TalliedWorker>,
    /// An id has several entries only if ledgers of format 2 disagree on its name.
    indices: HashMap<WorkerId, Vec<u32>>,
}

impl Workers {
    /// The index of the worker of `record`, which is added if it is new.
    pub(crate) fn enrol(&mut self, record: &Record) -> u32 {
        let indices = self.indices.entry(record.author.id).or_default();
        if let Some(&index) = indices.iter().find(|&&index| self.all[index as usize].author == record.author) {
            return index;
        }
        indices.push(self.all.len() as u32);
        self.all.push(TalliedWorker {
            author: record.author.clone(),
            build: record.version.clone(),
            own_kernel: None,
            results: 0,
            cpu: Duration::ZERO,
            is_doubted: false,
            is_accused: false,
        });
        self.all.len() as u32 - 1
    }

    pub(crate) fn get(&self, worker: WorkerId) -> Option<&TalliedWorker> {
        Some(&self.all[self.indices.get(&worker)?[0] as usize])
    }
}
