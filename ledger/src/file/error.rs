//! Why a ledger cannot be used.

use std::io;
use std::path::{Path, PathBuf};

use nqueens_common::Plan;
use rusqlite::ErrorCode;

use super::format::FORMAT_VERSION;

/// SQLite's own limit on Unix is 512, which has to leave room for the suffix `-journal`.
pub(super) const MAX_PATH_BYTES: usize = 504;

/// A ledger, and what is wrong with it.
#[derive(Debug, thiserror::Error)]
#[error("{}{} {problem}", problem.subject(), path.display())]
pub struct LedgerError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong.
    pub problem: Box<Problem>,
}

/// What is wrong with a ledger. Each message continues "the ledger run.db".
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// There is nothing to read.
    #[error("does not exist")]
    Missing,
    /// The path names a folder.
    #[error("is a folder, not a ledger")]
    Folder,
    /// The file has no bytes, as when its owner was killed while making it.
    #[error("is empty")]
    Empty,
    /// The file is something else.
    #[error("is not an nqueens ledger")]
    NotALedger,
    /// A later release wrote it.
    #[error(
        "has ledger format {0}, but this program reads none above {FORMAT_VERSION}: it is damaged, or from a later release"
    )]
    Format(i64),
    /// Its units are not ours.
    #[error("has version {0} of the units' definition, which this program does not know; use a later release")]
    Units(i64),
    /// An intact result names a kernel that this program does not know, and so cannot judge.
    #[error("has results of a kernel that this program does not know, {0:?}; use a later release")]
    Kernel(String),
    /// A result no longer has the checksum that its thread gave it.
    #[error("cannot take a result that has changed in this machine's memory; resume it on a sound machine")]
    ChangedInMemory,
    /// SQLite cannot open it.
    #[error("has too long a path: {0} bytes in full, where SQLite takes {MAX_PATH_BYTES}; keep it in another folder")]
    LongPath(usize),
    /// It belongs to another count.
    #[error("holds another plan: `{stored}`, not `{wanted}`; give that plan, or another --state")]
    OtherPlan {
        /// The ledger's plan.
        stored: Plan,
        /// The one asked for.
        wanted: Plan,
    },
    /// Its structure or its plan has been corrupted.
    #[error("is damaged ({0}); restore a copy, or move it away to start again")]
    Damaged(String),
    /// Another process holds the lock.
    #[error("is in use by {0}")]
    InUse(String),
    /// The file system has no locks.
    #[error("cannot be locked ({0}); keep it on a file system with locks")]
    NoLocks(io::Error),
    /// It names another owner, though the lock does not.
    #[error("has been taken over by another process, or overwritten with a copy, so this process stops")]
    Usurped,
    /// The file system refused.
    #[error("cannot be used: {0}")]
    Io(#[from] io::Error),
    /// SQLite refused.
    #[error("cannot be read or written: {0}")]
    Sqlite(rusqlite::Error),
    /// This process took it over, in spite of the lock.
    #[error("has been taken over by {0}, so this process stops")]
    TakenOver(String),
    /// Its path led to it when the run began, and now leads nowhere.
    #[error("has been deleted or moved while in use, so this process stops; resume from its new place, or from a copy")]
    Gone,
    /// It no longer has every result that its owner stored.
    #[error(
        "has been replaced or overwritten while in use, and may have lost results, so this process stops; \
         the same command resumes from what it holds now"
    )]
    Overwritten,
    /// It can be read only through a copy, which cannot be made in this folder.
    #[error("is in the middle of a commit, and cannot be copied to {} to undo that: {}", .0.display(), .1)]
    NoCopy(PathBuf, io::Error),
}

impl Problem {
    fn subject(&self) -> &'static str {
        if matches!(self, Self::Folder | Self::NotALedger) { "" } else { "the ledger " }
    }

    pub(super) fn at(self, path: &Path) -> LedgerError {
        LedgerError { path: path.to_owned(), problem: Box::new(self) }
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
