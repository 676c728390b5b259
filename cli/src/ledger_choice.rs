//! Picks a board's ledger and units, so that a run that has begun is resumed. It reads files, and so may block.

use std::path::{Path, PathBuf};

use nqueens_common::Plan;
use nqueens_ledger::{Ledgers, Reader, Storage};

use crate::options::plan::Choices;

/// For `--state path`.
pub fn named(Choices { new, other }: Choices, path: &Path, is_series: bool) -> (Plan, Storage) {
    // An unreadable file is refused later, when the hub opens it and can name the cause.
    let begun = |path: &Path| {
        let stored = Reader::open(path).ok()?.layout().plan().clone();
        (stored == new || Some(&stored) == other.as_ref()).then_some(stored)
    };
    let own = if is_series { numbered(path, &new) } else { path.to_owned() };
    // A board of a series may have been begun by itself.
    let path = if !has_content(&own) && begun(path).is_some() { path.to_owned() } else { own };
    (begun(&path).unwrap_or(new), Storage::File(path))
}

/// Without `--state`: of the default ledgers of both kinds of unit, the one that is further on.
pub fn unnamed(Choices { new, other }: Choices, storage: fn(PathBuf) -> Storage) -> (Plan, Storage) {
    let is_begun = |plan: &Plan| has_content(&file_of(plan));
    let is_ahead = |other: &Plan| is_begun(other) && (!is_begun(&new) || progress(other) > progress(&new));
    let plan = other.filter(is_ahead).unwrap_or(new);
    (plan.clone(), storage(file_of(&plan)))
}

/// An empty file is no begun run: a kill leaves one if it comes before the first commit.
pub fn has_content(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() > 0)
}

fn file_of(plan: &Plan) -> PathBuf {
    format!("nqueens-{}.db", plan.name()).into()
}

fn progress(plan: &Plan) -> Option<f64> {
    Some(Ledgers::open(vec![file_of(plan)]).ok()?.look().ok()?.first()?.progress)
}

/// `run.db` becomes `run-18.db`. A folder stays as it is, to be refused as for one board.
fn numbered(path: &Path, plan: &Plan) -> PathBuf {
    let Some(stem) = path.file_stem().filter(|_| !path.is_dir()) else { return path.to_owned() };
    let mut name = stem.to_owned();
    name.push(format!("-{}", plan.size()));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}
