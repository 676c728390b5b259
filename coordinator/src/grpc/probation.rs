//! Closes a gRPC connection that makes no call. A few bytes, or a handshake, are not enough.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, Sleep, sleep_until};
use tonic::transport::server::Connected;
use tonic::{Request, Status};
use tracing::debug;

use crate::tls::{Accepted, Duplex};

/// What tonic attaches to each request of a connection.
#[derive(Clone, Debug)]
pub(crate) struct Peer {
    pub(super) is_tls: bool,
    has_called: Arc<AtomicBool>,
}

/// A connection whose reads fail after a deadline, unless it has made a call by then.
pub(crate) struct OnProbation {
    stream: Box<dyn Duplex>,
    peer: Peer,
    deadline: Pin<Box<Sleep>>,
}

impl OnProbation {
    pub(crate) fn new(Accepted { stream, is_tls }: Accepted, deadline: Instant) -> Self {
        Self { stream, peer: Peer { is_tls, has_called: Arc::default() }, deadline: Box::pin(sleep_until(deadline)) }
    }
}

/// An interceptor that ends the probation of the connection that `request` came on.
pub(crate) fn end(request: Request<()>) -> Result<Request<()>, Status> {
    if let Some(peer) = request.extensions().get::<Peer>() {
        peer.has_called.store(true, Ordering::Relaxed);
    }
    Ok(request)
}

impl Connected for OnProbation {
    type ConnectInfo = Peer;

    fn connect_info(&self) -> Peer {
        self.peer.clone()
    }
}

impl AsyncRead for OnProbation {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if !self.peer.has_called.load(Ordering::Relaxed) && self.deadline.as_mut().poll(context).is_ready() {
            debug!("closed a connection that made no call");
            return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
        }
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for OnProbation {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
