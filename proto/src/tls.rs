//! TLS for a run that has a token and no certificate.
//!
//! The coordinator's key pair is derived from the token, and is presented bare, as in RFC 7250. A client accepts that
//! key alone. So the coordinator has proved that it has the token before the client sends its own proof, a bearer key.

use std::sync::Arc;

use tokio_rustls::rustls::client::Resumption;
use tokio_rustls::rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use tokio_rustls::rustls::crypto::{self, CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use tokio_rustls::rustls::server::AlwaysResolvesServerRawPublicKeys;
use tokio_rustls::rustls::sign::CertifiedKey;
use tokio_rustls::rustls::version::TLS13;
use tokio_rustls::rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, PeerIncompatible, ServerConfig, SignatureScheme,
};

use crate::token::Token;

/// What comes before the 32 bytes of an Ed25519 private key in PKCS #8, by RFC 8410.
const PKCS8_HEADER: [u8; 16] = [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];

/// The cryptography of every TLS connection.
#[allow(deprecated, reason = "tonic uses ring too, and a second provider would double the build")]
pub fn provider() -> Arc<CryptoProvider> {
    ring::default_provider().into()
}

impl Token {
    /// For a coordinator.
    pub fn server_tls(&self) -> ServerConfig {
        let builder = ServerConfig::builder_with_provider(provider()).with_protocol_versions(&[&TLS13]);
        let key = AlwaysResolvesServerRawPublicKeys::new(self.key_pair().into());
        builder.expect("ring has TLS 1.3").with_no_client_auth().with_cert_resolver(Arc::new(key))
    }

    /// For its clients. With another token, the handshake fails as with an invalid certificate.
    pub fn client_tls(&self) -> ClientConfig {
        let builder = ClientConfig::builder_with_provider(provider()).with_protocol_versions(&[&TLS13]);
        let verifier = Arc::new(OnlyKey(self.key_pair().cert.remove(0)));
        let builder = builder.expect("ring has TLS 1.3").dangerous().with_custom_certificate_verifier(verifier);
        let mut config = builder.with_no_client_auth();
        config.resumption = Resumption::disabled();
        config
    }

    /// The public key takes the place of a certificate.
    fn key_pair(&self) -> CertifiedKey {
        let private = PrivatePkcs8KeyDer::from([&PKCS8_HEADER[..], &self.derive("coordinator")].concat());
        let private = provider().key_provider.load_private_key(private.into()).expect("any 32 bytes are a key");
        let public = private.public_key().expect("ring knows the public key").to_vec();
        CertifiedKey::new(vec![public.into()], private)
    }
}

#[derive(Debug)]
struct OnlyKey(CertificateDer<'static>);

impl ServerCertVerifier for OnlyKey {
    fn verify_server_cert(
        &self,
        key: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if *key == self.0 {
            return Ok(ServerCertVerified::assertion());
        }
        Err(CertificateError::ApplicationVerificationFailure.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        _: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = provider().signature_verification_algorithms;
        crypto::verify_tls13_signature_with_raw_key(message, &self.0.as_ref().into(), signature, &algorithms)
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Err(PeerIncompatible::Tls12NotOffered.into())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ED25519]
    }

    fn requires_raw_public_keys(&self) -> bool {
        true
    }
}
