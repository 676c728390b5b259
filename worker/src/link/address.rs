//! Where a coordinator is.

use std::ffi::OsStr;
use std::fmt;
use std::net::Ipv6Addr;
use std::path::PathBuf;
use std::str::FromStr;

use bytesize::ByteSize;
use clap_lex::OsStrExt;
use nqueens_proto::DEFAULT_PORT;
use tonic::transport::Uri;

use super::text_file::read_text;

const MAX_ADDRESS_FILE: ByteSize = ByteSize::kib(64);
const SYNTAX: &str = "an address is host, host:port, or a URL that begins with http:// or https://";

/// A coordinator's address: `host`, `host:port` or a URL. The name is resolved at each connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// Whether a URL asked for TLS, or for none.
    pub(crate) tls: Option<bool>,
    /// An IPv6 address has its brackets.
    pub(crate) host: String,
    port: u16,
}

impl Address {
    /// Whether it is a URL that rules out TLS.
    pub fn is_plain_text(&self) -> bool {
        self.tls == Some(false)
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        if let Ok(ip) = text.parse::<Ipv6Addr>() {
            return Ok(Self { tls: None, host: format!("[{ip}]"), port: DEFAULT_PORT });
        }
        let uri: Uri = text.parse().map_err(|_| SYNTAX)?;
        let tls = match uri.scheme_str() {
            None => None,
            Some("http" | "grpc") => Some(false),
            Some("https") => Some(true),
            Some(_) => return Err(SYNTAX),
        };
        let authority = uri.authority().filter(|_| matches!(uri.path(), "" | "/")).ok_or(SYNTAX)?;
        let host = authority.host();
        let port = match authority.as_str().strip_prefix(host) {
            Some("") => Some(DEFAULT_PORT),
            Some(_) => authority.port_u16(),
            None => None,
        };
        let port = port.filter(|&port| port > 0 && !host.is_empty()).ok_or(SYNTAX)?;
        Ok(Self { tls, host: host.to_owned(), port })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

/// An address, or `@FILE`: a file that holds one, and is read again at each connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// The address itself.
    Address(Address),
    /// The file.
    File(PathBuf),
}

impl Target {
    /// The file may have any path that the system allows, in UTF-8 or not.
    pub fn parse(text: &OsStr) -> Result<Self, &'static str> {
        match text.strip_prefix("@") {
            Some(path) if path.is_empty() => Err(SYNTAX),
            Some(path) => Ok(Self::File(path.into())),
            None => text.to_str().ok_or(SYNTAX)?.parse().map(Self::Address),
        }
    }

    pub(crate) async fn address(&self) -> Result<Address, String> {
        match self {
            Self::Address(address) => Ok(address.clone()),
            Self::File(path) => {
                let text = read_text(path, MAX_ADDRESS_FILE).await;
                let text = text.map_err(|error| format!("cannot read the address file: {error}"))?;
                text.parse().map_err(|error| format!("the address file holds no address: {error}"))
            }
        }
    }
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::parse(text.as_ref())
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(address) => address.fmt(f),
            Self::File(path) => write!(f, "@{}", path.display()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_names_a_host_and_a_port() {
        for (text, shown, tls) in [
            ("node1", "node1:7464", None),
            ("node1:9\r\n", "node1:9", None),
            ("::1", "[::1]:7464", None),
            ("[::1]:9", "[::1]:9", None),
            ("http://node1/", "node1:7464", Some(false)),
            ("HTTPS://node1:443", "node1:443", Some(true)),
        ] {
            let address: Address = text.parse().unwrap();
            assert_eq!((address.to_string().as_str(), address.tls), (shown, tls));
        }
    }

    #[test]
    fn a_mistyped_address_is_refused() {
        for text in ["", "@", ":7464", "node1:", "node1:http", "node1:70000", "a b", "ftp://a", "http://a/b", "me@a"] {
            assert_eq!(text.parse::<Target>(), Err(SYNTAX), "{text:?}");
        }
    }
}
