//! Results as rows, each with a checksum.

use std::path::Path;
use std::time::Duration;

use nqueens_common::{Count, Report, RunId, UnitId, WorkerId};
use nqueens_tally::Record;
use rusqlite::{Connection, Row};
use tracing::warn;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::error::Problem;

/// Rows read under one lock. The owner cannot commit meanwhile, so it is a few milliseconds' worth.
pub(super) const BATCH: u16 = 4096;
/// What [`decode`] reads.
pub(super) const COLUMNS: &str = "id, unit, count, worker, worker_id, attempt, kernel, version, cpu_micros, checksum";
/// How many damaged rows the log names.
const NAMED: u64 = 20;

/// A result's columns as they are stored.
struct Columns<'a> {
    unit: i64,
    count: Count,
    name: &'a str,
    worker: i64,
    attempt: u8,
    kernel: &'a str,
    version: &'a str,
    cpu_micros: i64,
}

impl Columns<'_> {
    /// Covers the run too, so that a row copied from another plan's ledger fails.
    fn checksum(&self, run: RunId) -> i64 {
        let mut bytes = Vec::with_capacity(256);
        bytes.extend(self.unit.to_le_bytes());
        bytes.extend(self.count.to_le_bytes());
        bytes.extend(self.cpu_micros.to_le_bytes());
        bytes.extend(self.worker.to_le_bytes());
        bytes.push(self.attempt);
        for text in [self.name, self.kernel, self.version] {
            bytes.extend(text.as_bytes());
            bytes.push(0);
        }
        xxh3_64_with_seed(&bytes, run.0).cast_signed()
    }
}

pub(super) fn insert(connection: &Connection, run: RunId, record: &Record) -> Result<(), Problem> {
    let report = &record.report;
    let columns = Columns {
        unit: report.unit.0.cast_signed(),
        count: report.count,
        name: record.name.as_str(),
        worker: record.worker.0.cast_signed(),
        attempt: record.attempt,
        kernel: report.kernel.as_str(),
        version: &record.version,
        cpu_micros: report.cpu.as_micros() as i64,
    };
    // The row's checksum takes over from the result's, with no gap between them.
    let checksum = columns.checksum(run);
    if !report.is_intact() {
        return Err(Problem::ChangedInMemory);
    }
    let Columns { unit, count, name, worker, attempt, kernel, version, cpu_micros } = columns;
    let row = (unit, count.to_string(), name, worker, attempt, kernel, version, cpu_micros, checksum);
    connection.prepare_cached("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(row)?;
    Ok(())
}

/// The id of the newest row, or 0.
pub(super) fn last_row(connection: &Connection) -> Result<i64, Problem> {
    Ok(connection.prepare_cached("SELECT coalesce(max(id), 0) FROM results")?.query_one((), |row| row.get(0))?)
}

/// The result in a row, if the row is intact.
pub(super) fn decode(run: RunId, row: &Row<'_>) -> Result<Option<Record>, Problem> {
    let number = |column| row.get_ref(column).ok()?.as_i64().ok();
    let text = |column| row.get_ref(column).ok()?.as_str().ok();
    let intact = || {
        let columns = Columns {
            unit: number(1)?,
            count: text(2)?.parse().ok().filter(|&count| count <= Report::MAX_COUNT)?,
            name: text(3)?,
            worker: number(4)?,
            attempt: number(5)?.try_into().ok()?,
            kernel: text(6)?,
            version: text(7)?,
            cpu_micros: number(8)?,
        };
        let (name, cpu) = (columns.name.parse().ok()?, Duration::from_micros(columns.cpu_micros.try_into().ok()?));
        (number(9)? == columns.checksum(run)).then_some((columns, name, cpu))
    };
    let Some((columns, name, cpu)) = intact() else { return Ok(None) };
    let kernel = columns.kernel.parse().map_err(|_| Problem::Kernel(columns.kernel.chars().take(40).collect()))?;
    Ok(Some(Record {
        report: Report::new(UnitId(columns.unit.cast_unsigned()), columns.count, kernel, cpu),
        worker: WorkerId(columns.worker.cast_unsigned()),
        name,
        version: columns.version.to_owned(),
        attempt: columns.attempt,
    }))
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
            match decode(run, row)? {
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
