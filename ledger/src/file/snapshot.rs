//! Copies of a whole ledger, in temporary files.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{self, Path};
use std::time::Duration;

use nqueens_common::RunId;
use rusqlite::{Connection, OpenFlags};
use tempfile::NamedTempFile;

use super::error::Problem;
use super::{doubts, header};

/// A new file in the folder of `ledger`, which has room for ledgers as `TMPDIR` may not.
pub(crate) fn scratch_beside(ledger: &Path) -> io::Result<NamedTempFile> {
    let ledger = path::absolute(ledger)?;
    tempfile::Builder::new().prefix(".nqueens-").tempfile_in(ledger.parent().unwrap_or(&ledger))
}

/// A ledger as it was between two commits.
pub(crate) struct Snapshot {
    connection: Connection,
    copy: NamedTempFile,
    run: RunId,
    pub(crate) bytes: u64,
}

impl Snapshot {
    /// Only the owner may call this, since only it knows that no commit is under way.
    pub(super) fn of(ledger: &Path, run: RunId) -> Result<Self, Problem> {
        let mut copy = scratch_beside(ledger)?;
        let bytes = io::copy(&mut File::open(ledger)?, copy.as_file_mut())?;
        let connection = header::connect(copy.path(), OpenFlags::SQLITE_OPEN_READ_ONLY, Duration::ZERO)?;
        // Where the system can delete an open file, a kill then leaves nothing behind.
        let _ = fs::remove_file(copy.path());
        Ok(Self { connection, copy, run, bytes })
    }

    /// The file, at its start, unless it is damaged.
    pub(crate) fn into_sound_file(mut self) -> Result<File, Problem> {
        header::check_pages(&self.connection, "1")?;
        doubts::read(&self.connection, self.run)?;
        drop(self.connection);
        self.copy.rewind()?;
        Ok(self.copy.into_file())
    }
}
