//! `nqueens export`: prints a ledger's results.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use nqueens_ledger::{ExportFormat, export_chunks, export_units};

use crate::interrupt::Interrupt;

const EXAMPLES: &str = "\
Examples:
  nqueens export --state run.db > units.csv              who counted what, and how
  nqueens export --state run.db --by chunk > chunks.csv  for `audit --against`
  nqueens export --state run.db --format jsonl           counts as strings

The ledger may be in use. Once it is finished, the column `count` adds up to its total.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The ledger
    #[arg(long, env = "NQUEENS_STATE", value_name = "FILE")]
    state: PathBuf,
    /// What a row stands for
    #[arg(long, env = "NQUEENS_BY", default_value = "unit", ignore_case = true)]
    by: By,
    /// CSV with a header, or one JSON object a line
    #[arg(long, env = "NQUEENS_FORMAT", default_value = "csv", ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum By {
    Unit,
    Chunk,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Csv,
    Jsonl,
}

pub async fn run(Args { state, by, format }: Args, interrupt: &Interrupt) -> anyhow::Result<()> {
    let format = match format {
        Format::Csv => ExportFormat::Csv,
        Format::Jsonl => ExportFormat::Jsonl,
    };
    let export = move || match by {
        By::Unit => export_units(&state, format, io::stdout()),
        By::Chunk => export_chunks(&state, format, io::stdout()),
    };
    interrupt.blocking(export).await.or_else(|error| match error.downcast_ref().map(io::Error::kind) {
        Some(ErrorKind::BrokenPipe) => Ok(()),
        Some(_) => Err(error.context("cannot write the export")),
        None => Err(error),
    })
}
