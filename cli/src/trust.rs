//! What a command knows of its machines before it opens a ledger: its flags, its hosts and its earlier boards.

use nqueens_common::{Layout, Plan, WorkerName};
use nqueens_coordinator::Hub;
use nqueens_ledger::{Reader, Storage, Store};
use nqueens_tally::{Conviction, Ruling, Tally};
use tokio::task::spawn_blocking;
use tracing::warn;

use crate::exit::usage;

// Neither has an environment variable, because one that was left set would affect unrelated runs.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Run")]
pub struct TrustArgs {
    /// Count all the results of this host or worker again, and give it no more work. The ledger keeps this
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    distrust: Vec<WorkerName>,
    /// Let this faulty or distrusted host work again. Its void results stay void
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pardon: Vec<WorkerName>,
}

/// Where a command counts.
pub enum Machines {
    /// On this one alone.
    This,
    /// On these `--ssh` hosts, and on any that join.
    Others(Vec<WorkerName>),
}

/// The rulings that each board of a command begins with, in order.
pub struct Trust(Vec<Ruling>);

impl Trust {
    /// Checks the flags against the ledgers of `runs`, and stores them in those after the first.
    pub async fn new(args: &TrustArgs, machines: Machines, runs: Vec<(Plan, Storage)>) -> anyhow::Result<Self> {
        if let Some(name) = args.distrust.iter().find(|name| args.pardon.iter().any(|other| is(other, name.as_str()))) {
            return Err(usage(format_args!("--distrust {name} and --pardon {name} contradict each other")));
        }
        let (hosts, own) = match machines {
            Machines::This => (Vec::new(), gethostname::gethostname().into_string().unwrap_or_default()),
            Machines::Others(hosts) => (hosts.into_iter().map(Ruling::Host).collect(), String::new()),
        };
        let distrust = |name: &WorkerName| {
            // A resume of `count` keeps what it has counted here since the first `--distrust`.
            if is(name, &own) {
                Ruling::Convict(Conviction::distrusted(name.clone()))
            } else {
                Ruling::Distrust(name.clone())
            }
        };
        let pardons = args.pardon.iter().cloned().map(Ruling::Pardon);
        let rulings: Vec<_> = hosts.iter().cloned().chain(pardons).chain(args.distrust.iter().map(distrust)).collect();
        let names = [&args.distrust[..], &args.pardon].concat();
        if !names.is_empty() {
            let rulings = rulings.clone();
            spawn_blocking(move || check(names, &hosts, &runs).and_then(|()| store_ahead(&rulings, &runs))).await??;
        }
        Ok(Self(rulings))
    }

    pub fn rulings(&self) -> &[Ruling] {
        &self.0
    }

    /// Replaces the hosts for the boards that follow, since a host list may grow during a run.
    pub fn set_hosts(&mut self, hosts: Vec<WorkerName>) {
        self.0.retain(|ruling| !matches!(ruling, Ruling::Host(_)));
        self.0.splice(..0, hosts.into_iter().map(Ruling::Host));
    }

    /// Applies the convictions of a board to those that follow it.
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

fn is(name: &WorkerName, other: &str) -> bool {
    name.as_str().eq_ignore_ascii_case(other)
}

fn ledger_of(storage: &Storage) -> anyhow::Result<Option<Reader>> {
    match storage {
        Storage::File(path) | Storage::FileIfSlow(path) if path.metadata().is_ok_and(|file| file.len() > 0) => {
            Ok(Some(Reader::open(path)?))
        }
        _ => Ok(None),
    }
}

/// Refuses a name that no board knows, since a mistyped `--distrust` would leave wrong results standing.
fn check(mut names: Vec<WorkerName>, hosts: &[Ruling], runs: &[(Plan, Storage)]) -> anyhow::Result<()> {
    for (plan, storage) in runs {
        let mut tally = match ledger_of(storage)? {
            Some(mut reader) => {
                reader.silence_damage();
                reader.judge()?
            }
            None => Tally::new(Layout::new(plan.clone()), 0.0),
        };
        for host in hosts {
            tally.rule(host);
        }
        names.retain(|name| !tally.knows(name));
        if names.is_empty() {
            break;
        }
    }
    for name in names {
        let cause = format!("this run has no host or worker called {name}; `nqueens status --state` lists them");
        // The shards of a run share one command, and each ran somewhere else.
        if runs.iter().any(|(plan, _)| plan.shard().is_none()) {
            return Err(usage(cause));
        }
        warn!("{cause}");
    }
    Ok(())
}

/// Stores `rulings` in the later ledgers of a series now, since the command may be stopped before it reaches them.
fn store_ahead(rulings: &[Ruling], runs: &[(Plan, Storage)]) -> anyhow::Result<()> {
    for (_, storage) in runs.iter().skip(1) {
        if let Some(reader) = ledger_of(storage)? {
            Store::open(storage.clone(), reader.layout().clone(), None, rulings.to_vec())?;
        }
    }
    Ok(())
}
