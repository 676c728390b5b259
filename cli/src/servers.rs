//! What a coordinator offers to the network: gRPC for workers, and the dashboard.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context, bail};
use nqueens_common::Plan;
use nqueens_coordinator::{GrpcServer, Listener, Series};
use nqueens_proto::DEFAULT_PORT;
use tracing::{info, warn};

use crate::options::access::ServerAccess;
use crate::options::address::listen_address;
use crate::options::http::{Dashboard, HttpArgs};
use crate::output::address_file::AddressFile;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Network")]
pub struct ServerArgs {
    /// Where workers connect: host, host:port or :port. Port 0 picks a free one
    #[arg(long, env = "NQUEENS_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7464")]
    #[arg(value_parser = |text: &str| listen_address(text, DEFAULT_PORT))]
    pub listen: SocketAddr,
    #[command(flatten)]
    http: HttpArgs,
    /// Write the address to this file, for `nqueens worker @FILE`
    #[arg(long, env = "NQUEENS_ADDRESS_FILE", value_name = "FILE")]
    address_file: Option<PathBuf>,
    #[command(flatten)]
    access: ServerAccess,
}

/// Ports that are bound, but not yet served.
pub struct Servers {
    grpc: GrpcServer,
    listener: Listener,
    dashboard: Dashboard,
    address: String,
    /// What workers need besides the address.
    advice: String,
    address_file: Option<AddressFile>,
}

impl Servers {
    /// A coordinator that `has_own_workers` can do without any that join.
    pub async fn bind(args: &ServerArgs, has_own_workers: bool) -> anyhow::Result<Self> {
        let secrets = args.access.read(has_own_workers).await?;
        let grpc = secrets.grpc_server()?;
        let listener = Listener::bind(args.listen).with_context(|| format!("cannot listen on {}", args.listen))?;
        let dashboard = Dashboard::bind(&args.http, &secrets)?;
        let address = args.access.advertised(listener.address());
        let advice = secrets.advice(listener.address());
        let address_file = args.address_file.as_deref().map(|path| AddressFile::draft(path, &address)).transpose()?;
        // Each worker takes a file descriptor, and the usual soft limit is 1024.
        if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
            warn!("cannot raise the limit on open files: {error}");
        }
        Ok(Self { grpc, listener, dashboard, address, advice, address_file })
    }

    /// Ends only if a server fails.
    pub async fn serve(self, first: Plan, series: Series) -> anyhow::Result<Infallible> {
        let Self { grpc, listener, dashboard, address, advice, address_file } = self;
        address_file.map(AddressFile::publish).transpose()?;
        dashboard.announce();
        info!(
            "counting `{first}`, listening on {}; start workers with `nqueens worker {address}`{advice}",
            listener.address()
        );
        tokio::select! {
            served = grpc.serve(listener, series.clone()) => served?,
            served = dashboard.serve(series) => served?,
        }
        bail!("a server has stopped; the same command resumes the run")
    }
}
