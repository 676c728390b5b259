//! The options of a run that leave its count alone.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::FalseyValueParser;
use nqueens_common::Plan;
use nqueens_ledger::Storage;

use super::boards::Boards;
use super::duration::duration;
use super::environment::Environment;
use crate::exit::usage;
use crate::output::answer::AnswerFormat;
use crate::trust::TrustArgs;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Run")]
pub struct RunArgs {
    /// The ledger to keep results in, and to resume from. In a series, run.db stands for run-N.db [default: in this folder, named after the plan]
    #[arg(long, env = "NQUEENS_STATE", value_name = "FILE")]
    pub state: Option<PathBuf>,
    /// Keep no ledger: an interrupted run starts again
    #[arg(long, env = "NQUEENS_NO_STATE", value_parser = FalseyValueParser::new())]
    no_state: bool,
    /// Count this share of the units twice, on another worker and kernel [default: as the ledger has it, else 0]
    #[arg(long, env = "NQUEENS_VERIFY", value_name = "PERCENT", value_parser = percent)]
    pub verify: Option<f64>,
    /// Stop after this long with exit status 75; the same command resumes
    #[arg(long, env = "NQUEENS_TIME_LIMIT", value_name = "T", value_parser = duration)]
    pub time_limit: Option<Duration>,
    #[command(flatten)]
    pub trust: TrustArgs,
    #[command(flatten)]
    pub format: AnswerFormat,
}

impl RunArgs {
    /// Where results go. `unnamed` says what to do with the plan's own file when the user names none.
    pub fn storage(
        &self,
        plan: &Plan,
        boards: &Boards,
        unnamed: fn(PathBuf) -> Storage,
        environment: &Environment,
    ) -> anyhow::Result<Storage> {
        let state = self.state.as_ref().map(|path| if boards.is_series { numbered(path, plan) } else { path.clone() });
        match (state, self.no_state) {
            (None, false) => Ok(unnamed(format!("nqueens-{}.db", plan.name()).into())),
            (None, true) => Ok(Storage::None),
            (Some(path), false) => Ok(Storage::File(path)),
            (Some(path), true) => match (environment.gave("state"), environment.gave("no_state")) {
                (true, false) => Ok(Storage::None),
                (false, true) => Ok(Storage::File(path)),
                _ => Err(usage("--state and --no-state contradict each other")),
            },
        }
    }
}

/// `run.db` becomes `run-18.db`. A folder stays as it is, to be refused as for one board.
fn numbered(path: &Path, plan: &Plan) -> PathBuf {
    let Some(stem) = path.file_stem().filter(|_| !path.is_dir()) else { return path.to_owned() };
    let mut name = stem.to_owned();
    name.push(format!("-{}", plan.size()));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

pub fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|percent| (0.0..=100.0).contains(percent)).ok_or("a percentage is a number from 0 to 100")
}
