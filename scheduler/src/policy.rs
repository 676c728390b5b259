//! The settings of a scheduler.

use std::time::Duration;

/// The choices of a run that do not affect its count.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// How long a silent worker keeps its units.
    pub lease: Duration,
}

impl Default for Policy {
    fn default() -> Self {
        Self { lease: Duration::from_secs(30) }
    }
}

impl Policy {
    /// The longest pause between a worker's heartbeats: short enough to keep its leases, and to hear of the end.
    pub fn heartbeat(&self) -> Duration {
        (self.lease / 4).min(Duration::from_secs(2))
    }
}

/// Where a worker runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// In this process, as the only one. Its leases never expire, and it works on if it is doubted.
    Local,
    /// Across a network.
    Remote,
}
