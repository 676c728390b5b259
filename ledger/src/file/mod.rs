//! The SQLite file that keeps a run's results. Only this module knows SQL.
//!
//! One process owns a ledger and appends to it, as an [`owner::Ledger`]. Any number read it, as [`reader::Reader`]s.

mod access;
mod by_unit;
mod doubts;
pub(crate) mod error;
mod format;
mod header;
mod journal;
mod lock;
pub(crate) mod merge_note;
mod old_formats;
pub(crate) mod owner;
mod pages;
pub(crate) mod provenance;
pub(crate) mod reader;
mod rows;
pub(crate) mod salvage;
pub(crate) mod snapshot;
pub(crate) mod sync;
mod view;
