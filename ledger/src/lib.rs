//! Stores a run's results, judges them, and merges, exports and audits them. It has no network code.
//!
//! This crate is an internal part of the `nqueens` command, so its items are hidden from these docs. To count from a
//! program of your own, use `nqueens-solver`.

#[doc(hidden)]
pub mod audit;
mod checks;
mod chunks;
mod export;
mod file;
mod merge;
mod notice;
mod record;
mod report;
#[doc(hidden)]
pub mod status;
mod store;
mod tally;

#[doc(hidden)]
pub use {
    checks::{Check, CheckError, Outcome, check_total},
    chunks::NoChunks,
    export::{ExportError, ExportFormat, export_chunks, export_units},
    file::error::{LedgerError, Problem},
    file::owner::Ledger,
    file::provenance::CpuModels,
    file::reader::Reader,
    merge::{MergeError, Merged, merge},
    notice::Notice,
    record::{Entry, Record},
    report::{ReportError, Summary, report},
    store::{Storage, Store},
    tally::Tally,
    tally::docket::Case,
    tally::ruling::{Conviction, Fault, Ruling},
    tally::verdict::{Effect, Sums, Verdict},
    tally::worker::TalliedWorker,
};
