//! What a merged ledger has to know beyond its results.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

use nqueens_common::{Count, RunId, UnitId, WorkerId};
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::error::Problem;
use super::rows;
use crate::tally::Tally;
use crate::tally::worker::Fault;

/// The one row of the table `merged`, as JSON. A ledger that no merge has written to has the default.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct MergeNote {
    /// The rows up to this one came in no meaningful order, so they are judged together and not one by one.
    pub(crate) last_row: i64,
    /// Each K of the shards I/K that went in, to name the missing ones by.
    pub(crate) shard_counts: BTreeSet<NonZeroU32>,
    /// By worker id. Mixed with other results, the ones that convicted a worker might no longer do so.
    faulty: BTreeMap<u64, LostDispute>,
}

#[derive(Debug, Serialize, Deserialize)]
struct LostDispute {
    unit: u64,
    claimed: Count,
    agreed: Count,
}

fn checksum(run: RunId, note: &str) -> i64 {
    xxh3_64_with_seed(note.as_bytes(), run.0).cast_signed()
}

impl MergeNote {
    pub(super) fn read(connection: &Connection, run: RunId) -> Result<Self, Problem> {
        let row: Option<(String, i64)> =
            connection.query_one("SELECT note, checksum FROM merged", (), |row| row.try_into()).optional()?;
        match row {
            None => Ok(Self::default()),
            Some((note, stored)) if stored == checksum(run, &note) => {
                serde_json::from_str(&note).map_err(Problem::damaged)
            }
            Some(_) => Err(Problem::damaged("the note of its merge fails its checksum")),
        }
    }

    /// Stores the note, to cover every row that the ledger has now.
    pub(super) fn write(&mut self, connection: &Connection, run: RunId) -> Result<(), Problem> {
        self.last_row = rows::last_row(connection)?;
        let note = serde_json::to_string(self).expect("a note is plain data");
        connection.execute("DELETE FROM merged", ())?;
        connection.execute("INSERT INTO merged VALUES (?, ?)", (&note, checksum(run, &note)))?;
        Ok(())
    }

    pub(crate) fn convictions(&self) -> impl Iterator<Item = (WorkerId, Fault)> {
        self.faulty.iter().map(|(&worker, &LostDispute { unit, claimed, agreed })| {
            (WorkerId(worker), Fault { unit: UnitId(unit), claimed, agreed })
        })
    }

    pub(crate) fn uphold_convictions_of(&mut self, tally: &Tally) {
        for (worker, Fault { unit, claimed, agreed }) in tally.convictions() {
            self.faulty.entry(worker.0).or_insert(LostDispute { unit: unit.0, claimed, agreed });
        }
    }
}
