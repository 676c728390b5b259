//! Prints a count: the only thing that `count`, `coordinator` and `merge` put on stdout.

use std::time::Instant;

use anyhow::Context;
use nqueens_common::{KernelName, Method, Plan};
use nqueens_solver::Symmetric;
use nqueens_tally::Outcome;
use serde::Serialize;
use tracing::{debug, info};

use crate::interrupt::Interrupt;

/// Prints the count of a command, once it is known.
pub struct Answer {
    format: AnswerFormat,
    pub started: Instant,
    /// Whether the count stands after its N, as in an OEIS b-file.
    pub is_of_series: bool,
    /// Whether to print the number of classes under rotation and reflection, and not that of all solutions.
    pub is_unique: bool,
    /// Whether the notes on a whole board's count are logged only with `--verbose`.
    pub is_terse: bool,
    /// The kernel that this process counts with, if it does.
    pub kernel: Option<KernelName>,
}

/// Counts are strings, because JSON readers round numbers above 2^53.
#[derive(Serialize)]
struct Json {
    n: u32,
    count: String,
    part: bool,
    unique: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    all: Option<String>,
    method: Method,
    plan: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    kernel: Option<&'static str>,
    seconds: f64,
    cpu_seconds: f64,
}

/// The form of a count on stdout.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct AnswerFormat {
    /// Print one JSON object, with the count as a string under "count"
    #[arg(long, env = "NQUEENS_JSON")]
    json: bool,
}

impl Answer {
    /// Starts the clock.
    pub fn new(format: AnswerFormat) -> Self {
        Self { format, started: Instant::now(), is_of_series: false, is_unique: false, is_terse: false, kernel: None }
    }

    /// Prints the count of `plan`, and logs the checks that it has passed.
    pub async fn print(&self, plan: &Plan, outcome: Outcome, interrupt: &Interrupt) -> anyhow::Result<()> {
        let (size, Outcome { count: all, cpu_seconds, .. }) = (plan.size(), outcome);
        let count = match self.is_unique {
            true => interrupt.blocking(move || Ok(Symmetric::count(size).unique(all)?)).await?.to_string(),
            false => all.to_string(),
        };
        let checks = outcome.passed_checks(plan);
        let remark = |text: String| if self.is_terse { debug!("{text}") } else { info!("{text}") };
        if plan.is_part() {
            info!("this count is a part, not the total for N = {size}: `{plan}`; {checks}");
        } else {
            remark(checks);
        }
        if self.is_unique {
            remark(format!("this count is of unique solutions; with rotations and reflections there are {all}"));
        }
        let line = if self.format.json {
            serde_json::to_string(&Json {
                n: plan.size().get(),
                count: count.clone(),
                part: plan.is_part(),
                unique: self.is_unique,
                all: self.is_unique.then(|| all.to_string()),
                method: plan.method(),
                plan: plan.to_string(),
                kernel: self.kernel.map(KernelName::as_str),
                seconds: self.started.elapsed().as_secs_f64(),
                cpu_seconds,
            })?
        } else if self.is_of_series {
            format!("{size} {count}")
        } else {
            count.clone()
        };
        interrupt.print(line).await.with_context(|| format!("cannot print the count, which is {count}"))
    }
}
