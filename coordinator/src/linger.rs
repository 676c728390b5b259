//! Tells when a finished coordinator may exit: once nobody is left to hear of the end.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use nqueens_common::{Appetite, WorkerId};

/// On this machine, a worker that is waiting for the coordinator, and a watcher, each call at least once a second.
const NEXT_CALL: Duration = Duration::from_millis(1500);
/// The dashboard of a larger run polls less often, so such a run always waits the longest time.
const MANY_WORKERS: usize = 1000;

/// The workers and watchers that have yet to hear that the count has ended.
#[derive(Debug, Default)]
pub(crate) struct Linger {
    has_left: HashMap<WorkerId, bool>,
    /// When there was last a sign that someone else will call.
    expecting_since: Option<Instant>,
}

impl Linger {
    /// The wait for a worker that never says goodbye, as when it has been killed.
    pub(crate) const LONGEST: Duration = Duration::from_secs(5);

    /// A worker that has not heard of the last board's end is still owed an answer. The others join again at once.
    pub(crate) fn begin_board(&mut self) {
        self.has_left.retain(|_, has_left| !*has_left);
        self.expect_call();
    }

    /// Notes a call of `worker`. Workers are often started together, so a new one may have others behind it.
    pub(crate) fn hear(&mut self, worker: WorkerId, appetite: Appetite) {
        if !self.has_left.contains_key(&worker) {
            self.expect_call();
        }
        if self.has_left.len() <= MANY_WORKERS {
            *self.has_left.entry(worker).or_default() |= appetite == Appetite::Leaving;
        }
    }

    pub(crate) fn expect_call(&mut self) {
        self.expecting_since = Some(Instant::now());
    }

    /// Whether a coordinator that listens on `address` may exit.
    pub(crate) fn is_over(&self, address: SocketAddr) -> bool {
        // Containers and other machines take seconds to start, and their first calls may wait for a name server.
        let next_call = if address.ip().to_canonical().is_loopback() { NEXT_CALL } else { Self::LONGEST };
        self.expecting_since.is_none_or(|since| since.elapsed() >= next_call)
            && self.has_left.len() <= MANY_WORKERS
            && self.has_left.values().all(|&has_left| has_left)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worker_that_is_still_on_an_earlier_board_is_waited_for() {
        let (mut linger, address) = (Linger::default(), ([127, 0, 0, 1], 1).into());
        linger.hear(WorkerId(1), Appetite::Hungry);
        linger.begin_board();
        linger.expecting_since = None;
        assert!(!linger.is_over(address));
        linger.hear(WorkerId(1), Appetite::Leaving);
        assert!(linger.is_over(address));
    }
}
