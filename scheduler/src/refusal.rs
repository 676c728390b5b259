//! Why the scheduler turns a worker away.

use nqueens_common::UnitId;
use nqueens_tally::{Doubt, Subject};

/// Why a heartbeat gets no orders.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// A result names a block that is empty or does not exist.
    #[error("unit {0} is unknown: it is not a unit of this run")]
    UnknownUnit(UnitId),
    /// The worker or its machine is doubted.
    #[error("{0}; {advice}", advice = advice(.0))]
    Faulty(Box<Doubt>),
    /// The roster is full.
    #[error("the coordinator has too many workers; use fewer, each with more threads")]
    Crowded,
    /// The only worker has counted a unit in every way that it can, and the unit is still not settled.
    #[error(
        "unit {0} needs a result from another kernel, to confirm its count or to decide its dispute; resume the \
         ledger with `--kernel` set to one that has not counted it, on another CPU if this one has none"
    )]
    TooFewKernels(UnitId),
    /// No further result can decide this unit.
    #[error("unit {0} has two confirmed counts, so give --distrust for the machines of the wrong one, with --verify 0")]
    Deadlocked(UnitId),
}

fn advice(doubt: &Doubt) -> &'static str {
    match doubt.subject {
        Subject::Machine(_) => {
            "once it is repaired, let it join under a new name, with --name (adding `-2` to the old one is not enough)"
        }
        _ => "check its hardware and its build",
    }
}
