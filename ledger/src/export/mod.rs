//! Writes a ledger's results out for others to check.

mod evidence;
mod table;
mod unit_row;

use std::io::{self, Write};
use std::path::Path;

use tracing::{info, warn};

pub use self::table::ExportFormat;
use self::table::{Cell, Table};
use crate::chunks::{Chunks, NoChunks};
use crate::file::error::LedgerError;
use crate::file::reader::Reader;
use crate::tally::Tally;

/// Why an export is missing or cut short.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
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
    let mut records = reader.by_unit()?;
    let (plan, positions) = (tally.layout().plan().to_string(), tally.layout().positions());
    let mut table = Table::begin(output, format, unit_row::COLUMNS)?;
    while let Some(batch) = records.next_batch()? {
        let units = batch.chunk_by(|one, next| one.report.unit == next.report.unit);
        // A shard's ledger may hold another shard's results, which are no part of its total.
        for results in units.filter(|results| positions.contains(&results[0].report.unit.0)) {
            table.row(unit_row::cells(&plan, &tally, results))?;
        }
    }
    table.finish()?;
    qualify_total(&tally);
    Ok(())
}

/// Writes one row for each chunk that the ledger covers completely, in order.
pub fn export_chunks(ledger: &Path, format: ExportFormat, output: impl Write) -> Result<(), ExportError> {
    let tally = Reader::open(ledger)?.judge()?;
    let chunks = Chunks::of(&tally)?;
    let mut table = Table::begin(output, format, ["chunk", "count"])?;
    for (&chunk, sum) in &chunks.complete {
        table.row([Cell::Integer(chunk.into()), Cell::Count(sum.count)])?;
    }
    table.finish()?;
    if chunks.incomplete > 0 {
        let touched = chunks.incomplete + chunks.complete.len();
        warn!("left out {} of {touched} chunks, which the ledger does not cover completely", chunks.incomplete);
    }
    qualify_total(&tally);
    Ok(())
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
