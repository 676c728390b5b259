//! Checks a ledger without changing it: against a recount of a sample, or against someone else's chunk sums.
//!
//! An [`Audit`] gathers [`Finding`]s as its checks run, and passes only if there are none.

mod comparison;
mod numbers;
mod recount;
mod sheet;
mod sums_file;

use std::fmt;
use std::path::{Path, PathBuf};

use nqueens_common::{Count, KernelName, Plan, UnitId};
use tracing::info;

pub use self::comparison::Comparison;
pub use self::recount::Recount;
pub use self::sums_file::SumsError;
use crate::ledger::{LedgerError, Reader};
use crate::{CheckError, NoChunks, Notice, Tally, check_total};

/// Something that is wrong with a ledger, or with what it is compared with.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finding {
    /// So many rows fail their checksums.
    DamagedRows(u64),
    /// The ledger's own results disagree.
    Dispute(Notice),
    /// Its total cannot be right.
    Total(CheckError),
    /// A recount differs from the stored result.
    Unit {
        /// Which unit.
        unit: UnitId,
        /// The ledger's count.
        stored: Count,
        /// The names of the workers that stand behind it.
        workers: String,
        /// The new count.
        recounted: Count,
        /// The kernel that gave it.
        kernel: KernelName,
    },
    /// Someone else's sum differs from the ledger's.
    Chunk {
        /// Which chunk.
        chunk: u32,
        /// The ledger's sum.
        ours: Count,
        /// The file's.
        theirs: Count,
    },
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DamagedRows(rows) => write!(f, "damaged rows, which fail their checksums: {rows}"),
            Self::Dispute(notice) => notice.fmt(f),
            Self::Total(failure) => failure.fmt(f),
            Self::Unit { unit, stored, workers, recounted, kernel } => write!(
                f,
                "unit {unit} differs: the ledger has {stored} from {workers}, the recount on {kernel} has {recounted}"
            ),
            Self::Chunk { chunk, ours, theirs } => {
                write!(f, "chunk {chunk} differs: the ledger has {ours}, the file has {theirs}")
            }
        }
    }
}

/// Why an audit does not pass.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AuditError {
    /// The ledger cannot be read.
    #[error(transparent)]
    Ledger(#[from] LedgerError),
    /// Its results do not add up to chunks.
    #[error(transparent)]
    NoChunks(#[from] NoChunks),
    /// The other side's sums cannot be read.
    #[error(transparent)]
    Sums(#[from] SumsError),
    /// A check that compares nothing shows nothing.
    #[error("nothing was compared: {0}")]
    NothingCompared(&'static str),
    /// There are findings. The text says how many, and what to do.
    #[error("the audit failed: {0}")]
    Failed(String),
}

/// A ledger under audit, as it was when it was opened.
#[derive(Debug)]
pub struct Audit {
    path: PathBuf,
    tally: Tally,
    findings: Vec<Finding>,
    /// How many of them the caller has had.
    reported: usize,
    /// Why one of the checks had nothing to compare.
    vacuous: Option<&'static str>,
}

impl Audit {
    /// Reads the ledger at `path`, and makes the checks that cost nothing.
    pub fn open(path: &Path) -> Result<Self, AuditError> {
        let mut reader = Reader::open(path)?;
        let tally = reader.judge()?;
        let mut findings = Vec::new();
        if reader.damaged_rows() > 0 {
            findings.push(Finding::DamagedRows(reader.damaged_rows()));
        }
        findings.extend(tally.disputed().iter().map(|&unit| Finding::Dispute(Notice::Disputed(tally.dispute(unit)))));
        let plan = tally.layout().plan();
        match tally.total() {
            Some(total) => findings.extend(check_total(plan, total).err().map(Finding::Total)),
            None => info!("the ledger of `{plan}` is unfinished; the audit checks what it has"),
        }
        Ok(Self { path: path.to_owned(), tally, findings, reported: 0, vacuous: None })
    }

    /// The ledger's plan.
    pub fn plan(&self) -> &Plan {
        self.tally.layout().plan()
    }

    /// The findings since the last call.
    pub fn new_findings(&mut self) -> &[Finding] {
        &self.findings[std::mem::replace(&mut self.reported, self.findings.len())..]
    }

    /// Passes if every check compared something, and none found anything.
    pub fn conclude(self) -> Result<(), AuditError> {
        if self.findings.is_empty() {
            return self.vacuous.map_or(Ok(()), |cause| Err(AuditError::NothingCompared(cause)));
        }
        let (problems, path) = (self.findings.len(), self.path.display());
        let mut advice = format!(
            "{problems} {} found. To repair the ledger, run `nqueens count {} --state {path} --verify 100`",
            if problems == 1 { "problem" } else { "problems" },
            self.plan(),
        );
        if self.findings.iter().any(|finding| matches!(finding, Finding::DamagedRows(_))) {
            advice += "; damaged rows stay in it, ignored, and `nqueens merge` into a new file leaves them out";
        }
        if self.findings.iter().any(|finding| matches!(finding, Finding::Chunk { .. })) {
            advice += "; the file may be the one that is wrong, and `nqueens count` with --chunk gives a third opinion";
        }
        Err(AuditError::Failed(advice))
    }
}
