//! Keeps a second owner away from a ledger.
//!
//! Some cluster file systems grant every lock across nodes, SQLite's too. There the lock file is a fence: a newcomer
//! signs it and waits for any commit under way, and an owner checks the signature before it begins one.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use super::{Problem, journal};

/// Time for a rival that has just checked its signature to begin its commit, where we can see it.
const SETTLE: Duration = Duration::from_millis(100);

/// A lock on `FILE.lock`, which names the host and process that hold it. The system frees it if the process dies.
#[derive(Debug)]
pub(super) struct Lock {
    path: PathBuf,
    signature: String,
    _file: File,
}

impl Lock {
    pub(super) fn take(ledger: &Path, owner: i64) -> Result<Self, Problem> {
        // Two names for one ledger have to meet at one lock.
        let path = fs::canonicalize(ledger).unwrap_or_else(|_| ledger.to_owned()).with_added_extension("lock");
        let (mut file, had_an_owner) = match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                (File::options().write(true).create(true).truncate(false).open(&path)?, true)
            }
            created => (created?, false),
        };
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(Problem::NoLocks(error)),
            Err(TryLockError::WouldBlock) => {
                let signature = fs::read_to_string(&path).unwrap_or_default();
                return Err(Problem::InUse(signature.lines().next().unwrap_or("another process").to_owned()));
            }
        }
        let host = gethostname::gethostname();
        let signature = format!("process {} on {}\n{owner:016x}\n", std::process::id(), host.display());
        file.set_len(0)?;
        let signed = file.write_all(signature.as_bytes()).and_then(|()| file.sync_data());
        let lock = Self { path, signature, _file: file };
        signed?;
        if had_an_owner {
            sleep(SETTLE);
            journal::await_commit(ledger);
        }
        Ok(lock)
    }

    /// Whether another process has signed the lock file since.
    pub(super) fn is_usurped(&self) -> bool {
        fs::read(&self.path).is_ok_and(|signature| !signature.is_empty() && signature != self.signature.as_bytes())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A rival that has the old file open may now lock it beside a new one. The owner's id in the ledger covers that.
        if !self.is_usurped() {
            let _ = fs::remove_file(&self.path);
        }
    }
}
