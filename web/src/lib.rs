//! The web pages: static files that are built in, and the JSON that they ask for. Nothing here writes to the database.

mod analysis;
mod ciao;
mod downloads;
mod generation;
mod guard;
mod heat;
mod lanes;
mod overview;
mod play;
mod refusal;
mod replay;
mod resources;
mod run_list;
mod upload;
mod variants;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Request};
use axum::http::header::{self, HeaderValue};
use axum::middleware::Next;
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Router, middleware};
use blondie_engine::Kernel;
use blondie_proto::Token;
use blondie_store::Location;
use tokio::sync::Semaphore;

use guard::Guard;
use refusal::Refusal;
use resources::Resources;

/// A game of a thousand moves fits several times.
const MAX_BODY_BYTES: usize = 128 << 10;

/// For a file of games, in base 64: one of 32 MB has some tens of thousands of them.
const MAX_FILE_BYTES: usize = 43 << 20;

/// Only two requests beyond [`MAX_BODY_BYTES`] are held in memory at once. The pages of any others try again.
static LARGE_REQUESTS: Semaphore = Semaphore::const_new(2);

/// The pages load nothing from elsewhere, and run no script but their own files.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! files {
    ($($name:literal),*) => { [$((concat!("/", $name), include_str!(concat!("../pages/", $name)))),*] };
}

/// The pages of a database, and their routes under `/api`. Searches use `kernel`. `url` is the pages' address, if that is
/// known for sure.
pub fn router(location: Location, token: Option<Token>, url: Option<String>, kernel: Kernel) -> Router {
    let with_files = Router::new()
        .route("/read", post(upload::read))
        .route("/review", post(analysis::review))
        .layer(DefaultBodyLimit::max(MAX_FILE_BYTES))
        .layer(middleware::from_fn(few_large_at_once));
    let api = Router::new()
        .route("/runs", get(run_list::runs))
        .route("/curves", get(overview::curves))
        .route("/settings", get(overview::settings))
        .route("/study", get(overview::study))
        .route("/workers", get(overview::workers))
        .route("/generation", get(generation::generation))
        .route("/games", get(generation::games))
        .route("/ancestry", get(generation::ancestry))
        .route("/heat", get(heat::heat))
        .route("/replay", get(replay::replay))
        .route("/weights", get(downloads::weights))
        .route("/pdn", get(downloads::pdn))
        .route("/csv", get(downloads::csv))
        .route("/play", post(play::play))
        .route("/variant", post(variants::one))
        .route("/duel", get(ciao::duel))
        .route("/line", post(analysis::line))
        .route("/best-lines", post(analysis::best_lines))
        .merge(with_files)
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::new(Guard::new(token, url)), guard::admit))
        .with_state(Arc::new(Resources::new(location, kernel)));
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
        "setup.js",
        "analysis.js",
        "lines.js",
        "sources.js",
        "finder.js",
        "editor.js",
        "kept.js",
        "tried.js",
        "names.js",
        "variants.js",
        "rules.js",
        "ciao.js"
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
    let routes = Router::new().nest("/api", api).route("/variants.json", get(async || axum::Json(variants::all())));
    files.into_iter().fold(routes, serve).layer(middleware::map_response(with_headers))
}

async fn few_large_at_once(request: Request, next: Next) -> Result<Response, Refusal> {
    let length =
        request.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    let is_large = length.is_none_or(|length| length > MAX_BODY_BYTES);
    let _permit = is_large.then(|| LARGE_REQUESTS.try_acquire()).transpose().map_err(|_| Refusal::busy())?;
    Ok(next.run(request).await)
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
