//! Keeps one host at work, through reboots and outages.

use std::mem;
use std::time::Duration;

use nqueens_coordinator::Series;
use nqueens_tally::Doubt;
use nqueens_worker::pauses;
use tokio::time::{Instant, sleep};
use tracing::{debug, warn};

use crate::login::{Ending, Login};
use crate::turnstile::{SECOND_TRY, Turnstile};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Each login that hangs may leave a process behind on the host.
const LONGEST_PAUSE_WHEN_STUCK: Duration = Duration::from_secs(15 * 60);

/// Logs in again after each outage, and warns once for each. Returns why the host is given up, or `None` if it is
/// withdrawn and has finished.
pub async fn keep_at_work(login: &Login, turnstile: &Turnstile, series: &Series) -> Option<String> {
    let name = &login.host.name;
    let mut next_pause = pauses(FIRST_PAUSE, LONGEST_PAUSE);
    let mut next_pause_when_stuck = pauses(LONGEST_PAUSE, LONGEST_PAUSE_WHEN_STUCK);
    let (mut is_named, mut has_second_try) = (false, false);
    loop {
        let turn = login.unless_withdrawn(turnstile.wait(&login.host)).await?;
        let began = Instant::now();
        let ending = match turn {
            Ok(turn) => login.run(turn).await,
            Err(cause) => return Some(format!("its jump host refuses the login ({cause})")),
        };
        let is_stuck = matches!(ending, Ending::Stuck(_));
        match ending {
            Ending::Crashed(worker, cause) => {
                // If a board ends before its hub answers, the next board gets the doubt.
                while series.hub().await.doubt(Doubt::caught(worker.clone(), &cause)).await.is_err() {
                    sleep(FIRST_PAUSE).await;
                }
                return Some(cause);
            }
            _ if *login.is_withdrawn.borrow() => return None,
            Ending::Unusable(cause) => return Some(cause),
            // A host that has worked may be starting up, and not have its home folders yet.
            Ending::Refused(cause) if mem::take(&mut has_second_try) => {
                warn!("{name} refuses the login ({cause}); trying once more in {SECOND_TRY:?}");
                login.unless_withdrawn(sleep(SECOND_TRY)).await?;
                continue;
            }
            Ending::Refused(cause) => return Some(format!("the login is refused ({cause})")),
            Ending::RefusedByJumpHost => continue,
            Ending::Unreachable(cause) if is_named => debug!("still no login to {name}: {cause}"),
            Ending::Unreachable(cause) => warn!("cannot log in to {name} ({cause}); trying again until it works"),
            Ending::Stuck(cause) => warn!("{name} hangs ({cause}); trying again later"),
            Ending::Lost(cause) => {
                warn!("lost the worker on {name} ({cause}); trying again until it is back");
                has_second_try = true;
                if began.elapsed() > LONGEST_PAUSE {
                    next_pause = pauses(FIRST_PAUSE, LONGEST_PAUSE);
                    next_pause_when_stuck = pauses(LONGEST_PAUSE, LONGEST_PAUSE_WHEN_STUCK);
                }
            }
        }
        is_named = true;
        login.unless_withdrawn(sleep(if is_stuck { next_pause_when_stuck() } else { next_pause() })).await?;
    }
}
