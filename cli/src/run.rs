//! What `count` and `coordinator` have in common: a plan, where its results go, and how it ends.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use nqueens_common::status::Status;
use nqueens_common::{Plan, UnitsVersion};
use nqueens_coordinator::{Hub, HubError};
use nqueens_ledger::{Outcome, Problem, Storage};
use tracing::info;

use crate::advice;
use crate::interrupt::{Interrupt, Stop};
use crate::options::environment::Environment;
use crate::options::plan::PlanArgs;
use crate::options::run::RunArgs;
use crate::output::answer::Answer;
use crate::output::progress;
use crate::trust::{Machines, Trust};

pub struct Run<'a> {
    pub plan: Plan,
    pub storage: Storage,
    pub answer: Answer,
    args: &'a RunArgs,
    interrupt: &'a Interrupt,
}

impl<'a> Run<'a> {
    /// A run for each board. `unnamed` says what to do with a plan's own ledger, when the user names none.
    pub fn each(
        plans: &PlanArgs,
        args: &'a RunArgs,
        unnamed: fn(PathBuf) -> Storage,
        environment: &Environment,
        interrupt: &'a Interrupt,
    ) -> anyhow::Result<Vec<Self>> {
        let run = |plan| {
            let mut answer = Answer::new(args.format);
            (answer.is_unique, answer.is_of_series) = (plans.unique, plans.boards.is_series);
            Ok(Self {
                storage: args.storage(&plan, &plans.boards, unnamed, environment)?,
                plan,
                answer,
                args,
                interrupt,
            })
        };
        plans.plans(environment)?.into_iter().map(run).collect()
    }

    /// What all of `runs` begin by knowing of their machines.
    pub async fn trust(runs: &[Self], machines: Machines) -> anyhow::Result<Trust> {
        let Self { args, interrupt, .. } = runs.first().expect("there is always a board");
        let runs = runs.iter().map(|run| (run.plan.clone(), run.storage.clone())).collect();
        interrupt.unless_stopped(Trust::new(&args.trust, machines, runs)).await?
    }

    /// Opens the ledger, and resumes from it. `plan` is the run's own, or one with the same count.
    pub async fn start(&mut self, plan: Plan, lease: Duration, trust: &Trust) -> anyhow::Result<Hub> {
        self.answer.started = Instant::now();
        let resume = |plan| {
            self.interrupt.unless_stopped(Hub::start(
                plan,
                lease,
                self.args.verify,
                self.storage.clone(),
                trust.rulings().to_vec(),
            ))
        };
        let mut resumed = resume(plan).await?;
        if let Err(HubError::Ledger(error)) = &resumed
            && let Problem::OtherPlan { stored, wanted } = &*error.problem
            // A part has another count in other units, so there the flag has to be typed.
            && !wanted.is_part()
            && wanted.with_units_version(UnitsVersion::Rings).as_ref() == Ok(stored)
        {
            info!("the ledger was begun with --rings, and goes on with them");
            self.plan = stored.clone();
            resumed = resume(stored.clone()).await?;
        }
        let hub = resumed.map_err(|error| self.explain(error))?;
        if hub.bookkeeping().at_start == 0 {
            advice::suggest_rings(hub.plan());
        }
        advice::warn_of_long_units(hub.plan(), self.args.time_limit);
        Ok(hub)
    }

    /// Lets go of the ledger, and returns the count if there is one, and the last status.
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
