//! What an audit can find.

use std::fmt;

use nqueens_common::{Count, KernelName, UnitId};

use crate::checks::CheckError;
use crate::notice::Notice;

/// Something that is wrong with a ledger, or with what it is compared with.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finding {
    /// So many rows fail their checksums.
    DamagedRows(u64),
    /// The ledger's own results disagree.
    Dispute(Notice),
    /// Its total cannot be right.
    Total(CheckError),
    /// A recount differs from the stored result.
    Unit {
        /// Which unit.
        unit: UnitId,
        /// The ledger's count.
        stored: Count,
        /// The names of the workers that stand behind it.
        workers: String,
        /// The new count.
        recounted: Count,
        /// The kernel that gave it.
        kernel: KernelName,
    },
    /// Someone else's sum differs from the ledger's.
    Chunk {
        /// Which chunk.
        chunk: u32,
        /// The ledger's sum.
        ours: Count,
        /// The file's.
        theirs: Count,
    },
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DamagedRows(rows) => write!(f, "damaged rows, which fail their checksums: {rows}"),
            Self::Dispute(notice) => notice.fmt(f),
            Self::Total(failure) => failure.fmt(f),
            Self::Unit { unit, stored, workers, recounted, kernel } => write!(
                f,
                "unit {unit} differs: the ledger has {stored} from {workers}, the recount on {kernel} has {recounted}"
            ),
            Self::Chunk { chunk, ours, theirs } => {
                write!(f, "chunk {chunk} differs: the ledger has {ours}, the file has {theirs}")
            }
        }
    }
}
