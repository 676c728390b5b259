//! Results as rows, each with a checksum.

use std::path::Path;
use std::time::Duration;

use nqueens_common::{Report, RunId, UnitId, WorkerId};
use rusqlite::{Connection, Row};
use tracing::warn;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::error::Problem;
use crate::record::Record;

/// Rows read under one lock. The owner cannot commit meanwhile, so it is a few milliseconds' worth.
pub(super) const BATCH: u16 = 4096;
/// What [`decode`] reads.
pub(super) const COLUMNS: &str = "id, unit, count, worker, worker_id, attempt, kernel, version, cpu_micros, checksum";
/// How many damaged rows the log names.
const NAMED: u64 = 20;

/// Covers every column but the id, and the run, so that a row copied from another plan's ledger fails too.
fn checksum(run: RunId, record: &Record) -> i64 {
    let report = &record.report;
    let mut bytes = Vec::with_capacity(256);
    bytes.extend(report.unit.0.to_le_bytes());
    bytes.extend(report.count.to_le_bytes());
    bytes.extend(cpu_micros(report).to_le_bytes());
    bytes.extend(record.worker.0.to_le_bytes());
    bytes.push(record.attempt);
    for text in [record.name.as_str(), report.kernel.as_str(), &record.version] {
        bytes.extend(text.as_bytes());
        bytes.push(0);
    }
    xxh3_64_with_seed(&bytes, run.0).cast_signed()
}

fn cpu_micros(report: &Report) -> i64 {
    report.cpu.as_micros() as i64
}

pub(super) fn insert(connection: &Connection, run: RunId, records: &[Record]) -> Result<(), Problem> {
    let mut statement = connection.prepare_cached("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for record in records {
        let report = &record.report;
        statement.execute((
            report.unit.0.cast_signed(),
            report.count.to_string(),
            record.name.as_str(),
            record.worker.0.cast_signed(),
            record.attempt,
            report.kernel.as_str(),
            &record.version,
            cpu_micros(report),
            checksum(run, record),
        ))?;
    }
    Ok(())
}

/// The id of the newest row, or 0.
pub(super) fn last_row(connection: &Connection) -> Result<i64, Problem> {
    Ok(connection.prepare_cached("SELECT coalesce(max(id), 0) FROM results")?.query_one((), |row| row.get(0))?)
}

/// The result in a row, if the row is intact.
pub(super) fn decode(run: RunId, row: &Row<'_>) -> Option<Record> {
    let number = |column| row.get_ref(column).ok()?.as_i64().ok();
    let text = |column| row.get_ref(column).ok()?.as_str().ok();
    let record = Record {
        report: Report {
            unit: UnitId(number(1)?.cast_unsigned()),
            count: text(2)?.parse().ok().filter(|&count| count <= Report::MAX_COUNT)?,
            kernel: text(6)?.parse().ok()?,
            cpu: Duration::from_micros(number(8)?.try_into().ok()?),
        },
        name: text(3)?.parse().ok()?,
        worker: WorkerId(number(4)?.cast_unsigned()),
        attempt: number(5)?.try_into().ok()?,
        version: text(7)?.to_owned(),
    };
    (number(9)? == checksum(run, &record)).then_some(record)
}

/// Reads a ledger's rows in batches, and holds no lock between them.
#[derive(Debug, Default)]
pub(super) struct Cursor {
    pub(super) last_id: i64,
    pub(super) damaged: u64,
    pub(super) is_silent: bool,
    summed_up: u64,
}

impl Cursor {
    /// The next intact results up to row `end`, or `None` after them. Damaged rows are named in the log.
    pub(super) fn next(
        &mut self,
        connection: &Connection,
        run: RunId,
        path: &Path,
        end: i64,
    ) -> Result<Option<Vec<Record>>, Problem> {
        let mut statement = connection
            .prepare_cached(&format!("SELECT {COLUMNS} FROM results WHERE id > ? AND id <= ? ORDER BY id LIMIT ?"))?;
        let mut rows = statement.query((self.last_id, end, BATCH))?;
        let (mut records, first_id) = (Vec::new(), self.last_id);
        while let Some(row) = rows.next()? {
            let id = row.get(0)?;
            if id <= self.last_id {
                return Err(Problem::damaged("its rows are out of order"));
            }
            self.last_id = id;
            match decode(run, row) {
                Some(record) => records.push(record),
                None => self.name_damage(path, row),
            }
        }
        Ok((self.last_id > first_id).then_some(records))
    }

    /// Says how many rows are damaged, if the log has not named them all and has not said so yet.
    pub(super) fn sum_up_damage(&mut self, path: &Path) {
        if self.damaged > self.summed_up.max(NAMED) {
            warn!("{}: {} rows in all fail their checksums", path.display(), self.damaged);
            self.summed_up = self.damaged;
        }
    }

    fn name_damage(&mut self, path: &Path, row: &Row<'_>) {
        self.damaged += 1;
        if self.damaged <= NAMED && !self.is_silent {
            let unit = row.get(1).map_or("unreadable".to_owned(), |unit: i64| unit.to_string());
            warn!(
                "{}: row {} (unit {unit}) fails its checksum and is ignored; a run counts its unit again",
                path.display(),
                self.last_id
            );
        }
    }
}
