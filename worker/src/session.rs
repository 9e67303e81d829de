//! One stream to one coordinator.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use blondie_engine::{ENGINE_VERSION, Fingerprint, Genome, GenomeHash, Pairing, RunModel};
use blondie_proto::wire::coordinator_client::CoordinatorClient;
use blondie_proto::wire::from_worker::Message;
use blondie_proto::wire::{self, to_worker};
use blondie_proto::{Endpoint, KEEPALIVE, MAX_MESSAGE_BYTES, ShardReceiver, unreachable};
use blondie_training::Shard;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::{Code, Request, Status, Streaming};

use crate::Options;
use crate::genomes::GenomeCache;
use crate::jobs::Jobs;
use crate::threads::{Batch, Threads};

/// How long a stopping worker waits for its goodbye to be heard.
const FAREWELL: Duration = Duration::from_millis(500);

/// A batch as the coordinator has sent it, without its genomes.
enum Received {
    Games(wire::Batch),
    Shard(wire::Piece, Shard),
}

impl Received {
    /// The batch's number, and whether its start has to be announced.
    fn heading(&self) -> (u64, bool) {
        match self {
            Self::Games(batch) => (batch.id, batch.announce),
            Self::Shard(end, _) => (end.batch, end.announce),
        }
    }

    fn hashes(&self) -> BTreeSet<GenomeHash> {
        match self {
            Self::Games(batch) => batch.hashes(),
            Self::Shard(_, shard) => shard.wanted_genome().into_iter().collect(),
        }
    }

    fn into_jobs(self, genomes: &HashMap<GenomeHash, Genome>) -> Result<Jobs, Status> {
        match self {
            Self::Games(batch) => {
                let pairings = batch.to_pairings(genomes).map_err(|error| unplayable(&error))?;
                let wire::RunModel { run, fingerprint } = batch.model.unwrap_or_default();
                Ok(Jobs::Games(pairings, RunModel { run, fingerprint: Fingerprint::from_bytes(&fingerprint) }))
            }
            Self::Shard(_, shard) => {
                let genome = shard.wanted_genome().and_then(|hash| genomes.get(&hash).cloned());
                Ok(Jobs::Shard(Shard { genome, ..shard }))
            }
        }
    }
}

pub(crate) struct Session {
    inbound: Streaming<wire::ToWorker>,
    outbound: UnboundedSender<wire::FromWorker>,
    /// Batches that cannot be done yet. Only the first asks for genomes, since the next often needs the same.
    waiting: VecDeque<(Received, Arc<AtomicBool>)>,
    /// For each unfinished batch, the flag that makes its thread give up.
    unfinished: HashMap<u64, Weak<AtomicBool>>,
    /// The first waiting batch's genomes, safe from the cache's evictions.
    gathered: HashMap<GenomeHash, Genome>,
    /// How many genomes the worker has asked for and not yet got.
    awaited: usize,
    shards: ShardReceiver,
}

pub(crate) async fn open(endpoint: &Endpoint, options: &Options, threads: &Threads) -> Result<Session, Status> {
    let (outbound, queued) = unbounded_channel();
    let hello = wire::Hello {
        name: options.name.clone(),
        engine_version: ENGINE_VERSION,
        kernel: threads.kernel.into(),
        threads: threads.count,
        abilities: threads.abilities.clone().on_this_machine().names().map(String::from).collect(),
    };
    let _ = outbound.send(Message::Hello(hello).into());
    let mut request = Request::new(UnboundedReceiverStream::new(queued));
    if let Some(token) = &options.token {
        token.sign(request.metadata_mut());
    }
    let call = async {
        let channel = endpoint.connect().await.map_err(|error| unreachable(&error))?;
        CoordinatorClient::new(channel).max_decoding_message_size(MAX_MESSAGE_BYTES).work(request).await
    };
    let inbound = timeout(KEEPALIVE, call).await.map_err(|_| Status::unavailable("it does not answer"))??.into_inner();
    let (waiting, unfinished, gathered, shards) = Default::default();
    Ok(Session { inbound, outbound, waiting, unfinished, gathered, awaited: 0, shards })
}

impl Session {
    /// Works until `stop` is cancelled, or gives the reason why the stream ended.
    pub async fn run(
        mut self,
        threads: &Threads,
        cache: &mut GenomeCache,
        stop: &CancellationToken,
    ) -> Result<(), Status> {
        while let Some(received) = stop.run_until_cancelled(self.inbound.message()).await {
            match received?.ok_or_else(|| Status::unavailable("it closed the stream"))?.message {
                Some(to_worker::Message::Batch(batch)) => {
                    let abandoned = self.take_on(batch.id);
                    self.waiting.push_back((Received::Games(batch), abandoned));
                }
                Some(to_worker::Message::Chunk(chunk)) => self.shards.add(&chunk)?,
                Some(to_worker::Message::Piece(end)) => {
                    let shard = Received::Shard(end, self.shards.finish(end));
                    let abandoned = self.take_on(end.batch);
                    // A shard is urgent, so it waits only behind the batch that has asked for genomes.
                    self.waiting.insert(self.waiting.len().min(1), (shard, abandoned));
                }
                Some(to_worker::Message::Cancel(cancel)) => {
                    self.unfinished.get(&cancel.batch).into_iter().for_each(abandon)
                }
                Some(to_worker::Message::Genomes(wire::Genomes { genomes })) => {
                    for bytes in genomes {
                        let genome = Genome::from_bytes(bytes.into()).map_err(|error| unplayable(&error))?;
                        self.gathered.insert(genome.hash(), genome.clone());
                        self.awaited = self.awaited.saturating_sub(1);
                        cache.insert(genome);
                    }
                }
                None => {}
            }
            stop.run_until_cancelled(self.start_batches(threads, cache)).await.transpose()?;
        }
        self.say_goodbye().await;
        Ok(())
    }

    /// The flag that tells a new batch's thread to give up.
    fn take_on(&mut self, batch: u64) -> Arc<AtomicBool> {
        let abandoned = Arc::default();
        self.unfinished.retain(|_, flag| flag.strong_count() > 0);
        self.unfinished.insert(batch, Arc::downgrade(&abandoned));
        abandoned
    }

    async fn say_goodbye(&mut self) {
        self.send(Message::Goodbye(wire::Goodbye {}));
        let _ = timeout(FAREWELL, async { while let Ok(Some(_)) = self.inbound.message().await {} }).await;
    }

    /// Reads the endgame tables of some games, which can take seconds. If they turn out to be unusable it hands its batches
    /// back, and its next stream does not offer those tables.
    async fn load_tables(&mut self, pairings: &[Pairing]) -> Result<(), Status> {
        let wanting: Vec<Pairing> =
            pairings.iter().filter(|pairing| pairing.table_pieces().is_some()).cloned().collect();
        if !wanting.is_empty()
            && let Ok(Err(error)) = spawn_blocking(move || wanting.iter().try_for_each(Pairing::check_tables)).await
        {
            tracing::error!("{error}");
            self.say_goodbye().await;
            return Err(Status::unavailable("this worker has lost some endgame tables"));
        }
        Ok(())
    }

    async fn start_batches(&mut self, threads: &Threads, cache: &mut GenomeCache) -> Result<(), Status> {
        while self.awaited == 0
            && let Some((batch, abandoned)) = self.waiting.pop_front()
        {
            let (id, announce) = batch.heading();
            let mut hashes = Vec::new();
            for hash in batch.hashes() {
                if let Some(genome) = cache.get(hash) {
                    self.gathered.insert(hash, genome);
                } else if !self.gathered.contains_key(&hash) {
                    hashes.push(hash.0.into());
                }
            }
            if !hashes.is_empty() {
                self.awaited = hashes.len();
                self.send(Message::GenomeRequest(wire::GenomeRequest { batch: id, hashes }));
                self.waiting.push_front((batch, abandoned));
                break;
            }
            let jobs = batch.into_jobs(&self.gathered)?;
            if let Jobs::Games(pairings, _) = &jobs {
                self.load_tables(pairings).await?;
            }
            threads.queue(Batch { id, jobs, announce, abandoned, reply: self.outbound.clone() });
            self.gathered.clear();
        }
        Ok(())
    }

    fn send(&self, message: Message) {
        // A closed stream shows on the inbound side.
        let _ = self.outbound.send(message.into());
    }
}

impl Drop for Session {
    /// The coordinator has handed these batches on, and the threads are needed for the next session.
    fn drop(&mut self) {
        self.unfinished.values().for_each(abandon);
    }
}

fn abandon(flag: &Weak<AtomicBool>) {
    if let Some(flag) = flag.upgrade() {
        flag.store(true, Ordering::Relaxed);
    }
}

fn unplayable(error: &dyn std::error::Error) -> Status {
    Status::new(Code::FailedPrecondition, format!("it sends games that this release cannot play: {error}"))
}
