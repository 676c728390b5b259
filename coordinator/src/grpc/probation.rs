//! Closes a gRPC connection that makes no call. A few bytes, or a handshake, are not enough.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep};
use tonic::transport::server::{Connected, TlsConnectInfo};
use tonic::{Request, Status};
use tracing::debug;

use crate::listener::FIRST_REQUEST;

/// Set by a connection's first call. tonic attaches it to each request.
#[derive(Clone, Debug, Default)]
pub(crate) struct HasCalled(Arc<AtomicBool>);

/// A connection whose reads fail after a deadline, unless it has made a call by then.
pub(crate) struct OnProbation {
    stream: TcpStream,
    has_called: HasCalled,
    deadline: Pin<Box<Sleep>>,
}

impl OnProbation {
    pub(crate) fn new(stream: TcpStream) -> Self {
        Self { stream, has_called: HasCalled::default(), deadline: Box::pin(sleep(FIRST_REQUEST)) }
    }
}

/// An interceptor that ends the probation of the connection that `request` came on.
pub(crate) fn end(request: Request<()>) -> Result<Request<()>, Status> {
    let extensions = request.extensions();
    let under_tls = || extensions.get::<TlsConnectInfo<HasCalled>>().map(TlsConnectInfo::get_ref);
    if let Some(HasCalled(flag)) = extensions.get().or_else(under_tls) {
        flag.store(true, Ordering::Relaxed);
    }
    Ok(request)
}

impl Connected for OnProbation {
    type ConnectInfo = HasCalled;

    fn connect_info(&self) -> HasCalled {
        self.has_called.clone()
    }
}

impl AsyncRead for OnProbation {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if !self.has_called.0.load(Ordering::Relaxed) && self.deadline.as_mut().poll(context).is_ready() {
            debug!("closed a connection from {:?}, which made no call", self.stream.peer_addr().ok());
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
