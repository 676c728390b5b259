//! The options that say who may talk to a coordinator.

use std::env::{self, VarError};
use std::fs;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::builder::FalseyValueParser;
use nqueens_coordinator::{GrpcServer, HttpServer};
use nqueens_proto::Token;
use nqueens_worker::{Credentials, Target};

use crate::exit::usage;

/// The token has no flag of its own, because any user of a machine can read a command line.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Access")]
struct TokenArgs {
    /// A file with the shared secret [default: the variable NQUEENS_TOKEN]
    #[arg(long, env = "NQUEENS_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Let a coordinator listen beyond this machine without a token
    #[arg(long, env = "NQUEENS_INSECURE", value_parser = FalseyValueParser::new())]
    insecure: bool,
}

impl TokenArgs {
    fn token(&self) -> anyhow::Result<Option<Token>> {
        let (text, source) = match (&self.token_file, env::var("NQUEENS_TOKEN")) {
            (Some(path), _) => {
                (encoding_rs::UTF_8.decode(&read("token file", path)?).0.into_owned(), path.display().to_string())
            }
            (None, Err(VarError::NotPresent)) => return Ok(None),
            (None, value) => (value.map_err(|error| usage(format!("NQUEENS_TOKEN: {error}")))?, "NQUEENS_TOKEN".into()),
        };
        text.parse().map(Some).map_err(|error| usage(format!("{source}: {error}")))
    }
}

#[derive(Debug, clap::Args)]
pub struct ServerAccess {
    #[command(flatten)]
    token: TokenArgs,
    /// Serve gRPC, and HTTP beyond loopback, over TLS with this certificate chain in PEM
    #[arg(long, env = "NQUEENS_TLS_CERT", value_name = "FILE", requires = "tls_key", help_heading = "Access")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, env = "NQUEENS_TLS_KEY", value_name = "FILE", requires = "tls_cert", help_heading = "Access")]
    tls_key: Option<PathBuf>,
}

impl ServerAccess {
    /// The token for servers at `addresses`. Beyond loopback there has to be one.
    pub fn token_for(&self, addresses: &[SocketAddr]) -> anyhow::Result<Option<Token>> {
        let token = self.token.token()?;
        match addresses.iter().find(|address| !address.ip().to_canonical().is_loopback()) {
            Some(open) if token.is_none() && !self.token.insecure => Err(usage(format!(
                "other machines can reach {open}: set NQUEENS_TOKEN or give --token-file, or else --insecure"
            ))),
            _ => Ok(token),
        }
    }

    pub fn grpc_server(&self, token: Option<Token>) -> anyhow::Result<GrpcServer> {
        let server = GrpcServer::new(token);
        match (&self.tls_cert, &self.tls_key) {
            (Some(cert), Some(key)) => Ok(server.with_tls(&read("certificate", cert)?, &read("key", key)?)?),
            _ => Ok(server),
        }
    }

    /// On loopback it stays plain: nothing crosses a network there, and a certificate seldom names that address.
    pub fn http_server(&self, token: Option<Token>, address: SocketAddr) -> anyhow::Result<HttpServer> {
        let server = HttpServer::new(token);
        match (&self.tls_cert, &self.tls_key) {
            (Some(cert), Some(key)) if !address.ip().to_canonical().is_loopback() => {
                Ok(server.with_tls(&read("certificate", cert)?, &read("key", key)?)?)
            }
            _ => Ok(server),
        }
    }

    /// What a worker should be given to reach a server that is bound to `address`.
    pub fn advertised(&self, address: SocketAddr) -> String {
        let scheme = if self.tls_cert.is_some() { "https://" } else { "" };
        format!("{scheme}{}", reachable(address))
    }
}

/// The host and port at which others find a server that is bound to `address`.
pub fn reachable(address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        format!("{}:{}", gethostname::gethostname().display(), address.port())
    } else {
        address.to_string()
    }
}

#[derive(Debug, clap::Args)]
pub struct ClientAccess {
    #[command(flatten)]
    token: TokenArgs,
    /// Connect over TLS, and trust this authority's certificate, in PEM
    #[arg(long, env = "NQUEENS_TLS_CA", value_name = "FILE", help_heading = "Access")]
    tls_ca: Option<PathBuf>,
}

impl ClientAccess {
    pub fn credentials(&self, target: &Target) -> anyhow::Result<Credentials> {
        if self.tls_ca.is_some() && matches!(target, Target::Address(address) if address.is_plain_text()) {
            return Err(usage("--tls-ca contradicts an http:// address; use https://"));
        }
        let authority = |path: &Path| {
            let pem = read("certificate authority", path)?;
            // Otherwise it would be taken for an empty list, and the coordinator's certificate would get the blame.
            ensure!(
                String::from_utf8_lossy(&pem).contains("CERTIFICATE-----"),
                "{} holds no certificate in PEM",
                path.display()
            );
            Ok(pem)
        };
        Ok(Credentials { token: self.token.token()?, authority: self.tls_ca.as_deref().map(authority).transpose()? })
    }
}

fn read(what: &str, path: &Path) -> anyhow::Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read the {what} {}", path.display()))
}

/// An address to bind: `host`, `host:port`, or a port alone, which is on loopback.
pub fn listen_address(text: &str, default_port: u16) -> Result<SocketAddr, String> {
    if let Ok(port) = text.strip_prefix(':').unwrap_or(text).parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let text = text.strip_prefix("http://").unwrap_or(text);
    let found = match text.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(ip) => return Ok((ip, default_port).into()),
        Err(_) if text.contains(':') => text.to_socket_addrs(),
        Err(_) => (text, default_port).to_socket_addrs(),
    };
    // Of a name's addresses, IPv4 is the one that every client can reach.
    found.map_err(|error| error.to_string())?.min_by_key(SocketAddr::is_ipv6).ok_or("the host has no address".into())
}
