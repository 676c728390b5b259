//! What an estimate says.

use nqueens_common::{BoardSize, KernelName};

/// How far a machine's speed over a whole count may differ from that in a sample. It is more than a running count's
/// forecast allows for, as that follows the present speed.
const DRIFT: f64 = 0.25;

/// The CPU time of a count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The likeliest figure.
    pub cpu_seconds: f64,
    /// The sample puts the truth within this factor of it, either way. More sampling brings it nearer to 1.
    pub error_factor: f64,
    /// What was timed.
    pub basis: Basis,
}

impl Estimate {
    /// The error factor, widened by how far the time of the same work differs from run to run.
    pub fn error_factor_with_drift(self) -> f64 {
        self.error_factor.ln().hypot(DRIFT).exp()
    }
}

/// How `--verify` counts a unit again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recount {
    /// The kernel that it takes on this machine.
    pub kernel: KernelName,
    /// Its CPU time, divided by that of the first count.
    pub cost: f64,
}

/// What an estimate rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The whole board was counted.
    Counted,
    /// This many of its units were counted.
    Units(usize),
    /// This many random pieces of its units were timed.
    Pieces(usize),
    /// This smaller board was timed.
    Extrapolated(BoardSize),
}
