//! Doubts as rows.
//!
//! A damaged result is only counted again, but a lost doubt could let wrong results stand. So the table `run` has a
//! seal over them all, and a ledger whose doubts do not add up to it stops every reader.

use nqueens_common::RunId;
use nqueens_tally::Doubt;
use rusqlite::Connection;

use super::error::Problem;
use super::format::{Cells, checksum};

pub(super) const TABLE: &str = "CREATE TABLE doubts (doubt TEXT NOT NULL, checksum INTEGER NOT NULL)";

/// The seal over the doubts that have these checksums. That over none is not 0, which damage could leave.
pub(super) fn seal(run: RunId, checksums: impl Iterator<Item = i64>) -> i64 {
    checksums.fold(checksum(run, "doubts"), i64::wrapping_add)
}

/// The id of the newest row, or 0.
pub(super) fn last(connection: &Connection) -> Result<i64, Problem> {
    Ok(connection.prepare_cached("SELECT coalesce(max(rowid), 0) FROM doubts")?.query_one((), |row| row.get(0))?)
}

pub(super) fn insert(connection: &Connection, run: RunId, doubt: &Doubt) -> Result<(), Problem> {
    let text = serde_json::to_string(doubt).expect("a doubt is plain data");
    let checksum = checksum(run, &text);
    connection.prepare_cached("INSERT INTO doubts VALUES (?, ?)")?.execute((text, checksum))?;
    // From the old seal and not from the rows, so that a loss stays visible.
    connection.execute("UPDATE run SET seal = ?", [stored_seal(connection)?.wrapping_add(checksum)])?;
    Ok(())
}

/// The doubt in a row and its checksum, if the row is intact.
pub(super) fn decode(run: RunId, row: &impl Cells) -> Option<(Doubt, i64)> {
    let (text, stored) = (row.text(0)?, row.number(1)?);
    Some((serde_json::from_str(text).ok().filter(|_| stored == checksum(run, text))?, stored))
}

/// All of them. Call it in a transaction.
pub(super) fn read(connection: &Connection, run: RunId) -> Result<Vec<Doubt>, Problem> {
    let mut statement = connection.prepare("SELECT doubt, checksum FROM doubts")?;
    let rows = statement.query_map((), |row| Ok(decode(run, row)))?.filter_map(Result::transpose);
    let (doubts, checksums): (Vec<_>, Vec<_>) = rows.collect::<Result<_, _>>()?;
    let is_whole = seal(run, checksums.into_iter()) == stored_seal(connection)?;
    is_whole.then_some(doubts).ok_or_else(|| Problem::damaged("a doubt is missing, or fails its checksum"))
}

fn stored_seal(connection: &Connection) -> Result<i64, Problem> {
    Ok(connection.query_one("SELECT seal FROM run", (), |row| row.get(0))?)
}
