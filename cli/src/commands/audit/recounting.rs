//! Counts an audit's sample in a pool: says what that will cost, shows how far it is, and ends early if told to.

use std::time::{Duration, Instant};

use anyhow::anyhow;
use nqueens_common::Sample;
use nqueens_ledger::audit::{Audit, Recount, Recounted};
use nqueens_solver::Kernel;
use nqueens_tally::unit_count;
use nqueens_worker::{Pool, Resources, other_kernels, self_test};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::time::interval;
use tracing::{Level, info};

use super::printer::Printer;
use crate::interrupt::Stop;
use crate::output::figures::{cpu_time, forecast_duration, rough_duration};
use crate::output::log;
use crate::output::stderr::{self, Panel};

const REDRAW: Duration = Duration::from_millis(250);
const FIRST_LINE: Duration = Duration::from_secs(10);
/// The pause between lines of the log doubles up to this.
const MAX_PAUSE: Duration = Duration::from_secs(60);
/// The times of fewer units vary too much to tell the time left from.
const LEAST_TIMED: usize = 10;

pub struct Ending {
    pub recounted: Recounted,
    /// Why it ended early, if it did.
    pub stopped: Option<anyhow::Error>,
}

/// Call it on a thread that may block.
pub fn recount(
    audit: &mut Audit,
    sample: Sample,
    size: usize,
    resources: Resources,
    printer: Printer,
    stop: oneshot::Receiver<Stop>,
) -> anyhow::Result<Ending> {
    let budget = resources.fit(audit.plan(), audit.bytes())?;
    self_test(audit.plan())?;
    let pool = Pool::start(budget)?;
    let other = other_kernels(budget.kernel).next().unwrap_or(budget.kernel);
    let mut recount = audit.recount(sample, size, [budget.kernel, other].map(Kernel::name));
    printer.lines([format!("drew the sample with --sample {size} --seed {}", sample.seed)])?;
    announce_cost(&recount, pool.threads());

    let counted = Handle::current().block_on(count(&mut recount, pool, printer, stop));
    stderr::show(Panel::None);
    let stopped = counted?.map(|cause| {
        anyhow!(cause).context(format!("{} of {} were recounted", recount.checked(), unit_count(recount.size() as u64)))
    });
    printer.lines([&recount])?;
    Ok(Ending { recounted: recount.so_far(), stopped })
}

fn announce_cost(recount: &Recount<'_>, threads: usize) {
    let (units, threads) = (unit_count(recount.size() as u64), threads.min(recount.size()));
    match recount.cpu_seconds() {
        _ if threads == 0 => {}
        None => info!("no times are recorded, so the cost of recounting {units} will show only as it goes"),
        Some(seconds) => info!(
            "by the recorded times, recounting {units} will take about {} of CPU time, or {} with --threads {threads}",
            cpu_time(seconds.ceil()),
            forecast_duration(seconds / threads as f64),
        ),
    }
}

async fn count(
    recount: &mut Recount<'_>,
    mut pool: Pool,
    printer: Printer,
    mut stop: oneshot::Receiver<Stop>,
) -> anyhow::Result<Option<Stop>> {
    let (began, mut redraw) = (Instant::now(), interval(REDRAW));
    let (mut last_line, mut pause) = (began, FIRST_LINE);
    while recount.checked() < recount.size() {
        while pool.held().len() < 2 * pool.threads()
            && let Some(lease) = recount.next_lease()
        {
            pool.submit(lease);
        }
        tokio::select! {
            cause = &mut stop => return Ok(Some(cause?)),
            report = pool.next() => printer.lines(recount.check(report?))?,
            _ = redraw.tick() => {
                let line = progress(recount, began.elapsed(), pool.threads());
                if log::is_watched() && tracing::enabled!(Level::INFO) {
                    stderr::show(Panel::Bar(recount.checked() as f64 / recount.size() as f64, line));
                } else if last_line.elapsed() >= pause {
                    info!("{line}");
                    (last_line, pause) = (Instant::now(), (2 * pause).min(MAX_PAUSE));
                }
            }
        }
    }
    Ok(None)
}

fn progress(recount: &Recount<'_>, elapsed: Duration, threads: usize) -> String {
    let (done, size, seconds) = (recount.checked(), recount.size(), elapsed.as_secs_f64());
    let line = format!("recounted {done} of {} in {}", unit_count(size as u64), rough_duration(seconds));
    // The first unit of each thread to end is among the quickest.
    if done < LEAST_TIMED.max(2 * threads) {
        return line;
    }
    format!("{line}, about {} left", forecast_duration(seconds * (size - done) as f64 / done as f64))
}
