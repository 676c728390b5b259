//! Results as rows, each with a checksum.

use std::time::Duration;

use nqueens_common::{Count, Report, RunId, UnitId, WorkerId};
use nqueens_tally::Record;
use rusqlite::{Connection, Row};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::error::Problem;

/// Rows read under one lock. The owner cannot commit meanwhile, so it is a few milliseconds' worth.
pub(super) const BATCH: u16 = 4096;
/// What [`decode`] reads.
pub(super) const COLUMNS: &str = "id, unit, count, worker, worker_id, attempt, kernel, version, cpu_micros, checksum";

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
    // The row's checksum is made before the result's is checked, so that one of them always protects the count.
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

/// Consecutive rows.
#[derive(Default)]
pub(super) struct Batch {
    pub(super) intact: Vec<Record>,
    /// The id of each row that fails its checksum, and its unit if that is readable.
    pub(super) damaged: Vec<(i64, Option<i64>)>,
    pub(super) last_row: i64,
}

/// The next few rows after the id `after`, up to the id `end`.
pub(super) fn read(connection: &Connection, run: RunId, after: i64, end: i64) -> Result<Batch, Problem> {
    let sql = format!("SELECT {COLUMNS} FROM results WHERE id > ? AND id <= ? ORDER BY id LIMIT ?");
    let mut statement = connection.prepare_cached(&sql)?;
    let (mut rows, mut batch) = (statement.query((after, end, BATCH))?, Batch { last_row: after, ..Batch::default() });
    while let Some(row) = rows.next()? {
        let id = row.get(0)?;
        if id <= batch.last_row {
            return Err(Problem::damaged("its rows are out of order"));
        }
        batch.last_row = id;
        match decode(run, row)? {
            Some(record) => batch.intact.push(record),
            None => batch.damaged.push((id, row.get(1).ok())),
        }
    }
    Ok(batch)
}
