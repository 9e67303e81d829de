//! A worker asks a coordinator for games and shards of training, does them and reports them. It keeps nothing that matters.

mod genomes;
mod jobs;
mod models;
mod options;
mod play;
mod session;
mod threads;

use std::pin::Pin;
use std::time::{Duration, Instant};

use blondie_proto::{AddressError, Backoff, endpoint};
use tokio_util::sync::CancellationToken;
use tonic::Code;

use genomes::GenomeCache;
use threads::Threads;

pub use models::WithModels;
pub use options::Options;
pub use play::{Play, Refusal};

/// A change of leader takes up to three seconds, so only a longer time without a coordinator is worth a warning.
const WARN_AFTER: Duration = Duration::from_secs(5);

/// Why a worker cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum WorkerError {
    /// A coordinator's address, or the certificate for it, is not usable.
    #[error(transparent)]
    Address(#[from] AddressError),
    /// The coordinator will not have this worker.
    #[error("the coordinator refused this worker: {0}")]
    Refused(String),
    /// The system would not start a thread.
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
}

type Work = Pin<Box<dyn Future<Output = Result<(), WorkerError>> + Send>>;

/// Works with a thread for each of `engines` until `stop` is cancelled, and then hands its batches back. It waits for
/// a coordinator that is away, for as long as its options allow.
pub fn work<P: Play>(options: Options, engines: Vec<P>, stop: CancellationToken) -> Work {
    boxed_work(options, engines.into_iter().map(|engine| Box::new(engine) as _).collect(), stop)
}

/// A boxed future is compiled here, and not again for each kind of engine.
fn boxed_work(options: Options, engines: Vec<Box<dyn Play>>, stop: CancellationToken) -> Work {
    Box::pin(work_with(options, engines, stop))
}

async fn work_with(options: Options, engines: Vec<Box<dyn Play>>, stop: CancellationToken) -> Result<(), WorkerError> {
    let endpoints = options.coordinators.iter().map(|url| endpoint(url, options.authority.as_deref()));
    let endpoints: Vec<_> = endpoints.collect::<Result<_, _>>()?;
    if endpoints.is_empty() {
        return Err(AddressError(String::new(), "no address was given".into()).into());
    }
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
