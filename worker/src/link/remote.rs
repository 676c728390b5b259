//! The link to a coordinator across a network, which outlasts restarts and partitions, and follows it to other boards.

use std::time::Duration;

use nqueens_common::{Appetite, Beat, Identity, Orders, Plan, Welcome};
use tokio::time::sleep;

use super::client::Client;
use super::dialler::Dialler;
use crate::session::Link;

/// How often to ask a finished coordinator whether another has taken its place.
const SUCCESSOR_POLL: Duration = Duration::from_secs(1);

/// A coordinator across a network.
#[derive(Debug)]
pub struct Remote {
    dialler: Dialler,
    welcome: Welcome,
    /// Whether the coordinator has been seen to count another board.
    is_superseded: bool,
    client: Option<Client>,
}

impl Remote {
    /// Waits for the coordinator, and learns what it counts and which id the worker has.
    pub async fn join(dialler: Dialler, worker: &mut Identity) -> anyhow::Result<Self> {
        let (client, welcome) = dialler.persist(async || dialler.dial(worker).await).await?;
        worker.id = welcome.worker;
        Ok(Self { dialler, welcome, is_superseded: false, client: Some(client) })
    }

    /// What the coordinator counts.
    pub fn plan(&self) -> &Plan {
        &self.welcome.plan
    }

    /// Whether the worker goes on with whichever coordinator comes next.
    pub fn stays(&self) -> bool {
        self.dialler.stays
    }

    /// Whether the coordinator has more to count after this board.
    pub fn has_next_board(&self) -> bool {
        self.is_superseded || self.welcome.boards_left.is_some_and(|boards| boards > 0)
    }

    /// Once a board is done, joins the next one, if there is one to wait for.
    pub async fn next_board(mut self, worker: &Identity) -> anyhow::Result<Option<Self>> {
        let done = self.welcome.plan.run_id();
        let probe =
            Beat { worker: worker.clone(), reports: Vec::new(), held: Vec::new(), appetite: Appetite::Finishing };
        while self.dialler.stays || self.has_next_board() {
            let look = async || {
                let (mut client, welcome) = self.dialler.dial(worker).await?;
                // Another shard, or the same count begun anew, is the same run.
                let is_new = welcome.plan.run_id() != done || !client.beat(done, &probe).await?.done;
                Ok((client, welcome, is_new))
            };
            let (client, welcome, is_new) = self.dialler.persist(look).await?;
            self = Self { welcome, is_superseded: false, client: Some(client), ..self };
            if is_new {
                return Ok(Some(self));
            }
            sleep(SUCCESSOR_POLL).await;
        }
        Ok(None)
    }
}

impl Link for Remote {
    fn heartbeat(&self) -> Duration {
        self.welcome.heartbeat
    }

    async fn beat(&mut self, beat: &mut Beat) -> anyhow::Result<Orders> {
        let Self { dialler, welcome, is_superseded, client: kept } = self;
        let attempt = async || {
            let mut client = match kept.take() {
                Some(client) => client,
                None => {
                    let (client, found) = dialler.dial(&beat.worker).await?;
                    if found.plan.run_id() == welcome.plan.run_id() {
                        *welcome = found;
                    } else if dialler.stays || found.boards_left.is_some() {
                        *is_superseded = true;
                        return Ok(Orders { done: true, ..Orders::default() });
                    }
                    // Otherwise the worker stays with its run, and the other run's coordinator refuses this heartbeat.
                    client
                }
            };
            let orders = client.beat(welcome.plan.run_id(), beat).await?;
            *kept = Some(client);
            Ok(orders)
        };
        let orders = dialler.persist(attempt).await?;
        beat.reports.clear();
        Ok(orders)
    }

    async fn leave(&mut self, goodbye: &Beat) {
        if let Some(client) = &mut self.client {
            let _ = client.beat(self.welcome.plan.run_id(), goodbye).await;
        }
    }

    async fn resign(&mut self, worker: &Identity, cause: &str) -> bool {
        let attempt = async || {
            let (mut client, found) = self.dialler.dial(worker).await?;
            client.resign(worker, cause).await?;
            Ok(found.plan.run_id() == self.welcome.plan.run_id())
        };
        self.dialler.persist(attempt).await.unwrap_or(false)
    }
}
