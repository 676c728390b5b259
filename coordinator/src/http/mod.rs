//! Serves the dashboard, the status and the metrics over HTTP.
//!
//! The accept loop is our own because `axum::serve` has no timeout for a request's head and cannot close the oldest
//! connection, so idle clients could take every file descriptor from the workers.

mod guard;
mod metrics;
mod routes;

use std::collections::VecDeque;
use std::sync::Arc;
use std::{io, thread};

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use nqueens_proto::Purpose;
use tokio::net::TcpStream;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_rustls::rustls::ServerConfig;

pub use self::guard::Audience;
use crate::listener::{FIRST_REQUEST, Listener};
use crate::series::Series;
use crate::tls::{self, Accepted};

/// Beyond this the oldest connection is closed, so idle clients can neither use up the workers' file descriptors nor
/// lock new clients out.
const MAX_CONNECTIONS: usize = 512;
/// Bounds the head of a request.
const BUFFER_BYTES: usize = 64 << 10;

/// The server of `/`, `/status.json`, `/metrics` and `/healthz`.
#[derive(Debug)]
pub struct HttpServer {
    audience: Audience,
    tls: Option<Arc<ServerConfig>>,
}

impl HttpServer {
    /// The port when an address names none.
    pub const DEFAULT_PORT: u16 = 7465;

    /// Without `tls`, it speaks plain HTTP.
    pub fn new(audience: Audience, tls: Option<ServerConfig>) -> Self {
        Self { audience, tls: tls.map(Arc::new) }
    }

    /// The link to the dashboard, for those who reach this server at `address`.
    pub fn link(&self, address: &str) -> String {
        let page = format!("{}://{address}/", if self.tls.is_some() { "https" } else { "http" });
        match &self.audience {
            Audience::KeyHolders(token) => format!("{page}?key={}", token.key(Purpose::Look).reveal()),
            Audience::Anyone | Audience::ThisMachine(_) => page,
        }
    }

    /// Serves until the future is dropped, on a thread of its own, so that no client delays a heartbeat.
    pub async fn serve(self, listener: Listener, series: Series) -> io::Result<()> {
        let socket = listener.socket.into_std()?;
        let (mut report, outcome) = oneshot::channel();
        thread::Builder::new().name("http".to_owned()).spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let served = runtime.and_then(|runtime| {
                runtime.block_on(async {
                    tokio::select! {
                        () = self.accept(Listener::adopt(socket)?, series) => Ok(()),
                        () = report.closed() => Ok(()),
                    }
                })
            });
            let _ = report.send(served);
        })?;
        outcome.await.map_err(io::Error::other)?
    }

    async fn accept(self, mut listener: Listener, series: Series) {
        let routes = routes::all(series, self.audience);
        let mut connections = VecDeque::<JoinHandle<()>>::new();
        loop {
            let stream = listener.accept().await;
            connections.retain(|connection| !connection.is_finished());
            if connections.len() == MAX_CONNECTIONS
                && let Some(oldest) = connections.pop_front()
            {
                oldest.abort();
            }
            connections.push_back(tokio::spawn(serve_connection(stream, self.tls.clone(), routes.clone())));
        }
    }
}

/// Answers one connection's requests. Its errors concern only that client, and are ignored.
async fn serve_connection(stream: TcpStream, tls: Option<Arc<ServerConfig>>, routes: Router) {
    let has_tls = tls.is_some();
    let Ok(Ok(Accepted { stream, is_tls })) = timeout(FIRST_REQUEST, tls::accept(stream, tls)).await else { return };
    let routes = if is_tls == has_tls { routes } else { routes::without_tls() };
    let _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(FIRST_REQUEST)
        .max_buf_size(BUFFER_BYTES)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes))
        .await;
}
