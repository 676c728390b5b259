//! The events of a run that its user is told about.

use std::fmt;
use std::time::Duration;

use nqueens_common::status::Dispute;
use nqueens_common::{Identity, UnitId, WorkerName};

use crate::doubt::Doubt;

/// An event for the log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// A worker is here, for the first time or again.
    Joined(Identity),
    /// A worker said goodbye.
    Left(WorkerName),
    /// A worker's leases expired.
    Silent(WorkerName),
    /// A unit has been lost three times.
    Troubled(UnitId),
    /// Workers keep leaving in the middle of this unit. The last had spent this long on it.
    HandedBack(UnitId, Duration),
    /// The results of a unit disagree.
    Disputed(Dispute),
    /// A worker, a machine or a kernel is doubted.
    Doubted(Doubt),
    /// A worker sends heartbeats, but no results.
    Stalled(WorkerName),
    /// A verified run has ended without any kernel but the portable one.
    OneKernel,
}

impl Notice {
    /// Whether something has gone wrong.
    pub fn is_warning(&self) -> bool {
        !matches!(self, Self::Joined(_) | Self::Left(_))
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Joined(worker) => {
                write!(f, "worker {} joined (kernel {}, threads {})", worker.name, worker.kernel, worker.threads)
            }
            Self::Left(name) => write!(f, "worker {name} left"),
            Self::Silent(name) => write!(f, "worker {name} is silent; its units go to others"),
            Self::Stalled(name) => write!(
                f,
                "worker {name} holds units but has long sent no result; other workers will count them at the end"
            ),
            Self::OneKernel => write!(
                f,
                "the portable kernel had to confirm itself, as no worker had another: \
                 --verify has checked the machines, but not the kernel"
            ),
            Self::Troubled(unit) => write!(
                f,
                "unit {unit} has been lost three times, and may be what kills its workers; it is offered last"
            ),
            Self::HandedBack(unit, time) => write!(
                f,
                "workers keep leaving before their units end: unit {unit} has been begun and handed back three times \
                 or more, last after {:.0}s; unfinished work is not saved, so use workers that stay for longer",
                time.as_secs_f64().ceil()
            ),
            Self::Disputed(dispute) => {
                write!(f, "unit {} is in dispute, and will be counted again", dispute.unit)?;
                dispute.claims.iter().try_for_each(|claim| write!(f, "; {} counted {}", claim.worker, claim.count))
            }
            Self::Doubted(doubt) => write!(f, "{doubt}; its results count only once they are confirmed"),
        }
    }
}
