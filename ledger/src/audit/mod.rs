//! Checks a ledger or a table of units without changing it: against a recount of a sample, or against another run.
//!
//! An [`Audit`] gathers findings as its checks run, and passes only if there are none.

mod auditor;
mod comparison;
mod findings;
mod numbers;
mod plan_text;
mod recount;
mod row;
mod run;
mod sheet;
mod sums_file;
mod units_file;

pub use self::auditor::{Audit, Totals};
pub use self::comparison::Comparison;
pub use self::recount::{Recount, Recounted};
