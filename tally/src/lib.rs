//! Judges a run's results, checks their total and sums them up as a status. It has no clock, socket or disk.
//!
//! An internal part of the `nqueens` command. To count from a program of your own, use `nqueens-solver`.

mod agreement;
mod blame;
mod checks;
mod docket;
mod findings;
#[cfg(test)]
mod fixtures;
mod notice;
mod record;
mod results;
mod ruling;
mod statistics;
pub mod status;
mod tally;
mod verdicts;

pub use blame::TalliedWorker;
pub use checks::{Check, CheckError, Mark, Outcome, confirmed_share, unit_count};
pub use docket::Case;
pub use findings::{Findings, LostKernels};
pub use notice::Notice;
pub use record::{Effect, Entry, Record, split_version};
pub use ruling::{Conviction, Fault, Ruling};
pub use tally::Tally;
pub use verdicts::{Sums, Verdict};
