//! What a merged ledger stores besides its results.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

use nqueens_common::{Count, RunId, UnitId, WorkerId};
use nqueens_tally::{Fault, Findings, LostKernels, Tally};
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use super::error::Problem;
use super::format::checksum;
use super::{rows, rulings};

/// The one row of the table `merged`, as JSON. A ledger that no merge has written to has the default.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct MergeNote {
    /// The rows up to this one came in no meaningful order, so they are judged together and not one by one.
    pub(crate) last_row: i64,
    /// The findings include the rulings up to this one.
    #[serde(default)]
    pub(crate) last_ruling: i64,
    /// Each K of the shards I/K that went in, to name the missing ones by.
    pub(crate) shard_counts: BTreeSet<NonZeroU32>,
    #[serde(default)]
    pub(crate) findings: Findings,
    /// A note of format 1 has these three in place of the findings.
    #[serde(default, skip_serializing)]
    faulty: BTreeMap<WorkerId, LostDispute>,
    #[serde(default, skip_serializing)]
    void_kernels: BTreeMap<WorkerId, LostKernels>,
    #[serde(default, skip_serializing)]
    buggy_kernels: LostKernels,
}

#[derive(Debug, PartialEq, Deserialize)]
struct LostDispute {
    unit: UnitId,
    claimed: Count,
    agreed: Count,
}

impl MergeNote {
    pub(super) fn read(connection: &Connection, run: RunId) -> Result<Self, Problem> {
        let row: Option<(String, i64)> =
            connection.query_one("SELECT note, checksum FROM merged", (), |row| row.try_into()).optional()?;
        let Some((text, stored)) = row else { return Ok(Self::default()) };
        if stored != checksum(run, &text) {
            return Err(Problem::damaged("the note of its merge fails its checksum"));
        }
        let mut note: Self = serde_json::from_str(&text).map_err(Problem::damaged)?;
        note.findings.void_kernels.append(&mut note.void_kernels);
        note.findings.buggy_kernels.append(&mut note.buggy_kernels);
        Ok(note)
    }

    /// Judges `tally`, which has admitted the rows that the note covers.
    pub(super) fn judge(&self, tally: &mut Tally) {
        for (&worker, &LostDispute { unit, claimed, agreed }) in &self.faulty {
            tally.convict_worker(worker, Fault::Outvoted { unit, claimed, agreed });
        }
        self.findings.uphold(tally);
    }

    /// Stores the note, to cover every row that the ledger has now.
    pub(super) fn write(&mut self, connection: &Connection, run: RunId) -> Result<(), Problem> {
        (self.last_row, self.last_ruling) = (rows::last_row(connection)?, rulings::last(connection)?);
        let note = serde_json::to_string(self).expect("a note is plain data");
        connection.execute("DELETE FROM merged", ())?;
        connection.execute("INSERT INTO merged VALUES (?, ?)", (&note, checksum(run, &note)))?;
        Ok(())
    }
}
