//! Joins the ledgers of one run: its shards, whole or in part, and earlier merges.

mod missing;

use std::fmt::Write;
use std::num::NonZeroU32;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use nqueens_common::{Count, Layout, Plan};
use nqueens_tally::status::LISTED;
use nqueens_tally::{CheckError, Effect, Notice, Outcome, Tally, Verdict};
use tracing::{info, warn};

use crate::file::error::LedgerError;
use crate::file::merge_note::MergeNote;
use crate::file::owner::Ledger;
use crate::file::provenance::Provenance;
use crate::file::reader::Reader;

/// Rows in one synced commit: a few megabytes, beside which the sync costs little.
const COMMIT: usize = 1 << 16;

/// A merge that left nothing to count.
#[derive(Clone, Debug)]
pub struct Merged {
    /// The plan of the inputs, without their shards.
    pub plan: Plan,
    /// Its count.
    pub count: Count,
    /// The CPU time of all its results.
    pub cpu: Duration,
    /// The count again, with what stands behind it.
    pub outcome: Outcome,
}

/// Why a merge gives no count.
#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    /// There is nothing to take the plan from.
    #[error("a merge needs at least one input")]
    NoInputs,
    /// An input would change.
    #[error("{} is both --state and an input; leave it out of the inputs, as it keeps what it has", .0.display())]
    OutputIsInput(PathBuf),
    /// Two inputs belong to different counts.
    #[error(
        "cannot merge different plans: {} holds `{}`, but {} holds `{}`{}",
        .0[0].0.display(), .0[0].1, .0[1].0.display(), .0[1].1, same_units_advice(.0)
    )]
    DifferentPlans(Box<[(PathBuf, Plan); 2]>),
    /// A file cannot be used.
    #[error(transparent)]
    Ledger(#[from] LedgerError),
    /// Every result is stored, but some units are missing or in dispute.
    #[error(
        "no count yet: {lack}. {0} keeps what it has, and `nqueens count {plan} --state {0}` or a coordinator finishes it",
        path.display()
    )]
    Incomplete {
        /// The merged ledger.
        path: PathBuf,
        /// Its plan.
        plan: Box<Plan>,
        /// What it lacks, in words.
        lack: String,
    },
    /// The total cannot be right.
    #[error(transparent)]
    Check(#[from] CheckError),
}

fn same_units_advice([(_, one), (_, other)]: &[(PathBuf, Plan); 2]) -> &'static str {
    match one.with_units_version(other.units_version()) {
        Ok(converted) if converted == *other => "; count every shard with --no-rings, or every one with --rings",
        _ => "",
    }
}

/// An input that has been read once, to its end.
struct Input<'a> {
    path: &'a Path,
    /// Its owner may still be adding rows, which the first reading has not judged.
    last_row: i64,
}

/// Adds the results of `inputs` to the ledger at `output`, or makes it. An input that is refused leaves it untouched.
pub fn merge(output: &Path, inputs: &[PathBuf]) -> Result<Merged, MergeError> {
    if inputs.iter().any(|input| is_same_file(input, output)) {
        return Err(MergeError::OutputIsInput(output.to_owned()));
    }
    let first = inputs.first().ok_or(MergeError::NoInputs)?;
    let plan = Reader::open(first)?.layout().plan().with_shard(None);
    // Thousands of inputs cannot all stay open, so each is opened, and its plan checked, once for each pass.
    let open = |path: &Path| {
        let reader = Reader::open(path)?;
        match reader.layout().plan().with_shard(None) {
            other if other == plan => Ok(reader),
            other => Err(MergeError::DifferentPlans([(first.clone(), plan.clone()), (path.to_owned(), other)].into())),
        }
    };
    let (mut note, mut provenance) = (MergeNote::default(), Provenance::default());
    let mut surveyed = Vec::new();
    // No ledger loses its --verify by being merged, so the strictest holds for them all.
    let mut verify_percent: f64 = 0.0;
    for path in inputs {
        let mut reader = open(path)?;
        verify_percent = verify_percent.max(survey(&mut reader, &mut note, &mut provenance)?.verify_percent());
        surveyed.push(Input { path, last_row: reader.last_row() });
    }

    let mut ledger = Ledger::open(output, &Layout::new(plan.clone()))?;
    let mut kept = Reader::open(output)?;
    let mut tally = survey(&mut kept, &mut note, &mut provenance)?;
    let results_before = tally.result_count();
    verify_percent = verify_percent.max(tally.verify_percent());
    ledger.require_verification(verify_percent)?;
    let mut fresh = Vec::new();
    for input in surveyed {
        let mut reader = open(input.path)?;
        reader.silence_damage();
        while let Some(records) = reader.next_batch_up_to(input.last_row)? {
            fresh.extend(records.into_iter().filter(|record| tally.admit(record) != Effect::Repeat));
            if fresh.len() >= COMMIT {
                ledger.append_merged(&fresh, &mut note, &provenance)?;
                fresh.clear();
            }
        }
    }
    note.findings.uphold(&mut tally);
    tally.require_verification(verify_percent);
    note.findings.add(&tally);
    ledger.append_merged(&fresh, &mut note, &provenance)?;
    info!(
        "{} holds {} results, {} of them new",
        output.display(),
        tally.result_count(),
        tally.result_count() - results_before
    );
    name_wrong_results(&tally);

    match tally.outcome().transpose()? {
        Some(outcome) => Ok(Merged { count: outcome.count, plan, cpu: tally.cpu(), outcome }),
        None => Err(MergeError::Incomplete { path: output.to_owned(), plan: plan.into(), lack: lack(&tally, &note) }),
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    if one.is_file() && other.is_file() {
        return same_file::is_same_file(one, other).unwrap_or(false);
    }
    path::absolute(one).ok() == path::absolute(other).ok()
}

/// Judges one ledger by itself, and notes what its rows alone would not carry into a merge.
fn survey(reader: &mut Reader, note: &mut MergeNote, provenance: &mut Provenance) -> Result<Tally, LedgerError> {
    let tally = reader.judge()?;
    provenance.absorb(reader.provenance()?);
    note.findings.add(&tally);
    note.shard_counts.extend(&reader.merge_note().shard_counts);
    note.shard_counts.extend(reader.layout().plan().shard().and_then(|shard| NonZeroU32::new(shard.count())));
    Ok(tally)
}

fn name_wrong_results(tally: &Tally) {
    for case in tally.cases().iter().filter(|case| !case.is_pardoned) {
        warn!("{}", Notice::Faulty(case.conviction.clone()));
    }
    for notice in Notice::of_kernels(tally) {
        warn!("{notice}");
    }
    for &unit in tally.disputed().iter().take(LISTED) {
        warn!("{}", Notice::Disputed(tally.dispute(unit)));
    }
}

fn lack(tally: &Tally, note: &MergeNote) -> String {
    let mut lacks = Vec::new();
    if let Some(&unit) = tally.disputed().first() {
        let claims = tally.dispute(unit).claims.into_iter().map(|claim| claim.count);
        let mut lack =
            format!("the results of unit {unit} disagree ({})", claims.collect::<Vec<_>>().join(" against "));
        if let others @ 1.. = tally.disputed().len() - 1 {
            let _ = write!(lack, ", as do those of {others} more");
        }
        lacks.push(lack);
    }
    if let units @ 1.. = tally.sums().unverified {
        lacks.push(format!("{units} units wait for the second count of --verify {}", tally.verify_percent()));
    }
    if tally.layout().units().any(|unit| tally.verdict(unit) == Verdict::Uncounted) {
        // Any one of the lists fills the gaps. The finest repeats the least work.
        let lists: Vec<_> = note.shard_counts.iter().rev().map(|&count| missing::shards(tally, count)).collect();
        lacks.push(if lists.is_empty() {
            "some units are missing".to_owned()
        } else {
            format!("shards missing or unfinished: {}", lists.join("; or else "))
        });
    }
    lacks.join("; ")
}
