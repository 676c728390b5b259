//! What `count` and `coordinator` have in common: a plan, where its results go, and how it ends.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::anyhow;
use nqueens_common::Plan;
use nqueens_common::status::Status;
use nqueens_coordinator::{Hub, HubError};
use nqueens_ledger::{Outcome, Storage};

use crate::interrupt::{Interrupt, Stop};
use crate::options::environment::Environment;
use crate::options::plan::PlanArgs;
use crate::options::run::RunArgs;
use crate::output::answer::Answer;
use crate::output::progress;

pub struct Run<'a> {
    pub plan: Plan,
    pub storage: Storage,
    pub answer: Answer,
    args: &'a RunArgs,
    interrupt: &'a Interrupt,
}

impl<'a> Run<'a> {
    /// `unnamed` says what to do with the plan's own ledger, when the user names none.
    pub fn new(
        plan: &PlanArgs,
        args: &'a RunArgs,
        unnamed: fn(PathBuf) -> Storage,
        environment: &Environment,
        interrupt: &'a Interrupt,
    ) -> anyhow::Result<Self> {
        let mut answer = Answer::new(args.format);
        answer.is_unique = plan.unique;
        let plan = plan.plan(environment)?;
        Ok(Self { storage: args.storage(&plan, unnamed, environment)?, plan, answer, args, interrupt })
    }

    /// Opens the ledger, and resumes from it.
    pub async fn start(&self, lease: Duration) -> anyhow::Result<Hub> {
        let starting = Hub::resume(self.plan.clone(), lease, self.args.verify, self.storage.clone());
        self.interrupt.unless_stopped(starting).await?.map_err(|error| self.explain(error))
    }

    /// Lets go of the ledger, and returns the count if there is one, and the last status.
    pub async fn close(&self, hub: &Hub) -> anyhow::Result<(Option<Outcome>, Option<Status>)> {
        let status = hub.status().await.ok();
        Ok((hub.close().await.map_err(|error| self.explain(error))?, status))
    }

    pub async fn print(&self, outcome: Outcome) -> anyhow::Result<()> {
        self.answer.print(&self.plan, outcome.count, outcome.cpu_seconds, self.interrupt).await
    }

    /// The error of a run that was stopped: it says how far the run got, and where that is saved.
    pub fn stopped(&self, stop: Stop, status: Option<Status>) -> anyhow::Error {
        let done = status.map_or(String::new(), |status| format!("{}; ", progress::done(&status)));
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
