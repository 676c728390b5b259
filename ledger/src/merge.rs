//! Joins the ledgers of one run: its shards, whole or in part, and earlier merges.

use std::num::NonZeroU32;
use std::path::{self, Path, PathBuf};

use anyhow::{Result, bail, ensure};
use nqueens_common::{Layout, Plan};
use nqueens_tally::status::LISTED;
use nqueens_tally::{Effect, Notice, Outcome, Tally, Verdict};
use tracing::{info, warn};

use crate::file::merge_note::MergeNote;
use crate::file::owner::Ledger;
use crate::file::provenance::Provenance;
use crate::file::reader::Reader;
use crate::shards;

/// Rows in one synced commit: a few megabytes, beside which the sync costs little.
const COMMIT: usize = 1 << 16;

/// A mistake in the arguments of a merge, which would change an input.
#[derive(Debug, thiserror::Error)]
#[error("{} is both --state and an input; leave it out of the inputs, as it keeps what it has", .0.display())]
pub struct OutputIsInput(PathBuf);

/// Adds the results of `inputs` to the ledger at `output`, or makes it. An input that is refused leaves it untouched.
///
/// Returns the plan of the inputs, without their shards, and its count. Fails if there is no count yet.
pub fn merge(output: &Path, inputs: &[PathBuf]) -> Result<(Plan, Outcome)> {
    ensure!(!inputs.iter().any(|input| is_same_file(input, output)), OutputIsInput(output.to_owned()));
    let Some(first) = inputs.first() else { bail!("a merge needs at least one input") };
    let plan = Reader::open(first)?.layout().plan().with_shard(None);
    // Thousands of inputs cannot all stay open, so each is opened, and its plan checked, once for each pass.
    let open = |path: &Path| {
        let reader = Reader::open(path)?;
        let (other, first, path) = (reader.layout().plan().with_shard(None), first.display(), path.display());
        let advice = match plan.with_units_version(other.units_version()) {
            Ok(converted) if converted == other => "; count every shard with --no-rings, or every one with --rings",
            _ => "",
        };
        ensure!(
            other == plan,
            "cannot merge different plans: {first} holds `{plan}`, but {path} holds `{other}`{advice}"
        );
        Ok(reader)
    };
    let (mut note, mut provenance) = (MergeNote::default(), Provenance::default());
    // No ledger loses its --verify by being merged, so the strictest holds for them all.
    let mut verify_percent: f64 = 0.0;
    // Judges one ledger by itself, and notes what its rows alone would not carry into the merge.
    let mut survey = |mut reader: Reader| {
        let tally = reader.judge()?;
        provenance.absorb(reader.provenance()?);
        note.findings.add(&tally);
        note.shard_counts.extend(&reader.note.shard_counts);
        note.shard_counts.extend(reader.layout().plan().shard().and_then(|shard| NonZeroU32::new(shard.count())));
        verify_percent = verify_percent.max(tally.verify_percent());
        anyhow::Ok((tally, reader.last_row))
    };
    // An input's owner may still be adding rows. Only those that have been judged are copied.
    let last_rows = inputs.iter().map(|path| Ok(survey(open(path)?)?.1)).collect::<Result<Vec<_>>>()?;

    let mut ledger = Ledger::open(output, &Layout::new(plan.clone()))?;
    let (mut tally, _) = survey(Reader::open(output)?)?;
    let results_before = tally.result_count();
    ledger.require_verification(verify_percent)?;
    let mut fresh = Vec::new();
    for (path, last_row) in inputs.iter().zip(last_rows) {
        let mut reader = open(path)?;
        reader.silence_damage();
        while let Some(records) = reader.next_batch_up_to(last_row)? {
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
    let (path, results) = (output.display(), tally.result_count());
    info!("{path} holds {results} results, {} of them new", results - results_before);
    name_wrong_results(&tally);

    let Some(outcome) = tally.outcome() else {
        bail!(
            "no count yet: {}. {path} keeps what it has, and `nqueens count {plan} --state {path}` or a coordinator \
             finishes it",
            lack(&tally, &note)
        )
    };
    Ok((plan, outcome?))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    if one.is_file() && other.is_file() {
        return same_file::is_same_file(one, other).unwrap_or(false);
    }
    path::absolute(one).ok() == path::absolute(other).ok()
}

fn name_wrong_results(tally: &Tally) {
    let cases = tally.cases().iter().filter(|case| !case.is_pardoned);
    let faulty = cases.map(|case| Notice::Faulty(case.conviction.clone()));
    let disputed = tally.disputed().iter().take(LISTED).map(|&unit| Notice::Disputed(tally.dispute(unit)));
    faulty.chain(Notice::of_kernels(tally)).chain(disputed).for_each(|notice| warn!("{notice}"));
}

/// What keeps `tally` from having a total, in words.
fn lack(tally: &Tally, note: &MergeNote) -> String {
    let mut lacks = Vec::new();
    if let Some(&unit) = tally.disputed().first() {
        let claims = tally.dispute(unit).claims.into_iter().map(|claim| claim.count);
        let mut lack =
            format!("the results of unit {unit} disagree ({})", claims.collect::<Vec<_>>().join(" against "));
        if let others @ 1.. = tally.disputed().len() - 1 {
            lack += &format!(", as do those of {others} more");
        }
        lacks.push(lack);
    }
    if let units @ 1.. = tally.sums().unverified {
        lacks.push(format!("{units} units wait for the second count of --verify {}", tally.verify_percent()));
    }
    if tally.layout().units().any(|unit| tally.verdict(unit) == Verdict::Uncounted) {
        // Any one of the lists fills the gaps. The finest repeats the least work.
        let lists: Vec<_> = note.shard_counts.iter().rev().map(|&count| shards::unfinished(tally, count)).collect();
        lacks.push(if lists.is_empty() {
            "some units are missing".to_owned()
        } else {
            format!("shards missing or unfinished: {}", lists.join("; or else "))
        });
    }
    lacks.join("; ")
}
