//! Who may look at a run.

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use nqueens_proto::{Purpose, Token};

/// Who may see the page, the status and the metrics.
#[derive(Clone, Debug)]
pub enum Audience {
    /// Whoever can connect.
    Anyone,
    /// Whoever has the read-only key of this token.
    KeyHolders(Token),
    /// The same, and any request whose `Host` is a loopback name. That rules out DNS rebinding.
    ThisMachine(Token),
}

pub(super) async fn check(State(audience): State<Audience>, request: Request, next: Next) -> Response {
    match &audience {
        Audience::KeyHolders(token) if !has_key(&request, token) => {
            let advice = "this needs the key in the coordinator's link: give it as ?key=, as the password with any \
                          user name, or as `Authorization: Bearer`\n";
            (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, r#"Basic realm="nqueens""#)], advice).into_response()
        }
        Audience::ThisMachine(token) if !names_loopback(&request) && !has_key(&request, token) => {
            (StatusCode::FORBIDDEN, "ask for this page at localhost or 127.0.0.1\n").into_response()
        }
        _ => next.run(request).await,
    }
}

/// The token itself is not taken, so that nobody has a reason to send it.
fn has_key(request: &Request, token: &Token) -> bool {
    let key = token.key(Purpose::Look);
    let mut in_query =
        request.uri().query().unwrap_or_default().split('&').filter_map(|pair| pair.strip_prefix("key="));
    let is_carried = |header: &HeaderValue| {
        key.matches_bearer(header.as_bytes())
            || basic_password(header).is_some_and(|password| key.matches(password.as_bytes()))
    };
    in_query.any(|offered| key.matches(offered.as_bytes()))
        || request.headers().get(header::AUTHORIZATION).is_some_and(is_carried)
}

fn basic_password(header: &HeaderValue) -> Option<String> {
    let (_, encoded) =
        header.to_str().ok()?.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Basic"))?;
    let pair = BASE64_STANDARD.decode(encoded).ok()?;
    Some(String::from_utf8_lossy(&pair).split_once(':')?.1.trim().to_owned())
}

/// A request with no `Host` is not a browser's.
fn names_loopback(request: &Request) -> bool {
    request.headers().get(header::HOST).is_none_or(|host| {
        Authority::try_from(host.as_bytes()).is_ok_and(|authority| nqueens_proto::is_loopback(authority.host()))
    })
}
