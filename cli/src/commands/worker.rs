//! `nqueens worker`: a pool that counts for a coordinator.

use std::time::Duration;

use anyhow::anyhow;
use clap::builder::{OsStringValueParser, TypedValueParser};
use nqueens_common::{UnitsVersion, WorkerName};
use nqueens_worker::{End, Pool, Remote, Target, identify, self_test_all, work};
use tracing::info;

use crate::advice;
use crate::interrupt::Interrupt;
use crate::options::access::ClientAccess;
use crate::options::address::target;
use crate::options::compute::ComputeArgs;
use crate::options::duration::duration;
use crate::output::figures::method_name;

const EXAMPLES: &str = "\
Examples:
  nqueens worker localhost
  nqueens worker head.example.org:7464 --token-file token --tls-ca ca.pem
  nqueens worker @address.txt --threads 8 --time-limit 11h";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The coordinator: host, host:port, a URL, or @FILE to read it from a file at each connection
    #[arg(value_name = "ADDR", value_parser = OsStringValueParser::new().try_map(|text| target(&text)))]
    target: Target,
    /// What logs and ledgers call this worker [default: its host and process id]
    #[arg(long, env = "NQUEENS_NAME")]
    name: Option<WorkerName>,
    /// Exit with status 1 when the coordinator has been unreachable for this long
    #[arg(long, env = "NQUEENS_PATIENCE", value_name = "T", default_value = "15m", value_parser = duration)]
    patience: Duration,
    /// Stop after this long, hand the unfinished units back, and exit with status 75
    #[arg(long, env = "NQUEENS_TIME_LIMIT", value_name = "T", value_parser = duration)]
    pub time_limit: Option<Duration>,
    #[command(flatten)]
    compute: ComputeArgs,
    #[command(flatten)]
    access: ClientAccess,
}

pub async fn run(args: Args, interrupt: &Interrupt) -> anyhow::Result<()> {
    let credentials = interrupt.unless_stopped(args.access.credentials(&args.target)).await??;
    let resources = args.compute.resources()?;
    let mut identity = identify(args.name, resources.kernel, resources.threads)?;
    let joining = Remote::join_knowing(args.target, credentials, args.patience, &identity, UnitsVersion::NEWEST);
    let mut remote = interrupt.unless_stopped(joining).await??;

    let board = remote.board();
    let budget = resources.fit_plan(&board, 0)?;
    self_test_all(&board)?;
    advice::warn_of_long_units(&board, args.time_limit);
    identity.threads = budget.threads;
    let (size, method) = (board.size(), method_name(board.method(), board.units_version()));
    info!(
        "worker {} counts N = {size} by the {method} (kernel {}, threads {})",
        identity.name, identity.kernel, identity.threads
    );
    match work(&mut remote, Pool::start_for(budget, board.units_version())?, identity, interrupt.appetite()).await? {
        End::Done => {
            info!("this worker has succeeded: every unit is counted, and the coordinator checks and prints the total")
        }
        End::Stopped => {
            let next = "the run goes on, and the coordinator gives this worker's unfinished units to others";
            return Err(anyhow!(interrupt.stopped().await).context(next));
        }
    }
    Ok(())
}
