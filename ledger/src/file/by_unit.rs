//! Reads a ledger's results in the order of their units.
//!
//! SQLite could sort them, but would keep the owner from committing until the last one had been read.

use nqueens_common::RunId;
use nqueens_tally::Record;
use rusqlite::{Connection, OptionalExtension};

use super::error::Problem;
use super::rows::{self, BATCH};
use super::view::View;

/// Shows `visit` the intact results of each unit, oldest first, among the rows up to `last_row`. It keeps 16 bytes for
/// each row, and holds no lock during a visit.
pub(super) fn each(
    view: &mut View,
    run: RunId,
    last_row: i64,
    mut visit: impl FnMut(&mut [Record]) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut places = view.read(|connection| places(connection, last_row))?;
    places.sort_unstable();
    let mut rest = &places[..];
    while let Some(&(last_unit, _)) = rest.get(usize::from(BATCH)).or(rest.last()) {
        let batch;
        (batch, rest) = rest.split_at(rest.partition_point(|&(unit, _)| unit <= last_unit));
        let mut records = view.read(|connection| fetch(connection, run, batch))?;
        records.chunk_by_mut(|one, next| one.report.unit == next.report.unit).try_for_each(&mut visit)?;
    }
    Ok(())
}

/// The unit and the id of each row.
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

fn fetch(connection: &Connection, run: RunId, places: &[(i64, i64)]) -> Result<Vec<Record>, Problem> {
    // One lock for the batch, not one for each row.
    let transaction = connection.unchecked_transaction()?;
    let mut statement = transaction.prepare_cached("SELECT * FROM results WHERE id = ?")?;
    let mut records = Vec::new();
    for (_, id) in places {
        let row = statement.query_one([id], |row| Ok(rows::decode(run, row))).optional()?;
        records.extend(row.ok_or_else(|| Problem::damaged(format_args!("row {id} cannot be found again")))??);
    }
    Ok(records)
}
