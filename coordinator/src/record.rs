//! A result as the ledger keeps it.

use nqueens_common::{Report, WorkerId, WorkerName};

/// One worker's result for one unit. Records are only ever added: all else is worked out from them.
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
    /// How often that worker had counted the unit before. Only `count`, which has no other worker, does it again.
    pub attempt: u8,
}
