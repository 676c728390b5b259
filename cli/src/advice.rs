//! Warns of a time limit that is too short for a run's units.

use std::time::Duration;

use nqueens_common::Plan;
use tracing::warn;

use crate::output::figures::rough_duration;

/// A unit is saved only once it is finished, so a run that is stopped too soon makes no progress.
pub fn warn_of_long_units(plan: &Plan, time_limit: Option<Duration>) {
    if let Some(unit_time) = plan.ring_unit_time()
        && time_limit.is_some_and(|limit| limit < unit_time)
    {
        warn!(
            "--time-limit is shorter than a unit of this run, which takes about {} on a fast core; \
             the work on an unfinished unit is not saved",
            rough_duration(unit_time.as_secs_f64())
        );
    }
}
