//! Sorts ledgers into runs, and follows each run.

use std::mem;
use std::path::PathBuf;

use nqueens_common::status::Status;
use tracing::warn;

use super::watch::LedgerWatch;
use crate::file::error::{LedgerError, Problem};
use crate::file::reader::Reader;

/// Any ledgers: the shards of one run, those of several runs, or both.
#[derive(Debug)]
pub struct Ledgers {
    /// By the size of their boards.
    runs: Vec<LedgerWatch>,
    /// The files that no count has begun yet.
    awaited: Vec<PathBuf>,
}

impl Ledgers {
    /// Opens `paths`. Files that do not exist yet are tried again at each [`Ledgers::look`]. Fails if none exists.
    pub fn open(paths: Vec<PathBuf>) -> Result<Self, LedgerError> {
        let mut ledgers = Self { runs: Vec::new(), awaited: paths };
        let absences = ledgers.open_awaited()?;
        let others = absences.len().saturating_sub(1);
        match absences.into_iter().next() {
            Some(absence) if ledgers.runs.is_empty() => return Err(absence),
            Some(absence) if others == 0 => warn!("{absence}"),
            Some(absence) => warn!("{absence}; the same goes for {others} more of the ledgers"),
            None => {}
        }
        Ok(ledgers)
    }

    /// A status for each run.
    pub fn look(&mut self) -> Result<Vec<Status>, LedgerError> {
        self.open_awaited()?;
        self.runs.iter_mut().map(LedgerWatch::status).collect()
    }

    /// Whether every file exists, and had nothing left to count at the last look.
    pub fn are_at_rest(&self) -> bool {
        self.awaited.is_empty() && self.runs.iter().all(LedgerWatch::is_at_rest)
    }

    /// Returns what is wrong with each file that is still awaited.
    fn open_awaited(&mut self) -> Result<Vec<LedgerError>, LedgerError> {
        let mut absences = Vec::new();
        for path in mem::take(&mut self.awaited) {
            match Reader::open(&path) {
                Ok(reader) => self.include(reader)?,
                Err(error) if matches!(*error.problem, Problem::Missing | Problem::Empty) => {
                    self.awaited.push(path);
                    absences.push(error);
                }
                Err(error) => return Err(error),
            }
        }
        self.runs.sort_by_key(|run| run.plan().size().get());
        Ok(absences)
    }

    fn include(&mut self, reader: Reader) -> Result<(), LedgerError> {
        let plan = reader.layout().plan().with_shard(None);
        match self.runs.iter_mut().find(|run| run.plan().with_shard(None) == plan) {
            Some(run) => run.include(reader)?,
            None => self.runs.push(LedgerWatch::new(reader.layout().plan().clone(), vec![reader])),
        }
        Ok(())
    }
}
