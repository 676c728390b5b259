//! Keeps a second owner away from a ledger.
//!
//! Some cluster file systems grant every lock across nodes, SQLite's too. There the lock file is a fence: a newcomer
//! signs it and waits for any commit under way, and an owner checks the signature before and after each one.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use tracing::warn;

use super::access::copy_access;
use super::error::Problem;
use super::journal::{self, RolledBack};
use super::sync::sync;

/// An owner that has just checked its signature needs a moment to begin its commit. Only then can we see its journal.
const SETTLE: Duration = Duration::from_millis(100);
/// More than any signature takes.
const MAX_BYTES: u64 = 1024;

/// A lock on `FILE.lock`, which names the host and process that hold it. The system frees it if the process dies.
#[derive(Debug)]
pub(super) struct Lock {
    path: PathBuf,
    signature: String,
    _file: File,
}

impl Lock {
    pub(super) fn take(ledger: &Path, owner: i64) -> Result<Self, Problem> {
        // Links are resolved, so that every path to one ledger takes the same lock.
        let path = fs::canonicalize(ledger).unwrap_or_else(|_| ledger.to_owned()).with_added_extension("lock");
        let (mut file, had_an_owner) = match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                let file = File::options().write(true).create(true).truncate(false).open(&path);
                (file.map_err(|error| cannot_open(&path, &error))?, true)
            }
            created => (created?, false),
        };
        if !had_an_owner {
            // After a kill, the next owner has to open this file. If there is no ledger yet, this fails harmlessly.
            let _ = copy_access(ledger, &file);
        }
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(Problem::NoLocks(error)),
            Err(TryLockError::WouldBlock) => return Err(Problem::InUse(signer(&read_signature(&path)))),
        }
        let host = gethostname::gethostname();
        let signature = format!("process {} on {}\n{owner:016x}\n", std::process::id(), host.display());
        file.set_len(0)?;
        let signed = file.write_all(signature.as_bytes()).and_then(|()| sync(&file, File::sync_data));
        let lock = Self { path, signature, _file: file };
        signed?;
        if had_an_owner {
            sleep(SETTLE);
            if let Err(problem) = shut_out_last_owner(ledger) {
                warn!("{}; rolling it back in place", problem.at(ledger));
            }
        }
        Ok(lock)
    }

    /// The process that has signed the lock file since, if one has.
    pub(super) fn new_owner(&self) -> Option<String> {
        let signature = read_signature(&self.path);
        (!signature.is_empty() && signature != self.signature).then(|| signer(&signature))
    }
}

fn cannot_open(path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("cannot open {}: {error}; delete it if no process uses the ledger", path.display()))
}

fn read_signature(path: &Path) -> String {
    let mut signature = String::new();
    let _ = File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_string(&mut signature));
    signature
}

fn signer(signature: &str) -> String {
    signature.lines().next().unwrap_or("another process").to_owned()
}

/// Waits for the last owner's commit. If that is stuck, the owner may be alive, and go on with it at any time.
fn shut_out_last_owner(ledger: &Path) -> Result<(), Problem> {
    while journal::stays_stuck(ledger) && ledger.exists() {
        let ledger = fs::canonicalize(ledger)?;
        if let Some(copy) = RolledBack::copy(&ledger, ledger.parent().expect("a file is in a folder"))? {
            copy.replace(&ledger)?;
        }
    }
    Ok(())
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Two newcomers could now lock the deleted file and a new one. The owner's id in the ledger stops one of them.
        if self.new_owner().is_none() {
            let _ = fs::remove_file(&self.path);
        }
    }
}
