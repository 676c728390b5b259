//! What a run knows of its workers that their results do not show.

use std::fmt;

use nqueens_common::{Count, UnitId, WorkerId, WorkerName};
use serde::{Deserialize, Serialize};

/// A cause is cut to this length, because a worker writes it and every status repeats it.
const MAX_CAUSE_CHARACTERS: usize = 300;

/// A fact that changes how results are judged. A ledger stores it as JSON, so its form never changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    /// A worker or a machine is not to be believed.
    Convict(Conviction),
    /// Convicts a machine for `--distrust`. Unlike `Convict`, a repeat also voids what was counted there since.
    Distrust(WorkerName),
    /// This machine may work again. Its void results stay void.
    Pardon(WorkerName),
    /// The workers of this name are the logins to one `--ssh` host, and share their convictions.
    Host(WorkerName),
    /// A worker has a vector kernel, so the portable one no longer confirms itself.
    VectorKernel,
}

/// Who is not to be believed, and why.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Conviction {
    /// The worker's name, or the machine's.
    pub name: WorkerName,
    /// The process, if one is known.
    pub worker: Option<WorkerId>,
    /// Why.
    pub fault: Fault,
    /// The N of the earlier board, if that is where a series found the fault.
    pub board: Option<u32>,
}

/// The grounds of a conviction.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// Other workers refuted a result.
    Outvoted {
        /// The unit of the dispute.
        unit: UnitId,
        /// The count that lost.
        claimed: Count,
        /// The count that won.
        agreed: Count,
    },
    /// It failed a check or crashed, for this cause. No wrong result is known, so those that are confirmed stand.
    Caught(String),
    /// The user gave `--distrust`.
    Distrusted,
}

impl Conviction {
    /// Convicts a worker that failed a check or crashed. `cause` is untrusted text.
    pub fn caught(name: WorkerName, worker: Option<WorkerId>, cause: &str) -> Self {
        let cause: String = cause.chars().take(MAX_CAUSE_CHARACTERS).collect();
        Self { name, worker, fault: Fault::Caught(cause.replace(char::is_control, " ")), board: None }
    }

    /// Convicts every worker on `machine`.
    pub fn distrusted(machine: WorkerName) -> Self {
        Self { name: machine, worker: None, fault: Fault::Distrusted, board: None }
    }

    /// This conviction, as it applies to the boards of a series after the one of size `n`.
    pub fn carried_from(self, n: u32) -> Self {
        let board = self.board.or((self.fault != Fault::Distrusted).then_some(n));
        Self { board, ..self }
    }

    pub(crate) fn voids_confirmed_results(&self) -> bool {
        !matches!(self.fault, Fault::Caught(_))
    }

    /// The reason, worded to follow the worker's name.
    pub fn cause(&self) -> String {
        let board = self.board.map_or(String::new(), |n| format!("at N = {n}, "));
        match &self.fault {
            Fault::Outvoted { unit, claimed, agreed } => {
                format!("{board}it counted {claimed} in unit {unit}, where the majority counted {agreed}")
            }
            Fault::Caught(cause) => format!("{board}{cause}"),
            Fault::Distrusted => "it was named in --distrust".to_owned(),
        }
    }
}

impl fmt::Display for Conviction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = if self.worker.is_some() { "worker" } else { "machine" };
        write!(f, "{subject} {} is faulty: {}", self.name, self.cause())
    }
}
