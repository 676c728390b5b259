//! `--http`: whether and where a coordinator serves its dashboard, status and metrics.

use std::future::pending;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use anyhow::Context;
use nqueens_coordinator::{HttpServer, Listener, Series};
use tracing::{info, warn};

use super::access::ServerSecrets;
use super::address::{listen_address, reachable};

#[derive(Debug, clap::Args)]
pub struct HttpArgs {
    /// Where to serve the dashboard, /status.json, /metrics and /healthz, or `off` [default: 127.0.0.1:7465]
    #[arg(long, env = "NQUEENS_HTTP", value_name = "ADDR", value_parser = choice, help_heading = "Network")]
    http: Option<Choice>,
}

#[derive(Clone, Copy, Debug)]
enum Choice {
    Off,
    At(SocketAddr),
}

fn choice(text: &str) -> Result<Choice, String> {
    if text.eq_ignore_ascii_case("off") {
        return Ok(Choice::Off);
    }
    let address = listen_address(text.trim_end_matches('/'), HttpServer::DEFAULT_PORT);
    address.map(Choice::At).map_err(|cause| format!("{cause}; give host, host:port, :port or off"))
}

impl HttpArgs {
    /// Where to listen, if at all.
    fn address(&self) -> Option<SocketAddr> {
        match self.http {
            None => Some((Ipv4Addr::LOCALHOST, HttpServer::DEFAULT_PORT).into()),
            Some(Choice::At(address)) => Some(address),
            Some(Choice::Off) => None,
        }
    }
}

pub enum Dashboard {
    Bound(HttpServer, Listener),
    /// Nobody asked for the default address, so the count goes on without it.
    DefaultUnusable(SocketAddr, io::Error),
    Off,
}

impl Dashboard {
    pub fn bind(args: &HttpArgs, secrets: &ServerSecrets) -> anyhow::Result<Self> {
        let Some(address) = args.address() else { return Ok(Self::Off) };
        let server = secrets.http_server(address)?;
        match Listener::bind(address) {
            Ok(listener) => Ok(Self::Bound(server, listener)),
            Err(error) if args.http.is_none() => Ok(Self::DefaultUnusable(address, error)),
            Err(error) => Err(error).with_context(|| format!("cannot listen on {address} for --http")),
        }
    }

    pub fn announce(&self) {
        match self {
            Self::Bound(server, listener) => {
                info!("dashboard at {}", server.link(&reachable(listener.address())));
            }
            Self::DefaultUnusable(address, error) => {
                warn!("no dashboard, because {address} cannot be used: {error}; --http ADDR puts it elsewhere");
            }
            Self::Off => {}
        }
    }

    /// Ends only if the server fails.
    pub async fn serve(self, series: Series) -> anyhow::Result<()> {
        let Self::Bound(server, listener) = self else { return pending().await };
        server.serve(listener, series).await.context("the HTTP server has failed")
    }
}
