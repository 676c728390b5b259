//! The SQLite file that keeps a run's results.
//!
//! One process owns a ledger and appends to it, as a [`Ledger`]. Any number read it, each as a [`Reader`].

mod by_unit;
mod error;
mod export;
mod header;
mod journal;
mod lock;
mod merge;
mod merge_note;
mod missing;
mod owner;
mod reader;
mod rows;
mod view;

pub use self::error::{LedgerError, Problem};
pub use self::export::{ExportError, ExportFormat, export_chunks, export_units};
pub use self::merge::{MergeError, Merged, merge};
pub use self::owner::Ledger;
pub use self::reader::Reader;

/// The version of the tables and checksums. A new one needs a migration from every older one.
const FORMAT_VERSION: i64 = 1;
