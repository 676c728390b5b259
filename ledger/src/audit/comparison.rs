//! Compares a run with another one: with its units, or with its chunk sums.

use std::fmt;
use std::io::Read;
use std::path::Path;

use nqueens_common::{Count, Plan, PlanOptions, UnitId};
use nqueens_tally::Tally;
use serde::Serialize;
use tracing::warn;

use super::auditor::{Audit, AuditError, Subject, faults_of_ledger};
use super::finding::{Finding, Findings};
use super::sheet::Content;
use super::sums_file::SumsFile;
use super::units_file::UnitsFile;
use super::workers::FurtherWorkers;
use crate::chunks::Chunks;
use crate::file::reader::Reader;

/// How many chunks or units both sides have, and how many only one has.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Comparison {
    #[serde(skip)]
    subject: Subject,
    by: By,
    compared: u64,
    #[serde(skip)]
    empty: u64,
    different: u64,
    /// Those of the compared ones for which a side names no worker, so that both may have the same result.
    unattributed: u64,
    /// Equal units that are not compared, because both sides have them from the same worker.
    shared: u64,
    only_ours: u64,
    only_theirs: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum By {
    #[default]
    Chunk,
    Unit,
}

impl Audit {
    /// Compares what both the audited run and the file at `path` have: units, or else the chunks that they have in full.
    pub fn compare(&mut self, path: &Path) -> Result<Comparison, AuditError> {
        let comparison = match Content::open(path).map_err(|flaw| flaw.at(path))? {
            Content::Ledger => {
                let (mut reader, mut faults) = (Reader::open(path)?, Findings::default());
                let theirs = reader.judge()?;
                for fault in faults_of_ledger(&reader, &theirs) {
                    faults.add(|| format!("{}: {fault}", path.display()));
                }
                self.findings.extend(faults.into_list());
                self.compare_units(path, &theirs, &FurtherWorkers::default())
            }
            Content::Units(sheet) => {
                let table = UnitsFile::read(path, sheet).map_err(|flaw| flaw.at(path))?;
                self.findings.extend(table.findings.into_list());
                self.compare_units(path, &table.tally, &table.further_workers)
            }
            Content::Other(text) => self.compare_chunks(path, text),
        }?;
        if comparison.unattributed > 0 && self.nothing_compared.is_none() {
            warn!("without worker ids on both sides, it cannot be checked that {} is of another run", path.display());
        }
        Ok(comparison)
    }

    fn compare_units(
        &mut self,
        path: &Path,
        theirs: &Tally,
        further: &FurtherWorkers,
    ) -> Result<Comparison, AuditError> {
        let (ours, subject) = (&self.tally, self.subject);
        let plans = [ours, theirs].map(|tally| tally.layout().plan().clone());
        if unsliced(&plans[0]) != unsliced(&plans[1]) {
            return Err(AuditError::OtherUnits(plans.into()));
        }
        if let Some(Err(failure)) = theirs.outcome() {
            self.findings.push(Finding::Table(format!("{}: {}", path.display(), failure.fact())));
        }
        // Each slice numbers its units in its own order, so they are matched by their ranges.
        let mut by_start: Vec<_> = counts(ours).map(|(unit, _)| (ours.layout().range(unit).start, unit)).collect();
        by_start.sort_unstable();
        let mut comparison = Comparison { subject, by: By::Unit, ..Comparison::default() };
        let mut differences = Findings::default();
        for (their_unit, their_count) in counts(theirs) {
            let range = theirs.layout().range(their_unit);
            let place = by_start.binary_search_by_key(&range.start, |&(start, _)| start).ok();
            let Some(unit) = place.map(|place| by_start[place].1).filter(|&unit| ours.layout().range(unit) == range)
            else {
                comparison.only_theirs += 1;
                continue;
            };
            let our_workers = self.further_workers.with(ours, unit);
            let their_workers = further.with(theirs, their_unit);
            if let Some(count) = ours.verdict(unit).count().filter(|&count| count != their_count) {
                comparison.different += 1;
                differences.add_as(Finding::Runs, || {
                    format!("unit {unit} ({range:?}) differs: {subject} has {count}, the file has {their_count}")
                });
            } else if our_workers.iter().any(|worker| their_workers.contains(worker)) {
                comparison.shared += 1;
                continue;
            }
            comparison.compared += 1;
            comparison.unattributed += u64::from(our_workers.is_empty() || their_workers.is_empty());
        }
        comparison.only_ours = by_start.len() as u64 - comparison.compared - comparison.shared;
        if comparison.shared > 0 && comparison.compared == comparison.unattributed {
            self.nothing_compared =
                Some("both sides have their results from the same workers, so this is no second run");
        } else if comparison.compared == 0 {
            self.nothing_compared = Some("no unit has a count in both runs");
        }
        self.findings.extend(differences.into_list());
        Ok(comparison)
    }

    fn compare_chunks(&mut self, path: &Path, text: impl Read) -> Result<Comparison, AuditError> {
        let ours = Chunks::of(&self.tally)?;
        let file = SumsFile::read(path, text)?;
        let mut comparison = Comparison { subject: self.subject, ..Comparison::default() };
        for (&chunk, sum) in &ours.complete {
            let Some(theirs) = file.count(chunk) else { continue };
            comparison.compared += 1;
            comparison.empty += u64::from(sum.row_sets == 0);
            if theirs != sum.count {
                file.refuse_if_rounded(chunk, sum.count)?;
                comparison.different += 1;
                self.findings.push(match self.subject {
                    Subject::Ledger => Finding::Chunk { chunk, ours: sum.count, theirs },
                    table => Finding::Runs(format!(
                        "chunk {chunk} differs: {table} has {}, the file has {theirs}",
                        sum.count
                    )),
                });
            }
        }
        comparison.unattributed = comparison.compared;
        comparison.only_ours = ours.complete.len() as u64 - comparison.compared;
        comparison.only_theirs = file.chunks() as u64 - comparison.compared;
        if comparison.compared == 0 {
            self.nothing_compared = Some("the file has none of the chunks that the run covers completely");
        } else if comparison.compared == comparison.empty && ours.incomplete > 0 {
            // Even a ledger with no results has these.
            self.nothing_compared = Some("the file and the unfinished run share only empty chunks");
        }
        Ok(comparison)
    }
}

fn counts(tally: &Tally) -> impl Iterator<Item = (UnitId, Count)> {
    tally.verdicts().filter_map(|(unit, verdict)| Some((unit, verdict.count()?)))
}

/// What has to be the same for equal ranges to have equal counts.
fn unsliced(plan: &Plan) -> PlanOptions {
    PlanOptions { row_sets: None, shard: None, ..plan.clone().into() }
}

impl Comparison {
    /// Whether it compared a ledger with chunk sums.
    pub fn is_of_ledger_and_chunks(&self) -> bool {
        (self.subject, self.by) == (Subject::Ledger, By::Chunk)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, by, compared, empty, different, shared, only_ours, only_theirs, .. } = self;
        match by {
            By::Chunk => write!(f, "chunks compared: {compared} ({empty} empty)")?,
            By::Unit => write!(f, "units compared: {compared}")?,
        }
        write!(f, "; equal: {}; different: {different}; ", compared - different)?;
        if *shared > 0 {
            write!(f, "shared, and so not compared: {shared}; ")?;
        }
        write!(f, "only in {subject}: {only_ours}; only in the file: {only_theirs}")
    }
}
