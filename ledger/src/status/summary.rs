//! The part of a run's status that follows from its results alone.

use nqueens_common::KernelName;
use nqueens_common::status::{Projection, Status, Units, Worker, WorkerState};

use crate::checks::{CheckError, Outcome};
use crate::tally::Tally;
use crate::tally::worker::TalliedWorker;

/// How many disputed or troubled units a status lists.
pub const LISTED: usize = 100;
/// The counts of fewer units vary too much to project from.
const LEAST_SAMPLE: u64 = 16;
/// Two standard errors of an estimated number of units.
const CENSUS_ERROR: f64 = 0.02;

/// A worker as far as its stored results tell.
pub fn recorded_worker(tallied: &TalliedWorker) -> Worker {
    Worker {
        id: tallied.id.to_string(),
        name: tallied.name.to_string(),
        kernel: tallied.kernel.to_string(),
        threads: None,
        state: if tallied.fault.is_some() { WorkerState::Faulty } else { WorkerState::Unknown },
        units: tallied.results,
        cpu_seconds: tallied.cpu.as_secs_f64(),
        units_per_second: None,
    }
}

/// A status without workers or map, where a result takes `cost` CPU seconds.
pub fn summarise(
    tally: &Tally,
    expected_units: u64,
    outcome: Option<&Result<Outcome, CheckError>>,
    cost: Option<f64>,
) -> Status {
    let plan = tally.layout().plan();
    let sums = tally.sums();
    let disputed = tally.disputed().len() as u64;
    let touched = sums.settled + sums.unverified + disputed;
    let units = Units {
        // An estimate may fall short, but an unfinished run never looks finished.
        total: if outcome.is_some() { sums.settled } else { expected_units.max(touched).max(sums.settled + 1) },
        done: sums.settled,
        leased: 0,
        unverified: sums.unverified,
        disputed,
    };
    let results_left =
        (units.total - touched) as f64 * (1.0 + tally.verify_percent() / 100.0) + (units.unverified + disputed) as f64;
    Status {
        n: plan.size().get(),
        plan: plan.to_string(),
        part: plan.is_part(),
        count: outcome.and_then(|outcome| Some(outcome.as_ref().ok()?.count.to_string())),
        progress: if outcome.is_some() { 1.0 } else { units.done as f64 / units.total as f64 },
        seconds_left: outcome.map(|_| 0.0),
        cpu_seconds: tally.cpu().as_secs_f64(),
        cpu_seconds_left: outcome.map(|_| 0.0).or(cost.map(|cost| cost * results_left)),
        units,
        projection: if outcome.is_some() { None } else { project(tally, units.total) },
        waiting_for: match outcome {
            Some(Err(failure)) => Some(format!("a recount: {failure}")),
            _ if disputed > 0 => Some(format!(
                "a third worker, to decide the dispute over {}{}",
                unit_count(disputed),
                tie_breakers(tally)
            )),
            _ => None,
        },
        disputes: tally.disputed().iter().take(LISTED).map(|&unit| tally.dispute(unit)).collect(),
        troubled_units: Vec::new(),
        workers: Vec::new(),
        map: String::new(),
        throughput: Vec::new(),
    }
}

/// Names the kernels that could decide the first dispute at once.
fn tie_breakers(tally: &Tally) -> String {
    let used: Vec<_> =
        tally.disputed().iter().take(1).flat_map(|&unit| tally.sources(unit)).map(|(_, kernel)| kernel).collect();
    let unused: Vec<_> =
        KernelName::ALL.iter().filter(|kernel| !used.contains(kernel)).map(|kernel| kernel.as_str()).collect();
    if unused.is_empty() { String::new() } else { format!(", best with --kernel {}", unused.join(" or ")) }
}

/// "1 unit", or "2 units".
pub fn unit_count(units: u64) -> String {
    if units == 1 { "1 unit".to_owned() } else { format!("{units} units") }
}

/// Projects the total from the counted units, which are a fair sample, drawn without replacement.
fn project(tally: &Tally, units: u64) -> Option<Projection> {
    let sums = tally.sums();
    let counted = sums.settled + sums.unverified;
    if counted < LEAST_SAMPLE {
        return None;
    }
    let (counted, units) = (counted as f64, units as f64);
    let mean = sums.counts / counted;
    let variance = (sums.squares - mean * sums.counts).max(0.0) / (counted - 1.0);
    let sampling_error = 2.0 * (variance * units * (units - counted) / counted).sqrt();
    let census_error = if tally.layout().is_census_exact() { 0.0 } else { CENSUS_ERROR * mean * units };
    Some(Projection { total: mean * units, error: sampling_error.hypot(census_error) })
}
