//! The web pages: static files that are built in, and the JSON that they ask for. Nothing here writes to the database.

mod desk;
mod downloads;
mod heat;
mod inside;
mod overview;
mod play;
mod replay;

use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::header::{self, HeaderValue};
use axum::http::{StatusCode, uri::Authority};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use blondie_engine::Kernel;
use blondie_proto::Token;
use tonic::metadata::MetadataMap;

use crate::Location;
use desk::{Desk, Refusal};

/// A game of a thousand moves fits several times.
const MAX_BODY_BYTES: usize = 128 << 10;

/// The pages load nothing from elsewhere, and run no script but their own files.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! files {
    ($($name:literal),*) => { [$((concat!("/", $name), include_str!(concat!("../../web/", $name)))),*] };
}

struct Guard {
    token: Option<Token>,
    is_local: bool,
}

/// `is_local` says that only this machine can reach the port.
pub(crate) fn router(location: Location, token: Option<Token>, kernel: Kernel, is_local: bool) -> Router {
    let api = Router::new()
        .route("/runs", get(overview::runs))
        .route("/curves", get(overview::curves))
        .route("/study", get(overview::study))
        .route("/workers", get(overview::workers))
        .route("/generation", get(inside::generation))
        .route("/games", get(inside::games))
        .route("/ancestry", get(inside::ancestry))
        .route("/heat", get(heat::heat))
        .route("/replay", get(replay::replay))
        .route("/weights", get(downloads::weights))
        .route("/pdn", get(downloads::pdn))
        .route("/csv", get(downloads::csv))
        .route("/play", post(play::play))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::new(Guard { token, is_local }), guard))
        .with_state(Arc::new(Desk::new(location, kernel)));
    let files = files!(
        "index.html",
        "style.css",
        "icon.svg",
        "main.js",
        "api.js",
        "dom.js",
        "chart.js",
        "curves.js",
        "board.js",
        "runs.js",
        "run.js",
        "generation.js",
        "study.js",
        "replay.js",
        "workers.js",
        "play.js",
        "moves.js",
        "setup.js"
    );
    let serve = |router: Router, (path, text): (&str, &'static str)| {
        let kind = match path.rsplit('.').next() {
            Some("css") => "text/css; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/html; charset=utf-8",
        };
        router.route(path.trim_end_matches("index.html"), get(async move || ([(header::CONTENT_TYPE, kind)], text)))
    };
    files.into_iter().fold(Router::new().nest("/api", api), serve).layer(middleware::map_response(with_headers))
}

async fn with_headers(mut response: Response) -> Response {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// Asks for the token if there is one. Without one, a port on loopback answers only to its address, or any site could
/// read it by pointing a name of its own there.
async fn guard(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()?.parse::<Authority>().ok());
    let is_address = |host: &Authority| {
        host.host().eq_ignore_ascii_case("localhost") || host.host().trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
    };
    match &guard.token {
        Some(token) if !token.admits(&MetadataMap::from_headers(request.headers().clone())) => {
            Refusal(StatusCode::UNAUTHORIZED, "the token is missing or wrong".into()).into_response()
        }
        None if guard.is_local && !host.as_ref().or(request.uri().authority()).is_none_or(is_address) => {
            Refusal(StatusCode::FORBIDDEN, "open this page by its address or as localhost, or set a token".into())
                .into_response()
        }
        _ => next.run(request).await,
    }
}
