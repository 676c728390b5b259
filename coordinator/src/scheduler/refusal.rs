//! Why the scheduler turns a worker away.

use nqueens_common::{Count, UnitId};

/// Why a heartbeat gets no orders.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// A result names a block that is empty or does not exist.
    #[error("unit {0} is unknown: it is not a unit of this run")]
    UnknownUnit(UnitId),
    /// The worker lost a dispute.
    #[error(
        "this worker is faulty: it counted {claimed} in unit {unit}, where the majority counted {agreed}; \
         check its hardware and its build"
    )]
    Faulty {
        /// The unit of the dispute.
        unit: UnitId,
        /// Its count.
        claimed: Count,
        /// The majority's.
        agreed: Count,
    },
    /// The roster is full.
    #[error("the coordinator has too many workers; use fewer, each with more threads")]
    Crowded,
    /// The only worker has counted a unit in every way that it can, and the unit is still not settled.
    #[error(
        "unit {0} needs a result from another kernel, to confirm its count or to decide its dispute; resume the \
         ledger with `--kernel` set to one that has not counted it, on another CPU if this one has none"
    )]
    TooFewKernels(UnitId),
}
