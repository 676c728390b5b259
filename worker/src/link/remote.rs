//! The link to a coordinator across a network, which outlasts restarts and partitions, and follows it to other boards.

use std::time::Duration;

use nqueens_common::{Appetite, Beat, Identity, Orders, Plan};
use tokio::time::sleep;

use super::client::{Client, Joined};
use super::dialler::{Dialler, RemoteError};
use crate::session::Link;

/// How often to ask a finished coordinator whether another has taken its place.
const SUCCESSOR_POLL: Duration = Duration::from_secs(1);

/// A coordinator across a network.
#[derive(Debug)]
pub struct Remote {
    dialler: Dialler,
    joined: Joined,
    /// Whether the coordinator has been seen to count another board.
    is_superseded: bool,
    client: Option<Client>,
}

impl Remote {
    /// Waits for the coordinator, and learns what it counts.
    pub async fn join(dialler: Dialler, worker: &Identity) -> Result<Self, RemoteError> {
        let (client, joined) = dialler.persist(async || dialler.dial(worker).await).await?;
        Ok(Self { dialler, joined, is_superseded: false, client: Some(client) })
    }

    /// The whole of the board that the coordinator counts, in the same units. Its own plan may be a part of this.
    pub fn board(&self) -> Plan {
        self.joined.welcome.board.clone()
    }

    /// Whether the coordinator has more to count after this board.
    pub fn has_next_board(&self) -> bool {
        self.is_superseded || self.joined.boards_left.is_some_and(|boards| boards > 0)
    }

    /// Once a board is done, joins the next one, if there is one to wait for.
    pub async fn next_board(mut self, worker: &Identity) -> Result<Option<Self>, RemoteError> {
        let done = self.joined.welcome.run;
        let probe =
            Beat { worker: worker.clone(), reports: Vec::new(), held: Vec::new(), appetite: Appetite::Finishing };
        while self.dialler.stays || self.has_next_board() {
            let look = async || {
                let (mut client, joined) = self.dialler.dial(worker).await?;
                // Another shard, or the same count begun anew, is the same run.
                let is_new = joined.welcome.run != done || !client.beat(done, &probe).await?.done;
                Ok((client, joined, is_new))
            };
            let (client, joined, is_new) = self.dialler.persist(look).await?;
            self = Self { joined, is_superseded: false, client: Some(client), ..self };
            if is_new {
                return Ok(Some(self));
            }
            sleep(SUCCESSOR_POLL).await;
        }
        Ok(None)
    }
}

impl Link for Remote {
    type Error = RemoteError;

    fn heartbeat(&self) -> Duration {
        self.joined.welcome.heartbeat
    }

    async fn beat(&mut self, beat: &mut Beat) -> Result<Orders, RemoteError> {
        let Self { dialler, joined, is_superseded, client: kept } = self;
        let attempt = async || {
            let mut client = match kept.take() {
                Some(client) => client,
                None => {
                    let (client, found) = dialler.dial(&beat.worker).await?;
                    if found.welcome.run == joined.welcome.run {
                        *joined = found;
                    } else if dialler.stays || found.boards_left.is_some() {
                        *is_superseded = true;
                        return Ok(Orders { done: true, ..Orders::default() });
                    }
                    // Any other worker keeps to its run, and the coordinator of another refuses the heartbeat.
                    client
                }
            };
            let orders = client.beat(joined.welcome.run, beat).await?;
            *kept = Some(client);
            Ok(orders)
        };
        let orders = dialler.persist(attempt).await?;
        beat.reports.clear();
        Ok(orders)
    }

    async fn resign(&mut self, worker: &Identity, cause: &str) -> bool {
        let attempt = async || {
            let (mut client, found) = self.dialler.dial(worker).await?;
            client.resign(worker, cause).await?;
            Ok(found.welcome.run == self.joined.welcome.run)
        };
        self.dialler.persist(attempt).await.unwrap_or(false)
    }
}
