//! A pool that counts for the hub of its own process, with no socket between them.

use std::mem;
use std::time::Duration;

use nqueens_common::{Appetite, Beat, Identity, Orders};
use nqueens_coordinator::Hub;
use nqueens_scheduler::Origin;
use nqueens_tally::{Conviction, Ruling};
use nqueens_worker::{End, Link, Resources, identify, work};
use tokio::sync::watch;
use tracing::warn;

use crate::bookkeeping;

/// Counts until the run ends or `appetite` says to stop. Beside other workers, `origin` is [`Origin::Remote`].
pub async fn count(
    hub: &Hub,
    origin: Origin,
    resources: Resources,
    appetite: watch::Receiver<Appetite>,
) -> anyhow::Result<End> {
    let plan = &hub.plan;
    let budget = resources.fit(plan, bookkeeping::reserve(hub.bookkeeping, resources.spare_memory(plan)))?;
    let identity = identify(None, budget.kernel, budget.threads)?;
    let name = identity.name.clone();
    if origin == Origin::Local && hub.inspect(move |tally| tally.bar(None, &name).is_some()).await? {
        warn!("this machine is distrusted, but `count` has no other, so it works on here, and its new results stand");
    }
    work(&mut Local { hub, origin }, plan, budget, &identity, appetite).await
}

struct Local<'a> {
    hub: &'a Hub,
    origin: Origin,
}

impl Link for Local<'_> {
    fn heartbeat(&self) -> Duration {
        self.hub.heartbeat
    }

    async fn beat(&mut self, beat: &mut Beat) -> anyhow::Result<Orders> {
        // The results are taken out at once, because a local result that is sent twice would count as a recount.
        let reports = mem::take(&mut beat.reports);
        Ok(self.hub.beat(Beat { reports, ..beat.clone() }, self.origin).await?)
    }

    async fn resign(&mut self, worker: &Identity, cause: &str) -> bool {
        let conviction = Conviction::caught(worker.name.clone(), Some(worker.id), cause);
        self.hub.rule(Ruling::Convict(conviction)).await.is_ok()
    }
}
