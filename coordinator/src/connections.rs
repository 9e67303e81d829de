//! Takes the connections to a coordinator's ports, as many as its limit on open files allows.

use std::convert::Infallible;
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::Request;
use axum::http::Version;
use blondie_proto::{SilenceWaiver, WatchedStream};
use tokio::net::TcpListener;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_stream::Stream;
use tonic::transport::server::TlsConnectInfo;

/// The soft limit on open files is raised to this, or to the hard limit if that is lower.
const WANTED_FILES: u64 = 1 << 20;
/// So many open files, or half of a low limit, are kept for the database, endgame tables and local workers.
const RESERVED_FILES: u64 = 64;
const RETRY_EVERY: Duration = Duration::from_millis(100);
const COMPLAIN_EVERY: Duration = Duration::from_secs(60);

/// The room for connections, which the ports of one coordinator share.
#[derive(Clone)]
pub(crate) struct Capacity {
    file_limit: u64,
    free: Arc<Semaphore>,
}

impl Capacity {
    /// Raises this process's limit on open files as far as it may.
    pub fn raised() -> Self {
        let file_limit = rlimit::increase_nofile_limit(WANTED_FILES).unwrap_or_else(|error| {
            tracing::warn!("cannot raise the limit on open files: {error}");
            WANTED_FILES
        });
        let connections = file_limit.min(WANTED_FILES) - RESERVED_FILES.min(file_limit / 2);
        Self { file_limit, free: Arc::new(Semaphore::new(connections as usize)) }
    }

    /// The connections to one port. Those that find no room wait in the system's queue.
    pub fn incoming(&self, listener: TcpListener) -> impl Stream<Item = Result<WatchedStream, Infallible>> + use<> {
        let port = Port { listener, capacity: self.clone(), complained_at: None };
        futures_util::stream::unfold(port, async |mut port| Some((Ok(port.accept().await), port)))
    }
}

struct Port {
    listener: TcpListener,
    capacity: Capacity,
    complained_at: Option<Instant>,
}

impl Port {
    async fn accept(&mut self) -> WatchedStream {
        loop {
            match self.listener.accept().await {
                Ok((stream, _)) => {
                    let place = self.wait_for_room().await;
                    // A connection that has already failed shows that when it is read.
                    let _ = stream.set_nodelay(true);
                    return WatchedStream::new(stream, Some(place));
                }
                Err(error) if matches!(error.kind(), ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset) => {}
                Err(error) => {
                    self.complain(&error.to_string());
                    tokio::time::sleep(RETRY_EVERY).await;
                }
            }
        }
    }

    async fn wait_for_room(&mut self) -> OwnedSemaphorePermit {
        if self.capacity.free.available_permits() == 0 {
            let limit = self.capacity.file_limit;
            let cause = format!("the limit on open files is {limit}; raise the hard limit, which `ulimit -Hn` shows");
            self.complain(&cause);
        }
        Arc::clone(&self.capacity.free).acquire_owned().await.expect("the semaphore is never closed")
    }

    fn complain(&mut self, cause: &str) {
        if self.complained_at.is_none_or(|then| then.elapsed() >= COMPLAIN_EVERY) {
            self.complained_at = Some(Instant::now());
            tracing::warn!("further workers and browsers have to wait: {cause}");
        }
    }
}

/// HTTP/1 has no pings, so a browser that uses it is silent while it waits for an answer or reads a long one.
pub(crate) async fn let_http_1_be_silent(request: Request) -> Request {
    if request.version() < Version::HTTP_2 {
        let extensions = request.extensions();
        let under_tls = extensions.get::<TlsConnectInfo<SilenceWaiver>>().map(TlsConnectInfo::get_ref);
        if let Some(waiver) = extensions.get::<SilenceWaiver>().or(under_tls) {
            waiver.grant();
        }
    }
    request
}
