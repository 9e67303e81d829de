//! A worker asks a coordinator for games and shards of training, does them and reports them. It keeps nothing that matters.

mod genomes;
mod jobs;
mod models;
mod play;
mod session;
mod threads;

use std::time::{Duration, Instant};

use blondie_proto::{AddressError, Backoff, Token, endpoint};
use tokio_util::sync::CancellationToken;
use tonic::Code;

use genomes::GenomeCache;
use threads::Threads;

pub use models::{UsersModel, WithModels};
pub use play::{Play, Refusal};

/// A change of leader takes up to three seconds, so only a longer time without a coordinator is worth a warning.
const WARN_AFTER: Duration = Duration::from_secs(5);

/// Whom a worker works for, and as whom.
#[derive(Clone, Debug)]
pub struct Options {
    /// The coordinators' URLs, tried in turn. `HOST:PORT` means `http://HOST:PORT`.
    pub coordinators: Vec<String>,
    /// The name under which its games are stored.
    pub name: String,
    /// The token, where the coordinators have one.
    pub token: Option<Token>,
    /// A certificate authority in PEM to trust for `https://`, in place of the public ones.
    pub authority: Option<Vec<u8>>,
    /// The worker stops once it has had nothing to do for so long, with or without a coordinator.
    pub idle_limit: Option<Duration>,
}

impl Options {
    /// A worker without a token.
    pub fn new(coordinators: Vec<String>, name: String) -> Self {
        Self { coordinators, name, token: None, authority: None, idle_limit: None }
    }
}

/// Why a worker cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum WorkerError {
    /// A coordinator's address, or the certificate for it, is not usable.
    #[error("cannot use the coordinator {0:?}: {1}")]
    Address(String, String),
    /// The coordinator will not have this worker.
    #[error("the coordinator refused this worker: {0}")]
    Refused(String),
    /// The system would not start a thread.
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
}

/// Works with a thread for each of `engines` until `stop` is cancelled, and then hands its batches back. It waits for
/// a coordinator that is away, for as long as its options allow.
pub async fn work<P: Play>(options: Options, engines: Vec<P>, stop: CancellationToken) -> Result<(), WorkerError> {
    let endpoints = options.coordinators.iter().map(|url| endpoint(url, options.authority.as_deref()));
    let endpoints: Vec<_> =
        endpoints.collect::<Result<_, _>>().map_err(|AddressError(url, cause)| WorkerError::Address(url, cause))?;
    if endpoints.is_empty() {
        return Err(WorkerError::Address(String::new(), "no address was given".into()));
    }
    let engines = engines.into_iter().map(|engine| Box::new(engine) as _).collect();
    let threads = Threads::start(engines).map_err(WorkerError::Thread)?;
    let stop = stop.child_token();
    let mut watch = tokio::task::JoinSet::new();
    if let Some(limit) = options.idle_limit {
        let idle = threads.idle_for(limit);
        let stop = stop.clone();
        watch.spawn(async move {
            idle.await;
            tracing::info!("stopping after {} s with nothing to do", limit.as_secs_f64());
            stop.cancel();
        });
    }
    let mut cache = GenomeCache::default();
    let mut backoff = Backoff::default();
    // For each coordinator, the cause that was logged last, and whether that was a warning.
    let mut complaints = vec![None; endpoints.len()];
    let mut alone_since = Instant::now();
    loop {
        for (endpoint, complaint) in endpoints.iter().zip(&mut complaints) {
            let began = Instant::now();
            let Some(opened) = stop.run_until_cancelled(session::open(endpoint, &options, &threads)).await else {
                return Ok(());
            };
            let ended = match opened {
                Ok(session) => {
                    tracing::info!(coordinator = %endpoint.uri(), "connected");
                    *complaint = None;
                    let Err(status) = session.run(&threads, &mut cache, &stop).await else { return Ok(()) };
                    alone_since = Instant::now();
                    if began.elapsed() > Duration::from_secs(1) {
                        backoff = Backoff::default();
                    }
                    status
                }
                Err(status) => status,
            };
            if matches!(ended.code(), Code::Unauthenticated | Code::PermissionDenied | Code::FailedPrecondition) {
                return Err(WorkerError::Refused(ended.message().into()));
            }
            let cause = ended.message();
            let is_warning = alone_since.elapsed() >= WARN_AFTER;
            let latest = Some((cause.to_owned(), is_warning));
            if *complaint != latest {
                *complaint = latest;
                let line = format!("no work from the coordinator, trying again: {cause}");
                if is_warning {
                    tracing::warn!(coordinator = %endpoint.uri(), "{line}");
                } else {
                    tracing::info!(coordinator = %endpoint.uri(), "{line}");
                }
            }
        }
        stop.run_until_cancelled(tokio::time::sleep(backoff.next_wait())).await;
    }
}
