//! The gRPC service: one task for each worker's stream, which checks everything that the worker says.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use blondie_engine::{Abilities, Contestant, ENGINE_VERSION, Genome, Pairing};
use blondie_proto::wire::from_worker::Message;
use blondie_proto::wire::{self, coordinator_server, to_worker};
use blondie_proto::{KEEPALIVE, MAX_MESSAGE_BYTES, MAX_THREADS, Token};
use blondie_store::{WorkerInfo, lock};
use tokio::sync::{mpsc, watch};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::metadata::MetadataMap;
use tonic::{Code, Request, Response, Status, Streaming};

use crate::metrics::Metrics;
use crate::scheduler::{Elapsed, LeaseId, Order, Scheduler, StreamId};

/// The longest name, kernel or panic message that is kept, in characters.
const MAX_TEXT: usize = 500;

/// Genomes beyond about so many bytes go into further messages, since a stream keeps a buffer for its longest one.
const GENOME_MESSAGE_BYTES: usize = 12 << 10;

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
        let stream = Stream { id, worker, scheduler, outbound, leases: HashMap::new(), metrics: self.metrics.clone() };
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

fn not_leading() -> Status {
    Status::unavailable("it is not leading: it stands by for another coordinator, or waits for its database")
}

fn shut_out(reason: String) -> Status {
    Status::permission_denied(format!("it is shut out: {reason}"))
}

/// A worker's text, made fit for a log line and a database.
fn tidy(text: &str) -> String {
    text.chars().take(MAX_TEXT).map(|c| if c.is_control() { ' ' } else { c }).collect()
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
        let abilities = hello.abilities.iter().map(|name| Abilities::named(name)).collect();
        return Ok((WorkerInfo::new(hello.name, tidy(&hello.kernel), hello.threads), abilities));
    };
    Err(Status::failed_precondition(problem))
}

struct Held {
    pairings: Vec<Pairing>,
    /// Each genome is sent at most once a lease, which bounds what a worker that never reads can make us queue.
    genomes_sent: bool,
    cpu: Option<Duration>,
}

/// One worker's stream.
struct Stream {
    id: StreamId,
    worker: Arc<WorkerInfo>,
    scheduler: Arc<Mutex<Scheduler>>,
    outbound: mpsc::UnboundedSender<Result<wire::ToWorker, Status>>,
    leases: HashMap<u64, Held>,
    metrics: Metrics,
}

/// How a stream ends.
enum StreamEnd {
    Goodbye,
    Lost,
    Dismissed(Status),
}

impl Stream {
    async fn serve(mut self, mut inbound: Streaming<wire::FromWorker>, mut orders: mpsc::UnboundedReceiver<Order>) {
        let end = loop {
            let step = tokio::select! {
                order = orders.recv() => self.obey(order),
                received = inbound.message() => match received {
                    Ok(Some(received)) => self.hear(received.message),
                    Err(status) if status.code() == Code::OutOfRange => {
                        Err(self.refuse(format!("a message has at most {MAX_MESSAGE_BYTES} bytes")))
                    }
                    Ok(None) | Err(_) => Err(StreamEnd::Lost),
                },
            };
            if let Err(end) = step {
                break end;
            }
        };
        lock(&self.scheduler).leave(self.id, matches!(end, StreamEnd::Lost), Instant::now());
        let worker = &self.worker.name;
        let batches = self.leases.len();
        match end {
            StreamEnd::Goodbye => tracing::info!(worker, batches, "worker left and handed its batches back"),
            StreamEnd::Lost => tracing::warn!(worker, batches, "lost a worker; its batches go to others"),
            StreamEnd::Dismissed(status) => {
                if status.code() != Code::Unavailable {
                    tracing::warn!(worker, "dismissed a worker: {}", status.message());
                }
                let _ = self.outbound.send(Err(status));
            }
        }
    }

    fn send(&self, message: to_worker::Message) -> Result<(), StreamEnd> {
        self.outbound.send(Ok(message.into())).map_err(|_| StreamEnd::Lost)
    }

    fn refuse(&self, cause: String) -> StreamEnd {
        self.metrics.refused_results.inc();
        StreamEnd::Dismissed(Status::invalid_argument(cause))
    }

    fn obey(&mut self, order: Option<Order>) -> Result<(), StreamEnd> {
        match order.ok_or_else(|| StreamEnd::Dismissed(not_leading()))? {
            Order::Dismiss(reason) => Err(StreamEnd::Dismissed(shut_out(reason))),
            Order::Cancel(lease) => self.send(to_worker::Message::Cancel(wire::Cancel { batch: lease.0 })),
            Order::Play { lease, pairings, announce } => {
                let batch = wire::Batch::from_pairings(lease.0, &pairings, announce);
                self.leases.insert(lease.0, Held { pairings, genomes_sent: false, cpu: None });
                self.send(to_worker::Message::Batch(batch))
            }
        }
    }

    fn hear(&mut self, message: Option<Message>) -> Result<(), StreamEnd> {
        match message {
            Some(Message::Results(results)) => return self.take_results(&results),
            Some(Message::GenomeRequest(request)) => return self.send_genomes(&request),
            Some(Message::Goodbye(_)) => return Err(StreamEnd::Goodbye),
            Some(Message::Started(started)) => lock(&self.scheduler).started(self.id, LeaseId(started.batch)),
            Some(Message::Spent(spent)) => {
                self.leases
                    .entry(spent.batch)
                    .and_modify(|held| held.cpu = Some(Duration::from_micros(spent.microseconds)));
            }
            Some(Message::Abandoned(abandoned)) => {
                self.leases.remove(&abandoned.batch);
                lock(&self.scheduler).abandoned(self.id, LeaseId(abandoned.batch), Instant::now());
            }
            Some(Message::Panic(panic)) => {
                self.leases.remove(&panic.batch);
                lock(&self.scheduler).panicked(self.id, LeaseId(panic.batch), &tidy(&panic.reason), Instant::now());
            }
            // A message of a later release is not an error.
            Some(Message::Hello(_)) | None => {}
        }
        Ok(())
    }

    fn take_results(&mut self, results: &wire::Results) -> Result<(), StreamEnd> {
        let Some(held) = self.leases.remove(&results.batch) else {
            self.metrics.refused_results.inc();
            return Ok(());
        };
        let records =
            results.to_records(&held.pairings).map_err(|error| self.refuse(format!("results refused: {error}")))?;
        let wall = Duration::from_micros(results.microseconds);
        let elapsed = Elapsed { wall, cpu: held.cpu.unwrap_or(wall) };
        lock(&self.scheduler).report(self.id, LeaseId(results.batch), records, elapsed, Instant::now());
        Ok(())
    }

    fn send_genomes(&mut self, request: &wire::GenomeRequest) -> Result<(), StreamEnd> {
        let invalid = |cause| StreamEnd::Dismissed(Status::invalid_argument(cause));
        let held = self.leases.get_mut(&request.batch).filter(|held| !held.genomes_sent);
        let held = held.ok_or_else(|| invalid("genomes are sent once for each batch that the worker holds"))?;
        held.genomes_sent = true;
        let sides = self.leases[&request.batch].pairings.iter().flat_map(|pairing| [&pairing.first, &pairing.second]);
        let mut offered: HashMap<_, _> =
            sides.flat_map(Contestant::sources).map(|genome| (genome.hash().0, genome)).collect();
        let genomes = request.hashes.iter().map(|hash| offered.remove(&hash[..]).map(Genome::as_bytes));
        let genomes: Vec<_> =
            genomes.collect::<Option<_>>().ok_or_else(|| invalid("that genome is not in the batch"))?;
        let bytes = genomes.iter().map(|genome| genome.len()).sum::<usize>();
        self.metrics.genome_bytes.inc_by(bytes as u64);
        let send = |some: &[&[u8]]| {
            let genomes = some.iter().map(|genome| genome.to_vec()).collect();
            self.send(to_worker::Message::Genomes(wire::Genomes { genomes }))
        };
        let each = (bytes + 8 * genomes.len()).div_ceil(genomes.len().max(1));
        match (GENOME_MESSAGE_BYTES / each.max(1)).max(1) {
            fitting if fitting >= genomes.len() => send(&genomes),
            fitting => genomes.chunks(fitting).try_for_each(send),
        }
    }
}
