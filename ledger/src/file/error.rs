//! Why a ledger cannot be used.

use std::io;
use std::path::{Path, PathBuf};

use nqueens_common::Plan;
use rusqlite::ErrorCode;

use super::format::FORMAT_VERSION;

/// SQLite's own limit on Unix is 512, which has to leave room for the suffix `-journal`.
pub(super) const MAX_PATH_BYTES: usize = 504;
const SALVAGE: &str = "`nqueens merge --state NEW OLD` saves its intact rows in a new ledger";

/// A ledger, and what is wrong with it.
#[derive(Debug, thiserror::Error)]
#[error("{}{} {problem}", problem.subject(), path.display())]
pub struct LedgerError {
    path: PathBuf,
    pub(crate) problem: Box<Problem>,
}

/// What is wrong with a ledger. Each message continues "the ledger run.db".
#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error("does not exist")]
    Missing,
    #[error("is a folder, not a ledger")]
    Folder,
    /// The file has no bytes, as when its owner was killed while making it.
    #[error("is empty")]
    Empty,
    #[error("is not an nqueens ledger; if it was one, {SALVAGE}")]
    NotALedger,
    #[error(
        "has ledger format {0}, but this program reads none above {FORMAT_VERSION}: it is damaged, \
         or from a later release"
    )]
    Format(i64),
    #[error("has version {0} of the units' definition, which this program does not know; use a later release")]
    Units(i64),
    #[error("has results of a kernel that this program does not know, {0:?}; use a later release")]
    Kernel(String),
    /// A result no longer has the checksum that its thread gave it.
    #[error("cannot take a result that has changed in this machine's memory; resume it on a sound machine")]
    ChangedInMemory,
    #[error("has too long a path: {0} bytes in full, where SQLite takes {MAX_PATH_BYTES}; keep it in another folder")]
    LongPath(usize),
    #[error("holds another plan: `{stored}`, not `{wanted}`; give that plan, or another --state")]
    OtherPlan { stored: Plan, wanted: Plan },
    #[error("is damaged ({0}); {SALVAGE}")]
    Damaged(String),
    #[error("is damaged, and has lost its plan; restore a copy, or move it away to start again")]
    NoPlan,
    #[error("is in use by {0}")]
    InUse(String),
    #[error("cannot be locked ({0}); keep it on a file system with locks")]
    NoLocks(io::Error),
    /// The ledger names another owner, though the lock file does not.
    #[error("has been taken over by another process, or overwritten with a copy, so this process stops")]
    Usurped,
    #[error("cannot be used: {0}")]
    Io(#[from] io::Error),
    #[error("cannot be read or written: {0}")]
    Sqlite(rusqlite::Error),
    /// Another process has signed the lock file, on a file system that grants every lock.
    #[error("has been taken over by {0}, so this process stops")]
    TakenOver(String),
    #[error("has been deleted or moved while in use, so this process stops; resume from its new place, or from a copy")]
    Gone,
    /// It no longer has every result that its owner stored.
    #[error(
        "has been replaced or overwritten while in use, and may have lost results, so this process stops; \
         the same command resumes from what it holds now"
    )]
    Overwritten,
    #[error("is in the middle of a commit, and cannot be copied to {} to undo that: {}", .0.display(), .1)]
    NoCopy(PathBuf, io::Error),
}

impl Problem {
    fn subject(&self) -> &'static str {
        if matches!(self, Self::Folder | Self::NotALedger) { "" } else { "the ledger " }
    }

    pub(crate) fn at(self, path: &Path) -> LedgerError {
        LedgerError { path: path.to_owned(), problem: Box::new(self) }
    }

    pub(super) fn is_damage(&self) -> bool {
        let is_unreadable = |error: &rusqlite::Error| error.sqlite_error_code() == Some(ErrorCode::SystemIoFailure);
        matches!(self, Self::Damaged(_) | Self::NotALedger)
            || matches!(self, Self::Sqlite(error) if is_unreadable(error))
    }

    pub(super) fn is_busy(&self) -> bool {
        matches!(self, Self::Sqlite(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy))
    }

    pub(super) fn damaged(cause: impl ToString) -> Self {
        // The cause can quote the damaged bytes.
        Self::Damaged(cause.to_string().chars().take(200).flat_map(char::escape_debug).collect())
    }
}

impl From<rusqlite::Error> for Problem {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::NotALedger,
            // The SQL is fixed, so a missing table, column or value means that the file has changed.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => Self::damaged(error),
            Some(_) => Self::Sqlite(error),
        }
    }
}
