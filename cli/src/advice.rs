//! What a user should know before a long run.

use std::time::Duration;

use nqueens_common::{Method, Plan, UnitsVersion};
use nqueens_solver::ring_speedup;
use tracing::{info, warn};

use crate::output::figures::rough_duration;

/// A smaller board is counted before anyone would start it again.
const SMALLEST_BOARD_FOR_HINT: u32 = 22;

/// Says what `--rings` would save a new run. A slice is left alone, since rings would change its count.
pub fn suggest_rings(plan: &Plan) {
    let is_plain_board = (plan.method(), plan.units_version()) == (Method::Colour, UnitsVersion::Plain)
        && !plan.with_shard(None).is_part();
    let saving = 1.0 - 1.0 / ring_speedup(plan.size());
    if is_plain_board && plan.size().get() >= SMALLEST_BOARD_FOR_HINT && saving > 0.0 {
        let percent = 5.0 * (20.0 * saving).round();
        info!(
            "--rings would save about {percent}% of the CPU time of this board; \
             to use it, start again with a new ledger, and give --rings to every shard"
        );
    }
}

/// A unit is saved only once it is finished, so a run that is stopped too soon never gets on.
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
