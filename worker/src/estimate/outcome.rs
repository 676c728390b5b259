//! What an estimate says.

use nqueens_common::BoardSize;

use crate::pool::PoolError;

/// The CPU time of a count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The likeliest figure.
    pub cpu_seconds: f64,
    /// The truth is very probably within this factor of it, either way.
    pub error_factor: f64,
    /// What was timed.
    pub basis: Basis,
}

/// What an estimate rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The whole board was counted.
    Counted,
    /// So many of its units were counted.
    Units(usize),
    /// A random piece of each of so many units was counted.
    Pieces(usize),
    /// The growth between these two smaller boards was carried on.
    Extrapolated(BoardSize, BoardSize),
}

/// Why there is no estimate.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EstimateError {
    /// The time ran out.
    #[error("too little was counted in a minute to estimate from: try when this machine is less busy")]
    TooSlow,
    /// The system allows no more threads.
    #[error("cannot start a compute thread ({0}); raise the limit on processes, as with `ulimit -u`")]
    Spawn(#[from] std::io::Error),
    /// A kernel failed.
    #[error(transparent)]
    Pool(PoolError),
}

impl From<PoolError> for EstimateError {
    fn from(error: PoolError) -> Self {
        match error {
            PoolError::Spawn(error) => Self::Spawn(error),
            error => Self::Pool(error),
        }
    }
}
