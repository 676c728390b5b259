//! The `nqueens` command: arguments, wiring and terminal output.

mod answer;
mod args;
mod audit;
mod coordinator;
mod count;
mod dashboard;
mod estimate;
mod exit;
mod export;
mod interrupt;
mod list;
mod log;
mod merge;
mod progress;
mod status;
mod worker;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::CommandFactory;

use crate::args::{Cli, Command};

fn main() -> ExitCode {
    exit::status(Cli::read().and_then(|cli| {
        log::start(cli.log_format);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcome = runtime.block_on(dispatch(cli.command));
        // A stopped command does not wait for threads that still compute or resolve a name.
        runtime.shutdown_background();
        outcome
    }))
}

async fn dispatch(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Count(args) => count::run(args).await,
        Command::Coordinator(args) => coordinator::run(args).await,
        Command::Worker(args) => worker::run(args).await,
        Command::Merge(args) => merge::run(args).await,
        Command::Status(args) => status::run(args).await,
        Command::Export(args) => export::run(args).await,
        Command::Audit(args) => audit::run(args).await,
        Command::List(args) => list::run(args).await,
        Command::Estimate(args) => estimate::run(args).await,
        Command::Completions { shell } => {
            // The generator panics on a closed pipe, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "nqueens", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}
