//! Accepts connections.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use socket2::SockRef;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::time::{Instant, sleep};
use tracing::warn;

/// Room for a whole cluster that reconnects at once. The system may allow less.
const BACKLOG: u32 = 16_384;
/// How long to wait after the system has failed to accept a connection.
const RETRY_PAUSE: Duration = Duration::from_millis(500);
/// Keeps a burst of refused connections from flooding the log.
const WARNING_PAUSE: Duration = Duration::from_secs(10);
/// How long a new connection may take over its first request. Each holds a file descriptor that a worker may need.
pub(crate) const FIRST_REQUEST: Duration = Duration::from_secs(10);

/// A bound port. Bind it before the ledger is touched, so that a port in use changes no file.
#[derive(Debug)]
pub struct Listener {
    pub(crate) socket: TcpListener,
    /// Where it listens.
    pub address: SocketAddr,
    warned: Option<Instant>,
}

impl Listener {
    /// Binds `address`. Port 0 picks a free one. `[::]` stands for every address, of IPv4 too.
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let (socket, address) = open_socket(address)?;
        // A restarted coordinator needs its port back at once. On Windows the option would let it steal a live one.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        Self::adopt(socket.listen(BACKLOG)?.into_std()?)
    }

    /// Takes over a socket that another runtime has bound.
    pub(crate) fn adopt(socket: std::net::TcpListener) -> io::Result<Self> {
        Ok(Self { address: socket.local_addr()?, socket: TcpListener::from_std(socket)?, warned: None })
    }

    /// The next connection. Left to itself, tonic sets no options on one, and spins when file descriptors run out.
    pub(crate) async fn accept(&mut self) -> TcpStream {
        loop {
            let accepted = self.socket.accept().await;
            // A refusal by `leave_room` brings no pause, or a long queue of connections would keep workers waiting.
            if accepted.is_err() {
                sleep(RETRY_PAUSE).await;
            }
            match accepted.and_then(|(stream, _)| stream.set_nodelay(true).and(leave_room(stream))) {
                Ok(stream) => return stream,
                Err(_) if self.warned.is_some_and(|warned| warned.elapsed() < WARNING_PAUSE) => {}
                Err(error) => {
                    warn!("cannot accept a connection: {error}");
                    self.warned = Some(Instant::now());
                }
            }
        }
    }
}

/// A socket for `address`, and what to bind it to.
fn open_socket(address: SocketAddr) -> io::Result<(TcpSocket, SocketAddr)> {
    match address {
        SocketAddr::V4(_) => Ok((TcpSocket::new_v4()?, address)),
        SocketAddr::V6(_) if !address.ip().is_unspecified() => Ok((TcpSocket::new_v6()?, address)),
        SocketAddr::V6(_) => match TcpSocket::new_v6() {
            Ok(socket) => {
                // Windows and some hosts would leave IPv4 out. OpenBSD insists on that, and still serves IPv6.
                let _ = SockRef::from(&socket).set_only_v6(false);
                Ok((socket, address))
            }
            // The kernel has no IPv6.
            Err(_) => open_socket((Ipv4Addr::UNSPECIFIED, address.port()).into()),
        },
    }
}

/// Turns a connection away if it takes one of the last file descriptors: each commit has to open a journal.
#[cfg(unix)]
fn leave_room(stream: TcpStream) -> io::Result<TcpStream> {
    use std::os::fd::AsRawFd;
    const RESERVED: u64 = 16;
    // The system hands out the lowest free descriptor, so the highest ones stay free.
    let limit = rlimit::Resource::NOFILE.get_soft()?;
    if stream.as_raw_fd() as u64 + RESERVED >= limit {
        return Err(io::Error::other(format!("the limit of {limit} open files is reached; raise it with `ulimit -n`")));
    }
    Ok(stream)
}

#[cfg(not(unix))]
fn leave_room(stream: TcpStream) -> io::Result<TcpStream> {
    Ok(stream)
}
