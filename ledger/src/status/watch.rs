//! The status of a run as its ledgers have it, even while the run goes on.

use std::time::{Duration, Instant};

use nqueens_common::status::Status;
use nqueens_common::{Layout, Plan, UnitId};
use nqueens_tally::status::{
    CostSample, LEAST_SAMPLE, Rate, WorkMap, averaging_time, forecast_time, recorded_worker, summarise,
};
use nqueens_tally::{Tally, Verdict};

use crate::file::error::LedgerError;
use crate::file::reader::Reader;
use crate::shards;

/// The logarithm of the factor by which a speed over ten units may be off, since results arrive in batches.
const SPEED_ERROR: f64 = 0.2;
/// Beyond this many results, the unfinished units are assumed to be too few to bias the sample.
const MANY_RESULTS: u64 = 20_000;
/// A longer stretch of units without a result was never begun, as between two shards.
const LONGEST_GAP: usize = 64;

/// Follows the ledgers of one run. Speeds and time left come from what is added between looks.
#[derive(Debug)]
pub(super) struct LedgerWatch {
    ledgers: Vec<Reader>,
    /// One for all the ledgers, so that a result which several of them have counts once.
    tally: Tally,
    expected_units: u64,
    best_progress: f64,
    speeds: Option<Speeds>,
}

#[derive(Debug)]
struct Speeds {
    /// CPU seconds stored each second.
    cores: Rate,
    /// Results stored each second, in the order of the tally's workers.
    workers: Vec<Rate>,
    /// How many results the ledgers had when these speeds began.
    first_results: u64,
    looked: Instant,
    grew: Instant,
}

impl LedgerWatch {
    /// Each of `ledgers` has `plan`, or a shard of it.
    pub(super) fn new(plan: Plan, ledgers: Vec<Reader>) -> Self {
        let tally = Tally::new(Layout::new(plan), 0.0);
        let expected_units = tally.layout().expected_units();
        Self { ledgers, tally, expected_units, best_progress: 0.0, speeds: None }
    }

    pub(super) fn plan(&self) -> &Plan {
        self.tally.layout().plan()
    }

    /// Adds a ledger of the same run. Once two have different shards, the watch covers the whole run.
    pub(super) fn include(&mut self, reader: Reader) -> Result<(), LedgerError> {
        if self.plan().shard().is_some() && reader.layout().plan() != self.plan() {
            let plan = self.plan().with_shard(None);
            let reopened = self.ledgers.iter().map(|reader| Reader::open(reader.path()));
            *self = Self::new(plan, reopened.collect::<Result<_, _>>()?);
        }
        self.ledgers.push(reader);
        Ok(())
    }

    /// Whether none of the ledgers had anything left to count at the last look.
    pub(super) fn is_at_rest(&self) -> bool {
        let is_settled = |unit| matches!(self.tally.verdict(unit), Verdict::Settled(_));
        self.layouts().all(|layout| layout.units().all(is_settled))
    }

    fn layouts(&self) -> impl Iterator<Item = &Layout> + Clone {
        self.ledgers.iter().map(Reader::layout)
    }

    /// Reads the results that are new since the last look.
    pub(super) fn status(&mut self) -> Result<Status, LedgerError> {
        let cpu_before = self.tally.cpu();
        let results_before: Vec<_> = self.tally.workers().iter().map(|tallied| tallied.results).collect();
        // Sorted, so that the order of claims does not depend on the order of the arguments.
        self.ledgers.sort_by(|one, other| one.path().cmp(other.path()));
        // A run may have been started again with another `--verify`. As in a merge, the strictest holds.
        let mut verify_percent: f64 = 0.0;
        for reader in &mut self.ledgers {
            reader.read_into(&mut self.tally, |_| Ok(()))?;
            verify_percent = verify_percent.max(reader.verify_percent()?);
        }
        self.tally.require_verification(verify_percent);
        self.tally.judge();

        let tally = &self.tally;
        let cost = tally.mean_cpu().map(|mean| CostSample {
            mean: mean.as_secs_f64(),
            results: tally.result_count() as f64,
            unfinished: passed_over(tally),
        });
        let mut status = summarise(tally, self.expected_units, tally.outcome().as_ref(), cost);
        status.shards_not_begun = shards::without_ledger(tally.layout(), self.layouts());
        self.best_progress = self.best_progress.max(status.progress);
        status.progress = self.best_progress;
        status.map = WorkMap::new(tally.layout()).draw(tally, std::iter::empty());
        status.workers = tally.workers().iter().map(|tallied| recorded_worker(tally, tallied)).collect();
        let speeds = Speeds::update(&mut self.speeds, tally, cpu_before, &results_before, Instant::now());
        for (worker, rate) in status.workers.iter_mut().zip(speeds.iter().flat_map(|speeds| &speeds.workers)) {
            worker.units_per_second = Some(rate.per_second());
        }
        status.workers.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some(speeds) = speeds.filter(|speeds| tally.result_count() - speeds.first_results >= LEAST_SAMPLE) {
            forecast_time(&mut status, speeds.cores.per_second(), SPEED_ERROR);
        }
        Ok(status)
    }
}

/// How many units have no result although later ones do. A ledger has no other sign of the units being counted.
fn passed_over(tally: &Tally) -> u64 {
    if tally.result_count() > MANY_RESULTS {
        return 0;
    }
    let counted: Vec<_> = tally.verdicts().map(|(unit, _)| unit).collect();
    let gap = |&[from, to]: &[UnitId; 2]| {
        (from.0 + 1..to.0).filter(|&position| tally.layout().is_unit(UnitId(position))).take(LONGEST_GAP).count()
    };
    counted.array_windows().map(gap).filter(|&units| units < LONGEST_GAP).sum::<usize>() as u64
}

impl Speeds {
    /// Returns the speeds, if the ledger has been seen to grow lately.
    fn update<'a>(
        slot: &'a mut Option<Self>,
        tally: &Tally,
        cpu_before: Duration,
        results_before: &[u64],
        now: Instant,
    ) -> Option<&'a Self> {
        let (time_constant, cpu) = (averaging_time(tally), tally.cpu() - cpu_before);
        let Some(mut speeds) = slot.take().filter(|speeds| now - speeds.grew < time_constant) else {
            // What came before the first look, or after a long pause, took an unknown time.
            let first_results = tally.result_count();
            *slot = Some(Self { cores: Rate::new(now), workers: Vec::new(), first_results, looked: now, grew: now });
            return None;
        };
        speeds.cores.update(cpu.as_secs_f64(), time_constant, now);
        speeds.workers.resize(tally.workers().len(), Rate::new(speeds.looked));
        for (index, (rate, tallied)) in speeds.workers.iter_mut().zip(tally.workers()).enumerate() {
            rate.update((tallied.results - results_before.get(index).unwrap_or(&0)) as f64, time_constant, now);
        }
        speeds.looked = now;
        if !cpu.is_zero() {
            speeds.grew = now;
        }
        Some(&*slot.insert(speeds)).filter(|speeds| speeds.cores.per_second() > 0.0)
    }
}
