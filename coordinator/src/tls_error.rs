//! The error that both servers give for a bad certificate or key.

/// A certificate or key that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("the TLS certificate and key cannot be used: {0}")]
pub struct TlsError(pub(crate) String);
