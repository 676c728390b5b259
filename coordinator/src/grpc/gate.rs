//! Which gRPC calls a coordinator takes.

use nqueens_proto::{Purpose, Token};
use tonic::{Request, Status};
use tracing::debug;

use super::probation::Peer;

#[derive(Clone)]
pub(super) struct Gate {
    /// What a call may carry. With none, the run is open.
    keys: Vec<Token>,
    takes_clear_text: bool,
}

impl Gate {
    pub(super) fn new(token: Option<&Token>, takes_clear_text: bool) -> Self {
        // Behind a proxy that ends TLS, both kinds of key arrive in clear.
        let purposes = [Purpose::Call].into_iter().chain(takes_clear_text.then_some(Purpose::CallInClear));
        let keys = token.map(|token| purposes.map(|purpose| token.key(purpose)).collect());
        Self { keys: keys.unwrap_or_default(), takes_clear_text }
    }

    pub(super) fn check(&self, request: Request<()>) -> Result<Request<()>, Status> {
        let is_exposed = !self.takes_clear_text && !request.extensions().get::<Peer>().is_some_and(|peer| peer.is_tls);
        let cause = match request.metadata().get("authorization") {
            None if !self.keys.is_empty() => "the coordinator needs a token: set NQUEENS_TOKEN, or give --token-file",
            _ if is_exposed && self.keys.is_empty() => "the coordinator speaks TLS: give --tls-ca",
            _ if is_exposed => "the coordinator speaks TLS: leave out http:// and --insecure",
            Some(header)
                if !self.keys.is_empty() && !self.keys.iter().any(|key| key.matches_bearer(header.as_bytes())) =>
            {
                "the token is wrong"
            }
            _ => return Ok(request),
        };
        debug!("refused a call: {cause}");
        Err(Status::unauthenticated(cause))
    }
}
