//! One worker's stream: passes the scheduler's orders on, and checks everything that the worker says.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use blondie_engine::{Contestant, Pairing};
use blondie_methods::{Fingerprint, Piece};
use blondie_proto::MAX_MESSAGE_BYTES;
use blondie_proto::wire::from_worker::Message;
use blondie_proto::wire::panic::Cause;
use blondie_proto::wire::{self, to_worker};
use blondie_store::{WorkerInfo, lock};
use bytes::Bytes;
use tokio::sync::mpsc;
use tonic::{Code, Status, Streaming};

use super::{not_leading, shut_out, tidy, tidy_lines};
use crate::metrics::Metrics;
use crate::scheduler::{Elapsed, LeaseId, Order, Product, Scheduler, StreamId};

/// Genomes beyond about so many bytes go into further messages, since a stream keeps a buffer for its longest one.
const GENOME_MESSAGE_BYTES: usize = 12 << 10;

/// A lease, as its stream knows it.
struct Held {
    awaited: Awaited,
    cpu: Option<Duration>,
}

enum Awaited {
    Games {
        pairings: Vec<Pairing>,
        /// Each genome is sent at most once a lease, which bounds what a worker that never reads can make us queue.
        genomes_sent: bool,
    },
    Training {
        piece: Piece,
        result: Vec<u8>,
    },
}

/// One worker's stream.
pub(super) struct Stream {
    id: StreamId,
    worker: Arc<WorkerInfo>,
    scheduler: Arc<Mutex<Scheduler>>,
    outbound: mpsc::UnboundedSender<Result<wire::ToWorker, Status>>,
    leases: HashMap<u64, Held>,
    /// That of the latest piece, which the worker keeps.
    start: Bytes,
    metrics: Metrics,
}

/// How a stream ends.
enum StreamEnd {
    Goodbye,
    Lost,
    Dismissed(Status),
}

impl Stream {
    pub fn new(
        id: StreamId,
        worker: Arc<WorkerInfo>,
        scheduler: Arc<Mutex<Scheduler>>,
        outbound: mpsc::UnboundedSender<Result<wire::ToWorker, Status>>,
        metrics: Metrics,
    ) -> Self {
        Self { id, worker, scheduler, outbound, leases: HashMap::new(), start: Bytes::new(), metrics }
    }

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
            Order::Play { lease, pairings, model, announce } => {
                let mut batch = wire::Batch::from_pairings(lease.0, &pairings, announce);
                batch.model = model.map(|model| wire::RunModel {
                    run: model.run.clone(),
                    fingerprint: model.fingerprint.as_ref().map(Fingerprint::to_bytes).unwrap_or_default(),
                });
                self.leases
                    .insert(lease.0, Held { awaited: Awaited::Games { pairings, genomes_sent: false }, cpu: None });
                self.send(to_worker::Message::Batch(batch))
            }
            Order::Train { lease, piece, announce } => self.send_piece(lease.0, piece, announce),
        }
    }

    fn send_piece(&mut self, batch: u64, piece: Piece, announce: bool) -> Result<(), StreamEnd> {
        let previous = std::mem::replace(&mut self.start, piece.start.clone());
        let start = if std::ptr::eq(&*previous, &*piece.start) { Bytes::new() } else { piece.start.clone() };
        self.metrics.piece_bytes.inc_by((start.len() + piece.examples.len()) as u64);
        for chunk in wire::Chunk::cut(batch, &start).chain(wire::Chunk::cut(batch, &piece.examples)) {
            self.send(to_worker::Message::Chunk(chunk))?;
        }
        self.leases.insert(batch, Held { awaited: Awaited::Training { piece, result: Vec::new() }, cpu: None });
        self.send(to_worker::Message::Piece(wire::Piece { batch, start_bytes: start.len() as u64, announce }))
    }

    fn hear(&mut self, message: Option<Message>) -> Result<(), StreamEnd> {
        match message {
            Some(Message::Results(results)) => return self.take_results(&results),
            Some(Message::Chunk(chunk)) => return self.take_chunk(&chunk),
            Some(Message::Trained(trained)) => return self.take_trained(&trained),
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
                let cause = panic.cause();
                let reason = if cause == Cause::Unspecified { tidy(&panic.reason) } else { tidy_lines(&panic.reason) };
                lock(&self.scheduler).refused(self.id, LeaseId(panic.batch), cause, &reason, Instant::now());
            }
            // A message of a later release is not an error.
            Some(Message::Hello(_)) | None => {}
        }
        Ok(())
    }

    fn take_results(&mut self, results: &wire::Results) -> Result<(), StreamEnd> {
        self.end_lease(results.batch, results.microseconds, |awaited| match awaited {
            Awaited::Games { pairings, .. } => {
                let records = results.to_records(&pairings).map_err(|error| error.to_string())?;
                Ok(records.into_iter().map(Product::Game).collect())
            }
            Awaited::Training { .. } => Err("that batch is a piece of training".into()),
        })
    }

    fn take_chunk(&mut self, chunk: &wire::Chunk) -> Result<(), StreamEnd> {
        let Some(Held { awaited: Awaited::Training { piece, result }, .. }) = self.leases.get_mut(&chunk.batch) else {
            return Ok(());
        };
        let room = piece.result_bytes() - result.len();
        if chunk.data.len() > room {
            return Err(self.refuse("results refused: they are longer than that piece's".into()));
        }
        result.reserve_exact(room);
        result.extend_from_slice(&chunk.data);
        self.metrics.piece_bytes.inc_by(chunk.data.len() as u64);
        Ok(())
    }

    fn take_trained(&mut self, trained: &wire::Trained) -> Result<(), StreamEnd> {
        let has_hash = !trained.hash.is_empty();
        if !has_hash {
            lock(&self.scheduler).demand_audit(self.id, LeaseId(trained.batch));
        }
        self.end_lease(trained.batch, trained.microseconds, |awaited| match awaited {
            Awaited::Training { piece, result } if has_hash && trained.hash != piece.hash_with(&result) => {
                Err("the piece of training or its result was damaged on the way".into())
            }
            Awaited::Training { piece, result } if piece.admits(&result) => Ok(vec![Product::Trained(result.into())]),
            Awaited::Training { .. } | Awaited::Games { .. } => Err("no training of that batch gives them".into()),
        })
    }

    /// Reports what `check` makes of a batch's results, or dismisses the worker for the cause that it gives.
    fn end_lease(
        &mut self,
        batch: u64,
        microseconds: u64,
        check: impl FnOnce(Awaited) -> Result<Vec<Product>, String>,
    ) -> Result<(), StreamEnd> {
        let Some(held) = self.leases.remove(&batch) else {
            self.metrics.refused_results.inc();
            return Ok(());
        };
        let products = check(held.awaited).map_err(|cause| self.refuse(format!("results refused: {cause}")))?;
        let wall = Duration::from_micros(microseconds);
        let elapsed = Elapsed { wall, cpu: held.cpu.unwrap_or(wall) };
        lock(&self.scheduler).report(self.id, LeaseId(batch), products, elapsed, Instant::now());
        Ok(())
    }

    fn send_genomes(&mut self, request: &wire::GenomeRequest) -> Result<(), StreamEnd> {
        let invalid = |cause| StreamEnd::Dismissed(Status::invalid_argument(cause));
        let awaited = self.leases.get_mut(&request.batch).map(|held| &mut held.awaited);
        let Some(Awaited::Games { pairings, genomes_sent: genomes_sent @ false }) = awaited else {
            return Err(invalid("genomes are sent once for each batch that the worker holds"));
        };
        *genomes_sent = true;
        let sides = pairings.iter().flat_map(|pairing| [&pairing.first, &pairing.second]);
        let mut offered: HashMap<_, _> =
            sides.flat_map(Contestant::sources).map(|genome| (genome.hash().0, genome)).collect();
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
