//! Shares one status among all the clients that ask at about the same time, so that they cannot slow the hub.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use nqueens_common::status::Status;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::hub::{Hub, HubError};

/// After making a status, the hub is left alone this many times as long, within the two limits below. So statuses
/// take about a tenth of its time at most.
const REST: u32 = 9;
const SHORTEST_REST: Duration = Duration::from_millis(20);
const LONGEST_REST: Duration = Duration::from_millis(500);

/// A status, written out once for all who asked.
#[derive(Debug)]
pub(crate) struct Snapshot {
    pub(crate) status: Status,
    /// Shared, since it can take megabytes.
    pub(crate) json: Bytes,
    began: Instant,
    rest_until: Instant,
}

/// Callers that arrive during the hub's pause share the next status. So no answer is older than its request.
#[derive(Debug, Default)]
pub(crate) struct StatusCache(Mutex<Option<Arc<Snapshot>>>);

impl StatusCache {
    /// The run at some moment after this call.
    pub(crate) async fn get(&self, hub: &Hub, boards_left: u32) -> Result<Arc<Snapshot>, HubError> {
        let asked = Instant::now();
        let mut latest = self.0.lock().await;
        match &*latest {
            Some(status) if status.began > asked => return Ok(Arc::clone(status)),
            Some(status) => sleep_until(status.rest_until).await,
            None => {}
        }
        let began = Instant::now();
        let status = Status { boards_left, ..hub.status().await? };
        let json = serde_json::to_vec(&status).expect("a status is plain data").into();
        let rest_until = Instant::now() + (began.elapsed() * REST).clamp(SHORTEST_REST, LONGEST_REST);
        Ok(Arc::clone(latest.insert(Arc::new(Snapshot { status, json, began, rest_until }))))
    }
}

#[cfg(test)]
mod tests {
    use nqueens_common::{BoardSize, Method, Plan};
    use nqueens_ledger::Storage;
    use nqueens_scheduler::Policy;
    use tokio::task::JoinSet;

    use super::*;

    #[tokio::test]
    async fn a_crowd_shares_its_statuses_and_a_later_caller_gets_a_new_one() {
        let plan = Plan::whole(BoardSize::new(12).unwrap(), Method::Colour);
        let hub = Hub::start(plan, Policy::default(), None, Storage::None, None, [].into()).await.unwrap();
        let board = Arc::new((StatusCache::default(), hub));
        let ask = |board: Arc<(StatusCache, Hub)>| async move { board.0.get(&board.1, 0).await.unwrap() };
        let crowd: JoinSet<_> = (0..1000).map(|_| ask(Arc::clone(&board))).collect();
        let mut statuses = crowd.join_all().await;
        statuses.dedup_by_key(|status| Arc::as_ptr(status));
        assert!(statuses.len() < 100, "{} statuses", statuses.len());
        let later = ask(board).await;
        assert!(!statuses.iter().any(|status| Arc::ptr_eq(status, &later)));
    }
}
