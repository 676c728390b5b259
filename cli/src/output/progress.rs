//! Shows how far a run is: a bar on a terminal, else a line now and then.

use std::convert::Infallible;
use std::time::Duration;

use indicatif::HumanCount;
use nqueens_common::status::Status;
use nqueens_coordinator::Hub;
use tokio::time::{Instant, sleep};
use tracing::{Level, info};

use super::figures::{percent, rough_duration};
use super::log;
use super::stderr::{self, Panel};

const POLL: Duration = Duration::from_millis(500);
const FIRST_LINE: Duration = Duration::from_secs(2);
/// The pause between lines doubles up to this.
const MAX_PAUSE: Duration = Duration::from_secs(60);

/// Reports on `hub` until the future is dropped.
pub async fn show(hub: &Hub) -> Infallible {
    let _bar = ClearedOnDrop;
    let (mut last_line, mut pause) = (Instant::now(), FIRST_LINE);
    let mut waiting_for = None;
    loop {
        sleep(POLL).await;
        let Ok(status) = hub.status().await else { continue };
        if log::is_watched() && tracing::enabled!(Level::INFO) {
            stderr::show(Panel::Bar(status.progress, summary(&status)));
        } else if last_line.elapsed() >= pause || (status.waiting_for.is_some() && waiting_for.is_none()) {
            info!("{}", summary(&status));
            (last_line, pause) = (Instant::now(), (2 * pause).min(MAX_PAUSE));
        }
        waiting_for = status.waiting_for;
    }
}

struct ClearedOnDrop;

impl Drop for ClearedOnDrop {
    fn drop(&mut self) {
        stderr::show(Panel::None);
    }
}

/// How much of a run is done.
pub fn done(status: &Status) -> String {
    let units = status.units;
    format!("{} done, {} of {} units", percent(status.progress), HumanCount(units.done), HumanCount(units.total))
}

/// A run in one line.
pub fn summary(status: &Status) -> String {
    let done = done(status);
    match (&status.waiting_for, status.seconds_left) {
        (Some(cause), _) => format!("{done}, waiting for {cause}"),
        (None, Some(seconds)) => format!("{done}, {} left", rough_duration(seconds)),
        (None, None) => done,
    }
}
