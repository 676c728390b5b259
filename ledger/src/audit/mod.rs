//! Checks a ledger or a table of units without changing it: against a recount of a sample, or against another run.
//!
//! An [`Audit`] gathers [`Finding`]s as its checks run, and passes only if there are none.

mod auditor;
mod comparison;
mod finding;
mod flaw;
mod numbers;
mod plan_text;
mod recount;
mod row;
mod sheet;
mod sums_file;
mod text;
mod units_file;
mod workers;

pub use self::auditor::{Audit, AuditError, Totals};
pub use self::comparison::Comparison;
pub use self::finding::Finding;
pub use self::flaw::SumsError;
pub use self::recount::{Recount, Recounted};
