//! Writes a folder of evidence for a count: a page for people, the same facts as JSON, the tables and their hashes.

mod facts;
mod folder;
mod page;
mod seal;
mod usage;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use nqueens_tally::Mark;

use self::facts::{Facts, State};
use self::folder::{CHUNKS, Folder, PAGE, UNITS};
use self::page::Page;
use self::usage::Usage;
use crate::chunks::Chunks;
use crate::export::{ExportError, ExportFormat, write_checked_units, write_chunks};
use crate::file::error::LedgerError;
use crate::file::reader::Reader;

const ADVICE: &str = "move it away, or give another --out";

/// Why there is no report.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    /// The ledger cannot be read.
    #[error(transparent)]
    Ledger(#[from] LedgerError),
    /// Someone's file would be lost.
    #[error(
        "{} is in the way: it is no part of a report of this plan, or is edited, or is of a release that could not \
         show edits; {ADVICE}", .0.display()
    )]
    InTheWay(PathBuf),
    /// Someone's changes to the earlier report would be lost.
    #[error("{} has been edited or added since the report was written; {ADVICE}", .0.display())]
    Edited(PathBuf),
    /// A finished report would give way to one with this headline.
    #[error("{} holds a finished report, but the new one would say \"{}\"; give another --out", .0.display(), .1)]
    Finished(PathBuf, String),
    /// Another process holds the folder's lock.
    #[error("another report is being written to {}; wait for it, or give another --out", .0.display())]
    InUse(PathBuf),
    /// The file system refused.
    #[error("cannot write the report to {}: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
}

/// What a report has found.
#[derive(Debug)]
pub struct Summary {
    /// Its first line.
    pub headline: String,
    /// Whether the run has a total, and has passed every check.
    pub is_finished: bool,
    /// The checks that failed, in words.
    pub failures: Vec<String>,
}

/// Reports on the ledger at `path`, which may be in use, in the folder `out`. `version` is that of this program.
pub fn report(path: &Path, out: &Path, version: &str) -> Result<Summary, ReportError> {
    let mut reader = Reader::open(path)?;
    let mut folder = Folder::claim(out, reader.layout().plan())?;
    let tally = reader.judge()?;
    let provenance = reader.provenance()?;
    // A shard covers no chunks but the empty ones, which would show nothing.
    let chunks = Chunks::of(&tally).ok().filter(|chunks| chunks.complete.values().any(|sum| sum.row_sets > 0));

    let mut usage = Usage::new(&provenance.cpus);
    let write = || {
        folder.write(UNITS, |file| write_checked_units(&mut reader, &tally, file, |results| usage.add(results)))?;
        if let Some(chunks) = &chunks {
            folder.write(CHUNKS, |file| write_chunks(chunks, ExportFormat::Csv, file))?;
        }
        let dates = provenance.dates.unwrap_or_default();
        let facts = Facts::gather(&tally, reader.damaged_rows(), dates, usage, chunks.as_ref(), version);
        folder.write(PAGE, |file| file.write_all(Page(&facts).to_string().as_bytes()))?;
        Ok(facts)
    };
    let facts = write().map_err(|error| match error {
        ExportError::Ledger(error) => error.into(),
        ExportError::Write(error) => ReportError::Write(out.to_owned(), error),
        ExportError::NoChunks(_) => unreachable!("the chunks were added up before"),
    })?;
    folder.publish(&facts)?;
    let failures = facts.checks.into_iter().filter(|check| check.outcome == Mark::Failed);
    Ok(Summary {
        headline: facts.headline,
        is_finished: facts.state == State::Finished,
        failures: failures.map(|check| check.detail).collect(),
    })
}
