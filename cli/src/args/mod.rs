//! The command line. Each command keeps its own arguments; the groups that they share are here.

mod access;
mod completed;
mod compute;
mod plan;
mod run;

use std::time::Duration;

use clap::error::ErrorKind;
use clap::{Arg, CommandFactory, FromArgMatches, Parser, Subcommand};

pub use self::access::{ClientAccess, ServerAccess, ServerSecrets, listen_address, reachable, target};
pub use self::compute::ComputeArgs;
pub use self::plan::{PlanArgs, method};
pub use self::run::RunArgs;
use crate::exit::usage;
use crate::log::LogFormat;
use crate::{coordinator, count, status, worker};

const EXAMPLES: &str = "\
Examples:
  nqueens count 18                         count on this machine
  nqueens coordinator 22 --state run.db    hand the work out...
  nqueens worker localhost                 ...to any number of workers

Options also read NQUEENS_<OPTION> from the environment, except those that pick a slice or a shard.
Exit status: 0 done, 1 failed, 2 bad usage, 75 stopped by --time-limit, 128 + signal when interrupted.";

/// Counts the solutions of the N-Queens problem, on a laptop or a cluster
#[derive(Debug, Parser)]
#[command(name = "nqueens", version, after_help = EXAMPLES, max_term_width = 120)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// The form of the log on stderr
    #[arg(long, env = "NQUEENS_LOG_FORMAT", value_name = "FORMAT", default_value = "text", global = true)]
    #[arg(display_order = 100)]
    pub log_format: LogFormat,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Count the solutions of a board on this machine
    Count(count::Args),
    /// Hand a count out to workers, and print it when they have finished
    Coordinator(coordinator::Args),
    /// Count units for a coordinator
    Worker(worker::Args),
    /// Show how a run stands, from its coordinator or its ledger
    Status(status::Args),
    /// Join the ledgers of shards into one, and print the count if it is complete
    Merge(crate::merge::Args),
    /// Print a ledger's results, by unit or by chunk
    Export(crate::export::Args),
    /// Check a ledger: count a sample again, or compare it with someone else's chunk sums
    Audit(crate::audit::Args),
    /// Print the solutions of a board, in order
    List(crate::list::Args),
    /// Say what a count would cost, from a few seconds of sampling
    Estimate(crate::estimate::Args),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(nqueens completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn time_limit(&self) -> Option<Duration> {
        match self {
            Self::Count(count::Args { run, .. }) | Self::Coordinator(coordinator::Args { run, .. }) => run.time_limit,
            Self::Worker(args) => args.time_limit,
            _ => None,
        }
    }
}

impl Cli {
    /// Parses the process's arguments. Help and the version are printed here, and end the process.
    pub fn read() -> anyhow::Result<Self> {
        let command = Self::command().mut_args(ignore_empty_variable).mut_subcommands(|command| {
            // So that `-1` gets the complaint of the value that it was meant for, and not "unexpected argument".
            command.allow_negative_numbers(true).mut_args(ignore_empty_variable)
        });
        command.try_get_matches().and_then(|matches| Self::from_arg_matches(&matches)).map_err(|error| {
            if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
                error.exit();
            }
            usage(one_line(&error.to_string()))
        })
    }
}

/// Templates and job scripts leave a variable empty to mean that it is not set.
fn ignore_empty_variable(option: Arg) -> Arg {
    match option.get_env().and_then(std::env::var_os) {
        Some(value) if value.is_empty() => option.env(None::<&str>),
        _ => option,
    }
}

/// Clap's complaint and tips, without the usage that follows them.
fn one_line(message: &str) -> String {
    let lines = message.trim_start_matches("error: ").lines().map(str::trim);
    let lines = lines.take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more information"));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ").replace(" tip: ", "; ")
}

/// A duration such as `90s` or `1h30m`. A bare number is refused: Slurm would mean minutes by it, and others seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text).map_err(|error| format!("{error}; a duration is written like 90s, 15m or 1h30m"))
}
