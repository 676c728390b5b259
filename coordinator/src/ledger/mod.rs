//! The SQLite file that keeps a run's results.
//!
//! One process owns a ledger and appends to it, as a [`Ledger`]. Any number read it, each as a [`Reader`].

mod by_unit;
mod error;
mod export;
mod header;
mod journal;
mod lock;
mod merge;
mod merge_note;
mod missing;
mod reader;
mod rows;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use nqueens_common::{Layout, RunId};
use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use tracing::warn;

pub use self::error::{LedgerError, Problem};
pub use self::export::{ExportError, ExportFormat, export_chunks, export_units};
use self::lock::Lock;
pub use self::merge::{MergeError, Merged, merge};
pub use self::reader::Reader;
use crate::Record;

/// The version of the tables and checksums. A new one needs a migration from every older one.
const FORMAT_VERSION: i64 = 1;
/// How long the owner waits for a reader before it says so, and waits again.
const PATIENCE: Duration = Duration::from_secs(10);

/// The one writer of a ledger.
#[derive(Debug)]
pub struct Ledger {
    path: PathBuf,
    connection: Connection,
    run: RunId,
    /// Written into the ledger and checked in each commit, for file systems that grant every lock.
    owner: i64,
    lock: Lock,
}

impl Ledger {
    /// Takes over the ledger of `layout` at `path`, or makes it. Any other file is refused and left untouched.
    pub fn open(path: &Path, layout: &Layout) -> Result<Self, LedgerError> {
        Self::own(path, layout).map_err(|problem| problem.at(path))
    }

    /// Returns once the records are on the disk, or with none of them there.
    pub fn append(&mut self, records: &[Record]) -> Result<(), LedgerError> {
        let run = self.run;
        self.change(|connection| rows::insert(connection, run, records))
    }

    /// Tells readers that no count stands until `percent` of the units are verified.
    pub(crate) fn require_verification(&mut self, percent: f64) -> Result<(), LedgerError> {
        // Where nothing changes, nothing is synced.
        let sql = "UPDATE run SET verify_percent = ?1 WHERE verify_percent != ?1";
        self.change(|connection| Ok(connection.execute(sql, [percent]).map(drop)?))
    }

    /// Commits `change`, unless another process has taken the ledger over.
    fn change(&mut self, mut change: impl FnMut(&Connection) -> Result<(), Problem>) -> Result<(), LedgerError> {
        let owner = self.owner;
        let as_owner = |connection: &Connection| {
            if connection.query_one("SELECT owner FROM run", (), |row| row.get::<_, i64>(0))? != owner {
                return Err(Problem::Usurped);
            }
            change(connection)
        };
        self.commit(as_owner).map_err(|problem| problem.at(&self.path))
    }

    fn own(path: &Path, layout: &Layout) -> Result<Self, Problem> {
        // Looked at before the lock is made, so that a refusal leaves no file behind.
        let look = || expect_plan(&header::connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY, PATIENCE)?, path, layout);
        match journal::read_past(path, look) {
            Ok(()) | Err(Problem::Empty | Problem::Missing) => {}
            Err(problem) => return Err(problem),
        }
        let owner = getrandom::u64().map_err(std::io::Error::other)?.cast_signed();
        let lock = Lock::take(path, owner)?;
        File::options().append(true).create(true).open(path)?;
        let connection = header::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE, PATIENCE)?;
        // The write-ahead log needs shared memory, which network file systems lack.
        connection.execute_batch("PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")?;
        // New rows could get lost in a damaged tree.
        let health: String = connection.query_row("PRAGMA quick_check(1)", (), |row| row.get(0))?;
        if health != "ok" {
            return Err(Problem::damaged(health.lines().last().unwrap_or_default()));
        }

        let mut ledger = Self { path: path.to_owned(), connection, run: layout.plan().run_id(), owner, lock };
        ledger.commit(|connection| {
            match expect_plan(connection, path, layout) {
                Err(Problem::Empty) => header::write(connection, layout)?,
                other => other?,
            }
            connection.execute("UPDATE run SET owner = ?", [owner])?;
            Ok(())
        })?;
        Ok(ledger)
    }

    /// Runs `change` in one synced transaction, however long readers take to let go.
    fn commit(&mut self, mut change: impl FnMut(&Connection) -> Result<(), Problem>) -> Result<(), Problem> {
        loop {
            if self.lock.is_usurped() {
                return Err(Problem::Usurped);
            }
            let mut attempt = || {
                let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Exclusive)?;
                change(&transaction)?;
                Ok::<_, Problem>(transaction.commit()?)
            };
            match attempt() {
                Err(problem) if problem.is_busy() => {
                    warn!("another program keeps {} locked; waiting for it to let go", self.path.display());
                }
                outcome => return outcome,
            }
        }
    }
}

fn expect_plan(connection: &Connection, path: &Path, wanted: &Layout) -> Result<(), Problem> {
    let stored = header::read(connection, path)?;
    if stored.plan() == wanted.plan() {
        return Ok(());
    }
    Err(Problem::OtherPlan { stored: stored.plan().clone(), wanted: wanted.plan().clone() })
}
