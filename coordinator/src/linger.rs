//! Tells when a finished coordinator may exit: once nobody is left to hear of the end.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Mutex;
use std::time::Duration;

use nqueens_common::{Appetite, WorkerId};
use tokio::time::{Instant, sleep, timeout};

/// The wait for a worker that never says goodbye, as when it has been killed.
const LONGEST: Duration = Duration::from_secs(5);
/// On this machine, a worker that is waiting for the coordinator, and a watcher, each call at least once a second.
const NEXT_CALL: Duration = Duration::from_millis(1500);
/// The dashboard of a larger run than this looks less often.
const MANY_WORKERS: usize = 1000;
const POLL: Duration = Duration::from_millis(20);

/// Who has to hear that a board is counted.
#[derive(Debug)]
pub(crate) struct Linger(Mutex<State>);

#[derive(Debug)]
struct State {
    has_left: HashMap<WorkerId, bool>,
    /// When there was last a sign that someone else will call.
    expecting_since: Instant,
}

impl Linger {
    pub(crate) fn new() -> Self {
        Self(Mutex::new(State { has_left: HashMap::new(), expecting_since: Instant::now() }))
    }

    fn with<T>(&self, act: impl FnOnce(&mut State) -> T) -> T {
        act(&mut self.0.lock().expect("nothing panics under this lock"))
    }

    /// Notes a call of `worker`. Workers are often started together, so a new one may have others behind it.
    pub(crate) fn hear(&self, worker: WorkerId, appetite: Appetite) {
        self.with(|state| {
            let has_left = state.has_left.entry(worker).or_insert_with(|| {
                state.expecting_since = Instant::now();
                false
            });
            *has_left |= appetite == Appetite::Leaving;
        });
    }

    /// Notes that someone has seen the board unfinished, and may be watching for its end.
    pub(crate) fn expect_watcher(&self) {
        self.with(|state| state.expecting_since = Instant::now());
    }

    pub(crate) async fn wait(&self, address: SocketAddr) {
        // Containers and other machines take seconds to start, and their first calls may wait for a name server.
        let next_call = if address.ip().is_loopback() { NEXT_CALL } else { LONGEST };
        let is_over = |state: &mut State| {
            state.expecting_since.elapsed() >= next_call
                && state.has_left.len() <= MANY_WORKERS
                && state.has_left.values().all(|&has_left| has_left)
        };
        let over = async {
            while !self.with(is_over) {
                sleep(POLL).await;
            }
        };
        let _ = timeout(LONGEST, over).await;
    }
}
