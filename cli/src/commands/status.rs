//! `nqueens status`: how a run stands, from its coordinator or its ledgers.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::bail;
use clap::builder::{OsStringValueParser, TypedValueParser};
use nqueens_common::status::Status;
use nqueens_worker::{Credentials, Target};
use tokio::time::sleep;

use crate::exit::usage;
use crate::interrupt::Interrupt;
use crate::options::access::ClientAccess;
use crate::options::environment::Environment;
use crate::options::values::duration;
use crate::output::status::shards;
use crate::output::stdout::ignore_closed_pipe;
use crate::output::watch::View;
use crate::status_source::{REFRESH, Source};

const EXAMPLES: &str = "\
Examples:
  nqueens status localhost --watch           follow a coordinator until its count ends
  nqueens status --state run.db              read a ledger, even one in use
  nqueens status --state shard-*.db          the shards of a run, as one
  nqueens status head.example.org --token-file token --json | jq .seconds_left";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The coordinator, as for `worker`: host, host:port, a URL or @FILE
    #[arg(value_name = "ADDR", value_parser = OsStringValueParser::new().try_map(coordinator))]
    target: Option<Target>,
    /// Read these ledgers instead of asking a coordinator; the shards of a run are shown as one
    #[arg(long, env = "NQUEENS_STATE", value_name = "FILE", num_args = 1..)]
    state: Vec<PathBuf>,
    /// Refresh every second, until the count ends
    #[arg(long, env = "NQUEENS_WATCH")]
    watch: bool,
    /// With --watch, exit with status 1 when the coordinator has been gone for this long
    #[arg(long, env = "NQUEENS_PATIENCE", value_name = "T", default_value = "10s", value_parser = duration)]
    patience: Duration,
    /// Print one line of JSON for each run, at each refresh
    #[arg(long, env = "NQUEENS_JSON")]
    json: bool,
    #[command(flatten)]
    access: ClientAccess,
}

/// Refuses an existing file such as `run.db`, which would otherwise parse as a host name.
fn coordinator(text: OsString) -> Result<Target, String> {
    match Target::parse(&text) {
        Ok(_) if Path::new(&text).extension().is_some() && Path::new(&text).is_file() => {
            Err("a ledger is given as --state FILE".to_owned())
        }
        parsed => parsed.map_err(|error| format!("{error}; a ledger is given as --state FILE")),
    }
}

impl Args {
    async fn source(&self, environment: &Environment) -> anyhow::Result<Source> {
        match (&self.target, &self.state[..]) {
            (Some(_), [_, ..]) if !environment.gave("state") => {
                Err(usage("an address and --state contradict each other"))
            }
            (Some(target), _) => {
                // Looking gives a stranger's run nothing.
                let credentials = Credentials { accepts_open_run: true, ..self.access.credentials(target).await? };
                Ok(Source::Coordinator(target.clone(), credentials))
            }
            (None, []) => Err(usage("give a coordinator's address, such as `localhost`, or --state FILE")),
            (None, paths) => Source::ledgers(paths.to_vec()).await,
        }
    }
}

pub async fn run(args: Args, environment: &Environment, interrupt: &Interrupt) -> anyhow::Result<()> {
    let mut view = if args.json { View::Json } else { View::text() };
    let outcome = interrupt.unless_stopped(show(&args, environment, &mut view)).await;
    // However the watch ends, its last status stays on the terminal.
    if let Some(last) = view.clear() {
        let _ = interrupt.print(last).await;
    }
    outcome?.or_else(ignore_closed_pipe)
}

async fn show(args: &Args, environment: &Environment, view: &mut View) -> anyhow::Result<()> {
    let source = args.source(environment).await?;
    let mut look = source.look().await?;
    if !args.watch {
        return view.print(&look.runs).await;
    }
    while !look.is_last {
        view.show(&look.runs).await?;
        sleep(REFRESH).await;
        look = source.look_patiently(args.patience).await?;
    }
    view.clear();
    view.print(&look.runs).await?;
    look.runs.iter().try_for_each(ensure_count)
}

fn ensure_count(status: &Status) -> anyhow::Result<()> {
    match &status.waiting_for {
        _ if status.count.is_some() => Ok(()),
        Some(recount) => bail!("the run has ended without a count, and needs {recount}"),
        None => bail!(
            "the ledgers of `{}` are finished, but none of them is for {}",
            status.plan,
            shards(&status.shards_not_begun, usize::MAX)
        ),
    }
}
