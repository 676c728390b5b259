//! Compares a ledger with someone else's chunk sums.

use std::fmt;
use std::path::Path;

use super::auditor::{Audit, AuditError};
use super::finding::Finding;
use super::sums_file::SumsFile;
use crate::chunks::Chunks;

/// How many chunks two sides share, and how many they do not.
#[derive(Clone, Copy, Debug, Default)]
pub struct Comparison {
    compared: usize,
    empty: usize,
    differing: usize,
    only_ours: usize,
    only_theirs: usize,
}

impl Audit {
    /// Compares each chunk that both the ledger and the file at `path` have in full.
    pub fn compare(&mut self, path: &Path) -> Result<Comparison, AuditError> {
        let ours = Chunks::of(&self.tally)?;
        let file = SumsFile::read(path)?;
        let mut comparison = Comparison::default();
        for (&chunk, sum) in &ours.complete {
            let Some(theirs) = file.count(chunk) else { continue };
            comparison.compared += 1;
            comparison.empty += usize::from(sum.row_sets == 0);
            if theirs != sum.count {
                file.refuse_if_rounded(chunk, sum.count)?;
                comparison.differing += 1;
                self.findings.push(Finding::Chunk { chunk, ours: sum.count, theirs });
            }
        }
        comparison.only_ours = ours.complete.len() - comparison.compared;
        comparison.only_theirs = file.chunks() - comparison.compared;
        if comparison.compared == 0 {
            self.nothing_compared = Some("the file has none of the chunks that the ledger covers completely");
        } else if comparison.compared == comparison.empty && ours.incomplete > 0 {
            // Even a ledger with no results has these.
            self.nothing_compared = Some("the file and the unfinished ledger share only empty chunks");
        }
        Ok(comparison)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { compared, empty, differing, only_ours, only_theirs } = self;
        write!(f, "chunks compared: {compared} ({empty} empty); equal: {}; ", compared - differing)?;
        write!(f, "different: {differing}; only in the ledger: {only_ours}; only in the file: {only_theirs}")
    }
}
