//! What a merged ledger stores besides its results and doubts.

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use nqueens_common::RunId;
use rusqlite::{Connection, OptionalExtension};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::Problem;
use super::format::checksum;

/// The one row of the table `merged`, as JSON.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct MergeNote {
    /// Each K of the shards I/K that went in, to name the missing ones by.
    pub(crate) shard_counts: BTreeSet<NonZeroU32>,
}

/// The note, of this format or an older one. A ledger that no merge has written to has the default.
pub(super) fn read<T: DeserializeOwned + Default>(connection: &Connection, run: RunId) -> Result<T, Problem> {
    let row = connection.query_one("SELECT note, checksum FROM merged", (), |row| <(String, i64)>::try_from(row));
    match row.optional()? {
        None => Ok(T::default()),
        Some((text, stored)) if stored == checksum(run, &text) => serde_json::from_str(&text).map_err(Problem::damaged),
        Some(_) => Err(Problem::damaged("the note of its merge fails its checksum")),
    }
}

pub(super) fn write(connection: &Connection, run: RunId, note: &MergeNote) -> Result<(), Problem> {
    let note = serde_json::to_string(note).expect("a note is plain data");
    connection.execute("DELETE FROM merged", ())?;
    connection.execute("INSERT INTO merged VALUES (?, ?)", (&note, checksum(run, &note)))?;
    Ok(())
}
