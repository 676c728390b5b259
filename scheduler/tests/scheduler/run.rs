//! A scheduler with a ledger and a clock.

use std::time::{Duration, Instant};

use nqueens_common::{Beat, KernelName, Layout, Orders, Plan, PlanOptions};
use nqueens_scheduler::{Origin, Policy, Refusal, Scheduler};
use nqueens_tally::{Entry, Record, Tally};

pub const LEASE: Duration = Duration::from_secs(30);
pub const SECOND: Duration = Duration::from_secs(1);

pub struct Run {
    pub scheduler: Scheduler,
    pub ledger: Vec<Record>,
    pub now: Instant,
    pub origin: Origin,
    /// What each unit takes, unless a test makes its own results.
    pub unit_cpu: Duration,
    /// Which worker counts wrongly on which kernel, in the tests of kernels.
    pub is_wrong: fn(u64, KernelName) -> bool,
}

impl Run {
    pub fn of(options: PlanOptions, verify_percent: f64) -> Self {
        let (now, tally) = (Instant::now(), Tally::new(Layout::new(Plan::try_from(options).unwrap()), verify_percent));
        let scheduler = Scheduler::new(tally, Policy { lease: LEASE }, now);
        Self { scheduler, ledger: Vec::new(), now, origin: Origin::Remote, unit_cpu: SECOND, is_wrong: |_, _| false }
    }

    pub fn layout(&self) -> &Layout {
        self.scheduler.tally().layout()
    }

    pub fn beat(&mut self, beat: Beat) -> Result<Orders, Refusal> {
        let orders = self.scheduler.beat(&beat, self.origin, self.now);
        self.ledger.extend(self.scheduler.take_entries().iter().filter_map(Entry::record).cloned());
        orders
    }

    pub fn wait(&mut self, time: Duration) {
        for _ in 0..time.div_duration_f64(Scheduler::TICK) as u32 {
            self.now += Scheduler::TICK;
            self.scheduler.tick(self.now);
        }
    }

    /// A new coordinator on the same ledger.
    pub fn restart(&mut self) {
        let mut tally = Tally::new(self.layout().clone(), self.scheduler.tally().verify_percent());
        assert!(self.ledger.iter().all(|record| tally.add_result(record)), "the ledger holds a repeat");
        self.scheduler = Scheduler::new(tally, Policy { lease: LEASE }, self.now);
    }
}
