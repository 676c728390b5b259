//! Tells a commit under way from one that its owner died in.
//!
//! SQLite tells them apart by its locks, and rolls the second kind back. Where every lock is granted, it would roll
//! back a live commit too. So readers cannot write, and a journal counts as abandoned only once it has lain still.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rusqlite::{OpenFlags, ffi};

use super::{Problem, header};

/// Far longer than a sync takes.
const ABANDONED: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(2);

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Journal {
    Gone,
    Abandoned,
}

/// Waits until the commit under way, if any, has ended one way or the other.
pub(super) fn await_commit(ledger: &Path) -> Journal {
    let mut path = fs::canonicalize(ledger).unwrap_or_else(|_| ledger.to_owned()).into_os_string();
    path.push("-journal");
    let (mut last_seen, mut still_since) = (None, Instant::now());
    while let Ok(journal) = fs::metadata(&path) {
        let seen = Some((journal.len(), journal.modified().ok()));
        if seen != last_seen {
            (last_seen, still_since) = (seen, Instant::now());
        } else if still_since.elapsed() > ABANDONED {
            return Journal::Abandoned;
        }
        sleep(POLL);
    }
    Journal::Gone
}

/// Runs `read` on a connection that cannot write, as often as an unfinished commit is in its way.
pub(super) fn read_past<T>(ledger: &Path, mut read: impl FnMut() -> Result<T, Problem>) -> Result<T, Problem> {
    let mut rolled_back = false;
    loop {
        match read() {
            Err(Problem::Sqlite(error))
                if !rolled_back && error.sqlite_extended_error_code() == Some(ffi::SQLITE_READONLY_ROLLBACK) =>
            {
                if await_commit(ledger) == Journal::Abandoned {
                    // Any read on a connection that may write rolls it back.
                    let connection = header::connect(ledger, OpenFlags::SQLITE_OPEN_READ_WRITE, ABANDONED)?;
                    connection.pragma_query(None, "user_version", |_| Ok(()))?;
                    rolled_back = true;
                }
            }
            outcome => return outcome,
        }
    }
}
