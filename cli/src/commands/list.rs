//! `nqueens list`: streams the solutions themselves.

use anyhow::Context;
use nqueens_solver::{BoardSize, Boards};

use crate::interrupt::Interrupt;
use crate::options::values::number;
use crate::output::boards::{Format, print};
use crate::output::stdout::ignore_closed_pipe;

const EXAMPLES: &str = "\
Examples:
  nqueens list 8 --unique                      the 12 that differ by more than a turn or a reflection
  nqueens list 32 --limit 1                    the first board of 32 queens
  nqueens list 14 --format columns > 14.txt    one board a line";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The side of the board, from 0 to 32
    #[arg(value_name = "N")]
    size: BoardSize,
    /// How to print a board
    #[arg(long, env = "NQUEENS_FORMAT", default_value = "board", ignore_case = true)]
    format: Format,
    /// Of boards that are rotations or reflections of each other, print only the first
    #[arg(long, env = "NQUEENS_UNIQUE")]
    unique: bool,
    /// Stop after K boards
    #[arg(long, env = "NQUEENS_LIMIT", value_name = "K")]
    #[arg(value_parser = number::<usize>("the limit is a whole number of boards"))]
    limit: Option<usize>,
}

pub async fn run(args: Args, interrupt: &Interrupt) -> anyhow::Result<()> {
    let boards = if args.unique { Boards::unique } else { Boards::all };
    let list = move || print(args.size, boards(args.size), args.format, args.limit).context("cannot print the boards");
    interrupt.blocking(list).await.or_else(ignore_closed_pipe)
}
