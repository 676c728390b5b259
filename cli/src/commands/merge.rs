//! `nqueens merge`: joins ledgers, and prints their count if they are complete.

use std::path::PathBuf;

use anyhow::Context;
use nqueens_ledger::merge;

use crate::interrupt::Interrupt;
use crate::output::answer::{Answer, AnswerFormat};

const EXAMPLES: &str = "\
Examples:
  nqueens count 18 --shard 0/2 --state shard-0.db
  nqueens count 18 --shard 1/2 --state shard-1.db
  nqueens merge --state all.db shard-*.db

If shards are missing or results disagree, OUT keeps what there is, and the exit status is 1.
Merge more into it, or finish it with `count` or `coordinator` and --state OUT.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The ledger to make, or to add to
    #[arg(long, env = "NQUEENS_STATE", value_name = "OUT")]
    state: PathBuf,
    /// Ledgers of one plan, in any order; they may overlap or be damaged, and are never changed
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    format: AnswerFormat,
}

pub async fn run(Args { state, inputs, format }: Args, interrupt: &Interrupt) -> anyhow::Result<()> {
    let answer = Answer::new(format);
    let next = format!("{} keeps what was merged, and the same command finishes it", state.display());
    let merging = tokio::task::spawn_blocking(move || merge(&state, &inputs));
    let (plan, outcome) = interrupt.unless_stopped(merging).await.context(next)???;
    answer.print(&plan, outcome, interrupt).await
}
