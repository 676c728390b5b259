//! Results as rows, each with a checksum.

use std::time::Duration;

use nqueens_common::{Author, Count, Report, RunId, UnitId, WorkerId};
use nqueens_tally::Record;
use rusqlite::Connection;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::error::Problem;
use super::format::Cells;

/// Rows read under one lock. The owner cannot commit meanwhile, so it is a few milliseconds' worth.
pub(super) const BATCH: u16 = 4096;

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
    /// Formats 1 and 2 lack the column.
    machine: Option<&'a str>,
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
        for text in [self.name, self.kernel, self.version].into_iter().chain(self.machine) {
            bytes.extend(text.as_bytes());
            bytes.push(0);
        }
        xxh3_64_with_seed(&bytes, run.0).cast_signed()
    }
}

/// Adds a row, or replaces the one with the id `row`.
pub(super) fn store(connection: &Connection, run: RunId, row: Option<i64>, record: &Record) -> Result<(), Problem> {
    let report = &record.report;
    let columns = Columns {
        unit: report.unit.0.cast_signed(),
        count: report.count,
        name: record.author.name.as_str(),
        worker: record.author.id.0.cast_signed(),
        attempt: record.attempt,
        kernel: report.kernel.as_str(),
        version: &record.version,
        cpu_micros: report.cpu.as_micros() as i64,
        machine: record.author.machine.as_ref().map(|machine| machine.as_str()),
    };
    // The row's checksum is made before the result's is checked, so that one of them always protects the count.
    let checksum = columns.checksum(run);
    if !report.is_intact() {
        return Err(Problem::ChangedInMemory);
    }
    let Columns { unit, count, name, worker, attempt, kernel, version, cpu_micros, machine } = columns;
    let row = (row, unit, count.to_string(), name, worker, attempt, kernel, version, cpu_micros, checksum, machine);
    connection
        .prepare_cached("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
        .execute(row)?;
    Ok(())
}

/// The id of the newest row, or 0.
pub(super) fn last_row(connection: &Connection) -> Result<i64, Problem> {
    Ok(connection.prepare_cached("SELECT coalesce(max(id), 0) FROM results")?.query_one((), |row| row.get(0))?)
}

/// The result in a row, if the row is intact.
pub(super) fn decode(run: RunId, row: &impl Cells) -> Result<Option<Record>, Problem> {
    let (number, text) = (|column| row.number(column), |column| row.text(column));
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
            machine: text(10),
        };
        let (id, name) = (WorkerId(columns.worker.cast_unsigned()), columns.name.parse().ok()?);
        let author = Author { id, name, machine: columns.machine.map(str::parse).transpose().ok()? };
        let cpu = Duration::from_micros(columns.cpu_micros.try_into().ok()?);
        (number(9)? == columns.checksum(run)).then_some((columns, author, cpu))
    };
    let Some((columns, author, cpu)) = intact() else { return Ok(None) };
    let kernel = columns.kernel.parse().map_err(|_| Problem::Kernel(columns.kernel.chars().take(40).collect()))?;
    Ok(Some(Record {
        report: Report::new(UnitId(columns.unit.cast_unsigned()), columns.count, kernel, cpu),
        author,
        version: columns.version.to_owned(),
        attempt: columns.attempt,
    }))
}

/// Consecutive rows.
#[derive(Default)]
pub(super) struct Batch {
    /// Each after its id.
    pub(super) intact: Vec<(i64, Record)>,
    /// The id of each row that fails its checksum, and its unit if that is readable.
    pub(super) damaged: Vec<(i64, Option<i64>)>,
    pub(super) last_row: i64,
}

/// The next few rows after the id `after`, up to the id `end`.
pub(super) fn read(connection: &Connection, run: RunId, after: i64, end: i64) -> Result<Batch, Problem> {
    let mut statement =
        connection.prepare_cached("SELECT * FROM results WHERE id > ? AND id <= ? ORDER BY id LIMIT ?")?;
    let (mut rows, mut batch) = (statement.query((after, end, BATCH))?, Batch { last_row: after, ..Batch::default() });
    while let Some(row) = rows.next()? {
        let id = row.get(0)?;
        if id <= batch.last_row {
            return Err(Problem::damaged("its rows are out of order"));
        }
        batch.last_row = id;
        match decode(run, row)? {
            Some(record) => batch.intact.push((id, record)),
            None => batch.damaged.push((id, row.get(1).ok())),
        }
    }
    Ok(batch)
}

/// Shows `visit` the id and the result of every intact row. No query is open meanwhile, so it may change the row.
pub(super) fn each(
    connection: &Connection,
    run: RunId,
    mut visit: impl FnMut(i64, Record) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let mut after = 0;
    loop {
        let batch = read(connection, run, after, i64::MAX)?;
        batch.intact.into_iter().try_for_each(|(row, record)| visit(row, record))?;
        if std::mem::replace(&mut after, batch.last_row) == batch.last_row {
            return Ok(());
        }
    }
}
