//! Opens a ledger for an audit, gathers what the checks find, and says whether it passes.

use std::path::{Path, PathBuf};

use nqueens_common::Plan;
use tracing::info;

use super::finding::Finding;
use super::flaw::SumsError;
use crate::chunks::NoChunks;
use crate::file::error::LedgerError;
use crate::file::reader::Reader;
use crate::notice::Notice;
use crate::tally::Tally;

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
    pub(super) tally: Tally,
    pub(super) findings: Vec<Finding>,
    /// How many of them the caller has had.
    reported: usize,
    /// Why one of the checks had nothing to compare.
    pub(super) nothing_compared: Option<&'static str>,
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
        match tally.outcome() {
            Some(outcome) => findings.extend(outcome.err().map(Finding::Total)),
            None => info!("the ledger of `{plan}` is unfinished; the audit checks what it has"),
        }
        Ok(Self { path: path.to_owned(), tally, findings, reported: 0, nothing_compared: None })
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
            return self.nothing_compared.map_or(Ok(()), |cause| Err(AuditError::NothingCompared(cause)));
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
            advice += "; the file may be the one that is wrong, and `nqueens count` with --chunk shows which";
        }
        Err(AuditError::Failed(advice))
    }
}
