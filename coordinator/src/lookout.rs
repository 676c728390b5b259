//! Asks the hub for its status on behalf of any number of onlookers.

use std::sync::Arc;
use std::time::Duration;

use nqueens_common::status::Status;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::{Hub, HubError};

/// After a look, the hub gets this many times as long to itself, within the two limits below.
const REST: u32 = 9;
const SHORTEST_REST: Duration = Duration::from_millis(20);
const LONGEST_REST: Duration = Duration::from_millis(500);

/// A status, written out once for all who asked.
#[derive(Debug)]
pub(crate) struct Snapshot {
    pub(crate) status: Status,
    pub(crate) json: String,
}

#[derive(Debug)]
struct Look {
    snapshot: Arc<Snapshot>,
    began: Instant,
    rest_until: Instant,
}

/// All who ask while the hub rests share the next look: no answer is stale, and a flood costs the hub no more.
#[derive(Debug)]
pub(crate) struct Lookout {
    hub: Hub,
    latest: Mutex<Option<Look>>,
}

impl Lookout {
    pub(crate) fn new(hub: Hub) -> Self {
        Self { hub, latest: Mutex::default() }
    }

    /// The run at some moment after this call.
    pub(crate) async fn look(&self) -> Result<Arc<Snapshot>, HubError> {
        let asked = Instant::now();
        let mut latest = self.latest.lock().await;
        match &*latest {
            Some(look) if look.began > asked => return Ok(Arc::clone(&look.snapshot)),
            Some(look) => sleep_until(look.rest_until).await,
            None => {}
        }
        let began = Instant::now();
        let status = self.hub.status().await?;
        let json = serde_json::to_string(&status).expect("a status is plain data");
        let snapshot = Arc::new(Snapshot { status, json });
        let rest_until = Instant::now() + (began.elapsed() * REST).clamp(SHORTEST_REST, LONGEST_REST);
        *latest = Some(Look { snapshot: Arc::clone(&snapshot), began, rest_until });
        Ok(snapshot)
    }
}

#[cfg(test)]
mod tests {
    use nqueens_common::{BoardSize, Method, Plan};
    use tokio::task::JoinSet;

    use super::*;
    use crate::{Policy, Storage};

    #[tokio::test]
    async fn a_crowd_shares_its_looks_and_a_later_caller_gets_a_new_one() {
        let plan = Plan::whole(BoardSize::new(12).unwrap(), Method::Colour);
        let lookout = Arc::new(Lookout::new(Hub::start(plan, Policy::default(), Storage::None).await.unwrap()));
        let ask = |lookout: Arc<Lookout>| async move { lookout.look().await.unwrap() };
        let crowd: JoinSet<_> = (0..1000).map(|_| ask(Arc::clone(&lookout))).collect();
        let mut looks = crowd.join_all().await;
        looks.dedup_by_key(|look| Arc::as_ptr(look));
        assert!(looks.len() < 100, "{} looks", looks.len());
        let later = ask(lookout).await;
        assert!(!looks.iter().any(|look| Arc::ptr_eq(look, &later)));
    }
}
