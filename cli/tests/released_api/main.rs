//! A program that uses every public item of release 0.1.0. Its check is that it compiles.
//!
//! If it stops compiling, so have other people's programs: restore the item, and never edit the expectation.
//! cargo-semver-checks cannot do this job, as it does not follow an item that is re-exported from another crate.
#![allow(dead_code, reason = "most of it is only compiled")]
#![allow(deprecated, reason = "a deprecated item still has to work")]
#![allow(clippy::type_complexity, reason = "signatures are spelt out")]

#[macro_use]
mod pins;

mod common;
mod coordinator;
mod proto;
mod solver;
mod worker;

use std::error::Error;
use std::mem;
use std::num::NonZeroU16;
use std::time::Duration;

use nqueens_common::{Appetite, Beat, BoardSize, Method, Orders, Plan};
use nqueens_coordinator::{Hub, Origin, Policy, Storage};
use nqueens_solver::Kernel;
use nqueens_worker::{End, Link, Pool, Resources, identify, work};
use tokio::sync::watch;
use tokio::time::timeout;

/// Only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(180);

/// Has just what `Link` required in the release, so a new requirement is an error.
struct Local<'a>(&'a Hub);

impl Link for Local<'_> {
    type Error = Box<dyn Error + Send + Sync>;

    fn heartbeat(&self) -> Duration {
        self.0.policy().heartbeat()
    }

    async fn beat(&mut self, beat: &mut Beat) -> Result<Orders, Self::Error> {
        let reports = mem::take(&mut beat.reports);
        Ok(self.0.beat(Beat { reports, ..beat.clone() }, Origin::Local).await?)
    }
}

#[tokio::test]
async fn a_hub_and_a_pool_count_a_board() -> Result<(), Box<dyn Error + Send + Sync>> {
    let plan = Plan::whole(BoardSize::new(10)?, Method::Colour);
    let budget = Resources::new(Kernel::best(), NonZeroU16::new(2), None).fit(plan.size(), plan.method())?;
    let identity = identify(None, budget.kernel, budget.threads)?;
    let hub = Hub::start(plan, Policy::default(), Storage::None).await?;
    let (_keep_hungry, appetite) = watch::channel(Appetite::Hungry);

    let end = timeout(PATIENCE, work(&mut Local(&hub), Pool::start(budget)?, identity, appetite)).await??;

    assert_eq!(end, End::Done);
    assert_eq!(hub.close().await?.map(|outcome| outcome.count), Some(724));
    Ok(())
}
