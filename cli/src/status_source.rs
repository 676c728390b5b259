//! Where a status comes from.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Context;
use humantime::format_duration;
use nqueens_common::status::Status;
use nqueens_coordinator::HttpServer;
use nqueens_ledger::status::LedgerWatch;
use nqueens_worker::{CallError, Client, Credentials, Target};
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tracing::{info, warn};

/// The pause between looks. It is well within the five seconds for which a finished coordinator still answers.
pub const REFRESH: Duration = Duration::from_secs(1);
/// How long a coordinator may take to answer.
const TIMEOUT: Duration = Duration::from_secs(10);

pub enum Source {
    Coordinator(Target, Credentials),
    /// Read on another thread, so that a signal is heard during a long read.
    Ledger(Arc<Mutex<LedgerWatch>>),
}

impl Source {
    pub async fn ledger(path: PathBuf) -> anyhow::Result<Self> {
        let watch = spawn_blocking(move || LedgerWatch::open(&path)).await??;
        Ok(Self::Ledger(Arc::new(Mutex::new(watch))))
    }

    pub async fn look(&self) -> anyhow::Result<Status> {
        match self {
            Self::Coordinator(target, credentials) => {
                // A new connection each time finds a coordinator that has moved.
                let ask = async { Client::connect(target, credentials, TIMEOUT).await?.status().await };
                let is_dashboard = target.to_string().ends_with(&format!(":{}", HttpServer::DEFAULT_PORT));
                let hint = if is_dashboard { " (give the workers' address, not the dashboard's)" } else { "" };
                ask.await.with_context(|| format!("no status from the coordinator at {target}{hint}"))
            }
            Self::Ledger(watch) => {
                let watch = Arc::clone(watch);
                Ok(spawn_blocking(move || watch.lock().expect("no look follows a panic").look()).await??)
            }
        }
    }

    /// The next look, which waits for a coordinator that is being restarted.
    pub async fn look_patiently(&self, patience: Duration) -> anyhow::Result<Status> {
        let began = Instant::now();
        let mut looked = self.look().await;
        let Self::Coordinator(target, _) = self else { return looked };
        if unreachable(&looked).is_none() {
            return looked;
        }
        warn!("the coordinator at {target} is gone; waiting up to {} for it", format_duration(patience));
        while let Some(cause) = unreachable(&looked) {
            anyhow::ensure!(began.elapsed() < patience, "the coordinator at {target} is gone: {cause}");
            sleep(REFRESH).await;
            looked = self.look().await;
        }
        looked.inspect(|_| info!("the coordinator is back"))
    }
}

fn unreachable(looked: &anyhow::Result<Status>) -> Option<&CallError> {
    looked.as_ref().err()?.downcast_ref().filter(|error| matches!(error, CallError::Unreachable(_)))
}
