//! The status of a run as its ledger has it, even while the run goes on.

use std::path::Path;
use std::time::{Duration, Instant};

use nqueens_common::status::Status;

use super::rate::{Rate, averaging_time};
use super::summary::{recorded_worker, summarise};
use super::work_map::WorkMap;
use crate::file::error::LedgerError;
use crate::file::reader::Reader;
use crate::tally::Tally;

/// Follows a ledger. It has no clock times, so speeds and time left come from what is added between looks.
#[derive(Debug)]
pub struct LedgerWatch {
    reader: Reader,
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
    looked: Instant,
    grew: Instant,
}

impl LedgerWatch {
    /// Opens the ledger at `path`, without taking it from its owner.
    pub fn open(path: &Path) -> Result<Self, LedgerError> {
        let mut reader = Reader::open(path)?;
        let layout = reader.layout().clone();
        let expected_units = layout.expected_units();
        let tally = Tally::new(layout, reader.verify_percent()?);
        Ok(Self { reader, tally, expected_units, best_progress: 0.0, speeds: None })
    }

    /// Reads the results that are new since the last look.
    pub fn look(&mut self) -> Result<Status, LedgerError> {
        let cpu_before = self.tally.cpu();
        let results_before: Vec<_> = self.tally.workers().iter().map(|tallied| tallied.results).collect();
        self.reader.read_into(&mut self.tally)?;
        // The run may have been started again, with another `--verify`.
        self.tally.require_verification(self.reader.verify_percent()?);
        let speeds = Speeds::update(&mut self.speeds, &self.tally, cpu_before, &results_before, Instant::now());

        let tally = &self.tally;
        let cost = tally.mean_cpu().map(|mean| mean.as_secs_f64());
        let mut status = summarise(tally, self.expected_units, tally.outcome().as_ref(), cost);
        self.best_progress = self.best_progress.max(status.progress);
        status.progress = self.best_progress;
        status.map = WorkMap::new(tally.layout()).draw(tally, std::iter::empty());
        status.workers = tally.workers().iter().map(recorded_worker).collect();
        if let Some(speeds) = speeds {
            status.seconds_left = status.cpu_seconds_left.map(|cpu| cpu / speeds.cores.per_second());
            for (worker, rate) in status.workers.iter_mut().zip(&speeds.workers) {
                worker.units_per_second = Some(rate.per_second());
            }
        }
        status.workers.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(status)
    }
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
            // What came before the first look, or after a standstill, took an unknown time.
            *slot = Some(Self { cores: Rate::new(now), workers: Vec::new(), looked: now, grew: now });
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
