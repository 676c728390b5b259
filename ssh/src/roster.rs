//! The hosts that are listed, as their files change.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tracing::warn;

use crate::binary::Binary;
use crate::host::Host;
use crate::list::{Lists, SshArgs};

/// Files are polled, because a network file system reports no changes.
const POLL: Duration = Duration::from_secs(1);

/// Hosts in the order of their lists, each with the binary that it is to run.
pub type Members = Vec<(Host, Arc<Binary>)>;

pub struct Roster {
    lists: Lists,
    binaries: HashMap<Option<PathBuf>, Arc<Binary>>,
}

impl Roster {
    pub async fn read(args: &SshArgs) -> anyhow::Result<Self> {
        Ok(Self { lists: Lists::read(args).await?, binaries: HashMap::new() })
    }

    pub async fn members(&mut self) -> anyhow::Result<Members> {
        let (lists, mut members) = (self.lists.clone(), Vec::new());
        for host in spawn_blocking(move || lists.hosts()).await?? {
            let path = host.options.binary.clone();
            if !self.binaries.contains_key(&path) {
                self.binaries.insert(path.clone(), Arc::new(spawn_blocking(|| Binary::read(path)).await??));
            }
            let binary = Arc::clone(&self.binaries[&host.options.binary]);
            members.push((host, binary));
        }
        Ok(members)
    }

    /// Sends the members after each edit that leaves the lists valid.
    pub async fn follow(mut self, edits: mpsc::Sender<Members>) {
        let mut handled = Ok(self.lists.clone());
        let mut previous = handled.clone();
        while self.lists.can_change() && !edits.is_closed() {
            sleep(POLL).await;
            let latest = self.lists.read_again().await.map_err(|error| format!("{error:#}"));
            // A file that differs from one look to the next may be half written.
            if latest == previous && latest != handled {
                handled = latest.clone();
                match self.adopt(latest.clone()).await {
                    Ok(members) => drop(edits.send(members).await),
                    Err(cause) => warn!("{cause}; the hosts stay as they were"),
                }
            }
            previous = latest;
        }
    }

    async fn adopt(&mut self, lists: Result<Lists, String>) -> Result<Members, String> {
        self.lists = lists?;
        // A `--binary` that no host uses may have been built anew.
        self.binaries.retain(|path, binary| path.is_none() || Arc::strong_count(binary) > 1);
        self.members().await.map_err(|error| format!("{error:#}"))
    }
}
