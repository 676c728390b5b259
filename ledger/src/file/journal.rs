//! The journal of a commit that has not ended: its owner died in it, or is slow.
//!
//! SQLite tells the two apart by its locks, and rolls the first kind back. Where every lock is granted, it would roll
//! back a live commit too, and wreck the ledger. So the rollback is made in a copy, which the owner cannot reach.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags};
use tempfile::TempDir;

use super::access::copy_access;
use super::error::Problem;
use super::header;
use super::sync::sync;

/// Nearly every live commit ends sooner, and waiting for it is cheaper than a copy.
const SLOW: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(2);
const COPY: &str = "ledger";

fn path_of(ledger: &Path) -> PathBuf {
    let mut path = fs::canonicalize(ledger).unwrap_or_else(|_| ledger.to_owned()).into_os_string();
    path.push("-journal");
    path.into()
}

/// Waits until the commit under way, if any, has ended or has stopped moving. Says whether it has stopped moving.
pub(super) fn stays_stuck(ledger: &Path) -> bool {
    let path = path_of(ledger);
    let (mut last_seen, mut still_since) = (None, Instant::now());
    while let Ok(journal) = fs::metadata(&path) {
        let seen = Some((journal.len(), journal.modified().ok()));
        if seen != last_seen {
            (last_seen, still_since) = (seen, Instant::now());
        } else if still_since.elapsed() > SLOW {
            return true;
        }
        sleep(POLL);
    }
    false
}

/// A copy of a ledger as it was before a stuck commit.
#[derive(Debug)]
pub(super) struct RolledBack {
    pub(super) connection: Connection,
    journal: Vec<u8>,
    folder: TempDir,
}

impl RolledBack {
    /// Makes the copy in a new folder within `parent`. There is none if the commit moves on meanwhile.
    pub(super) fn copy(ledger: &Path, parent: &Path) -> Result<Option<Self>, Problem> {
        let journal = match fs::read(path_of(ledger)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            journal => journal?,
        };
        let copy_files = || {
            let folder = tempfile::Builder::new().prefix(".nqueens-").tempdir_in(parent)?;
            let copy = folder.path().join(COPY);
            io::copy(&mut File::open(ledger)?, &mut File::create(&copy)?)?;
            fs::write(path_of(&copy), &journal)?;
            Ok(folder)
        };
        let folder = copy_files().map_err(|error| Problem::NoCopy(parent.to_owned(), error))?;
        let connection = header::connect(&folder.path().join(COPY), OpenFlags::SQLITE_OPEN_READ_WRITE, SLOW)?;
        let copy = Self { connection, journal, folder };
        if !copy.is_current(ledger) {
            return Ok(None);
        }
        // Any read on a connection that may write rolls the journal back.
        copy.connection.pragma_query(None, "user_version", |_| Ok(()))?;
        Ok(Some(copy))
    }

    /// Whether the same commit is still stuck. Each journal holds a random number, so no two are equal.
    pub(super) fn is_current(&self, ledger: &Path) -> bool {
        fs::read(path_of(ledger)).is_ok_and(|journal| journal == self.journal)
    }

    /// Deletes the files while they are open, where the system allows that, so that a kill leaves nothing behind.
    pub(super) fn unlink(&self) {
        let _ = fs::remove_dir_all(self.folder.path());
    }

    /// Puts the copy in the ledger's place. Whatever the last owner may yet write goes to the replaced file.
    pub(super) fn replace(self, ledger: &Path) -> Result<(), Problem> {
        drop(self.connection);
        let copy = self.folder.path().join(COPY);
        let (file, parent) =
            (File::options().write(true).open(&copy)?, ledger.parent().expect("a file is in a folder"));
        copy_access(ledger, &file).map_err(|error| {
            let cause = format!("the copy cannot get its owner and permissions: {error}");
            Problem::NoCopy(parent.to_owned(), io::Error::other(cause))
        })?;
        sync(&file, File::sync_all)?;
        // After a kill from here on, the journal is rolled back again, which changes nothing.
        fs::rename(&copy, ledger)?;
        // Or a power cut could keep the journal's removal but not the rename, and leave half a commit for good.
        #[cfg(unix)]
        sync(&File::open(parent)?, File::sync_all)?;
        Ok(fs::remove_file(path_of(ledger))?)
    }
}
