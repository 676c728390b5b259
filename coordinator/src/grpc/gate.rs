//! Which gRPC calls a coordinator takes.

use nqueens_proto::{Purpose, Token};
use tonic::{Request, Status};
use tracing::debug;

use super::probation::Peer;

#[derive(Clone)]
pub(super) struct Gate {
    /// The keys that a call may carry. An open run has none.
    keys: Vec<Token>,
    takes_clear_text: bool,
}

impl Gate {
    pub(super) fn new(token: Option<Token>, purposes: &[Purpose]) -> Self {
        let keys = token.iter().flat_map(|token| purposes.iter().map(|&purpose| token.key(purpose))).collect();
        Self { keys, takes_clear_text: purposes.contains(&Purpose::CallInClear) }
    }

    pub(super) fn check(&self, request: Request<()>) -> Result<Request<()>, Status> {
        let is_exposed = !self.takes_clear_text && !request.extensions().get::<Peer>().is_some_and(|peer| peer.is_tls);
        let offered = request.metadata().get("authorization").map(|header| header.as_bytes());
        let cause = match offered {
            _ if self.keys.is_empty() && is_exposed => "the coordinator speaks TLS: give --tls-ca",
            _ if self.keys.is_empty() => return Ok(request),
            None => "the coordinator needs a token: set NQUEENS_TOKEN, or give --token-file",
            _ if is_exposed => "the coordinator speaks TLS: leave out http:// and --insecure",
            Some(offered) if self.keys.iter().any(|key| key.matches_bearer(offered)) => return Ok(request),
            _ => "the token is wrong",
        };
        debug!("refused a call: {cause}");
        Err(Status::unauthenticated(cause))
    }
}
