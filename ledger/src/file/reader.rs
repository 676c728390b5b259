//! Reads a ledger, even one in use.

use std::path::Path;

use nqueens_common::Layout;
use nqueens_tally::{Effect, Record, Tally};

use super::by_unit::ByUnit;
use super::error::LedgerError;
use super::header;
use super::merge_note::MergeNote;
use super::provenance::Provenance;
use super::rows::{self, Cursor};
use super::rulings;
use super::view::View;

/// A pass over a ledger's results, oldest first. It takes no ownership, and never keeps the owner waiting for long.
#[derive(Debug)]
pub struct Reader {
    view: View,
    layout: Layout,
    cursor: Cursor,
    /// The note and the last ruling that a tally has been given.
    note: MergeNote,
    last_ruling: i64,
}

impl Reader {
    /// Opens the ledger at `path`, and checks its plan.
    pub fn open(path: &Path) -> Result<Self, LedgerError> {
        let mut view = View::of(path);
        let layout = view.read(|connection| header::read(connection, path))?;
        Ok(Self { view, layout, cursor: Cursor::default(), note: MergeNote::default(), last_ruling: 0 })
    }

    /// The ledger's plan and units.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The next intact results, or `None` when there are no more for now. To judge them, use [`Reader::judge`].
    pub fn next_batch(&mut self) -> Result<Option<Vec<Record>>, LedgerError> {
        let records = self.next_batch_up_to(i64::MAX)?;
        if records.is_none() {
            self.cursor.sum_up_damage(self.view.path());
        }
        Ok(records)
    }

    /// Gives `tally` what has not been read yet, in the order in which its owner saw it, and shows `visit` each result.
    pub(crate) fn read_into(&mut self, tally: &mut Tally, mut visit: impl FnMut(&Record)) -> Result<(), LedgerError> {
        let (run, known) = (self.layout.plan().run_id(), self.last_ruling);
        let (note, rulings, last_row) = self.view.read(|connection| {
            // One view of all three, however busy the owner is.
            let connection = connection.unchecked_transaction()?;
            let rulings =
                if header::has_rulings(&connection)? { rulings::after(&connection, run, known)? } else { Vec::new() };
            Ok((MergeNote::read(&connection, run)?, rulings, rows::last_row(&connection)?))
        })?;
        let mut read_up_to = |reader: &mut Self, row, tally: &mut Tally, take: fn(&mut Tally, &Record) -> Effect| {
            while let Some(records) = reader.next_batch_up_to(row)? {
                for record in &records {
                    take(tally, record);
                    visit(record);
                }
            }
            Ok::<_, LedgerError>(())
        };
        if note != self.note {
            read_up_to(self, note.last_row, tally, Tally::admit)?;
            note.judge(tally);
            self.note = note;
        }
        for placed in rulings {
            if placed.id > self.note.last_ruling {
                read_up_to(self, placed.after_row, tally, Tally::apply)?;
                tally.rule(&placed.ruling);
            }
            self.last_ruling = placed.id;
        }
        read_up_to(self, last_row, tally, Tally::apply)?;
        self.cursor.sum_up_damage(self.view.path());
        Ok(())
    }

    /// How many of the rows read so far failed their checksums.
    pub fn damaged_rows(&self) -> u64 {
        self.cursor.damaged
    }

    /// The ledger's `--verify`.
    pub(crate) fn verify_percent(&mut self) -> Result<f64, LedgerError> {
        self.view.read(header::verify_percent)
    }

    /// Reads and judges the whole ledger.
    pub fn judge(&mut self) -> Result<Tally, LedgerError> {
        let mut tally = Tally::new(self.layout.clone(), self.verify_percent()?);
        self.read_into(&mut tally, |_| {})?;
        Ok(tally)
    }

    /// The id of the last row read so far.
    pub(crate) fn last_row(&self) -> i64 {
        self.cursor.last_id
    }

    /// For a second pass over a ledger, whose damaged rows the first has named.
    pub fn silence_damage(&mut self) {
        self.cursor.is_silent = true;
    }

    pub(crate) fn next_batch_up_to(&mut self, last_row: i64) -> Result<Option<Vec<Record>>, LedgerError> {
        let (run, path) = (self.layout.plan().run_id(), self.view.path().to_owned());
        self.view.read(|connection| self.cursor.next(connection, run, &path, last_row))
    }

    /// The intact results among the rows read so far, again.
    pub(crate) fn by_unit(&mut self) -> Result<ByUnit<'_>, LedgerError> {
        ByUnit::index(&mut self.view, self.layout.plan().run_id(), self.cursor.last_id)
    }

    pub(crate) fn provenance(&mut self) -> Result<Provenance, LedgerError> {
        self.view.read(|connection| Provenance::read(connection, self.layout.plan().run_id()))
    }

    /// The note of the merge, as it was last read.
    pub(crate) fn merge_note(&self) -> &MergeNote {
        &self.note
    }
}
