//! Judges a run's results, checks their total and sums them up as a status. It has no clock, socket or disk.
//!
//! An internal part of the `nqueens` command. To count from a program of your own, use `nqueens-solver`.

mod checks;
mod notice;
mod record;
pub mod status;
mod tally;

pub use checks::{Check, CheckError, Mark, Outcome, check_total, confirmed_share, unit_count};
pub use notice::Notice;
pub use record::{Entry, Record, split_version};
pub use tally::Tally;
pub use tally::docket::Case;
pub use tally::findings::{Findings, LostKernels};
pub use tally::ruling::{Conviction, Fault, Ruling};
pub use tally::verdict::{Effect, Sums, Verdict};
pub use tally::worker::TalliedWorker;
