//! What a ledger stores and a tally takes in.

use nqueens_common::{Author, Report};

use crate::doubt::Doubt;

/// One addition to a ledger.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A unit has been counted.
    Result(Record),
    /// Some results count only once they are confirmed.
    Doubt(Doubt),
}

impl Entry {
    /// The result, if it is one.
    pub fn record(&self) -> Option<&Record> {
        match self {
            Self::Result(record) => Some(record),
            Self::Doubt(_) => None,
        }
    }
}

impl From<Record> for Entry {
    fn from(record: Record) -> Self {
        Self::Result(record)
    }
}

/// One worker's result for one unit. Results are only ever added.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The result.
    pub report: Report,
    /// Who counted it.
    pub author: Author,
    /// The version of its program.
    pub version: String,
    /// For `count`, which has no other worker to check it: how often it had counted the unit before. Otherwise 0.
    pub attempt: u8,
}

/// A stored version, and the commit that follows its `+` if the program knew that.
pub fn split_version(stored: &str) -> (&str, Option<&str>) {
    stored.split_once('+').map_or((stored, None), |(version, commit)| (version, Some(commit)))
}
