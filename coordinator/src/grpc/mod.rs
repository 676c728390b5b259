//! Serves the hub to workers and to `nqueens status`, over gRPC.

mod probation;

use std::error::Error;
use std::io;
use std::time::Duration;

use nqueens_common::{Identity, Orders, RunId};
use nqueens_ledger::{Conviction, Ruling};
use nqueens_proto::v1::coordinator_server::{Coordinator, CoordinatorServer};
use nqueens_proto::{BOARDS_LEFT, CPU_MODEL, Token, v1};
use tokio_stream::StreamExt;
use tonic::service::InterceptorLayer;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{self, Server, ServerTlsConfig};
use tonic::{Request, Response, Status};
use tracing::debug;

use self::probation::OnProbation;
use crate::hub::{Hub, HubError};
use crate::listener::Listener;
use crate::scheduler::policy::Origin;
use crate::scheduler::refusal::Refusal;
use crate::series::Series;
use crate::tls_error::TlsError;

/// Closes the connections of workers that vanished without a word.
const KEEPALIVE: Duration = Duration::from_secs(60);

/// The service for workers and `nqueens status`, with gRPC health checks, which need no token.
#[derive(Debug)]
pub struct GrpcServer {
    server: Server,
    token: Option<Token>,
}

impl GrpcServer {
    /// A server in plain text that asks for `token`, if there is one.
    pub fn new(token: Option<Token>) -> Self {
        let server = Server::builder()
            .http2_keepalive_interval(Some(KEEPALIVE))
            .http2_keepalive_timeout(Some(KEEPALIVE))
            // A worker makes one call at a time, so this only bounds what one connection can queue.
            .max_concurrent_streams(16);
        Self { server, token }
    }

    /// Speaks TLS instead, with a certificate chain and its key in PEM.
    pub fn with_tls(self, certificate: &[u8], key: &[u8]) -> Result<Self, TlsError> {
        let identity = transport::Identity::from_pem(certificate, key);
        let server = self.server.tls_config(ServerTlsConfig::new().identity(identity));
        // The error itself says only "transport error".
        let server = server.map_err(|error| TlsError(error.source().unwrap_or(&error).to_string()))?;
        Ok(Self { server, ..self })
    }

    /// Serves until the future is dropped.
    pub async fn serve(self, listener: Listener, hub: Hub) -> Result<(), transport::Error> {
        self.serve_series(listener, Series::single(hub)).await
    }

    /// As [`GrpcServer::serve`], for one board after another.
    pub async fn serve_series(self, listener: Listener, series: Series) -> Result<(), transport::Error> {
        let (reporter, health) = tonic_health::server::health_reporter();
        reporter.set_serving::<CoordinatorServer<Service>>().await;
        let token = self.token;
        let service = InterceptedService::new(CoordinatorServer::new(Service(series)), move |request| {
            authorise(token.as_ref(), request)
        });
        let incoming =
            listener.incoming().filter_map(Result::ok).map(|stream| io::Result::Ok(OnProbation::new(stream)));
        let mut server = self.server.layer(InterceptorLayer::new(probation::end));
        server.add_service(health).add_service(service).serve_with_incoming(incoming).await
    }
}

fn authorise(token: Option<&Token>, request: Request<()>) -> Result<Request<()>, Status> {
    let cause = match (token, request.metadata().get("authorization")) {
        (Some(_), None) => "the coordinator needs a token: set NQUEENS_TOKEN, or give --token-file",
        (Some(token), Some(header)) if !token.matches_bearer(header.as_bytes()) => "the token is wrong",
        _ => return Ok(request),
    };
    debug!("refused a call: {cause}");
    Err(Status::unauthenticated(cause))
}

struct Service(Series);

#[tonic::async_trait]
impl Coordinator for Service {
    async fn join(&self, request: Request<v1::JoinRequest>) -> Result<Response<v1::JoinResponse>, Status> {
        let board = self.0.current().await;
        Identity::try_from(request.into_inner())
            .inspect_err(|refusal| debug!("refused a worker: {}", refusal.message()))?;
        let mut response = Response::new(v1::JoinResponse::new(board.hub.plan(), board.hub.policy().heartbeat()));
        if let Some(boards_left) = board.boards_left {
            response.metadata_mut().insert(BOARDS_LEFT, boards_left.into());
        }
        Ok(response)
    }

    async fn beat(&self, request: Request<v1::BeatRequest>) -> Result<Response<v1::BeatResponse>, Status> {
        let board = self.0.current().await;
        if self.0.has_finished(RunId(request.get_ref().run)) {
            return Ok(Response::new(Orders { done: true, ..Orders::default() }.into()));
        }
        let cpu = request.metadata().get(CPU_MODEL).and_then(|model| Some(model.to_str().ok()?.to_owned()));
        let beat = request.into_inner().check(board.run)?;
        Ok(Response::new(board.hub.beat_from(beat, Origin::Remote, cpu).await?.into()))
    }

    async fn resign(&self, request: Request<v1::ResignRequest>) -> Result<Response<v1::ResignResponse>, Status> {
        let (worker, cause) = request.into_inner().check()?;
        let conviction = Conviction::caught(worker.name, Some(worker.id), &cause);
        self.0.hub().await.rule(Ruling::Convict(conviction)).await?;
        Ok(Response::new(v1::ResignResponse {}))
    }

    async fn status(&self, _: Request<v1::StatusRequest>) -> Result<Response<v1::StatusResponse>, Status> {
        let json = self.0.current().await.cache.get().await?.json.clone();
        Ok(Response::new(v1::StatusResponse { json }))
    }
}

impl From<HubError> for Status {
    fn from(error: HubError) -> Self {
        match error {
            HubError::Refused(Refusal::UnknownUnit(_)) => Self::invalid_argument(error.to_string()),
            HubError::Refused(Refusal::Faulty(_)) => Self::permission_denied(error.to_string()),
            // Workers keep their results, and try again until a coordinator is back.
            _ => Self::unavailable(error.to_string()),
        }
    }
}
