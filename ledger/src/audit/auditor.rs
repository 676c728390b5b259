//! Opens a ledger or a table for an audit, gathers what the checks find, and says whether it passes.

use std::fmt;
use std::path::{Path, PathBuf};

use nqueens_common::Plan;
use nqueens_tally::{Check, Mark, Notice, Tally, check_total};
use serde::Serialize;
use tracing::info;

use super::finding::Finding;
use super::flaw::{Flaw, SumsError};
use super::sheet::Content;
use super::units_file::UnitsFile;
use super::workers::FurtherWorkers;
use crate::chunks::NoChunks;
use crate::file::error::LedgerError;
use crate::file::reader::Reader;

/// Why an audit does not pass.
#[derive(Debug, thiserror::Error)]
pub enum AuditError {
    /// The ledger cannot be read.
    #[error(transparent)]
    Ledger(#[from] LedgerError),
    /// Its results do not add up to chunks.
    #[error(transparent)]
    NoChunks(#[from] NoChunks),
    /// A table, or the other side's sums, cannot be read.
    #[error(transparent)]
    Sums(#[from] SumsError),
    /// A check that compares nothing shows nothing.
    #[error("nothing was compared: {0}")]
    NothingCompared(&'static str),
    /// There are findings. The text says how many, and what to do.
    #[error("the audit failed: {0}")]
    Failed(String),
    /// The two runs are cut into units in different ways.
    #[error("`{}` and `{}` have no units in common: that takes the same board, method and options", .0[0], .0[1])]
    OtherUnits(Box<[Plan; 2]>),
}

/// What is under audit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Subject {
    #[default]
    Ledger,
    Table {
        names_kernels: bool,
    },
}

/// A ledger or a table of units under audit, as it was when it was opened.
#[derive(Debug)]
pub struct Audit {
    path: PathBuf,
    pub(super) subject: Subject,
    pub(super) tally: Tally,
    pub(super) further_workers: FurtherWorkers,
    totals: Totals,
    pub(super) findings: Vec<Finding>,
    /// How many of them the caller has had.
    reported: usize,
    /// Why one of the checks had nothing to compare.
    pub(super) nothing_compared: Option<&'static str>,
}

/// What was counted, its total, and the checks of that which cost nothing.
#[derive(Clone, Debug, Serialize)]
pub struct Totals {
    n: u32,
    plan: String,
    part: bool,
    /// A string, because JSON readers round numbers above 2^53.
    total: Option<String>,
    checks: [Check; 3],
}

impl Audit {
    /// Reads the ledger at `path`, and makes the checks that cost nothing.
    pub fn open(path: &Path) -> Result<Self, AuditError> {
        let mut reader = Reader::open(path)?;
        let tally = reader.judge()?;
        let findings = faults_of_ledger(&reader, &tally).collect();
        let audit = Self::new(path, Subject::Ledger, tally, findings);
        if audit.totals.total.is_none() {
            info!("the ledger of `{}` is unfinished; the audit checks what it has", audit.plan());
        }
        Ok(audit)
    }

    /// Reads the table of units at `path`, checks that its rows tile its plan, and adds them up.
    pub fn open_table(path: &Path) -> Result<Self, AuditError> {
        let read = || match Content::open(path)? {
            Content::Units(sheet) => UnitsFile::read(path, sheet),
            Content::Ledger => Err(Flaw::Ledger),
            Content::Other(_) => Err(Flaw::NoUnits),
        };
        let mut table = read().map_err(|flaw| flaw.in_audit_of(path))?;
        table.find_gaps();
        let (subject, findings) = (Subject::Table { names_kernels: table.names_kernels }, table.findings.into_list());
        let is_sound = findings.is_empty();
        let mut audit = Self::new(path, subject, table.tally, findings);
        audit.further_workers = table.further_workers;
        if !is_sound {
            let [.., tiling] = &mut audit.totals.checks;
            *tiling = Check::new(tiling.name, Mark::Failed, "rows are missing, repeated or altered");
        }
        Ok(audit)
    }

    fn new(path: &Path, subject: Subject, tally: Tally, mut findings: Vec<Finding>) -> Self {
        let (plan, total) = (tally.layout().plan(), tally.total());
        findings.extend(total.and_then(|total| check_total(plan, total).err()).map(|failure| match subject {
            Subject::Ledger => Finding::Total(failure),
            Subject::Table { .. } => Finding::Table(failure.fact()),
        }));
        let totals = Totals {
            n: plan.size().get(),
            plan: plan.to_string(),
            part: plan.is_part(),
            total: total.map(|total| total.to_string()),
            checks: Check::of_total(plan, tally.sums().settled, total),
        };
        Self {
            path: path.to_owned(),
            subject,
            tally,
            further_workers: FurtherWorkers::default(),
            totals,
            findings,
            reported: 0,
            nothing_compared: None,
        }
    }

    /// The plan under audit.
    pub fn plan(&self) -> &Plan {
        self.tally.layout().plan()
    }

    /// Its total, and the checks of that.
    pub fn totals(&self) -> &Totals {
        &self.totals
    }

    /// About how much memory the audit holds.
    pub fn bytes(&self) -> u64 {
        self.tally.result_count() * Tally::BYTES_PER_RESULT
    }

    /// All the findings so far.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The findings since the last call.
    pub fn new_findings(&mut self) -> &[Finding] {
        &self.findings[std::mem::replace(&mut self.reported, self.findings.len())..]
    }

    /// Passes if every check compared something, and none found anything.
    pub fn conclude(self) -> Result<(), AuditError> {
        if self.findings.is_empty() {
            return self.nothing_compared.map_or(Ok(()), |cause| Err(AuditError::NothingCompared(cause)));
        }
        let problems: u64 = self.findings.iter().map(Finding::problems).sum();
        let mut advice = format!("{problems} {} found", if problems == 1 { "problem" } else { "problems" });
        let has = |kind: fn(&Finding) -> bool| self.findings.iter().any(kind);
        // What is wrong with the other side's table is no reason to count again.
        if self.subject == Subject::Ledger && has(|finding| !matches!(finding, Finding::Table(_) | Finding::More(_))) {
            let (plan, path) = (self.plan(), self.path.display());
            advice += &format!(". To repair the ledger, run `nqueens count {plan} --state {path} --verify 100`");
        }
        if has(|finding| matches!(finding, Finding::DamagedRows(_))) {
            advice += "; damaged rows stay in it, ignored, and `nqueens merge` into a new file leaves them out";
        }
        if has(|finding| matches!(finding, Finding::Chunk { .. })) {
            advice += "; the file may be the one that is wrong, and `nqueens count` with --chunk shows which";
        }
        if has(|finding| matches!(finding, Finding::Runs(_))) {
            advice += "; either run may be the one that is wrong";
        }
        Err(AuditError::Failed(advice))
    }
}

/// The damaged rows and the open disputes of a ledger that has been read.
pub(super) fn faults_of_ledger(reader: &Reader, tally: &Tally) -> impl Iterator<Item = Finding> {
    let damage = (reader.damaged_rows() > 0).then(|| Finding::DamagedRows(reader.damaged_rows()));
    let disputes = tally.disputed().iter().map(|&unit| Finding::Dispute(Notice::Disputed(tally.dispute(unit))));
    damage.into_iter().chain(disputes)
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Ledger { "the ledger" } else { "the table" })
    }
}

/// A line each for the plan, the total and the checks that have passed. The others are findings.
impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "plan: {}\ntotal: ", self.plan)?;
        match &self.total {
            None => write!(f, "none, as some units have no settled count")?,
            Some(total) if self.part => write!(f, "{total} (a part, not the total for N = {})", self.n)?,
            Some(total) => write!(f, "{total}")?,
        }
        self.checks.iter().filter(|check| check.outcome == Mark::Passed).try_for_each(|check| write!(f, "\n{check}"))
    }
}
