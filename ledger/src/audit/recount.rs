//! Counts a seeded sample of a run's units again.

use std::collections::BinaryHeap;
use std::fmt;
use std::vec;

use nqueens_common::{KernelName, Lease, Method, Report, Sample, UnitId};
use serde::Serialize;

use super::auditor::{Audit, Subject};
use super::findings::Kind;

/// A recount under way. The caller counts its leases, and brings the results back.
#[derive(Debug)]
pub struct Recount<'a> {
    audit: &'a mut Audit,
    waiting: vec::IntoIter<(u64, UnitId)>,
    /// The usual kernel, and the one for the units that the usual one counted in the run.
    kernels: [KernelName; 2],
    /// How far it has got.
    pub so_far: Recounted,
}

/// How far a recount has got.
#[derive(Debug, Default, Serialize)]
pub struct Recounted {
    /// A string, because JSON readers round numbers above 2^53.
    seed: String,
    /// How many units the sample was drawn from.
    units: usize,
    /// How many units the sample has.
    pub sample: usize,
    /// How many of them have been counted again.
    pub recounted: usize,
    on_another_kernel: usize,
    different: usize,
}

impl Audit {
    /// Draws the `size` counted units that `sample` ranks lowest, or all of them if there are fewer. Each is
    /// counted on the first of `kernels`, or on the second if its stored result is from the first.
    pub fn recount(&mut self, sample: Sample, size: usize, kernels: [KernelName; 2]) -> Recount<'_> {
        let (mut lowest, mut counted) = (BinaryHeap::new(), 0);
        for (unit, _) in self.run.counts() {
            counted += 1;
            lowest.push((sample.rank(unit), unit));
            if lowest.len() > size {
                lowest.pop();
            }
        }
        // A plan with no units at all, such as an empty chunk, has nothing that could be wrong.
        if lowest.is_empty() && self.run.tally.layout().units().next().is_some() {
            self.nothing_compared = Some("there is no settled result to count again");
        }
        let so_far =
            Recounted { seed: sample.seed.to_string(), units: counted, sample: lowest.len(), ..Recounted::default() };
        Recount { audit: self, waiting: lowest.into_sorted_vec().into_iter(), kernels, so_far }
    }
}

impl Recount<'_> {
    /// About what the units that have no lease yet will cost, if the run has recorded its times.
    pub fn cpu_seconds(&self) -> Option<f64> {
        let tally = &self.audit.run.tally;
        // The vector kernels are about as fast as each other. `docs/performance.md` has the figures.
        let portable_slowdown = if tally.layout().plan().method() == Method::Colour { 3.0 } else { 8.0 };
        let (all, portable) = (tally.cpu().as_secs_f64(), tally.portable_cpu().as_secs_f64());
        let on_vectors = (all - portable + portable / portable_slowdown) / tally.result_count() as f64;
        let kernels = self.waiting.as_slice().iter().map(|&(_, unit)| self.kernel_for(unit));
        let slowdowns = kernels.map(|kernel| if kernel == KernelName::Portable { portable_slowdown } else { 1.0 });
        (all > 0.0).then(|| on_vectors * slowdowns.sum::<f64>())
    }

    /// The next unit to count, on another kernel than last time where there is one.
    pub fn next_lease(&mut self) -> Option<Lease> {
        let (tally, (_, unit)) = (&self.audit.run.tally, self.waiting.next()?);
        Some(Lease { unit, task: tally.layout().task(unit), kernel: self.kernel_for(unit) })
    }

    fn kernel_for(&self, unit: UnitId) -> KernelName {
        let [usual, other] = self.kernels;
        if self.audit.run.tally.suspect_kernel(unit) == Some(usual) { other } else { usual }
    }

    /// Compares the result of a lease with the stored one, and returns the audit's new findings.
    pub fn check(&mut self, report: Report) -> &[String] {
        let Report { unit, count: recounted, kernel, .. } = report;
        let (tally, subject) = (&self.audit.run.tally, self.audit.subject);
        let knows_kernels = subject != Subject::Table { names_kernels: false };
        self.so_far.recounted += 1;
        self.so_far.on_another_kernel +=
            usize::from(knows_kernels && tally.sources(unit).all(|(_, used)| used != kernel));
        if let Some(stored) = tally.verdict(unit).count()
            && stored != recounted
        {
            let names: Vec<_> = tally.dispute(unit).claims.into_iter().map(|claim| claim.worker).collect();
            self.so_far.different += 1;
            let from =
                if subject == Subject::Ledger { format!(" from {}", names.join(" and ")) } else { String::new() };
            let sides = format!("{subject} has {stored}{from}, the recount on {kernel} has {recounted}");
            self.audit.findings.add(Kind::WrongResult, format!("unit {unit} differs: {sides}"));
        }
        self.audit.new_findings()
    }
}

/// The outcome so far, in one line.
impl fmt::Display for Recounted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { units, recounted, on_another_kernel, different, .. } = self;
        write!(f, "units recounted: {recounted} of {units} ({on_another_kernel} on another kernel); ")?;
        write!(f, "equal: {}; different: {different}", recounted - different)
    }
}
