//! `nqueens completions`: a shell's completion script.

use std::io::{self, Write};

use clap_complete::Shell;
use nqueens_worker::BUILD;

use crate::interrupt::Interrupt;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  source <(nqueens completions bash)")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub async fn run(args: Args, program: clap::Command, interrupt: &Interrupt) -> anyhow::Result<()> {
    // The generator offers hidden commands too, and clap cannot remove one.
    let shown = program.get_subcommands().filter(|command| !command.is_hide_set());
    let mut program = clap::Command::new("nqueens").version(BUILD).args(program.get_arguments()).subcommands(shown);
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "nqueens", &mut script);
    interrupt.blocking(move || Ok(io::stdout().write_all(&script)?)).await
}
