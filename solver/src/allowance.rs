//! Keeps spot checks within a fixed share of the time.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::cancel::{Cancelled, check_cancel};

/// The share of the time of counting that checks may take. It is half of the promised 1%, to cover overruns.
const SHARE: f64 = 0.005;

/// The most seconds that an overrun is charged. A check reads the clock far more often than this, so the rest of a
/// longer overrun is time in which the thread did not run. Charging it would stop the checks of a short count.
const MAX_DEBT: f64 = 100e-6;

/// How many queens a recount places between two calls of its `go_on`: some microseconds of work, so a call may read
/// the clock.
pub(crate) const STEPS_PER_POLL: u32 = 1024;

/// The time that one counter may spend on spot checks.
#[derive(Default)]
pub(crate) struct Allowance {
    /// The seconds earned and not yet spent. An overrun makes it negative.
    credit: f64,
    /// The credit to save up before the next check.
    savings_goal: f64,
}

impl Allowance {
    /// Adds the credit for `time` spent counting.
    pub(crate) fn earn(&mut self, time: Duration) {
        self.credit += SHARE * time.as_secs_f64();
    }

    /// Ends the checks, for a test that alters cells.
    #[cfg(test)]
    pub(crate) fn stop(&mut self) {
        self.savings_goal = f64::INFINITY;
    }

    /// Whether enough is saved for a check.
    pub(crate) fn is_due(&self) -> bool {
        self.credit >= self.savings_goal
    }

    /// Runs `check` and charges its time. It is handed a `go_on`, and gives up with `None` once that returns false.
    pub(crate) fn spend<T>(
        &mut self,
        cancel: &AtomicBool,
        check: impl FnOnce(&dyn Fn() -> bool) -> Option<T>,
    ) -> Result<Option<T>, Cancelled> {
        let (start, credit) = (Instant::now(), self.credit);
        let outcome = check(&|| check_cancel(cancel).is_ok() && start.elapsed().as_secs_f64() < credit);
        self.credit = (credit - start.elapsed().as_secs_f64()).max(-MAX_DEBT);
        if outcome.is_some() {
            // The goal sinks slowly, so that a few cheap checks do not undo the saving for a costly one.
            self.savings_goal *= 0.9;
        } else {
            check_cancel(cancel)?;
            // One cell near the bound can cost more than its whole table. Doubling reaches any cost in few tries.
            self.savings_goal = 2.0 * credit;
        }
        Ok(outcome)
    }
}
