//! How to reach a coordinator, and for how long to try.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use humantime::format_duration;
use nqueens_common::{Identity, Welcome};
use tokio::time::{Instant, sleep, timeout};
use tracing::{debug, info, warn};

use super::address::Target;
use super::client::{CallError, Client};
use super::connect::Credentials;

/// The longest pause between tries. A try has to fall within the short time that a finished coordinator stays.
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
/// A call that takes longer is on a dead connection, as after a silent partition.
const MAX_CALL: Duration = Duration::from_secs(10);
/// The time that a call gets even with less `--patience`.
const MIN_CALL: Duration = Duration::from_secs(3);

/// Pauses between tries that double from `first` to `longest`. Each is cut by up to half, at random, so that a
/// cluster does not come back all at once.
pub fn pauses(first: Duration, longest: Duration) -> impl FnMut() -> Duration {
    let growth = ExponentialBuilder::new().with_min_delay(first / 2).with_max_delay(longest / 2);
    let mut pauses = growth.with_jitter().without_max_times().build();
    move || pauses.next().unwrap_or(longest)
}

/// The way to a coordinator.
#[derive(Debug)]
pub struct Dialler {
    /// How to connect.
    pub route: Route,
    /// How long to keep trying. [`Duration::MAX`] has no end.
    pub patience: Duration,
    /// Whether the worker goes on with whichever coordinator comes next.
    pub stays: bool,
}

/// Where a worker's calls go.
#[derive(Debug)]
pub enum Route {
    /// To a new connection after each failure.
    Network(Target, Credentials),
    /// Through one that stays the same, from [`Client::through`].
    Tunnel(Client),
}

impl Dialler {
    /// One try to connect and to join.
    pub(super) async fn dial(&self, worker: &Identity) -> Result<(Client, Welcome), CallError> {
        let mut client = match &self.route {
            Route::Network(target, credentials) => Client::connect(target, credentials, MAX_CALL).await?,
            Route::Tunnel(client) => client.clone(),
        };
        let welcome = client.join(worker).await?;
        Ok((client, welcome))
    }

    /// Repeats `attempt` until it succeeds, is refused, or has failed for longer than the patience.
    pub(super) async fn persist<T>(
        &self,
        mut attempt: impl AsyncFnMut() -> Result<T, CallError>,
    ) -> Result<T, CallError> {
        let coordinator = match &self.route {
            Route::Network(target, _) => format!("the coordinator at {target}"),
            Route::Tunnel(_) => "the coordinator".to_owned(),
        };
        let mut failing_since = None;
        let mut next_pause = pauses(FIRST_PAUSE, LONGEST_PAUSE);
        loop {
            let cause = match timeout(self.patience.clamp(MIN_CALL, MAX_CALL), attempt()).await {
                Ok(Ok(answer)) => {
                    if failing_since.is_some() {
                        info!("reached {coordinator}");
                    }
                    return Ok(answer);
                }
                // The coordinator at the other end of a tunnel logs this error itself, after the host's name.
                Ok(Err(refusal @ CallError::Refused(_))) if matches!(self.route, Route::Tunnel(_)) => {
                    return Err(refusal);
                }
                Ok(Err(CallError::Refused(cause))) => {
                    return Err(CallError::Refused(format!("cannot work for {coordinator}: {cause}")));
                }
                Ok(Err(CallError::Unreachable(cause))) => cause,
                Err(_) => "it does not answer".to_owned(),
            };
            let since = *failing_since.get_or_insert_with(|| {
                let how_long = match self.patience {
                    Duration::MAX => "until it is there".to_owned(),
                    patience => format!("for {}", format_duration(patience)),
                };
                warn!("cannot reach {coordinator} ({cause}); trying again {how_long}");
                Instant::now()
            });
            if since.elapsed() >= self.patience {
                let patience = format_duration(self.patience);
                return Err(CallError::Unreachable(format!(
                    "{coordinator} has been unreachable for {patience}: {cause}"
                )));
            }
            debug!("no answer from {coordinator} ({cause})");
            sleep(next_pause()).await;
        }
    }
}
