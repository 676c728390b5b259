//! Keeps every host at work, through reboots and outages.

use std::collections::HashMap;
use std::convert::Infallible;
use std::future::pending;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use nqueens_common::WorkerName;
use nqueens_coordinator::{GrpcServer, Listener, Series};
use nqueens_ledger::{Conviction, Ruling};
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{Instant, sleep};
use tracing::{debug, warn};

use super::binary::Binary;
use super::host::Host;
use super::list::SshArgs;
use super::login::{Ending, Login};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// The hosts of a coordinator. Dropping it ends their workers.
#[derive(Default)]
pub struct Fleet {
    /// Until they are started.
    waiting: Vec<(Host, Arc<Binary>)>,
    /// Each ends when its host is given up.
    hosts: JoinSet<()>,
}

impl Fleet {
    /// Reads the lists and the binaries, and logs in nowhere yet.
    pub async fn new(args: &SshArgs) -> anyhow::Result<Self> {
        let (mut fleet, mut binaries) = (Self::default(), HashMap::new());
        for host in args.hosts().await? {
            let path = host.options.binary.clone();
            if !binaries.contains_key(&path) {
                binaries.insert(path.clone(), Arc::new(spawn_blocking(|| Binary::read(path)).await??));
            }
            let binary = Arc::clone(&binaries[&host.options.binary]);
            fleet.waiting.push((host, binary));
        }
        Ok(fleet)
    }

    /// Those of the hosts that have not been started.
    pub fn names(&self) -> Vec<WorkerName> {
        self.waiting.iter().map(|(host, _)| host.name.clone()).collect()
    }

    /// Starts the hosts, unless they are at work already. Where the run `needs_hosts`, it fails when none is left.
    pub async fn work(&mut self, series: &Series, needs_hosts: bool) -> anyhow::Result<Infallible> {
        if !self.waiting.is_empty() {
            self.start(series).context("cannot serve the hosts")?;
        }
        while self.hosts.join_next().await.is_some() {
            ensure!(!(needs_hosts && self.hosts.is_empty()), "no host is left that can count");
        }
        pending().await
    }

    /// The hosts get a server of their own, so that they need neither the user's token nor TLS.
    fn start(&mut self, series: &Series) -> anyhow::Result<()> {
        let token: Arc<str> = format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?).into();
        let listener = Listener::bind((Ipv4Addr::LOCALHOST, 0).into())?;
        let server = listener.address();
        tokio::spawn(GrpcServer::new(Some(token.parse()?)).with_clear_text().serve_series(listener, series.clone()));
        for (host, binary) in self.waiting.drain(..) {
            self.hosts.spawn(keep_at_work(Login { host, binary, server, token: Arc::clone(&token) }, series.clone()));
        }
        Ok(())
    }
}

/// Logs in again and again, and names the host once for each outage.
async fn keep_at_work(login: Login, series: Series) {
    let name = &login.host.name;
    let (mut pause, mut is_named) = (FIRST_PAUSE, false);
    loop {
        if let Some(conviction) = bar(&series, name).await {
            let (cause, machine) = (conviction.cause(), &conviction.name);
            return warn!("going on without {name}: {cause}; once it is repaired, give --pardon {machine}");
        }
        let began = Instant::now();
        match login.run().await {
            Ending::Faulty(cause) => {
                let ruling = Ruling::Convict(Conviction::caught(name.clone(), None, &cause));
                // Where a board ends before its hub answers, the next one is told.
                while series.hub().await.rule(ruling.clone()).await.is_err() {
                    sleep(FIRST_PAUSE).await;
                }
                continue;
            }
            Ending::Unusable(_) if bar(&series, name).await.is_some() => continue,
            Ending::Unusable(cause) => return warn!("going on without {name}: {cause}"),
            Ending::Unreachable(cause) if is_named => debug!("still no login to {name}: {cause}"),
            Ending::Unreachable(cause) => warn!("cannot log in to {name} ({cause}); trying again until it works"),
            Ending::Lost(cause) => {
                warn!("lost the worker on {name} ({cause}); trying again until it is back");
                if began.elapsed() > LONGEST_PAUSE {
                    pause = FIRST_PAUSE;
                }
            }
        }
        is_named = true;
        // The jitter spreads the logins out: a jump host turns away all but ten that come at once.
        sleep(pause.mul_f64(0.5 + fastrand::f64() / 2.0)).await;
        pause = (2 * pause).min(LONGEST_PAUSE);
    }
}

/// The conviction that keeps a host from working.
async fn bar(series: &Series, host: &WorkerName) -> Option<Conviction> {
    loop {
        let host = host.clone();
        match series.hub().await.inspect(move |tally| tally.bar(None, &host).cloned()).await {
            Ok(conviction) => return conviction,
            Err(_) => sleep(FIRST_PAUSE).await,
        }
    }
}
