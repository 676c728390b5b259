//! Rulings as rows, each with its place among the results.
//!
//! A damaged result is only counted again, but a lost ruling could let wrong results stand. So it stops every reader.

use nqueens_common::RunId;
use nqueens_tally::Ruling;
use rusqlite::Connection;

use super::error::Problem;
use super::{format, rows};

pub(super) const TABLE: &str = "
    CREATE TABLE rulings (
        id INTEGER PRIMARY KEY,
        after_row INTEGER NOT NULL,
        ruling TEXT NOT NULL,
        checksum INTEGER NOT NULL
    );";

/// A ruling, and the last result that was stored before it.
#[derive(Debug)]
pub(super) struct Placed {
    pub(super) id: i64,
    pub(super) after_row: i64,
    pub(super) ruling: Ruling,
}

fn checksum(run: RunId, id: i64, after_row: i64, ruling: &str) -> i64 {
    format::checksum(run, &format!("{id} {after_row} {ruling}"))
}

/// The id of the newest ruling, or 0.
pub(super) fn last(connection: &Connection) -> Result<i64, Problem> {
    Ok(connection.prepare_cached("SELECT coalesce(max(id), 0) FROM rulings")?.query_one((), |row| row.get(0))?)
}

pub(super) fn insert(connection: &Connection, run: RunId, ruling: &Ruling) -> Result<(), Problem> {
    let (id, after_row) = (last(connection)?.saturating_add(1), rows::last_row(connection)?);
    let ruling = serde_json::to_string(ruling).expect("a ruling is plain data");
    let row = (id, after_row, &ruling, checksum(run, id, after_row, &ruling));
    connection.prepare_cached("INSERT INTO rulings VALUES (?, ?, ?, ?)")?.execute(row)?;
    Ok(())
}

/// The rulings that follow the one with the id `known`, oldest first.
pub(super) fn after(connection: &Connection, run: RunId, known: i64) -> Result<Vec<Placed>, Problem> {
    let mut statement =
        connection.prepare("SELECT after_row, ruling, checksum FROM rulings WHERE id > ? ORDER BY id")?;
    let rows = statement.query_map([known], |row| <(i64, String, i64)>::try_from(row))?;
    let place = |(row, id): (rusqlite::Result<(i64, String, i64)>, i64)| match row? {
        (after_row, ruling, stored) if stored == checksum(run, id, after_row, &ruling) => {
            Ok(Placed { id, after_row, ruling: serde_json::from_str(&ruling).map_err(Problem::damaged)? })
        }
        _ => Err(Problem::damaged(format_args!("ruling {id} is missing, or fails its checksum"))),
    };
    rows.zip(known + 1..).map(place).collect()
}
