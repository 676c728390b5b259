//! Prints a count: the only thing that `count`, `coordinator` and `merge` put on stdout.

use std::time::Instant;

use anyhow::Context;
use nqueens_common::{Count, KernelName, Method, Plan};
use serde::Serialize;
use tracing::info;

use crate::interrupt::Interrupt;

/// A finished count.
pub struct Answer<'a> {
    pub plan: &'a Plan,
    /// All the solutions of the plan.
    pub count: Count,
    /// With `--unique`, their classes under rotation and reflection.
    pub unique: Option<Count>,
    /// The kernel that this process counted with, if it did.
    pub kernel: Option<KernelName>,
    pub cpu_seconds: f64,
    pub started: Instant,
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
    #[arg(long, env = "NQUEENS_JSON", value_parser = clap::builder::FalseyValueParser::new())]
    json: bool,
}

impl Answer<'_> {
    pub async fn print(&self, format: AnswerFormat, interrupt: &Interrupt) -> anyhow::Result<()> {
        let plan = self.plan;
        let count = self.unique.unwrap_or(self.count).to_string();
        if plan.is_part() {
            info!("this count is a part, not the total for N = {}: `{plan}`", plan.size());
        }
        if self.unique.is_some() {
            info!("this count is of unique solutions; with rotations and reflections there are {}", self.count);
        }
        let line = if format.json {
            serde_json::to_string(&Json {
                n: plan.size().get(),
                count: count.clone(),
                part: plan.is_part(),
                unique: self.unique.is_some(),
                all: self.unique.map(|_| self.count.to_string()),
                method: plan.method(),
                plan: plan.to_string(),
                kernel: self.kernel.map(KernelName::as_str),
                seconds: self.started.elapsed().as_secs_f64(),
                cpu_seconds: self.cpu_seconds,
            })?
        } else {
            count.clone()
        };
        interrupt.print(line).await.with_context(|| format!("cannot print the count, which is {count}"))
    }
}
