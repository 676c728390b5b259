//! Keeps a second owner away from a ledger.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::Problem;

/// A lock on `FILE.lock`, which names the host and process that hold it. The system frees it if the process dies.
#[derive(Debug)]
pub(super) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub(super) fn take(ledger: &Path) -> Result<Self, Problem> {
        // Two names for one ledger have to meet at one lock.
        let path = fs::canonicalize(ledger).unwrap_or_else(|_| ledger.to_owned()).with_added_extension("lock");
        let mut file = File::options().write(true).create(true).truncate(false).open(&path)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(Problem::NoLocks(error)),
            Err(TryLockError::WouldBlock) => {
                let holder = fs::read_to_string(&path).ok().filter(|holder| !holder.is_empty());
                return Err(Problem::InUse(holder.as_deref().unwrap_or("another process").trim().to_owned()));
            }
        }
        file.set_len(0)?;
        // The name is a courtesy: a full disk must not keep a finished ledger from giving its count.
        let _ = writeln!(file, "process {} on {}", std::process::id(), gethostname::gethostname().display());
        Ok(Self { path, _file: file })
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A rival that has the old file open may now lock it beside a new one. The owner's id in the ledger covers that.
        let _ = fs::remove_file(&self.path);
    }
}
