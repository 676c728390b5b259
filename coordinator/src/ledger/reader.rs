//! Reads a ledger, even one in use.

use std::path::{Path, PathBuf};
use std::time::Duration;

use nqueens_common::Layout;
use rusqlite::Connection;

use super::rows::Cursor;
use super::{LedgerError, Problem, header};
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
            let connection = header::connect(path, PATIENCE)?;
            connection.pragma_update(None, "query_only", true)?;
            let layout = header::read(&connection, path)?;
            Ok(Self { path: path.to_owned(), connection, layout, cursor: Cursor::default() })
        };
        open().map_err(|problem| problem.at(path))
    }

    /// The ledger's plan and units.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The next intact records, or `None` when there are no more for now.
    pub fn next_batch(&mut self) -> Result<Option<Vec<Record>>, LedgerError> {
        let run = self.layout.plan().run_id();
        self.cursor.next(&self.connection, run, &self.path).map_err(|problem| problem.at(&self.path))
    }

    /// Adds the records that have not been read yet to `tally`.
    pub fn read_into(&mut self, tally: &mut Tally) -> Result<(), LedgerError> {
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
}
