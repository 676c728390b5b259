//! Reads a ledger, even one in use.

use std::mem;
use std::path::Path;

use nqueens_common::{Layout, RunId};
use nqueens_tally::{Effect, Record, Tally};
use tracing::warn;

use super::error::LedgerError;
use super::merge_note::MergeNote;
use super::provenance::Provenance;
use super::view::View;
use super::{by_unit, header, rows, rulings};

/// How many damaged rows the log names.
const NAMED: u64 = 20;

/// A pass over a ledger's results, oldest first. It takes no ownership, and never keeps the owner waiting for long.
#[derive(Debug)]
pub struct Reader {
    view: View,
    layout: Layout,
    run: RunId,
    /// The id of the last row read so far, and how many of those rows failed their checksums.
    pub(crate) last_row: i64,
    pub(crate) damaged_rows: u64,
    /// How many damaged rows the log has reported.
    logged: u64,
    /// The note and the last ruling that a tally has been given.
    pub(crate) note: MergeNote,
    last_ruling: i64,
}

impl Reader {
    /// Opens the ledger at `path`, and checks its plan.
    pub fn open(path: &Path) -> Result<Self, LedgerError> {
        let mut view = View::of(path);
        let layout = view.read(|connection| header::read(connection, path))?;
        let (run, note) = (layout.plan().run_id(), MergeNote::default());
        Ok(Self { view, layout, run, last_row: 0, damaged_rows: 0, logged: 0, note, last_ruling: 0 })
    }

    /// The ledger's plan and units.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The next intact results, or `None` when there are no more for now. To judge them, use [`Reader::judge`].
    pub fn next_batch(&mut self) -> Result<Option<Vec<Record>>, LedgerError> {
        self.next_batch_up_to(i64::MAX)
    }

    /// Gives `tally` what has not been read yet, in the order in which its owner saw it, and shows `visit` each result.
    pub(crate) fn read_into(&mut self, tally: &mut Tally, mut visit: impl FnMut(&Record)) -> Result<(), LedgerError> {
        let (run, known) = (self.run, self.last_ruling);
        let (note, rulings, last_row) = self.view.read(|connection| {
            // One transaction, so that all three are from the same commit.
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
        if self.damaged_rows > self.logged {
            warn!("{}: {} rows in all fail their checksums", self.path().display(), self.damaged_rows);
            self.logged = self.damaged_rows;
        }
        Ok(())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.view.path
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

    /// Keeps damaged rows out of the log, for a ledger that is read twice.
    pub fn silence_damage(&mut self) {
        self.logged = u64::MAX;
    }

    /// The next intact results up to row `end`, or `None` after them. It holds no lock between batches.
    pub(crate) fn next_batch_up_to(&mut self, end: i64) -> Result<Option<Vec<Record>>, LedgerError> {
        let batch = self.view.read(|connection| rows::read(connection, self.run, self.last_row, end))?;
        for (row, unit) in batch.damaged {
            self.damaged_rows += 1;
            if self.logged < NAMED {
                self.logged += 1;
                let (path, unit) = (self.path().display(), unit.map_or("unreadable".into(), |unit| unit.to_string()));
                warn!("{path}: row {row} (unit {unit}) fails its checksum and is ignored; a run counts its unit again");
            }
        }
        Ok((mem::replace(&mut self.last_row, batch.last_row) < batch.last_row).then_some(batch.intact))
    }

    /// Reads the rows so far again, and shows `visit` the intact results of each unit, in the order of the units.
    pub(crate) fn each_unit(&mut self, visit: impl FnMut(&[Record]) -> anyhow::Result<()>) -> anyhow::Result<()> {
        by_unit::each(&mut self.view, self.run, self.last_row, visit)
    }

    pub(crate) fn provenance(&mut self) -> Result<Provenance, LedgerError> {
        self.view.read(|connection| Provenance::read(connection, self.run))
    }
}
