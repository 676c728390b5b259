//! What each path answers.

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::{self, HeaderName};
use axum::middleware;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use prometheus_client::encoding::prometheus_text;

use super::guard::{self, Audience};
use super::metrics;
use crate::hub::HubError;
use crate::series::Series;

const SCRIPT: &str = "text/javascript; charset=utf-8";
/// What the page loads: a path, a media type and the content. They reveal nothing of a run, and the browser requests
/// them without the link's key, so they are open to all.
const FILES: &[(&str, &str, &str)] = &[
    ("/dashboard/icon.svg", "image/svg+xml", include_str!("dashboard/icon.svg")),
    ("/dashboard/style.css", "text/css; charset=utf-8", include_str!("dashboard/style.css")),
    ("/dashboard/chart.js", SCRIPT, include_str!("dashboard/chart.js")),
    ("/dashboard/dom.js", SCRIPT, include_str!("dashboard/dom.js")),
    ("/dashboard/format.js", SCRIPT, include_str!("dashboard/format.js")),
    ("/dashboard/main.js", SCRIPT, include_str!("dashboard/main.js")),
    ("/dashboard/map.js", SCRIPT, include_str!("dashboard/map.js")),
    ("/dashboard/summary.js", SCRIPT, include_str!("dashboard/summary.js")),
    ("/dashboard/workers.js", SCRIPT, include_str!("dashboard/workers.js")),
];

const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-store"),
];

pub(super) fn all(series: Series, audience: Audience) -> Router {
    let mut routes = Router::new()
        .route("/", get(Html(include_str!("dashboard/index.html"))))
        .route("/status.json", get(status))
        .route("/metrics", get(metrics))
        .route_layer(middleware::from_fn_with_state(audience, guard::check));
    for &(path, media_type, content) in FILES {
        routes = routes.route(path, get(([(header::CONTENT_TYPE, media_type)], content)));
    }
    routes
        .merge(health())
        .fallback((StatusCode::NOT_FOUND, "no such page: try /, /status.json, /metrics or /healthz\n"))
        .layer(middleware::map_response(async |response: Response| (HEADERS, response)))
        .with_state(series)
}

/// For plain requests to a port that speaks TLS. A probe needs no certificate, and no browser is asked for the token.
pub(super) fn without_tls() -> Router {
    health().fallback((StatusCode::BAD_REQUEST, "this port speaks TLS: use https://\n"))
}

fn health<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new().route("/healthz", get("ok\n"))
}

async fn status(State(series): State<Series>) -> Result<impl IntoResponse, HubError> {
    let snapshot = series.status().await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], snapshot.json.clone()))
}

async fn metrics(State(series): State<Series>) -> Result<impl IntoResponse, HubError> {
    let snapshot = series.status().await?;
    Ok(([(header::CONTENT_TYPE, prometheus_text::CONTENT_TYPE)], metrics::encode(&snapshot.status)))
}

impl IntoResponse for HubError {
    fn into_response(self) -> Response {
        (StatusCode::SERVICE_UNAVAILABLE, format!("{self}\n")).into_response()
    }
}
