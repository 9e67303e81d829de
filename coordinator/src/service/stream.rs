//! One worker's stream: passes the scheduler's orders on, and checks everything that the worker says.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use blondie_proto::wire::from_worker::Message;
use blondie_proto::wire::panic::Cause;
use blondie_proto::wire::{self, to_worker};
use blondie_proto::{MAX_MESSAGE_BYTES, ShardSender};
use blondie_store::{WorkerInfo, lock};
use bytes::Bytes;
use tokio::sync::mpsc;
use tonic::{Code, Status, Streaming};

use crate::jobs::{Answer, Batch};
use crate::metrics::Metrics;
use crate::scheduler::{Elapsed, LeaseId, Order, Scheduler, StreamId};

/// Genomes beyond about so many bytes go into further messages, since a stream keeps a buffer for its longest one.
const GENOME_MESSAGE_BYTES: usize = 12 << 10;

/// The longest name, kernel or panic message that is kept, in characters.
pub(super) const MAX_TEXT: usize = 500;

/// The most that is kept of a model's traceback, in characters.
const MAX_LINES_TEXT: usize = 8000;

/// A lease, as its stream knows it.
pub(super) struct Held {
    batch: Batch,
    /// Each genome is sent at most once a lease, which bounds what a worker that never reads can make us queue.
    genomes_sent: bool,
    /// The part of the answer that has come in chunks.
    chunks: Vec<u8>,
    cpu: Option<Duration>,
}

pub(super) struct Stream {
    pub id: StreamId,
    pub worker: Arc<WorkerInfo>,
    pub scheduler: Arc<Mutex<Scheduler>>,
    pub outbound: mpsc::UnboundedSender<Result<wire::ToWorker, Status>>,
    pub leases: HashMap<u64, Held>,
    pub shards: ShardSender,
    pub metrics: Metrics,
}

/// How a stream ends.
enum StreamEnd {
    Goodbye,
    Lost,
    Dismissed(Status),
}

pub(super) fn not_leading() -> Status {
    Status::unavailable("it is not leading: it stands by for another coordinator, or waits for its database")
}

pub(super) fn shut_out(reason: String) -> Status {
    Status::permission_denied(format!("it is shut out: {reason}"))
}

/// A worker's text, made fit for a log line and a database.
pub(super) fn tidy(text: &str) -> String {
    text.chars().take(MAX_TEXT).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// The end of a worker's text of several lines, made fit for a database. A traceback ends with its cause.
fn tidy_lines(text: &str) -> String {
    let skipped = text.chars().count().saturating_sub(MAX_LINES_TEXT);
    text.chars().skip(skipped).map(|c| if c.is_control() && c != '\n' { ' ' } else { c }).collect()
}

impl Stream {
    pub async fn serve(mut self, mut inbound: Streaming<wire::FromWorker>, mut orders: mpsc::UnboundedReceiver<Order>) {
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
            Order::Batch(batch) => {
                let messages = batch.jobs.messages(&batch, &mut self.shards, &self.metrics);
                self.leases.insert(batch.id, Held { batch, genomes_sent: false, chunks: Vec::new(), cpu: None });
                messages.into_iter().try_for_each(|message| self.send(message))
            }
        }
    }

    fn hear(&mut self, message: Option<Message>) -> Result<(), StreamEnd> {
        match message {
            Some(Message::Results(results)) => {
                return self.end_lease(results.batch, results.microseconds, &Answer::Results(results));
            }
            Some(Message::Chunk(chunk)) => return self.take_chunk(&chunk),
            Some(Message::Trained(trained)) => {
                if trained.hash.is_empty() {
                    lock(&self.scheduler).demand_audit(self.id, LeaseId(trained.batch));
                }
                return self.end_lease(trained.batch, trained.microseconds, &Answer::Trained(trained));
            }
            Some(Message::GenomeRequest(request)) => return self.send_genomes(&request),
            Some(Message::Goodbye(_)) => return Err(StreamEnd::Goodbye),
            Some(Message::Started(started)) => lock(&self.scheduler).started(self.id, LeaseId(started.batch)),
            Some(Message::Spent(spent)) => {
                let cpu = Duration::from_micros(spent.microseconds);
                self.leases.entry(spent.batch).and_modify(|held| held.cpu = Some(cpu));
            }
            Some(Message::Abandoned(abandoned)) => {
                self.leases.remove(&abandoned.batch);
                lock(&self.scheduler).abandoned(self.id, LeaseId(abandoned.batch), Instant::now());
            }
            Some(Message::Panic(panic)) => {
                self.leases.remove(&panic.batch);
                let cause = panic.cause();
                let reason = if cause == Cause::Unspecified { tidy(&panic.reason) } else { tidy_lines(&panic.reason) };
                lock(&self.scheduler).refused(self.id, LeaseId(panic.batch), cause, &reason, Instant::now());
            }
            // A message of a later release is not an error.
            Some(Message::Hello(_)) | None => {}
        }
        Ok(())
    }

    fn take_chunk(&mut self, chunk: &wire::Chunk) -> Result<(), StreamEnd> {
        let Some(Held { batch, chunks, .. }) = self.leases.get_mut(&chunk.batch) else { return Ok(()) };
        let Some(expected) = batch.jobs.chunk_bytes(&batch.indices) else { return Ok(()) };
        let room = expected - chunks.len();
        if chunk.data.len() > room {
            return Err(self.refuse("results refused: they are longer than that piece's".into()));
        }
        chunks.reserve_exact(room);
        chunks.extend_from_slice(&chunk.data);
        self.metrics.shard_bytes.inc_by(chunk.data.len() as u64);
        Ok(())
    }

    /// Reports a batch's results, or dismisses the worker if they cannot be right.
    fn end_lease(&mut self, batch: u64, microseconds: u64, answer: &Answer) -> Result<(), StreamEnd> {
        let Some(held) = self.leases.remove(&batch) else {
            self.metrics.refused_results.inc();
            return Ok(());
        };
        let checked = held.batch.jobs.check(&held.batch.indices, held.chunks, answer);
        let products = checked.map_err(|cause| self.refuse(format!("results refused: {cause}")))?;
        let wall = Duration::from_micros(microseconds);
        let elapsed = Elapsed { wall, cpu: held.cpu.unwrap_or(wall) };
        lock(&self.scheduler).report(self.id, LeaseId(batch), products, elapsed, Instant::now());
        Ok(())
    }

    fn send_genomes(&mut self, request: &wire::GenomeRequest) -> Result<(), StreamEnd> {
        let invalid = |cause| StreamEnd::Dismissed(Status::invalid_argument(cause));
        let Some(Held { batch, genomes_sent: genomes_sent @ false, .. }) = self.leases.get_mut(&request.batch) else {
            return Err(invalid("genomes are sent once for each batch that the worker holds"));
        };
        *genomes_sent = true;
        let mut offered: HashMap<_, _> =
            batch.jobs.genomes(&batch.indices).into_iter().map(|genome| (genome.hash().0, genome)).collect();
        let genomes = request.hashes.iter().map(|hash| offered.remove(&hash[..]).cloned().map(Bytes::from_owner));
        let genomes: Vec<_> =
            genomes.collect::<Option<_>>().ok_or_else(|| invalid("that genome is not in the batch"))?;
        let bytes = genomes.iter().map(Bytes::len).sum::<usize>();
        self.metrics.genome_bytes.inc_by(bytes as u64);
        let send = |some: &[Bytes]| self.send(to_worker::Message::Genomes(wire::Genomes { genomes: some.into() }));
        let each = (bytes + 8 * genomes.len()).div_ceil(genomes.len().max(1));
        match (GENOME_MESSAGE_BYTES / each.max(1)).max(1) {
            fitting if fitting >= genomes.len() => send(&genomes),
            fitting => genomes.chunks(fitting).try_for_each(send),
        }
    }
}
