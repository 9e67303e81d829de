//! Workers inside this process, which speak the real protocol and may misbehave.

use std::collections::{HashMap, VecDeque};
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use blondie_draughts::GameRecord;
use blondie_engine::{Abilities, ENGINE_VERSION, Engine, Genome, GenomeHash, Kernel, Pairing};
use blondie_proto::ShardReceiver;
use blondie_proto::wire::coordinator_client::CoordinatorClient;
use blondie_proto::wire::from_worker::Message;
use blondie_proto::wire::{self, to_worker};
use blondie_training::{Malformed, Shard};
use blondie_worker::{Options, Play, WorkerError};
use bytes::Bytes;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::{Status, Streaming};

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

type Train = Box<dyn FnMut(&Shard) -> Bytes + Send>;

struct Playing<F>(F, Abilities, Train);

impl<F: FnMut(&[Pairing]) -> Vec<GameRecord> + Send + 'static> Play for Playing<F> {
    fn kernel_name(&self) -> &'static str {
        "simulated"
    }

    fn abilities(&self) -> Abilities {
        self.1.clone()
    }

    fn play_batch(&mut self, pairings: &[Pairing], _: &AtomicBool) -> Option<Vec<GameRecord>> {
        Some(self.0(pairings))
    }

    fn train(&mut self, shard: &Shard, _: &AtomicBool) -> Result<Option<Bytes>, Malformed> {
        Ok(Some(self.2(shard)))
    }
}

/// Every ability but those for games with a start, rules or scores of their own.
pub fn plain_games() -> Abilities {
    Abilities::all().names().filter(|name| !name.starts_with("game:")).collect()
}

/// Plays as a real worker does.
pub fn honestly(pairings: &[Pairing]) -> Vec<GameRecord> {
    Engine::new(Kernel::best()).play_batch(pairings, &AtomicBool::new(false)).unwrap()
}

/// Trains as a real worker does.
pub fn trained_honestly(shard: &Shard) -> Bytes {
    shard.train(Kernel::best(), &AtomicBool::new(false)).unwrap().unwrap()
}

/// The real worker, with another way of playing a batch. It stops when it is dropped.
pub struct InProcessWorker {
    task: JoinHandle<Result<(), WorkerError>>,
    _stop: DropGuard,
}

impl InProcessWorker {
    pub fn start(url: &str, name: &str, play: impl FnMut(&[Pairing]) -> Vec<GameRecord> + Send + 'static) -> Self {
        Self::with_abilities(url, name, Abilities::all(), play)
    }

    pub fn with_abilities(
        url: &str,
        name: &str,
        abilities: Abilities,
        play: impl FnMut(&[Pairing]) -> Vec<GameRecord> + Send + 'static,
    ) -> Self {
        Self::spawn(url, name, Playing(play, abilities, Box::new(trained_honestly)))
    }

    /// A worker that also has another way of training.
    pub fn training(
        url: &str,
        name: &str,
        play: impl FnMut(&[Pairing]) -> Vec<GameRecord> + Send + 'static,
        train: impl FnMut(&Shard) -> Bytes + Send + 'static,
    ) -> Self {
        Self::spawn(url, name, Playing(play, Abilities::all(), Box::new(train)))
    }

    fn spawn(url: &str, name: &str, engine: impl Play) -> Self {
        let options = Options::new(vec![url.into()], name.into());
        let stop = CancellationToken::new();
        Self {
            task: RUNTIME.spawn(blondie_worker::work(options, vec![engine], stop.clone())),
            _stop: stop.drop_guard(),
        }
    }

    /// A worker called `snail`, which takes a hundred times the 2.5 ms of a game on an ordinary core.
    pub fn snail(url: &str) -> Self {
        Self::start(url, "snail", |pairings| {
            std::thread::sleep(Duration::from_millis(250) * pairings.len() as u32);
            honestly(pairings)
        })
    }

    /// Why the coordinator sent this worker away for good.
    pub fn refusal(self) -> String {
        super::until("the worker is refused", || self.task.is_finished());
        RUNTIME.block_on(self.task).unwrap().unwrap_err().to_string()
    }
}

/// A bare stream, on which a test says what it likes. Dropping it is a death.
pub struct ScriptedWorker {
    outbound: UnboundedSender<wire::FromWorker>,
    inbound: Streaming<wire::ToWorker>,
    batches: VecDeque<wire::Batch>,
    /// Each shard of training with its batch.
    shards: VecDeque<(u64, Shard)>,
    receiver: ShardReceiver,
}

impl ScriptedWorker {
    pub fn hello(name: &str) -> wire::Hello {
        let abilities = plain_games().names().map(String::from).collect();
        wire::Hello {
            name: name.into(),
            engine_version: ENGINE_VERSION,
            kernel: "scripted".into(),
            threads: 1,
            abilities,
        }
    }

    pub fn connect(url: &str, hello: wire::Hello) -> Result<Self, Status> {
        let (outbound, queued) = unbounded_channel();
        outbound.send(Message::Hello(hello).into()).unwrap();
        let call = async {
            CoordinatorClient::connect(url.to_owned()).await.unwrap().work(UnboundedReceiverStream::new(queued)).await
        };
        Ok(Self {
            outbound,
            inbound: RUNTIME.block_on(call)?.into_inner(),
            batches: VecDeque::new(),
            shards: VecDeque::new(),
            receiver: ShardReceiver::default(),
        })
    }

    pub fn send(&self, message: Message) {
        self.outbound.send(message.into()).unwrap();
    }

    /// Keeps a batch or a shard for later, and gives any genomes. `None` after `patience`.
    fn receive(&mut self, patience: Duration) -> Option<Result<Vec<Vec<u8>>, Status>> {
        let received = RUNTIME.block_on(async { tokio::time::timeout(patience, self.inbound.message()).await }).ok()?;
        Some(received.map(|message| match message.unwrap().message.unwrap() {
            to_worker::Message::Genomes(genomes) => genomes.genomes.into_iter().map(Vec::from).collect(),
            to_worker::Message::Cancel(_) => Vec::new(),
            to_worker::Message::Chunk(chunk) => {
                self.receiver.add(&chunk).unwrap();
                Vec::new()
            }
            to_worker::Message::Piece(end) => {
                self.shards.push_back((end.batch, self.receiver.finish(end)));
                Vec::new()
            }
            to_worker::Message::Batch(batch) => {
                self.batches.push_back(batch);
                Vec::new()
            }
        }))
    }

    fn fetch(&mut self, batch: u64, wanted: &[GenomeHash]) -> HashMap<GenomeHash, Genome> {
        let hashes = wanted.iter().map(|hash| hash.0.into()).collect();
        self.send(Message::GenomeRequest(wire::GenomeRequest { batch, hashes }));
        let mut sent = Vec::new();
        while sent.len() < wanted.len() {
            sent.extend(self.receive(Duration::from_secs(60)).unwrap().unwrap());
        }
        sent.into_iter().map(|bytes| Genome::from_bytes(bytes).unwrap()).map(|genome| (genome.hash(), genome)).collect()
    }

    /// The next batch with its pairings, unless none comes within `patience`.
    pub fn batch_within(&mut self, patience: Duration) -> Option<(wire::Batch, Vec<Pairing>)> {
        while self.batches.is_empty() {
            self.receive(patience)?.unwrap();
        }
        let batch = self.batches.pop_front().unwrap();
        let pairings = batch.to_pairings(&self.fetch(batch.id, &Vec::from_iter(batch.hashes()))).unwrap();
        Some((batch, pairings))
    }

    /// The next shard of training with its batch, unless none comes within `patience`.
    pub fn shard_within(&mut self, patience: Duration) -> Option<(u64, Shard)> {
        while self.shards.is_empty() {
            self.receive(patience)?.unwrap();
        }
        let (batch, shard) = self.shards.pop_front().unwrap();
        let genome = shard.wanted_genome().and_then(|hash| self.fetch(batch, &[hash]).remove(&hash));
        Some((batch, Shard { genome, ..shard }))
    }

    pub fn batch(&mut self) -> (wire::Batch, Vec<Pairing>) {
        self.batch_within(Duration::from_secs(60)).unwrap()
    }

    /// The status with which the coordinator ends the stream.
    pub fn dismissal(mut self) -> Status {
        std::iter::repeat_with(|| self.receive(Duration::from_secs(60)).unwrap()).find_map(Result::err).unwrap()
    }
}
