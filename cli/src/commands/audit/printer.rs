//! An audit's report on stdout: lines as it goes, or one JSON object at its end.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::time::Duration;

use anyhow::Context;
use nqueens_ledger::audit::{Audit, Comparison, Recounted, Totals};
use serde::Serialize;

use crate::interrupt::Stop;
use crate::output::stderr::{self, Panel};

/// How long to wait for the log, so that on a terminal the two streams stay in order.
const LOG_PATIENCE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
pub struct Printer {
    pub is_json: bool,
}

#[derive(Serialize)]
struct Json<'a> {
    verdict: &'static str,
    #[serde(flatten)]
    totals: &'a Totals,
    comparison: Option<Comparison>,
    recount: Option<Recounted>,
    problems: &'a [String],
}

impl Printer {
    pub fn lines(self, lines: impl IntoIterator<Item = impl Display>) -> anyhow::Result<()> {
        let text: String = lines.into_iter().map(|line| format!("{line}\n")).collect();
        if self.is_json || text.is_empty() { Ok(()) } else { print(&text) }
    }

    pub fn object(
        self,
        verdict: &anyhow::Result<()>,
        audit: &Audit,
        comparison: Option<Comparison>,
        recount: Option<Recounted>,
    ) -> anyhow::Result<()> {
        if !self.is_json {
            return Ok(());
        }
        let verdict = match verdict {
            Ok(()) => "passed",
            Err(error) if error.is::<Stop>() => "stopped",
            Err(_) => "failed",
        };
        let (totals, problems) = (audit.totals(), audit.findings());
        print(&(serde_json::to_string(&Json { verdict, totals, comparison, recount, problems })? + "\n"))
    }
}

/// After a closed pipe the audit goes on, since its exit status is the verdict.
fn print(text: &str) -> anyhow::Result<()> {
    stderr::show(Panel::None);
    stderr::flush(LOG_PATIENCE);
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot print the audit"),
    }
}
