//! Tells the servers which board is being counted.

use std::net::SocketAddr;
use std::sync::Arc;

use nqueens_common::RunId;
use tokio::sync::watch;

use crate::hub::{Hub, HubError};
use crate::linger::Linger;
use crate::status_cache::{Snapshot, StatusCache};

/// The boards of a coordinator, one after another. Between two of them, each call waits for the next.
#[derive(Clone, Debug, Default)]
pub struct Series(watch::Sender<State>);

#[derive(Debug, Default)]
struct State {
    current: Option<Arc<Board>>,
    finished: Vec<RunId>,
}

#[derive(Debug)]
pub(crate) struct Board {
    pub(crate) hub: Hub,
    cache: StatusCache,
    pub(crate) linger: Linger,
    pub(crate) run: RunId,
    /// How many come after this one. `None` where the user asked for a single board.
    pub(crate) boards_left: Option<u32>,
}

impl Series {
    /// Serves the board of `hub` from now on.
    pub fn begin(&self, hub: Hub, boards_left: Option<u32>) {
        let (cache, run) = (StatusCache::new(hub.clone()), hub.plan().run_id());
        let board = Board { hub, cache, linger: Linger::new(), run, boards_left };
        self.0.send_modify(|state| state.current = Some(Arc::new(board)));
    }

    /// Ends the board of `hub`, when another is to follow.
    pub fn finish(&self, hub: &Hub) {
        self.0.send_modify(|state| {
            state.current = None;
            state.finished.push(hub.plan().run_id());
        });
    }

    /// The hub of the board that is being counted.
    pub async fn hub(&self) -> Hub {
        self.current().await.hub.clone()
    }

    /// After the last board, waits until its workers and watchers have heard that it is counted. They call `address`.
    pub async fn linger(&self, address: SocketAddr) {
        self.current().await.linger.wait(address).await;
    }

    pub(crate) async fn status(&self) -> Result<Arc<Snapshot>, HubError> {
        let board = self.current().await;
        let snapshot = board.cache.get().await?;
        if !snapshot.status.is_finished() {
            board.linger.expect_watcher();
        }
        Ok(snapshot)
    }

    pub(crate) async fn current(&self) -> Arc<Board> {
        let mut states = self.0.subscribe();
        let state = states.wait_for(|state| state.current.is_some()).await.expect("we hold the sender");
        Arc::clone(state.current.as_ref().expect("that is what we waited for"))
    }

    pub(crate) fn has_finished(&self, run: RunId) -> bool {
        self.0.borrow().finished.contains(&run)
    }
}
