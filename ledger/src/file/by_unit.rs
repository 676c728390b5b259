//! Reads a ledger's results in the order of their units.
//!
//! SQLite could sort them, but would keep the owner from committing until the last one had been read.

use std::collections::VecDeque;

use nqueens_common::RunId;
use nqueens_tally::Record;
use rusqlite::{Connection, OptionalExtension};

use super::error::{LedgerError, Problem};
use super::rows::{self, BATCH, COLUMNS};
use super::view::View;

/// A pass over a ledger that keeps 16 bytes for each row, and holds no lock between calls.
pub(crate) struct ByUnit<'a> {
    view: &'a mut View,
    run: RunId,
    /// The unit and the id of each row that is still to be read, sorted.
    places: VecDeque<(i64, i64)>,
}

impl<'a> ByUnit<'a> {
    pub(super) fn index(view: &'a mut View, run: RunId, last_row: i64) -> Result<Self, LedgerError> {
        let mut places = view.read(|connection| places(connection, last_row))?;
        places.sort_unstable();
        Ok(Self { view, run, places: places.into() })
    }

    /// All the intact results of the next few units, or `None` at the end. Those of one unit come oldest first.
    pub(crate) fn next_batch(&mut self) -> Result<Option<Vec<Record>>, LedgerError> {
        let Some(&(last_unit, _)) = self.places.get(BATCH.into()).or(self.places.back()) else { return Ok(None) };
        let length = self.places.partition_point(|&(unit, _)| unit <= last_unit);
        let ids: Vec<_> = self.places.drain(..length).map(|(_, id)| id).collect();
        self.view.read(|connection| fetch(connection, self.run, &ids)).map(Some)
    }
}

fn places(connection: &Connection, last_row: i64) -> Result<Vec<(i64, i64)>, Problem> {
    let mut statement = connection.prepare(
        "SELECT unit, id FROM results WHERE id > ? AND id <= ? AND typeof(unit) = 'integer' ORDER BY id LIMIT ?",
    )?;
    let mut places: Vec<(i64, i64)> = Vec::new();
    let mut last_id = 0;
    loop {
        for place in statement.query_map((last_id, last_row, BATCH), |row| row.try_into())? {
            places.push(place?);
        }
        match places.last() {
            Some(&(_, id)) if id > last_id => last_id = id,
            _ => return Ok(places),
        }
    }
}

fn fetch(connection: &Connection, run: RunId, ids: &[i64]) -> Result<Vec<Record>, Problem> {
    // One lock for the batch, not one for each row.
    let transaction = connection.unchecked_transaction()?;
    let mut statement = transaction.prepare_cached(&format!("SELECT {COLUMNS} FROM results WHERE id = ?"))?;
    let mut records = Vec::new();
    for id in ids {
        let row = statement.query_one([id], |row| Ok(rows::decode(run, row))).optional()?;
        records.extend(row.ok_or_else(|| Problem::damaged(format_args!("row {id} cannot be found again")))??);
    }
    Ok(records)
}
