//! `nqueens coordinator`: the hub behind its servers.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use nqueens_common::Count;
use nqueens_coordinator::{Hub, HubError, Listener};
use nqueens_ledger::Storage;
use nqueens_proto::DEFAULT_PORT;
use nqueens_solver::Kernel;
use nqueens_worker::Resources;
use tokio::time::sleep;
use tracing::{info, warn};

use crate::bookkeeping;
use crate::interrupt::{Interrupt, Stop};
use crate::options::access::ServerAccess;
use crate::options::address::listen_address;
use crate::options::duration::duration;
use crate::options::environment::Environment;
use crate::options::http::{Dashboard, HttpArgs};
use crate::options::plan::PlanArgs;
use crate::options::run::RunArgs;
use crate::output::address_file::AddressFile;
use crate::output::progress;
use crate::run::Run;

/// How long a finished coordinator goes on telling workers so.
const LINGER: Duration = Duration::from_secs(5);
/// Any shorter, and heartbeats would be all that workers do.
const SHORTEST_LEASE: Duration = Duration::from_millis(100);

const EXAMPLES: &str = "\
Examples:
  nqueens coordinator 18 --state run.db      for workers on this machine
  nqueens coordinator 26 --rings --listen 0.0.0.0 --http 0.0.0.0 --token-file token --verify 1";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    plan: PlanArgs,
    #[command(flatten)]
    pub run: RunArgs,
    /// Where workers connect: host, host:port or :port. Port 0 picks a free one
    #[arg(
        long,
        env = "NQUEENS_LISTEN",
        value_name = "ADDR",
        default_value = "127.0.0.1:7464",
        help_heading = "Network"
    )]
    #[arg(value_parser = |text: &str| listen_address(text, DEFAULT_PORT))]
    listen: SocketAddr,
    #[command(flatten)]
    http: HttpArgs,
    /// Write the address to this file, for `nqueens worker @FILE`
    #[arg(long, env = "NQUEENS_ADDRESS_FILE", value_name = "FILE", help_heading = "Network")]
    address_file: Option<PathBuf>,
    /// How long a silent worker keeps its units
    #[arg(long, env = "NQUEENS_LEASE", value_name = "T", default_value = "30s", help_heading = "Network")]
    #[arg(value_parser = lease)]
    lease: Duration,
    #[command(flatten)]
    access: ServerAccess,
}

fn lease(text: &str) -> Result<Duration, String> {
    Some(duration(text)?)
        .filter(|&lease| lease >= SHORTEST_LEASE)
        .ok_or(format!("a lease is {SHORTEST_LEASE:?} or more"))
}

pub async fn run(args: Args, environment: &Environment, interrupt: &Interrupt) -> anyhow::Result<()> {
    let mut run = Run::new(&args.plan, &args.run, Storage::File, environment, interrupt)?;
    let addresses: Vec<_> = [args.listen].into_iter().chain(args.http.address()).collect();
    let secrets = interrupt.unless_stopped(args.access.read(&addresses)).await??;
    let grpc = secrets.grpc_server()?;
    let listener = Listener::bind(args.listen).with_context(|| format!("cannot listen on {}", args.listen))?;
    let dashboard = Dashboard::bind(&args.http, &secrets)?;
    let address = args.access.advertised(listener.address());
    let address_file = args.address_file.as_deref().map(|path| AddressFile::draft(path, &address)).transpose()?;
    // Each worker takes a file descriptor, and the usual soft limit is 1024.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        warn!("cannot raise the limit on open files: {error}");
    }

    let hub = run.start(run.plan.clone(), args.lease).await?;
    bookkeeping::warn_if_above(hub.bookkeeping(), Resources::new(Kernel::PORTABLE, None, None).memory);
    if let (Storage::File(path), None) = (&run.storage, &args.run.state) {
        Storage::announce(path);
    }
    let serving = async {
        address_file.map(AddressFile::publish).transpose()?;
        dashboard.announce();
        let plan = &run.plan;
        info!("counting `{plan}`, listening on {}; start workers with `nqueens worker {address}`", listener.address());
        tokio::select! {
            served = grpc.serve(listener, hub.clone()) => served?,
            served = dashboard.serve(hub.clone()) => served?,
        }
        bail!("a server has stopped; the same command resumes the run")
    };
    let ended = tokio::select! {
        failed = serving => failed,
        ended = conclude(&hub, &run, interrupt) => ended,
    };
    let (outcome, status) = run.close(&hub).await?;
    let printed = ended.map_err(|error| match error.downcast_ref::<Stop>() {
        Some(&stop) => run.stopped(stop, status),
        None => error,
    })?;
    let stands = outcome.is_some_and(|outcome| outcome.count == printed);
    ensure!(stands, "a late result disputes the count above; run the same command again to settle it");
    Ok(())
}

/// Waits for the count, prints it, and stays until the workers have heard.
async fn conclude(hub: &Hub, run: &Run<'_>, interrupt: &Interrupt) -> anyhow::Result<Count> {
    let outcome = tokio::select! {
        outcome = interrupt.unless_stopped(hub.outcome()) => outcome?,
        never = progress::show(hub) => match never {},
    };
    if let Err(failure @ HubError::Ledger(_)) = outcome {
        return Err(failure.into());
    }
    let linger = sleep(LINGER);
    let printed = match outcome {
        Ok(outcome) => run.print(outcome).await.map(|()| outcome.count),
        Err(failed_check) => Err(failed_check.into()),
    };
    let _ = interrupt.unless_stopped(linger).await;
    printed
}
