//! The options that say who may talk to a coordinator.

use std::env::{self, VarError};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use bytesize::ByteSize;
use clap::builder::FalseyValueParser;
use nqueens_coordinator::{GrpcServer, HttpServer};
use nqueens_proto::Token;
use nqueens_worker::{Credentials, Target, read_text};

use super::address::reachable;
use crate::exit::usage;

const MAX_TOKEN_FILE: ByteSize = ByteSize::kib(64);
/// Several times the list of authorities that systems ship.
const MAX_PEM_FILE: ByteSize = ByteSize::mib(4);

/// The token has no flag of its own, because any user of a machine can read a command line.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Access")]
struct TokenArgs {
    /// A file with the shared secret [default: the variable NQUEENS_TOKEN]
    #[arg(long, env = "NQUEENS_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
}

impl TokenArgs {
    async fn token(&self) -> anyhow::Result<Option<Token>> {
        let (text, source) = match (&self.token_file, env::var("NQUEENS_TOKEN")) {
            (Some(path), _) => (read("token file", path, MAX_TOKEN_FILE).await?, path.display().to_string()),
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
    /// Listen beyond this machine without a token
    #[arg(long, env = "NQUEENS_INSECURE", value_parser = FalseyValueParser::new(), help_heading = "Access")]
    insecure: bool,
    /// Serve gRPC, and HTTP beyond loopback, over TLS with this certificate chain in PEM
    #[arg(long, env = "NQUEENS_TLS_CERT", value_name = "FILE", requires = "tls_key", help_heading = "Access")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, env = "NQUEENS_TLS_KEY", value_name = "FILE", requires = "tls_cert", help_heading = "Access")]
    tls_key: Option<PathBuf>,
}

impl ServerAccess {
    /// Reads the files for servers at `addresses`. Beyond loopback there has to be a token.
    pub async fn read(&self, addresses: &[SocketAddr]) -> anyhow::Result<ServerSecrets> {
        let token = self.token.token().await?;
        if let Some(open) = addresses.iter().find(|address| !address.ip().to_canonical().is_loopback())
            && token.is_none()
            && !self.insecure
        {
            return Err(usage(format!(
                "other machines can reach {open}: set NQUEENS_TOKEN or give --token-file, or else --insecure"
            )));
        }
        let tls = match (&self.tls_cert, &self.tls_key) {
            (Some(certificate), Some(key)) => {
                Some((read_certificate("certificate", certificate).await?, read("key", key, MAX_PEM_FILE).await?))
            }
            _ => None,
        };
        Ok(ServerSecrets { token, tls })
    }

    /// What a worker should be given to reach a server that is bound to `address`.
    pub fn advertised(&self, address: SocketAddr) -> String {
        let scheme = if self.tls_cert.is_some() { "https://" } else { "" };
        format!("{scheme}{}", reachable(address))
    }
}

/// What a coordinator's servers are set up with.
pub struct ServerSecrets {
    token: Option<Token>,
    /// A certificate chain and its key, in PEM.
    tls: Option<(String, String)>,
}

impl ServerSecrets {
    pub fn grpc_server(&self) -> anyhow::Result<GrpcServer> {
        let server = GrpcServer::new(self.token.clone());
        match &self.tls {
            Some((certificate, key)) => Ok(server.with_tls(certificate.as_bytes(), key.as_bytes())?),
            None => Ok(server),
        }
    }

    /// On loopback it stays plain: nothing crosses a network there, and a certificate seldom names that address.
    pub fn http_server(&self, address: SocketAddr) -> anyhow::Result<HttpServer> {
        let server = HttpServer::new(self.token.clone());
        match &self.tls {
            Some((certificate, key)) if !address.ip().to_canonical().is_loopback() => {
                Ok(server.with_tls(certificate.as_bytes(), key.as_bytes())?)
            }
            _ => Ok(server),
        }
    }
}

#[derive(Debug, clap::Args)]
pub struct ClientAccess {
    #[command(flatten)]
    token: TokenArgs,
    /// Connect over TLS, and trust this authority's certificate, in PEM
    #[arg(long, env = "NQUEENS_TLS_CA", value_name = "FILE", help_heading = "Access")]
    tls_ca: Option<PathBuf>,
    /// It does nothing here, but scripts that pass it have to keep working.
    #[arg(long = "insecure", hide = true)]
    _insecure: bool,
}

impl ClientAccess {
    pub async fn credentials(&self, target: &Target) -> anyhow::Result<Credentials> {
        if self.tls_ca.is_some() && matches!(target, Target::Address(address) if address.is_plain_text()) {
            return Err(usage("--tls-ca contradicts an http:// address; use https://"));
        }
        let token = self.token.token().await?;
        let authority = match &self.tls_ca {
            Some(path) => Some(read_certificate("certificate authority", path).await?.into_bytes()),
            None => None,
        };
        Ok(Credentials { token, authority })
    }
}

async fn read(what: &str, path: &Path, limit: ByteSize) -> anyhow::Result<String> {
    read_text(path, limit).await.with_context(|| format!("cannot read the {what} {}", path.display()))
}

async fn read_certificate(what: &str, path: &Path) -> anyhow::Result<String> {
    let pem = read(what, path, MAX_PEM_FILE).await?;
    // Otherwise it would be taken for an empty list, and the other end of the connection would get the blame.
    let has_certificate = pem.lines().any(|line| line.starts_with("-----BEGIN CERTIFICATE-----"));
    ensure!(has_certificate, "{} holds no certificate in PEM", path.display());
    Ok(pem)
}
