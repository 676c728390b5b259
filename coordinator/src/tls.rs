//! What both servers need for TLS: a certificate, and a port that takes plain connections too, for health checks.

use std::io;
use std::sync::Arc;

use anyhow::Context;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

/// The first byte of a TLS connection. No HTTP request begins with it.
const TLS_HANDSHAKE: u8 = 22;

/// A server's TLS, from a certificate chain and its key in PEM.
pub fn certified_tls(certificate: &[u8], key: &[u8]) -> anyhow::Result<ServerConfig> {
    let configure = || -> anyhow::Result<_> {
        let chain = CertificateDer::pem_slice_iter(certificate).collect::<Result<_, _>>()?;
        let key = PrivateKeyDer::from_pem_slice(key)?;
        let builder = ServerConfig::builder_with_provider(nqueens_proto::provider());
        Ok(builder.with_safe_default_protocol_versions()?.with_no_client_auth().with_single_cert(chain, key)?)
    };
    configure().context("the TLS certificate and key cannot be used")
}

pub(crate) trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

/// A connection that is ready for HTTP.
pub(crate) struct Accepted {
    pub(crate) stream: Box<dyn Duplex>,
    pub(crate) is_tls: bool,
}

/// Makes the handshake, if there is `tls` and the client begins one.
pub(crate) async fn accept(stream: TcpStream, tls: Option<Arc<ServerConfig>>) -> io::Result<Accepted> {
    let mut first_byte = [0];
    if let Some(tls) = tls
        && stream.peek(&mut first_byte).await? == 1
        && first_byte == [TLS_HANDSHAKE]
    {
        return Ok(Accepted { stream: Box::new(TlsAcceptor::from(tls).accept(stream).await?), is_tls: true });
    }
    Ok(Accepted { stream: Box::new(stream), is_tls: false })
}
