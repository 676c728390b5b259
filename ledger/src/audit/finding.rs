//! What an audit can find.

use std::fmt;

use nqueens_common::{Count, KernelName, UnitId};
use nqueens_tally::{CheckError, Notice};

/// Something that is wrong with a ledger or a table, or with what it is compared with.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    /// A table's rows are missing, repeated, altered or wrong, or the other run has a fault of its own.
    Table(String),
    /// Two runs disagree.
    Runs(String),
    /// So many more of the kind before are not named.
    More(u64),
}

impl Finding {
    /// How many problems it stands for.
    pub(super) fn problems(&self) -> u64 {
        if let Self::More(problems) = self { *problems } else { 1 }
    }
}

/// Findings of which there may be millions. The first few are named, and the rest counted.
#[derive(Debug, Default)]
pub(super) struct Findings {
    named: Vec<Finding>,
    unnamed: u64,
}

impl Findings {
    pub(super) const NAMED: usize = 100;

    /// Adds a fault of a table, or of the other run.
    pub(super) fn add(&mut self, text: impl FnOnce() -> String) {
        self.add_as(Finding::Table, text);
    }

    pub(super) fn add_as(&mut self, kind: fn(String) -> Finding, text: impl FnOnce() -> String) {
        if self.named.len() < Self::NAMED { self.named.push(kind(text())) } else { self.unnamed += 1 }
    }

    /// Adds a fault of a table that stands for many, and so is always named.
    pub(super) fn sum_up(&mut self, text: String) {
        self.named.push(Finding::Table(text));
    }

    pub(super) fn into_list(mut self) -> Vec<Finding> {
        self.named.extend((self.unnamed > 0).then_some(Finding::More(self.unnamed)));
        self.named
    }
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
            Self::Table(text) | Self::Runs(text) => f.write_str(text),
            Self::More(problems) => write!(f, "and {problems} more"),
        }
    }
}
