//! What `count` and `coordinator` have in common: a plan, where its results go, and how it ends.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::anyhow;
use nqueens_common::status::Status;
use nqueens_common::{Plan, WorkerName};
use nqueens_coordinator::{Hub, HubError};
use nqueens_ledger::{Backup, Storage};
use nqueens_scheduler::Policy;
use nqueens_tally::Outcome;
use tokio::task::spawn_blocking;

use crate::advice;
use crate::interrupt::{Interrupt, Stop};
use crate::ledger_choice::Places;
use crate::options::environment::Environment;
use crate::options::plan::{Choices, PlanArgs};
use crate::options::run::RunArgs;
use crate::output::answer::Answer;
use crate::output::progress;
use crate::trust::Trust;

pub struct Run<'a> {
    pub plan: Plan,
    pub storage: Storage,
    pub answer: Answer,
    backup: Option<Backup>,
    args: &'a RunArgs,
    interrupt: &'a Interrupt,
}

impl<'a> Run<'a> {
    /// A run for each board. `unnamed` says how to use the default ledger, when the user names none.
    pub async fn each(
        plans: &PlanArgs,
        args: &'a RunArgs,
        unnamed: fn(PathBuf) -> Storage,
        environment: &Environment,
        interrupt: &'a Interrupt,
    ) -> anyhow::Result<Vec<Self>> {
        let (boards, is_series) = (plans.plans(environment)?, plans.boards.is_series);
        let unless_no_state =
            |option, path: &Option<PathBuf>| environment.either((option, path.is_some()), ("no_state", args.no_state));
        let wishes = [unless_no_state("state", &args.state)?, unless_no_state("backup", &args.backup)?];
        let places = Places { state: args.state.clone(), backup: args.backup.clone(), is_series, unnamed };
        let has_no_state = args.no_state && !wishes.contains(&Some(true));
        let choose = move |choices: Choices| {
            if has_no_state { Ok((choices.new, Storage::None, None)) } else { places.choose(choices) }
        };
        let chosen: Vec<_> = interrupt.blocking(|| boards.into_iter().map(choose).collect()).await?;
        let run = |(plan, storage, backup)| {
            let mut answer = Answer::new(args.format);
            (answer.is_unique, answer.is_of_series) = (plans.unique, is_series);
            Self { plan, storage, answer, backup, args, interrupt }
        };
        Ok(chosen.into_iter().map(run).collect())
    }

    /// Has `count` go through `runs`. However that ends, it then waits for their backups, so that none delays a count.
    pub async fn all(runs: Vec<Self>, count: impl AsyncFnOnce(Vec<Self>) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let backups: Vec<_> = runs.iter().filter_map(|run| run.backup.clone()).collect();
        let ended = count(runs).await;
        if !backups.is_empty() {
            spawn_blocking(move || backups.iter().for_each(Backup::wait)).await?;
        }
        ended
    }

    /// The doubts that all of `runs` begin with. `hosts` are those of `--ssh`.
    pub async fn trust(runs: &[Self], hosts: Vec<WorkerName>) -> anyhow::Result<Trust> {
        let Self { args, interrupt, .. } = runs.first().expect("there is always a board");
        let runs: Vec<_> = runs.iter().map(|run| (run.plan.clone(), run.storage.clone())).collect();
        let distrusted = args.trust.distrust.clone();
        interrupt.blocking(move || Trust::new(&distrusted, hosts, &runs)).await
    }

    /// Opens the ledger, and resumes from it.
    pub async fn start(&mut self, policy: Policy, trust: &Trust) -> anyhow::Result<Hub> {
        self.answer.started = Instant::now();
        let (plan, storage) = (self.plan.clone(), self.storage.clone());
        let starting = Hub::start(plan, policy, self.args.verify, storage, self.backup.clone(), trust.doubts.clone());
        let hub = self.interrupt.unless_stopped(starting).await?.map_err(|error| self.explain(error))?;
        advice::warn_of_long_units(&hub.plan, self.args.time_limit);
        Ok(hub)
    }

    /// Closes the ledger, and returns the count if there is one, and the last status.
    pub async fn close(&self, hub: &Hub) -> anyhow::Result<(Option<Outcome>, Option<Status>)> {
        let status = hub.status().await.ok();
        Ok((hub.close().await.map_err(|error| self.explain(error))?, status))
    }

    pub async fn print(&self, outcome: Outcome) -> anyhow::Result<()> {
        self.answer.print(&self.plan, outcome, self.interrupt).await
    }

    /// The error of a run that was stopped: it says how far the run got, and where that is saved.
    pub fn stopped(&self, stop: Stop, status: Option<Status>) -> anyhow::Error {
        let board = if self.answer.is_of_series { format!("N = {}: ", self.plan.size()) } else { String::new() };
        let done = status.map_or(String::new(), |status| format!("{board}{}; ", progress::done(&status)));
        anyhow!(stop).context(match &self.storage {
            Storage::File(path) | Storage::FileIfSlow(path) if path.exists() => {
                format!("{done}the results are in {}, and the same command resumes", path.display())
            }
            _ => format!("{done}nothing is saved, so the same command starts again"),
        })
    }

    fn explain(&self, error: HubError) -> anyhow::Error {
        match error {
            HubError::Ledger(_) if self.args.state.is_none() => anyhow!("{error}; give --state FILE, or --no-state"),
            error => error.into(),
        }
    }
}
