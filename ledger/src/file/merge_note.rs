//! What a merged ledger has to know beyond its results.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

use nqueens_common::{Count, KernelName, RunId, UnitId, WorkerId};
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
    /// By worker id: the kernels on which its results are void. Release 0.1.0 wrote neither this nor the next.
    #[serde(default)]
    void_kernels: BTreeMap<u64, LostKernels>,
    #[serde(default)]
    buggy_kernels: LostKernels,
}

/// The names of kernels, each with a unit in which it lost a dispute.
type LostKernels = BTreeMap<String, u64>;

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

    /// Takes down what the disputes of `tally` have shown.
    pub(crate) fn note_findings_of(&mut self, tally: &Tally) {
        let named = |(kernel, unit): (&KernelName, &UnitId)| (kernel.to_string(), unit.0);
        self.buggy_kernels.extend(tally.buggy_kernels().iter().map(named));
        for worker in tally.workers() {
            if let Some(Fault { unit, claimed, agreed }) = worker.fault {
                self.faulty.entry(worker.id.0).or_insert(LostDispute { unit: unit.0, claimed, agreed });
            } else if !worker.void_kernels.is_empty() {
                self.void_kernels.entry(worker.id.0).or_default().extend(worker.void_kernels.iter().map(named));
            }
        }
    }

    /// Upholds those findings in `tally`, and then decides the disputes that [`Tally::admit`] left open. A merge
    /// judges this way, so that the order of its inputs decides nothing.
    pub(crate) fn judge(&self, tally: &mut Tally) {
        let parsed = |(kernel, &unit): (&String, &u64)| Some((kernel.parse().ok()?, UnitId(unit)));
        for (kernel, unit) in self.buggy_kernels.iter().filter_map(parsed) {
            tally.note_buggy_kernel(kernel, unit);
        }
        for (&id, &LostDispute { unit, claimed, agreed }) in &self.faulty {
            if let Some(worker) = tally.worker_mut(WorkerId(id)) {
                worker.fault.get_or_insert(Fault { unit: UnitId(unit), claimed, agreed });
            }
        }
        for (&id, kernels) in &self.void_kernels {
            if let Some(worker) = tally.worker_mut(WorkerId(id)) {
                worker.void_kernels.extend(kernels.iter().filter_map(parsed));
            }
        }
        tally.decide_disputes();
    }
}
