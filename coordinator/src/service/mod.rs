//! The gRPC service: admits a worker, and starts a task for its stream.

mod stream;

use std::sync::{Arc, Mutex};
use std::time::Instant;

use blondie_engine::{Abilities, ENGINE_VERSION};
use blondie_proto::wire::from_worker::Message;
use blondie_proto::wire::{self, coordinator_server};
use blondie_proto::{KEEPALIVE, MAX_THREADS, Token};
use blondie_store::{WorkerInfo, lock};
use tokio::sync::{mpsc, watch};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::metadata::MetadataMap;
use tonic::{Request, Response, Status, Streaming};

use crate::metrics::Metrics;
use crate::scheduler::Scheduler;
use stream::{MAX_TEXT, Stream, not_leading, shut_out, tidy};

/// The scheduler of the current term, while this coordinator leads.
pub(crate) type CurrentScheduler = Option<Arc<Mutex<Scheduler>>>;

pub(crate) struct Service {
    pub current: watch::Receiver<CurrentScheduler>,
    pub token: Option<Token>,
    pub metrics: Metrics,
}

#[tonic::async_trait]
impl coordinator_server::Coordinator for Service {
    type WorkStream = UnboundedReceiverStream<Result<wire::ToWorker, Status>>;

    async fn work(&self, request: Request<Streaming<wire::FromWorker>>) -> Result<Response<Self::WorkStream>, Status> {
        admit(self.token.as_ref(), request.metadata())?;
        let mut inbound = request.into_inner();
        let (worker, abilities) =
            greet(&mut inbound).await.inspect_err(|status| tracing::warn!("refused a worker: {}", status.message()))?;
        let scheduler = self.current.borrow().clone().ok_or_else(not_leading)?;
        let (order_sender, orders) = mpsc::unbounded_channel();
        let id =
            lock(&scheduler).join(Arc::clone(&worker), abilities, order_sender, Instant::now()).map_err(shut_out)?;
        tracing::info!(worker = worker.name, kernel = worker.kernel, threads = worker.threads, "worker joined");
        let (outbound, queued) = mpsc::unbounded_channel();
        let (leases, shards) = Default::default();
        let stream = Stream { id, worker, scheduler, outbound, leases, shards, metrics: self.metrics.clone() };
        tokio::spawn(stream.serve(inbound, orders));
        Ok(Response::new(UnboundedReceiverStream::new(queued)))
    }
}

/// Refuses a call without the token, and any that a web page has made a browser send.
pub(crate) fn admit(token: Option<&Token>, metadata: &MetadataMap) -> Result<(), Status> {
    if token.is_some_and(|token| !token.admits(metadata)) {
        Err(Status::unauthenticated("the token is missing or wrong; set BLONDIE_TOKEN to the coordinator's"))
    } else if metadata.contains_key("origin") {
        Err(Status::permission_denied("web pages may not call this service"))
    } else {
        Ok(())
    }
}

async fn greet(inbound: &mut Streaming<wire::FromWorker>) -> Result<(Arc<WorkerInfo>, Abilities), Status> {
    let first = tokio::time::timeout(KEEPALIVE, inbound.message()).await.unwrap_or(Ok(None))?;
    let Some(Message::Hello(hello)) = first.and_then(|first| first.message) else {
        return Err(Status::invalid_argument("a stream must open with Hello"));
    };
    let problem = if hello.engine_version != ENGINE_VERSION {
        let theirs = hello.engine_version;
        format!("it has engine version {theirs} and the coordinator has {ENGINE_VERSION}; run one release everywhere")
    } else if hello.name.trim().is_empty() || tidy(&hello.name) != hello.name {
        format!("a worker's name has 1 to {MAX_TEXT} characters, and no control character")
    } else if !(1..=MAX_THREADS).contains(&hello.threads) {
        format!("a worker has 1 to {MAX_THREADS} threads")
    } else if hello.abilities.is_empty() {
        "it names no abilities, so it is too old for this coordinator; run one release everywhere".into()
    } else {
        let abilities = hello.abilities.iter().collect();
        return Ok((WorkerInfo::new(hello.name, tidy(&hello.kernel), hello.threads), abilities));
    };
    Err(Status::failed_precondition(problem))
}
