//! The link to a coordinator across a network, which outlasts restarts and partitions.

use std::time::Duration;

use nqueens_common::{Beat, Identity, Orders, Plan, UnitsVersion};
use nqueens_proto::Welcome;
use tokio::time::{Instant, sleep, timeout};
use tracing::{debug, info, warn};

use super::address::Target;
use super::client::{CallError, Client, Credentials};
use crate::pool::PoolError;
use crate::session::Link;

/// The longest pause between tries. A finished coordinator stays for five seconds, and a try has to fall within them.
const MAX_BACKOFF: Duration = Duration::from_secs(2);
const FIRST_BACKOFF: Duration = Duration::from_millis(50);
/// A call that takes longer is on a dead connection, as after a silent partition.
const MAX_CALL: Duration = Duration::from_secs(10);
/// The time that a call gets even with less `--patience`.
const MIN_CALL: Duration = Duration::from_secs(3);

/// Why a worker gives up.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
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

/// A coordinator across a network.
#[derive(Debug)]
pub struct Remote {
    dialler: Dialler,
    welcome: Welcome,
    units: UnitsVersion,
    client: Option<Client>,
}

impl Remote {
    /// Waits for the coordinator, for `patience` at most, and learns what it counts. A coordinator with `--rings` refuses this call.
    pub async fn join(
        target: Target,
        credentials: Credentials,
        patience: Duration,
        worker: &Identity,
    ) -> Result<Self, RemoteError> {
        Self::join_knowing(target, credentials, patience, worker, UnitsVersion::Plain).await
    }

    /// As [`Remote::join`], for a worker that can count each version of the units up to `newest`.
    pub async fn join_knowing(
        target: Target,
        credentials: Credentials,
        patience: Duration,
        worker: &Identity,
        newest: UnitsVersion,
    ) -> Result<Self, RemoteError> {
        let dialler = Dialler { target, credentials, patience, newest };
        let (client, welcome, units) = dialler.persist(async || dialler.dial(worker).await).await?;
        Ok(Self { dialler, welcome, units, client: Some(client) })
    }

    /// The whole of the board that the coordinator counts, in the same units. Its own plan may be a part of this.
    pub fn board(&self) -> Plan {
        let board = Plan::whole(self.welcome.size, self.welcome.method);
        board.with_units_version(self.units).expect("a welcome with rings of prefixes is refused")
    }

    /// What the coordinator counts.
    pub fn welcome(&self) -> Welcome {
        self.welcome
    }
}

impl Link for Remote {
    type Error = RemoteError;

    fn heartbeat(&self) -> Duration {
        self.welcome.heartbeat
    }

    async fn beat(&mut self, beat: &mut Beat) -> Result<Orders, RemoteError> {
        let Self { dialler, welcome, client: kept, .. } = self;
        let attempt = async || {
            let mut client = match kept.take() {
                Some(client) => client,
                None => {
                    // The run stays the same: if the coordinator now counts another, it refuses the heartbeat.
                    let (client, Welcome { heartbeat, .. }, _) = dialler.dial(&beat.worker).await?;
                    welcome.heartbeat = heartbeat;
                    client
                }
            };
            let orders = client.beat(welcome.run, beat).await?;
            *kept = Some(client);
            Ok(orders)
        };
        let orders = dialler.persist(attempt).await?;
        beat.reports.clear();
        Ok(orders)
    }
}

#[derive(Debug)]
struct Dialler {
    target: Target,
    credentials: Credentials,
    patience: Duration,
    newest: UnitsVersion,
}

impl Dialler {
    async fn dial(&self, worker: &Identity) -> Result<(Client, Welcome, UnitsVersion), CallError> {
        let mut client = Client::connect(&self.target, &self.credentials, MAX_CALL).await?;
        let (welcome, units) = client.join_knowing(worker, self.newest).await.map_err(|error| match error {
            // A server that wants TLS just hangs up on plain text.
            CallError::Unreachable(cause) if self.credentials.authority.is_none() => {
                CallError::Unreachable(format!("{cause}; if it uses TLS, give --tls-ca"))
            }
            error => error,
        })?;
        Ok((client, welcome, units))
    }

    /// Repeats `attempt` until it succeeds, is refused, or has failed for longer than the patience.
    async fn persist<T>(&self, mut attempt: impl AsyncFnMut() -> Result<T, CallError>) -> Result<T, RemoteError> {
        let Self { target, patience, .. } = self;
        let mut failing_since = None;
        let mut backoff = FIRST_BACKOFF;
        loop {
            let cause = match timeout((*patience).clamp(MIN_CALL, MAX_CALL), attempt()).await {
                Ok(Ok(answer)) => {
                    if failing_since.is_some() {
                        info!("reached the coordinator at {target}");
                    }
                    return Ok(answer);
                }
                Ok(Err(CallError::Refused(cause))) => return Err(RemoteError::Refused(target.clone(), cause)),
                Ok(Err(CallError::Unreachable(cause))) => cause,
                Err(_) => "it does not answer".to_owned(),
            };
            let since = *failing_since.get_or_insert_with(|| {
                let patience = humantime::format_duration(*patience);
                warn!("cannot reach the coordinator at {target} ({cause}); trying again for {patience}");
                Instant::now()
            });
            if since.elapsed() >= *patience {
                return Err(RemoteError::Gone { target: target.clone(), patience: *patience, cause });
            }
            debug!("no answer from {target} ({cause}); the next try is within {backoff:?}");
            // The jitter keeps a cluster from coming back all at once.
            sleep(backoff.mul_f64(0.5 + fastrand::f64() / 2.0)).await;
            backoff = (2 * backoff).min(MAX_BACKOFF);
        }
    }
}
