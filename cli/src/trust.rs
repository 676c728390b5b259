//! What a command knows of its machines before it opens a ledger: its flags, its hosts and its earlier boards.

use nqueens_common::{Layout, Plan, WorkerName};
use nqueens_coordinator::Hub;
use nqueens_ledger::{Conviction, Reader, Ruling, Storage, Tally};
use tokio::task::spawn_blocking;
use tracing::warn;

use crate::exit::usage;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Run")]
pub struct TrustArgs {
    /// Count all the results of this host or worker again, and give it no more work. The ledger keeps this
    #[arg(long, env = "NQUEENS_DISTRUST", value_name = "NAME", value_delimiter = ',')]
    distrust: Vec<WorkerName>,
    // It has no variable, because one that stayed set would lift each later conviction at the next resume.
    /// Let this faulty or distrusted host work again. Its void results stay void
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pardon: Vec<WorkerName>,
}

/// The rulings that each board of a command begins with, in order.
pub struct Trust(Vec<Ruling>);

impl Trust {
    /// Refuses a name that none of `runs` knows, since a mistyped `--distrust` would leave wrong results standing.
    pub async fn new(args: &TrustArgs, hosts: Vec<WorkerName>, runs: Vec<(Plan, Storage)>) -> anyhow::Result<Self> {
        let is_pardoned =
            |name: &&WorkerName| args.pardon.iter().any(|other| other.as_str().eq_ignore_ascii_case(name.as_str()));
        if let Some(name) = args.distrust.iter().find(is_pardoned) {
            return Err(usage(format_args!("--distrust {name} and --pardon {name} contradict each other")));
        }
        let mut rulings: Vec<_> = hosts.into_iter().map(Ruling::Host).collect();
        let names = [&args.distrust[..], &args.pardon].concat();
        if !names.is_empty() {
            let (hosts, is_shard) = (rulings.clone(), runs.iter().all(|(plan, _)| plan.shard().is_some()));
            for name in spawn_blocking(move || unknown(names, runs, &hosts)).await?? {
                let cause =
                    format!("this run has no host or worker called {name}; `nqueens status --state` lists them");
                // The shards of a run share one command, and each ran somewhere else.
                if !is_shard {
                    return Err(usage(cause));
                }
                warn!("{cause}");
            }
        }
        rulings.extend(args.pardon.iter().cloned().map(Ruling::Pardon));
        rulings.extend(args.distrust.iter().cloned().map(Conviction::distrusted).map(Ruling::Convict));
        Ok(Self(rulings))
    }

    pub fn rulings(&self) -> &[Ruling] {
        &self.0
    }

    /// Has the convictions of a board hold for those that follow it.
    pub async fn carry_over(&mut self, hub: &Hub) -> anyhow::Result<()> {
        for case in hub.inspect(|tally| tally.cases().to_vec()).await? {
            let ruling = Ruling::Convict(case.conviction.carried_from(hub.plan().size().get()));
            if !case.is_pardoned && !self.0.contains(&ruling) {
                self.0.push(ruling);
            }
        }
        Ok(())
    }
}

fn unknown(
    mut names: Vec<WorkerName>,
    runs: Vec<(Plan, Storage)>,
    hosts: &[Ruling],
) -> anyhow::Result<Vec<WorkerName>> {
    for (plan, storage) in runs {
        let mut tally = match storage {
            Storage::File(path) | Storage::FileIfSlow(path) if path.exists() => {
                let mut reader = Reader::open(&path)?;
                reader.silence_damage();
                reader.judge()?
            }
            _ => Tally::new(Layout::new(plan), 0.0),
        };
        for host in hosts {
            tally.rule(host);
        }
        names.retain(|name| !tally.knows(name));
    }
    Ok(names)
}
