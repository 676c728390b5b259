//! Shows how far a run is: a bar on a terminal, else a line now and then.

use std::convert::Infallible;
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use nqueens_common::status::Status;
use nqueens_coordinator::Hub;
use tokio::time::{Instant, sleep};
use tracing::info;

use crate::log;

const POLL: Duration = Duration::from_millis(500);
const FIRST_LINE: Duration = Duration::from_secs(2);
/// The pause between lines doubles up to this.
const MAX_PAUSE: Duration = Duration::from_secs(60);
const BAR_STEPS: u64 = 1000;

/// Reports on `hub` until the future is dropped.
pub async fn show(hub: &Hub) -> Infallible {
    let mut bar = None;
    let (mut last_line, mut pause) = (Instant::now(), FIRST_LINE);
    let mut waiting_for = None;
    loop {
        sleep(POLL).await;
        let Ok(status) = hub.status().await else { continue };
        if let Some(bars) = log::bars() {
            let bar = bar.get_or_insert_with(|| bars.add(new_bar()));
            bar.set_position((status.progress * BAR_STEPS as f64) as u64);
            bar.set_message(summary(&status));
        } else if last_line.elapsed() >= pause || (status.waiting_for.is_some() && waiting_for.is_none()) {
            info!("{}", summary(&status));
            (last_line, pause) = (Instant::now(), (2 * pause).min(MAX_PAUSE));
        }
        waiting_for = status.waiting_for;
    }
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:20.cyan/blue} {wide_msg}").expect("the template is valid");
    ProgressBar::new(BAR_STEPS).with_style(style.progress_chars("━╸─")).with_finish(ProgressFinish::AndClear)
}

/// A run in one line.
pub fn summary(status: &Status) -> String {
    let units = status.units;
    let done =
        format!("{} done, {} of {} units", percent(status.progress), HumanCount(units.done), HumanCount(units.total));
    match (&status.waiting_for, status.seconds_left) {
        (Some(cause), _) => format!("{done}, waiting for {cause}"),
        (None, Some(seconds)) => format!("{done}, {} left", rough_duration(seconds)),
        (None, None) => done,
    }
}

/// Rounded down, so that only a finished run shows 100%.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", (share * 1000.0).floor() / 10.0)
}

/// A duration in its two largest units, such as `3h 20m`.
pub fn rough_duration(seconds: f64) -> String {
    let exact = humantime::format_duration(Duration::from_secs(seconds.ceil() as u64)).to_string();
    exact.split(' ').take(2).collect::<Vec<_>>().join(" ").replace("days", "d").replace("day", "d")
}
