//! `nqueens completions`: a shell's completion script.

use std::io::{self, Write};

use clap_complete::Shell;

use crate::interrupt::Interrupt;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  source <(nqueens completions bash)")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub async fn run(args: Args, mut program: clap::Command, interrupt: &Interrupt) -> anyhow::Result<()> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "nqueens", &mut script);
    interrupt.blocking(move || Ok(io::stdout().write_all(&script)?)).await
}
