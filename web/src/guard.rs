//! Who may use the pages' routes.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::Response;
use blondie_proto::Token;
use tonic::metadata::MetadataMap;

use crate::refusal::Refusal;

/// Who may use the routes under `/api`.
pub(crate) enum Guard {
    /// Whoever shows the token.
    Token(Token),
    /// Whoever asks for an IP address, `localhost` or this name. Otherwise any site could read a port on loopback, by
    /// pointing a name of its own there.
    Name(String),
    /// Whoever reaches the port.
    Open,
}

impl Guard {
    pub fn new(token: Option<Token>, url: Option<String>) -> Self {
        match (token, url) {
            (Some(token), _) => Self::Token(token),
            (None, Some(url)) => {
                Self::Name(url.parse::<Uri>().ok().as_ref().and_then(Uri::host).unwrap_or_default().into())
            }
            (None, None) => Self::Open,
        }
    }
}

fn is_meant(name: &str, request: &Request) -> bool {
    let given = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()?.parse::<Authority>().ok());
    given.as_ref().or(request.uri().authority()).map(Authority::host).is_none_or(|host| {
        ["localhost", name].iter().any(|own| host.eq_ignore_ascii_case(own))
            || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
    })
}

pub(crate) async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Result<Response, Refusal> {
    match &*guard {
        Guard::Token(token) if !token.admits(&MetadataMap::from_headers(request.headers().clone())) => {
            Err(Refusal(StatusCode::UNAUTHORIZED, "the token is missing or wrong".into()))
        }
        Guard::Name(name) if !is_meant(name, &request) => Err(Refusal(
            StatusCode::FORBIDDEN,
            "open this page by its IP address or at the address that the server has printed, or set a token".into(),
        )),
        _ => Ok(next.run(request).await),
    }
}
