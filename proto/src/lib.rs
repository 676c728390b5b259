//! The gRPC service between a coordinator and its workers, and its conversions to and from checked types.
//!
//! `nqueens/v1/nqueens.proto` defines the service.

mod convert;
mod tls;
mod token;
pub mod v1;

pub use tls::provider;
pub use token::{Purpose, Token};

/// The coordinator's port when an address names none.
pub const DEFAULT_PORT: u16 = 7464;

/// Whether the host of a URL is this machine, whatever any name server says.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.to_canonical().is_loopback())
}
