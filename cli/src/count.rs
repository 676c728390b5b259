//! `nqueens count`: the hub and a pool in one process, with no socket between them.

use std::mem;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use nqueens_common::{Beat, Orders};
use nqueens_coordinator::{Hub, HubError, Origin, Policy, Storage};
use nqueens_worker::{Link, Pool, identify, self_test_all, work};

use crate::answer::Answer;
use crate::args::{ComputeArgs, PlanArgs, RunArgs};
use crate::interrupt::Interrupt;
use crate::{bookkeeping, progress};

const EXAMPLES: &str = "\
Examples:
  nqueens count 18                           all solutions, on all cores
  nqueens count 22 --state run.db            resumes after any interruption
  nqueens count 12 --unique --json           up to rotation and reflection
  nqueens count 25 --chunk 4072              one published chunk
  nqueens count 24 --shard 3/64 --state 3.db one part of 64, for `merge`";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    plan: PlanArgs,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

pub async fn run(args: Args, interrupt: &Interrupt) -> anyhow::Result<()> {
    let started = Instant::now();
    let plan = args.plan.plan()?;
    let storage = args.run.storage(&plan, Storage::FileIfSlow)?;
    let resources = args.compute.resources()?;
    bookkeeping::ensure_room(resources, &plan, &storage)?;
    self_test_all(plan.size(), plan.method())?;
    let explain = |error| match error {
        HubError::Ledger(_) if args.run.state.is_none() => anyhow!("{error}; give --state FILE, or --no-state"),
        error => error.into(),
    };
    let opening = Hub::resume(plan.clone(), Policy::default().lease, args.run.verify, storage);
    let hub = interrupt.unless_stopped(opening).await?.map_err(explain)?;

    let counting = async {
        let reserved = bookkeeping::reserve(hub.bookkeeping(), resources.spare_memory(plan.size(), plan.method()));
        let budget = resources.fit_beside(plan.size(), plan.method(), reserved)?;
        let identity = identify(None, budget.kernel, budget.threads)?;
        work(&mut Local(&hub), Pool::start(budget)?, identity, interrupt.appetite()).await
    };
    let worked = tokio::select! {
        worked = counting => worked,
        never = progress::show(&hub) => match never {},
    };
    let closed = hub.close().await.map_err(explain)?;
    worked?;
    let Some(outcome) = closed else { return Err(interrupt.stopped().await.into()) };
    let answer = Answer {
        plan: &plan,
        count: outcome.count,
        unique: args.plan.unique_count(outcome.count, interrupt).await?,
        kernel: Some(resources.kernel.name()),
        cpu_seconds: outcome.cpu_seconds,
        started,
    };
    answer.print(args.run.format, interrupt).await
}

struct Local<'a>(&'a Hub);

impl Link for Local<'_> {
    type Error = anyhow::Error;

    fn heartbeat(&self) -> Duration {
        self.0.policy().heartbeat()
    }

    async fn beat(&mut self, beat: &mut Beat) -> anyhow::Result<Orders> {
        // The hub gets what is sent to it. Sent twice, a local result would pass for its own verification.
        let reports = mem::take(&mut beat.reports);
        Ok(self.0.beat(Beat { reports, ..beat.clone() }, Origin::Local).await?)
    }
}
