//! Checks a ledger without changing it: against a recount of a sample, or against someone else's chunk sums.
//!
//! An [`Audit`] gathers [`Finding`]s as its checks run, and passes only if there are none.

mod auditor;
mod comparison;
mod finding;
mod flaw;
mod numbers;
mod recount;
mod sheet;
mod sums_file;

pub use self::auditor::{Audit, AuditError};
pub use self::comparison::Comparison;
pub use self::finding::Finding;
pub use self::flaw::SumsError;
pub use self::recount::Recount;
