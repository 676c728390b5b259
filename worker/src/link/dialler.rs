//! How to reach a coordinator, and for how long to try.

use std::fmt;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use nqueens_common::{Identity, Welcome};
use nqueens_proto::Token;
use tokio::io::DuplexStream;
use tokio::time::{Instant, sleep, timeout};
use tracing::{debug, info, warn};

use super::address::Target;
use super::client::{CallError, Client};
use super::connect::Credentials;
use crate::pool::PoolError;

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

/// Why a worker gives up.
#[derive(Debug, thiserror::Error)]
pub enum RemoteError {
    /// The coordinator, or its certificate, rules out this worker.
    #[error("cannot work for the coordinator at {0}: {1}")]
    Refused(Target, String),
    /// The worker's patience ran out.
    #[error("the coordinator at {target} has been unreachable for {}: {cause}", humantime::format_duration(*patience))]
    Gone {
        /// Where it was sought.
        target: Target,
        /// For how long.
        patience: Duration,
        /// The last failure.
        cause: String,
    },
    /// The worker itself failed.
    #[error(transparent)]
    Pool(#[from] PoolError),
}

/// The way to a coordinator.
#[derive(Debug)]
pub struct Dialler {
    target: Target,
    credentials: Credentials,
    /// If there is one, every call goes through it.
    tunnel: Option<Client>,
    patience: Duration,
    /// Whether the worker goes on with whichever coordinator comes next.
    pub stays: bool,
}

impl Dialler {
    /// A `patience` of [`Duration::MAX`] has no end.
    pub fn new(target: Target, credentials: Credentials, patience: Duration) -> Self {
        Self { target, credentials, tunnel: None, patience, stays: false }
    }

    /// For a coordinator at the other end of `tunnel`. The target that its errors name has no meaning.
    pub fn through(tunnel: DuplexStream, token: Token, patience: Duration) -> Self {
        let target = "tunnel".parse().expect("it is a host's name");
        Self { tunnel: Some(Client::through(tunnel, token)), ..Self::new(target, Credentials::default(), patience) }
    }

    /// One try to connect and to join.
    pub(super) async fn dial(&self, worker: &Identity) -> Result<(Client, Welcome), CallError> {
        let mut client = match &self.tunnel {
            Some(client) => client.clone(),
            None => Client::connect(&self.target, &self.credentials, MAX_CALL).await?,
        };
        let welcome = client.join(worker).await?;
        Ok((client, welcome))
    }

    /// Repeats `attempt` until it succeeds, is refused, or has failed for longer than the patience.
    pub(super) async fn persist<T>(
        &self,
        mut attempt: impl AsyncFnMut() -> Result<T, CallError>,
    ) -> Result<T, RemoteError> {
        let Self { target, patience, .. } = self;
        let mut failing_since = None;
        let mut next_pause = pauses(FIRST_PAUSE, LONGEST_PAUSE);
        loop {
            let cause = match timeout((*patience).clamp(MIN_CALL, MAX_CALL), attempt()).await {
                Ok(Ok(answer)) => {
                    if failing_since.is_some() {
                        info!("reached {self}");
                    }
                    return Ok(answer);
                }
                Ok(Err(CallError::Refused(cause))) => return Err(RemoteError::Refused(target.clone(), cause)),
                Ok(Err(CallError::Unreachable(cause))) => cause,
                Err(_) => "it does not answer".to_owned(),
            };
            let since = *failing_since.get_or_insert_with(|| {
                let how_long = match *patience {
                    Duration::MAX => "until it is there".to_owned(),
                    patience => format!("for {}", humantime::format_duration(patience)),
                };
                warn!("cannot reach {self} ({cause}); trying again {how_long}");
                Instant::now()
            });
            if since.elapsed() >= *patience {
                return Err(RemoteError::Gone { target: target.clone(), patience: *patience, cause });
            }
            debug!("no answer from {target} ({cause})");
            sleep(next_pause()).await;
        }
    }
}

impl fmt::Display for Dialler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.tunnel {
            Some(_) => f.write_str("the coordinator"),
            None => write!(f, "the coordinator at {}", self.target),
        }
    }
}
