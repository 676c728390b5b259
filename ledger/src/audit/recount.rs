//! Counts a seeded sample of a ledger's units again.

use std::collections::BinaryHeap;
use std::fmt;
use std::vec;

use nqueens_common::{Lease, Report, Sample, UnitId};

use super::auditor::Audit;
use super::finding::Finding;

/// A recount under way. The caller counts its leases, and brings the results back.
#[derive(Debug)]
pub struct Recount<'a> {
    audit: &'a mut Audit,
    waiting: vec::IntoIter<(u64, UnitId)>,
    size: usize,
    counted: usize,
    checked: usize,
    differing: usize,
    on_same_kernel: usize,
}

impl Audit {
    /// Draws the `size` counted units that `sample` ranks lowest, or all of them if there are fewer.
    pub fn recount(&mut self, sample: Sample, size: usize) -> Recount<'_> {
        let (mut lowest, mut counted) = (BinaryHeap::new(), 0);
        for (unit, _) in self.tally.verdicts().filter(|(_, verdict)| verdict.count().is_some()) {
            counted += 1;
            lowest.push((sample.rank(unit), unit));
            if lowest.len() > size {
                lowest.pop();
            }
        }
        // A plan with no units at all, such as an empty chunk, has nothing that could be wrong.
        if lowest.is_empty() && self.tally.layout().units().next().is_some() {
            self.nothing_compared = Some("the ledger has no settled result to count again");
        }
        let (size, waiting) = (lowest.len(), lowest.into_sorted_vec().into_iter());
        Recount { audit: self, waiting, size, counted, checked: 0, differing: 0, on_same_kernel: 0 }
    }
}

impl Recount<'_> {
    /// How many units the sample has.
    pub fn size(&self) -> usize {
        self.size
    }

    /// How many of them have been counted again.
    pub fn checked(&self) -> usize {
        self.checked
    }

    /// The next unit to count, on another kernel than last time where there is one.
    pub fn next_lease(&mut self) -> Option<Lease> {
        let (tally, (_, unit)) = (&self.audit.tally, self.waiting.next()?);
        Some(Lease { unit, task: tally.layout().task(unit), avoid: tally.suspect_kernel(unit) })
    }

    /// Compares the result of a lease with the ledger, and returns the audit's new findings.
    pub fn check(&mut self, report: Report) -> &[Finding] {
        let Report { unit, count: recounted, kernel, .. } = report;
        let tally = &self.audit.tally;
        self.checked += 1;
        self.on_same_kernel += usize::from(tally.sources(unit).any(|(_, used)| used == kernel));
        if let Some(stored) = tally.verdict(unit).count()
            && stored != recounted
        {
            let names: Vec<_> = tally.dispute(unit).claims.into_iter().map(|claim| claim.worker).collect();
            self.differing += 1;
            self.audit.findings.push(Finding::Unit { unit, stored, workers: names.join(" and "), recounted, kernel });
        }
        self.audit.new_findings()
    }
}

/// The outcome so far, in one line.
impl fmt::Display for Recount<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { checked, counted, differing, on_same_kernel, .. } = self;
        write!(f, "units recounted: {checked} of {counted} ({} on another kernel); ", checked - on_same_kernel)?;
        write!(f, "equal: {}; different: {differing}", checked - differing)
    }
}
