//! Tells the servers which board is being counted.

use std::sync::Arc;

use nqueens_common::RunId;
use tokio::sync::watch;

use crate::hub::Hub;
use crate::status_cache::StatusCache;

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
    pub(crate) cache: StatusCache,
    pub(crate) run: RunId,
    /// How many come after this one. `None` where the user asked for a single board.
    pub(crate) boards_left: Option<usize>,
}

impl Series {
    /// Serves the board of `hub` from now on.
    pub fn begin(&self, hub: Hub, boards_left: Option<usize>) {
        let board = Board { cache: StatusCache::new(hub.clone()), run: hub.plan().run_id(), hub, boards_left };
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

    pub(crate) async fn current(&self) -> Arc<Board> {
        let mut states = self.0.subscribe();
        let state = states.wait_for(|state| state.current.is_some()).await.expect("we hold the sender");
        Arc::clone(state.current.as_ref().expect("that is what we waited for"))
    }

    pub(crate) fn has_finished(&self, run: RunId) -> bool {
        self.0.borrow().finished.contains(&run)
    }
}
