//! Writes a ledger, and notices when anything else does.

use std::fs::File;
use std::io::ErrorKind;
use std::mem;
use std::path::{Path, PathBuf};
use std::time::Duration;

use nqueens_common::{Layout, RunId};
use nqueens_tally::Entry;
use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use same_file::Handle;
use tracing::warn;

use super::error::{LedgerError, Problem};
use super::lock::Lock;
use super::merge_note::{self, MergeNote};
use super::provenance::{self, CpuModels, Dates, Provenance};
use super::rows::{self, last_row};
use super::snapshot::Snapshot;
use super::view::View;
use super::{doubts, header};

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
    /// The file that was opened. It is an error if `path` no longer names it.
    file: Handle,
    /// The size of the file and the ids of its last result and doubt, after our last commit. None may decrease.
    bytes: u64,
    last_row: i64,
    last_doubt: i64,
    /// How many ids up to `last_row` had no row when we took over.
    missing_rows: i64,
    lock: Lock,
    /// The CPU models to store with the next results.
    pub(crate) cpus: CpuModels,
}

impl Ledger {
    /// Rows in one commit of a merge: a few megabytes, beside which the sync costs little.
    pub(crate) const MERGED_AT_ONCE: usize = 1 << 16;

    /// Takes over the ledger of `layout` at `path`, or makes it. Any other file is refused and left untouched.
    pub fn open(path: &Path, layout: &Layout) -> Result<Self, LedgerError> {
        // Looked at before the lock is made, so that a refusal leaves no file behind.
        match View::of(path).read(|connection| expect_plan(connection, path, layout)) {
            Err(error) if !matches!(*error.problem, Problem::Empty | Problem::Missing | Problem::NoCopy(..)) => {
                Err(error)
            }
            _ => Self::own(path, layout).map_err(|problem| problem.at(path)),
        }
    }

    /// Returns once the entries or results are on the disk. After an error, do not acknowledge them.
    pub fn append(&mut self, entries: &[impl Clone + Into<Entry>]) -> Result<(), LedgerError> {
        let (run, cpus) = (self.run, mem::take(&mut self.cpus));
        let entries: Vec<Entry> = entries.iter().cloned().map(Into::into).collect();
        self.change(|connection| {
            let dates = Dates::up_to_now(connection, run)?;
            insert(connection, run, &entries)?;
            provenance::add_cpus(connection, run, &cpus)?;
            if entries.iter().any(|entry| entry.record().is_some()) { dates.write(connection, run) } else { Ok(()) }
        })
    }

    /// As [`Ledger::append`], for a merge. The results keep the dates that they came with.
    pub(crate) fn append_merged(
        &mut self,
        entries: &[Entry],
        note: &MergeNote,
        from: &Provenance,
    ) -> Result<(), LedgerError> {
        let run = self.run;
        self.change(|connection| {
            insert(connection, run, entries)?;
            provenance::add_cpus(connection, run, &from.cpus)?;
            from.dates.unwrap_or_default().write(connection, run)?;
            merge_note::write(connection, run, note)
        })
    }

    /// Stores `--verify`, so that readers give no count until `percent` of the units are confirmed.
    pub(crate) fn require_verification(&mut self, percent: f64) -> Result<(), LedgerError> {
        // Where nothing changes, nothing is synced.
        let sql = "UPDATE run SET verify_percent = ?1 WHERE verify_percent != ?1";
        self.change(|connection| Ok(connection.execute(sql, [percent]).map(drop)?))
    }

    /// Makes the quick checks of a commit, between commits.
    pub(crate) fn check(&mut self) -> Result<(), LedgerError> {
        self.change(|_| Ok(()))
    }

    /// Copies the file, unless another has taken its place.
    pub(crate) fn snapshot(&mut self) -> Result<Snapshot, LedgerError> {
        let snapshot = Snapshot::of(&self.path, self.run).map_err(|problem| problem.at(&self.path));
        self.check().and(snapshot)
    }

    /// Counts the rows too. A copy that lands in the middle of a commit can leave a gap before the last row.
    pub(crate) fn check_every_row(&mut self) -> Result<(), LedgerError> {
        let known = self.missing_rows;
        self.change(|connection| if missing_rows(connection)? > known { Err(Problem::Overwritten) } else { Ok(()) })
    }

    /// Commits `change`, unless another process has taken the ledger over or has tampered with it.
    fn change(&mut self, mut change: impl FnMut(&Connection) -> Result<(), Problem>) -> Result<(), LedgerError> {
        let (owner, stored_up_to, doubted_up_to) = (self.owner, self.last_row, self.last_doubt);
        let as_owner = |connection: &Connection| {
            if last_row(connection)? < stored_up_to {
                return Err(Problem::Overwritten);
            }
            if connection.query_one("SELECT owner FROM run", (), |row| row.get::<_, i64>(0))? != owner {
                return Err(Problem::Usurped);
            }
            if doubts::last(connection)? < doubted_up_to {
                return Err(Problem::Overwritten);
            }
            change(connection)
        };
        self.commit(as_owner).map_err(|problem| problem.at(&self.path))
    }

    fn own(path: &Path, layout: &Layout) -> Result<Self, Problem> {
        let owner = getrandom::u64().map_err(std::io::Error::other)?.cast_signed();
        let lock = Lock::take(path, owner)?;
        let file = Handle::from_file(File::options().append(true).create(true).open(path)?)?;
        let connection = header::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE, PATIENCE)?;
        // The write-ahead log needs shared memory, which network file systems lack.
        connection.execute_batch("PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")?;
        // New rows could get lost in a damaged tree.
        header::check_pages(&connection, "1")?;

        let mut ledger = Self {
            path: path.to_owned(),
            connection,
            run: layout.plan().run_id(),
            owner,
            file,
            bytes: 0,
            last_row: 0,
            last_doubt: 0,
            missing_rows: 0,
            lock,
            cpus: CpuModels::new(),
        };
        ledger.missing_rows = ledger.commit(|connection| {
            match expect_plan(connection, path, layout) {
                Err(Problem::Empty) => header::write(connection, layout)?,
                other => other?,
            }
            header::migrate(connection, layout.plan())?;
            connection.execute("UPDATE run SET owner = ?", [owner])?;
            missing_rows(connection)
        })?;
        Ok(ledger)
    }

    /// Runs `change` in one synced transaction, however long readers keep the file locked.
    fn commit<T>(&mut self, mut change: impl FnMut(&Connection) -> Result<T, Problem>) -> Result<T, Problem> {
        loop {
            self.check_file()?;
            let mut attempt = || {
                let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Exclusive)?;
                let outcome = (change(&transaction)?, last_row(&transaction)?, doubts::last(&transaction)?);
                transaction.commit()?;
                Ok::<_, Problem>(outcome)
            };
            let outcome = attempt();
            // If the file was taken over or replaced meanwhile, that is the error, whether the commit failed or not.
            self.bytes = self.check_file()?;
            match outcome {
                Ok((value, last_row, last_doubt)) => {
                    (self.last_row, self.last_doubt) = (last_row, last_doubt);
                    return Ok(value);
                }
                Err(problem) if problem.is_busy() => {
                    warn!("another program keeps {} locked; waiting for it to let go", self.path.display());
                }
                Err(problem) => return Err(problem),
            }
        }
    }

    /// Returns the file's size. Call it outside transactions only: closing any handle of a file drops SQLite's locks.
    fn check_file(&self) -> Result<u64, Problem> {
        if let Some(new_owner) = self.lock.new_owner() {
            return Err(Problem::TakenOver(new_owner));
        }
        let file = match Handle::from_path(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Err(Problem::Gone),
            file => file?,
        };
        let bytes = file.as_file().metadata()?.len();
        if file == self.file && bytes >= self.bytes { Ok(bytes) } else { Err(Problem::Overwritten) }
    }
}

fn insert(connection: &Connection, run: RunId, entries: &[Entry]) -> Result<(), Problem> {
    entries.iter().try_for_each(|entry| match entry {
        Entry::Result(record) => rows::store(connection, run, None, record),
        Entry::Doubt(doubt) => doubts::insert(connection, run, doubt),
    })
}

fn missing_rows(connection: &Connection) -> Result<i64, Problem> {
    let rows: i64 = connection.query_one("SELECT count(*) FROM results", (), |row| row.get(0))?;
    Ok(last_row(connection)?.saturating_sub(rows))
}

fn expect_plan(connection: &Connection, path: &Path, wanted: &Layout) -> Result<(), Problem> {
    let stored = header::read(connection, path)?;
    if stored.plan() == wanted.plan() {
        return Ok(());
    }
    Err(Problem::OtherPlan { stored: stored.plan().clone(), wanted: wanted.plan().clone() })
}
