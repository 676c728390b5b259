//! The `nqueens` command: arguments, wiring and terminal output.

mod answer;
mod args;
mod audit;
mod bookkeeping;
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
mod stderr;
mod stdout;
mod worker;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::RwLock;
use std::thread;
use std::time::Duration;

use anyhow::Context;
use clap::CommandFactory;
use tokio::runtime::Runtime;
use tokio::task::spawn_blocking;

use crate::args::{Cli, Command};
use crate::interrupt::Interrupt;

/// How long a blocked stderr may delay the exit.
const LAST_LINES: Duration = Duration::from_millis(800);
const NO_THREAD: &str = "cannot start the first few threads; raise `ulimit -u` or `ulimit -v`";

fn main() -> ExitCode {
    let status = Cli::read().and_then(run).unwrap_or_else(|error| exit::status(Err(error)));
    stderr::flush(LAST_LINES);
    status
}

fn run(cli: Cli) -> anyhow::Result<ExitCode> {
    log::start(cli.log_format).context(NO_THREAD)?;
    let runtime = start_runtime()?;
    let status = runtime.block_on(async {
        let interrupt = Interrupt::listen(cli.command.time_limit())?;
        let status = exit::status(dispatch(cli.command, &interrupt).await);
        // Whoever paused the terminal will be back, and has to learn what went wrong.
        if status == ExitCode::FAILURE && io::stderr().is_terminal() {
            let _ = interrupt.unless_stopped(spawn_blocking(|| stderr::flush(Duration::MAX))).await;
        }
        Ok(status)
    });
    // A stopped command does not wait for threads that still compute or resolve a name.
    runtime.shutdown_background();
    status
}

/// tokio panics if it has no thread for blocking work and cannot start one. So it gets one now, and keeps it.
fn start_runtime() -> anyhow::Result<Runtime> {
    let gate = RwLock::new(());
    let trial = thread::scope(|scope| {
        let _closed = gate.write();
        // Two at once, because one that has ended may still count against the limit for a moment.
        (0..2).try_for_each(|_| thread::Builder::new().spawn_scoped(scope, || drop(gate.read())).map(drop))
    });
    trial.context(NO_THREAD)?;
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().thread_keep_alive(Duration::MAX).build()?;
    runtime.spawn_blocking(|| ());
    Ok(runtime)
}

async fn dispatch(command: Command, interrupt: &Interrupt) -> anyhow::Result<()> {
    match command {
        Command::Count(args) => count::run(args, interrupt).await,
        Command::Coordinator(args) => coordinator::run(args, interrupt).await,
        Command::Worker(args) => worker::run(args, interrupt).await,
        Command::Merge(args) => merge::run(args, interrupt).await,
        Command::Status(args) => status::run(args, interrupt).await,
        Command::Export(args) => export::run(args, interrupt).await,
        Command::Audit(args) => audit::run(args, interrupt).await,
        Command::List(args) => list::run(args, interrupt).await,
        Command::Estimate(args) => estimate::run(args, interrupt).await,
        Command::Completions { shell } => {
            // The generator panics on a closed pipe, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "nqueens", &mut script);
            interrupt.blocking(move || Ok(io::Write::write_all(&mut io::stdout(), &script)?)).await
        }
    }
}
