//! The options that say who may talk to a coordinator.

use std::env::{self, VarError};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use bytesize::ByteSize;
use nqueens_coordinator::{Audience, GrpcServer, HttpServer, ServerConfig, certified_tls};
use nqueens_proto::Token;
use nqueens_worker::{Credentials, MAX_TOKEN_FILE, Target, read_text};
use tokio::task::spawn_blocking;
use tracing::warn;

use super::address::reachable;
use crate::exit::usage;
use crate::own_token;

/// Several times the size of a system's CA bundle.
const MAX_PEM_FILE: ByteSize = ByteSize::mib(4);

/// The token has no flag of its own, because any user of a machine can read a command line.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Access")]
pub struct TokenArgs {
    /// A file with the shared secret [default: the variable NQUEENS_TOKEN, or else ~/.config/nqueens/token]
    #[arg(long, env = "NQUEENS_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
}

impl TokenArgs {
    pub async fn given_or_own(&self) -> anyhow::Result<Token> {
        match self.token().await? {
            Some(token) => Ok(token),
            None => Ok(provide_own_token().await?.0),
        }
    }

    async fn token(&self) -> anyhow::Result<Option<Token>> {
        match (&self.token_file, env::var("NQUEENS_TOKEN")) {
            (Some(path), _) => read_token(path).await.map(Some),
            (None, Err(VarError::NotPresent)) => Ok(None),
            (None, value) => {
                let token = value.map_err(anyhow::Error::from).and_then(|text| text.parse());
                token.map(Some).map_err(|error| usage(format!("NQUEENS_TOKEN: {error}")))
            }
        }
    }
}

#[derive(Debug, clap::Args)]
pub struct ServerAccess {
    #[command(flatten)]
    token: TokenArgs,
    /// Let anyone join and view the run, in clear text. If a token is given, still require it, but allow clear text
    #[arg(long, env = "NQUEENS_INSECURE", help_heading = "Access")]
    insecure: bool,
    /// Serve gRPC, and HTTP beyond loopback, over TLS with this certificate chain in PEM
    #[arg(long, env = "NQUEENS_TLS_CERT", value_name = "FILE", requires = "tls_key", help_heading = "Access")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, env = "NQUEENS_TLS_KEY", value_name = "FILE", requires = "tls_cert", help_heading = "Access")]
    tls_key: Option<PathBuf>,
}

impl ServerAccess {
    /// Reads the files, and makes the user's own token if it is needed.
    pub async fn read(&self, has_own_workers: bool) -> anyhow::Result<ServerSecrets> {
        let tls = match (&self.tls_cert, &self.tls_key) {
            (Some(certificate), Some(key)) => {
                let certificate = read_certificate("certificate", certificate).await?;
                Some(certified_tls(certificate.as_bytes(), read("key", key, MAX_PEM_FILE).await?.as_bytes())?)
            }
            _ => None,
        };
        let secret = match self.token.token().await? {
            Some(token) => Secret::Given(token),
            None if self.insecure => {
                warn!(
                    "this run is open, by --insecure or NQUEENS_INSECURE: anyone who can connect can join it, and \
                     make its count wrong"
                );
                Secret::None
            }
            None => own_secret(has_own_workers).await?,
        };
        if secret.token().is_some_and(Token::is_short) {
            warn!("the token is short enough to guess; take {} random characters or more", Token::SAFE_LENGTH);
        }
        Ok(ServerSecrets { secret, tls, is_insecure: self.insecure })
    }
}

async fn provide_own_token() -> anyhow::Result<(Token, PathBuf)> {
    let path = spawn_blocking(own_token::provide).await??;
    let token = read_token(&path).await.map_err(|error| anyhow!("{error:#}; delete it, and a new one is made"))?;
    Ok((token, path))
}

async fn own_secret(has_own_workers: bool) -> anyhow::Result<Secret> {
    const ADVICE: &str = "set NQUEENS_TOKEN or give --token-file, or else --insecure";
    match provide_own_token().await {
        Ok((token, path)) => Ok(Secret::Own(token, Some(path))),
        Err(error) if has_own_workers => {
            warn!("no other worker or `status` can join, as there is no token to share ({error:#}); {ADVICE}");
            Ok(Secret::Own(Token::random()?, None))
        }
        Err(error) => Err(usage(format!("there is no token to share with workers ({error:#}); {ADVICE}"))),
    }
}

enum Secret {
    Given(Token),
    /// With its file, unless it is for this run alone.
    Own(Token, Option<PathBuf>),
    None,
}

impl Secret {
    fn token(&self) -> Option<&Token> {
        match self {
            Self::Given(token) | Self::Own(token, _) => Some(token),
            Self::None => None,
        }
    }
}

/// What a coordinator's servers are set up with.
pub struct ServerSecrets {
    secret: Secret,
    is_insecure: bool,
    tls: Option<ServerConfig>,
}

impl ServerSecrets {
    pub fn grpc_server(&self) -> GrpcServer {
        let server = GrpcServer::new(self.secret.token().cloned());
        match self.tls.clone() {
            Some(tls) => server.with_certificate(tls),
            None if self.is_insecure => server.with_clear_text(),
            None => server,
        }
    }

    /// What a worker should be given to reach a server that is bound to `address`.
    pub fn advertised(&self, address: SocketAddr) -> String {
        format!("{}{}", if self.tls.is_some() { "https://" } else { "" }, reachable(address))
    }

    /// What to add to the command that starts a worker for a server at `address`.
    pub fn advice(&self, address: SocketAddr) -> String {
        match &self.secret {
            Secret::Own(_, None) => " once they have a token".to_owned(),
            Secret::Own(_, Some(_)) if is_loopback(address) => String::new(),
            Secret::Own(_, Some(path)) if self.tls.is_some() => format!(" and `--token-file {}`", path.display()),
            Secret::Own(_, Some(path)) => format!(", on machines that have a copy of {}", path.display()),
            Secret::None => " and `--insecure`".to_owned(),
            Secret::Given(_) => String::new(),
        }
    }

    /// On loopback it has no TLS: nothing crosses a network there, and a certificate seldom names that address.
    pub fn http_server(&self, address: SocketAddr) -> HttpServer {
        let audience = match &self.secret {
            Secret::Own(token, _) if is_loopback(address) => Audience::ThisMachine(token.clone()),
            Secret::Given(token) | Secret::Own(token, _) => Audience::KeyHolders(token.clone()),
            Secret::None => Audience::Anyone,
        };
        HttpServer::new(audience, self.tls.clone().filter(|_| !is_loopback(address)))
    }
}

#[derive(Debug, clap::Args)]
pub struct ClientAccess {
    #[command(flatten)]
    token: TokenArgs,
    /// Connect over TLS, and trust this authority's certificate, in PEM
    #[arg(long, env = "NQUEENS_TLS_CA", value_name = "FILE", help_heading = "Access")]
    tls_ca: Option<PathBuf>,
    /// Join an open run, which has no token. With a token, speak clear text, as an http:// address does
    #[arg(long, env = "NQUEENS_INSECURE", help_heading = "Access")]
    insecure: bool,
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
        let (own_token, is_insecure) = (own_token::path(), self.insecure);
        Ok(Credentials { token, own_token, authority, is_insecure, accepts_open_run: is_insecure })
    }
}

fn is_loopback(address: SocketAddr) -> bool {
    address.ip().to_canonical().is_loopback()
}

async fn read_token(path: &Path) -> anyhow::Result<Token> {
    let text = read("token file", path, MAX_TOKEN_FILE).await?;
    text.parse().map_err(|error| usage(format!("{}: {error}", path.display())))
}

async fn read(what: &str, path: &Path, limit: ByteSize) -> anyhow::Result<String> {
    read_text(path, limit).await.with_context(|| format!("cannot read the {what} {}", path.display()))
}

async fn read_certificate(what: &str, path: &Path) -> anyhow::Result<String> {
    let pem = read(what, path, MAX_PEM_FILE).await?;
    // Otherwise it would be taken for an empty list, and the error would point to the peer.
    let has_certificate = pem.lines().any(|line| line.starts_with("-----BEGIN CERTIFICATE-----"));
    ensure!(has_certificate, "{} holds no certificate in PEM", path.display());
    Ok(pem)
}
