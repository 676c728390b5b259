//! Addresses to listen on.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};

/// The host and port at which others find a server that is bound to `address`.
pub fn reachable(address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        format!("{}:{}", gethostname::gethostname().display(), address.port())
    } else {
        address.to_string()
    }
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
