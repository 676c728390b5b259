//! `nqueens status`: how a run stands, from its coordinator or its ledger.

mod report;
mod source;

use std::env;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::bail;
use clap::builder::FalseyValueParser;
use indicatif::{ProgressBar, ProgressStyle};
use nqueens_common::status::Status;
use nqueens_worker::Target;
use tokio::time::sleep;

use self::report::{Room, report};
use self::source::Source;
use crate::args::{ClientAccess, duration};
use crate::exit::usage;
use crate::interrupt::Interrupt;
use crate::{log, progress};

/// Well within the five seconds for which a finished coordinator still answers.
const REFRESH: Duration = Duration::from_secs(1);

const EXAMPLES: &str = "\
Examples:
  nqueens status localhost --watch           follow a coordinator until its count ends
  nqueens status --state run.db              read a ledger, even one in use
  nqueens status head.example.org --token-file token --json | jq .seconds_left";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The coordinator, as for `worker`: host, host:port, a URL or @FILE
    #[arg(value_name = "ADDR", value_parser = target)]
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
fn target(text: &str) -> Result<Target, String> {
    match text.parse() {
        Ok(_) if text.contains('.') && Path::new(text).is_file() => Err("a ledger is given as --state FILE".to_owned()),
        parsed => parsed.map_err(|error| format!("{error}; a ledger is given as --state FILE")),
    }
}

impl Args {
    async fn source(&self) -> anyhow::Result<Source> {
        // A typed address overrides a ledger from the environment.
        let typed = |path: &PathBuf| env::var_os("NQUEENS_STATE").is_none_or(|inherited| inherited != *path);
        match (&self.target, &self.state) {
            (Some(_), Some(path)) if typed(path) => Err(usage("an address and --state contradict each other")),
            (Some(target), _) => Ok(Source::Coordinator(target.clone(), self.access.credentials(target)?)),
            (None, Some(path)) => Source::ledger(path.clone()).await,
            (None, None) => Err(usage("give a coordinator's address, such as `localhost`, or --state FILE")),
        }
    }

    fn print(&self, status: &Status) -> anyhow::Result<()> {
        print(&if self.json { serde_json::to_string(status)? } else { report(status, Room::on_stdout()) })
    }
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    match Interrupt::listen(None)?.unless_stopped(show(&args)).await? {
        Err(error) if error.downcast_ref().is_some_and(|io: &io::Error| io.kind() == ErrorKind::BrokenPipe) => Ok(()),
        outcome => outcome,
    }
}

async fn show(args: &Args) -> anyhow::Result<()> {
    let source = args.source().await?;
    let mut status = source.look().await?;
    if !args.watch {
        return args.print(&status);
    }
    let mut view = View::new(args);
    // An unfinished run always has a unit that is not done.
    while status.units.done < status.units.total {
        view.show(&status)?;
        sleep(REFRESH).await;
        status = source.look_patiently(args.patience).await?;
    }
    view.end();
    args.print(&status)?;
    match status.waiting_for {
        Some(recount) if status.count.is_none() => bail!("the run has ended without a count, and needs {recount}"),
        _ => Ok(()),
    }
}

/// How `--watch` shows a run that goes on.
enum View {
    Json,
    /// The whole report, redrawn in place below any log lines.
    Screen(Screen),
    /// For a file or a pipe: the report once, then a line whenever it differs from the last one.
    Lines(Option<String>),
}

impl View {
    fn new(args: &Args) -> Self {
        match log::bars().filter(|_| io::stdout().is_terminal()) {
            _ if args.json => Self::Json,
            Some(bars) => {
                let style = ProgressStyle::with_template("{msg}").expect("the template is valid");
                Self::Screen(Screen(bars.add(ProgressBar::no_length().with_style(style))))
            }
            None => Self::Lines(None),
        }
    }

    fn show(&mut self, status: &Status) -> anyhow::Result<()> {
        match self {
            Self::Json => print(&serde_json::to_string(status)?)?,
            Self::Screen(screen) => screen.0.set_message(report(status, Room::on_stdout())),
            Self::Lines(last) => {
                let line = report::printable(&progress::summary(status));
                match last.replace(line.clone()) {
                    None => print(&(report(status, Room::on_stdout()) + "\n"))?,
                    Some(last) if last != line => print(&line)?,
                    Some(_) => {}
                }
            }
        }
        Ok(())
    }

    /// Makes way for the final report.
    fn end(self) {
        if let Self::Screen(screen) = self {
            screen.0.set_message("");
        }
    }
}

/// Leaves the last report on the terminal, however the watch ends.
struct Screen(ProgressBar);

impl Drop for Screen {
    fn drop(&mut self) {
        let last = self.0.message();
        self.0.finish_and_clear();
        if !last.is_empty() {
            let _ = print(&last);
        }
    }
}

fn print(text: &str) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout(), "{text}")?)
}
