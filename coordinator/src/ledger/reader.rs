//! Reads a ledger, even one in use.

use std::path::{Path, PathBuf};
use std::time::Duration;

use nqueens_common::Layout;
use rusqlite::{Connection, OpenFlags};

use super::by_unit::ByUnit;
use super::merge_note::MergeNote;
use super::rows::Cursor;
use super::{LedgerError, Problem, header, journal};
use crate::{Record, Tally};

/// How long a reader waits for a gap between the owner's commits.
const PATIENCE: Duration = Duration::from_secs(60);

/// A pass over a ledger's records, oldest first. It takes no ownership, and never keeps the owner waiting for long.
#[derive(Debug)]
pub struct Reader {
    path: PathBuf,
    connection: Connection,
    layout: Layout,
    cursor: Cursor,
}

impl Reader {
    /// Opens the ledger at `path`, and checks its plan.
    pub fn open(path: &Path) -> Result<Self, LedgerError> {
        let open = || -> Result<Self, Problem> {
            let connection = header::connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY, PATIENCE)?;
            let layout = header::read(&connection, path)?;
            Ok(Self { path: path.to_owned(), connection, layout, cursor: Cursor::default() })
        };
        journal::read_past(path, open).map_err(|problem| problem.at(path))
    }

    /// The ledger's plan and units.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The next intact records, or `None` when there are no more for now. To judge them, use [`Reader::read_into`].
    pub fn next_batch(&mut self) -> Result<Option<Vec<Record>>, LedgerError> {
        let records = self.next_batch_up_to(i64::MAX)?;
        if records.is_none() {
            self.cursor.sum_up_damage(&self.path);
        }
        Ok(records)
    }

    /// Adds the records that have not been read yet to `tally`.
    pub fn read_into(&mut self, tally: &mut Tally) -> Result<(), LedgerError> {
        let note = self.merge_note()?;
        if self.cursor.last_id < note.last_row {
            while let Some(records) = self.next_batch_up_to(note.last_row)? {
                for record in &records {
                    tally.admit(record);
                }
            }
            tally.judge_merged(note.convictions());
        }
        while let Some(records) = self.next_batch()? {
            for record in &records {
                tally.add(record);
            }
        }
        Ok(())
    }

    /// How many of the rows read so far failed their checksums.
    pub fn damaged_rows(&self) -> u64 {
        self.cursor.damaged
    }

    /// The `--verify` of the ledger's last owner.
    pub(crate) fn verify_percent(&self) -> Result<f64, LedgerError> {
        let read = || header::verify_percent(&self.connection);
        journal::read_past(&self.path, read).map_err(|problem| problem.at(&self.path))
    }

    /// Reads and judges the whole ledger.
    pub(crate) fn judge(&mut self) -> Result<Tally, LedgerError> {
        let mut tally = Tally::new(self.layout.clone(), 0.0);
        self.read_into(&mut tally)?;
        Ok(tally)
    }

    /// The id of the last row read so far.
    pub(super) fn last_row(&self) -> i64 {
        self.cursor.last_id
    }

    /// For a second pass over a ledger, whose damaged rows the first has named.
    pub(super) fn silence_damage(&mut self) {
        self.cursor.is_silent = true;
    }

    pub(super) fn next_batch_up_to(&mut self, last_row: i64) -> Result<Option<Vec<Record>>, LedgerError> {
        let run = self.layout.plan().run_id();
        let read = || self.cursor.next(&self.connection, run, &self.path, last_row);
        journal::read_past(&self.path, read).map_err(|problem| problem.at(&self.path))
    }

    /// The intact records among the rows read so far, again.
    pub(super) fn by_unit(&self) -> Result<ByUnit<'_>, LedgerError> {
        ByUnit::index(&self.connection, &self.path, self.layout.plan().run_id(), self.last_row())
    }

    pub(super) fn merge_note(&self) -> Result<MergeNote, LedgerError> {
        let read = || MergeNote::read(&self.connection, self.layout.plan().run_id());
        journal::read_past(&self.path, read).map_err(|problem| problem.at(&self.path))
    }
}
