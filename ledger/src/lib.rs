//! Stores a run's results, and merges, exports and audits them. It has no network code.
//!
//! An internal part of the `nqueens` command. To count from a program of your own, use `nqueens-solver`.

pub mod audit;
mod backup;
mod chunks;
mod export;
mod file;
mod merge;
mod report;
mod shards;
mod status;
mod store;

pub use backup::{Backup, Fetched};
pub use export::{ExportFormat, export_chunks, export_units};
pub use file::error::LedgerError;
pub use file::owner::Ledger;
pub use file::provenance::CpuModels;
pub use file::reader::Reader;
pub use merge::{OutputIsInput, merge};
pub use report::{report, table_in};
pub use status::ledgers::Ledgers;
pub use store::{Storage, Store};
