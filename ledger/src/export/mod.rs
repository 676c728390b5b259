//! Writes a ledger's results out for others to check.

mod evidence;
mod table;
pub(crate) mod unit_row;

use std::array;
use std::io::{self, Write};
use std::path::Path;

use nqueens_tally::{Record, Tally};
use tracing::{info, warn};

pub use self::table::ExportFormat;
pub(crate) use self::table::digits;
use self::table::{Cell, Table};
use crate::chunks::{Chunks, NoChunks};
use crate::file::error::LedgerError;
use crate::file::reader::Reader;

/// Why an export is missing or cut short.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// The ledger cannot be read.
    #[error(transparent)]
    Ledger(#[from] LedgerError),
    /// Its results do not add up to chunks.
    #[error(transparent)]
    NoChunks(#[from] NoChunks),
    /// The output refused.
    #[error("cannot write the export")]
    Write(#[from] io::Error),
}

/// Writes one row for each unit that has a result, in order. Of a finished ledger, the counts add up to the total.
pub fn export_units(ledger: &Path, format: ExportFormat, output: impl Write) -> Result<(), ExportError> {
    let mut reader = Reader::open(ledger)?;
    let tally = reader.judge()?;
    let plan = tally.layout().plan().to_string();
    let mut table = Table::begin(output, format, unit_row::COLUMNS)?;
    each_unit(&mut reader, &tally, |results| table.row(unit_row::cells(&plan, &tally, results)))?;
    table.finish()?;
    qualify_total(&tally);
    Ok(())
}

/// Writes the CSV of [`export_units`] with one more column, a checksum, and shows `visit` the results of each row.
pub(crate) fn write_checked_units(
    reader: &mut Reader,
    tally: &Tally,
    output: impl Write,
    mut visit: impl FnMut(&[&Record]),
) -> Result<(), ExportError> {
    let (plan, run) = (tally.layout().plan().to_string(), tally.layout().plan().run_id());
    let columns: [_; unit_row::COLUMNS.len() + 1] =
        array::from_fn(|index| *unit_row::COLUMNS.get(index).unwrap_or(&"checksum"));
    let mut table = Table::begin(output, ExportFormat::Csv, columns)?;
    each_unit(reader, tally, |results| {
        visit(&unit_row::without_copies(results));
        let unit = results[0].report.unit;
        let checksum = tally.verdict(unit).count().map(|count| unit_row::checksum(run, unit, count).into());
        let mut cells = unit_row::cells(&plan, tally, results).into_iter().chain(checksum.map(Cell::Text));
        table.row(array::from_fn(|_| cells.next().unwrap_or(Cell::Blank)))
    })?;
    Ok(table.finish()?)
}

fn each_unit(
    reader: &mut Reader,
    tally: &Tally,
    mut visit: impl FnMut(&[Record]) -> io::Result<()>,
) -> Result<(), ExportError> {
    let (mut records, positions) = (reader.by_unit()?, tally.layout().positions());
    while let Some(batch) = records.next_batch()? {
        let units = batch.chunk_by(|one, next| one.report.unit == next.report.unit);
        // A shard's ledger may hold another shard's results, which are no part of its total.
        for results in units.filter(|results| positions.contains(&results[0].report.unit.0)) {
            visit(results)?;
        }
    }
    Ok(())
}

/// Writes one row for each chunk that the ledger covers completely, in order.
pub fn export_chunks(ledger: &Path, format: ExportFormat, output: impl Write) -> Result<(), ExportError> {
    let tally = Reader::open(ledger)?.judge()?;
    let chunks = Chunks::of(&tally)?;
    write_chunks(&chunks, format, output)?;
    if chunks.incomplete > 0 {
        let touched = chunks.incomplete + chunks.complete.len();
        warn!("left out {} of {touched} chunks, which the ledger does not cover completely", chunks.incomplete);
    }
    qualify_total(&tally);
    Ok(())
}

pub(crate) fn write_chunks(chunks: &Chunks, format: ExportFormat, output: impl Write) -> io::Result<()> {
    let mut table = Table::begin(output, format, ["chunk", "count"])?;
    for (&chunk, sum) in &chunks.complete {
        table.row([Cell::Integer(chunk.into()), Cell::Count(sum.count)])?;
    }
    table.finish()
}

/// Whoever adds up the counts has to know if they do not get Q(N).
fn qualify_total(tally: &Tally) {
    let plan = tally.layout().plan();
    match tally.outcome() {
        None => warn!("the ledger of `{plan}` is unfinished, so these counts do not add up to its total"),
        Some(Err(failure)) => warn!("{failure}"),
        Some(Ok(_)) if plan.is_part() => {
            info!("these counts are a part, not the total for N = {}: `{plan}`", plan.size());
        }
        Some(Ok(_)) => {}
    }
}
