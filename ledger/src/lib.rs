//! Stores a run's results, and merges, exports and audits them. It has no network code.
//!
//! An internal part of the `nqueens` command. To count from a program of your own, use `nqueens-solver`.

pub mod audit;
mod chunks;
mod export;
mod file;
mod merge;
mod report;
mod status;
mod store;

pub use chunks::NoChunks;
pub use export::{ExportError, ExportFormat, export_chunks, export_units};
pub use file::error::{LedgerError, Problem};
pub use file::owner::Ledger;
pub use file::provenance::CpuModels;
pub use file::reader::Reader;
pub use merge::{MergeError, Merged, merge};
pub use report::{ReportError, Summary, report};
pub use status::ledgers::Ledgers;
pub use store::{Storage, Store};
