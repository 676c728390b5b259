//! What a ledger stores and a tally takes in.

use nqueens_common::{Report, WorkerId, WorkerName};

use crate::ruling::Ruling;

/// One addition to a ledger. Their order matters: a conviction voids only the results before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A unit has been counted.
    Result(Record),
    /// Something else has become known.
    Ruling(Ruling),
}

impl Entry {
    /// The result, if it is one.
    pub fn record(&self) -> Option<&Record> {
        match self {
            Self::Result(record) => Some(record),
            Self::Ruling(_) => None,
        }
    }
}

impl From<Record> for Entry {
    fn from(record: Record) -> Self {
        Self::Result(record)
    }
}

/// What an entry did to a tally.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing: it was there already.
    Repeat,
    /// It affects no unit but its own.
    Added,
    /// Any unit may be open again: it voided results, or it is the first sign of a vector kernel.
    Rejudged,
}

/// One worker's result for one unit. Results are only ever added.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The result.
    pub report: Report,
    /// Who counted it.
    pub worker: WorkerId,
    /// That worker's name.
    pub name: WorkerName,
    /// The version of its program.
    pub version: String,
    /// For `count`, which has no other worker to check it: how often it had counted the unit before. Otherwise 0.
    pub attempt: u8,
}

/// A stored version, and the commit that follows its `+` if the program knew that.
pub fn split_version(stored: &str) -> (&str, Option<&str>) {
    stored.split_once('+').map_or((stored, None), |(version, commit)| (version, Some(commit)))
}
