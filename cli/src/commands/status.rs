//! `nqueens status`: how a run stands, from its coordinator or its ledger.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::bail;
use clap::builder::{FalseyValueParser, OsStringValueParser, TypedValueParser};
use nqueens_common::status::Status;
use nqueens_worker::Target;
use tokio::time::sleep;

use crate::exit::usage;
use crate::interrupt::Interrupt;
use crate::options::access::ClientAccess;
use crate::options::address::target;
use crate::options::duration::duration;
use crate::options::environment::Environment;
use crate::output::status::{Room, describe};
use crate::output::stdout::print;
use crate::output::watch::View;
use crate::status_source::{REFRESH, Source};

const EXAMPLES: &str = "\
Examples:
  nqueens status localhost --watch           follow a coordinator until its count ends
  nqueens status --state run.db              read a ledger, even one in use
  nqueens status head.example.org --token-file token --json | jq .seconds_left";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The coordinator, as for `worker`: host, host:port, a URL or @FILE
    #[arg(value_name = "ADDR", value_parser = OsStringValueParser::new().try_map(coordinator))]
    target: Option<Target>,
    /// Read this ledger instead of asking a coordinator
    #[arg(long, env = "NQUEENS_STATE", value_name = "FILE")]
    state: Option<PathBuf>,
    /// Look again every second, until the count ends
    #[arg(long, env = "NQUEENS_WATCH", value_parser = FalseyValueParser::new())]
    watch: bool,
    /// With --watch, exit with status 1 when the coordinator has been gone for this long
    #[arg(long, env = "NQUEENS_PATIENCE", value_name = "T", default_value = "10s", value_parser = duration)]
    patience: Duration,
    /// Print one line of JSON for each look
    #[arg(long, env = "NQUEENS_JSON", value_parser = FalseyValueParser::new())]
    json: bool,
    #[command(flatten)]
    access: ClientAccess,
}

/// `run.db` would pass for the name of a host.
fn coordinator(text: OsString) -> Result<Target, String> {
    match target(&text) {
        Ok(_) if Path::new(&text).extension().is_some() && Path::new(&text).is_file() => {
            Err("a ledger is given as --state FILE".to_owned())
        }
        parsed => parsed.map_err(|error| format!("{error}; a ledger is given as --state FILE")),
    }
}

impl Args {
    async fn source(&self, environment: &Environment) -> anyhow::Result<Source> {
        match (&self.target, &self.state) {
            (Some(_), Some(_)) if !environment.gave("state") => {
                Err(usage("an address and --state contradict each other"))
            }
            (Some(target), _) => Ok(Source::Coordinator(target.clone(), self.access.credentials(target).await?)),
            (None, Some(path)) => Source::ledger(path.clone()).await,
            (None, None) => Err(usage("give a coordinator's address, such as `localhost`, or --state FILE")),
        }
    }

    async fn print(&self, status: &Status) -> anyhow::Result<()> {
        Ok(print(if self.json { serde_json::to_string(status)? } else { describe(status, Room::on_stdout()) }).await?)
    }
}

pub async fn run(args: Args, environment: &Environment, interrupt: &Interrupt) -> anyhow::Result<()> {
    let mut view = if args.json { View::Json } else { View::text() };
    let outcome = interrupt.unless_stopped(show(&args, environment, &mut view)).await;
    // However the watch ends, its last status stays on the terminal.
    if let Some(last) = view.clear() {
        let _ = interrupt.print(last).await;
    }
    match outcome? {
        Err(error) if error.downcast_ref().is_some_and(|io: &io::Error| io.kind() == ErrorKind::BrokenPipe) => Ok(()),
        outcome => outcome,
    }
}

async fn show(args: &Args, environment: &Environment, view: &mut View) -> anyhow::Result<()> {
    let source = args.source(environment).await?;
    let mut status = source.look().await?;
    if !args.watch {
        return args.print(&status).await;
    }
    while !status.is_finished() {
        view.show(&status).await?;
        sleep(REFRESH).await;
        status = source.look_patiently(args.patience).await?;
    }
    view.clear();
    args.print(&status).await?;
    match status.waiting_for {
        Some(recount) if status.count.is_none() => bail!("the run has ended without a count, and needs {recount}"),
        _ => Ok(()),
    }
}
