//! The threads that play batches of games, and do pieces of training.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use blondie_draughts::GameRecord;
use blondie_engine::{Abilities, Engine, Pairing};
use blondie_methods::{CheckpointError, Piece, RunModel};
use blondie_proto::wire;
use blondie_proto::wire::from_worker::Message;
use blondie_proto::wire::panic::Cause;
use bytes::Bytes;
use cpu_time::ThreadTime;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::watch;

/// What a worker's thread plays its games on: an [`Engine`], or a stand-in for tests and benchmarks.
pub trait Play: Send + 'static {
    /// The name of the kernel, for the record.
    fn kernel_name(&self) -> &'static str;

    /// What it can play. The coordinator gives it no other games.
    fn abilities(&self) -> Abilities {
        Abilities::all()
    }

    /// The names of the users' models that it has.
    fn models(&self) -> Vec<String> {
        Vec::new()
    }

    /// A record for each pairing, in order. It may give `None` once `abandoned` is set.
    fn play_batch(&mut self, pairings: &[Pairing], abandoned: &AtomicBool) -> Option<Vec<GameRecord>>;

    /// [`Self::play_batch`] for games in which a user's model plays.
    fn play_for_model(
        &mut self,
        _: &RunModel,
        _: &[Pairing],
        _: &AtomicBool,
    ) -> Result<Option<Vec<GameRecord>>, Refusal> {
        Err(Refusal { cause: Cause::OtherModel, reason: "it has no models".into() })
    }

    /// See [`Piece::train`].
    fn train(&mut self, piece: &Piece, abandoned: &AtomicBool) -> Result<Option<Bytes>, CheckpointError>;
}

/// Why a worker cannot do a batch.
pub struct Refusal {
    pub(crate) cause: Cause,
    pub(crate) reason: String,
}

impl Refusal {
    fn panic(reason: &str) -> Self {
        Self { cause: Cause::Unspecified, reason: reason.into() }
    }
}

impl Play for Engine {
    fn kernel_name(&self) -> &'static str {
        self.kernel().name()
    }

    /// Opponents are drawn with replacement, so some pairings come twice. Those are played once.
    fn play_batch(&mut self, pairings: &[Pairing], abandoned: &AtomicBool) -> Option<Vec<GameRecord>> {
        let mut records: Vec<GameRecord> = Vec::with_capacity(pairings.len());
        for (index, pairing) in pairings.iter().enumerate() {
            let twin = pairings[..index].iter().position(|earlier| earlier == pairing);
            records.push(twin.map(|twin| records[twin].clone()).or_else(|| self.play_unless(pairing, abandoned))?);
        }
        Some(records)
    }

    fn train(&mut self, piece: &Piece, abandoned: &AtomicBool) -> Result<Option<Bytes>, CheckpointError> {
        piece.train(self.kernel(), abandoned)
    }
}

pub(crate) enum Task {
    Play(Vec<Pairing>),
    PlayForModel(RunModel, Vec<Pairing>),
    Train(Piece),
}

/// A batch with all that it needs, and the session that wants the results.
pub(crate) struct Job {
    pub batch: u64,
    pub task: Task,
    pub announce: bool,
    pub abandoned: Arc<AtomicBool>,
    pub reply: UnboundedSender<wire::FromWorker>,
}

/// The threads end once this is dropped and their batches are done. Nobody waits for that.
pub(crate) struct Threads {
    waiting: Arc<Mutex<VecDeque<Job>>>,
    /// Wakes one thread for each job.
    bell: mpsc::Sender<()>,
    /// How many jobs are waiting or being done.
    unfinished: watch::Sender<usize>,
    pub count: u32,
    pub abilities: Abilities,
    pub models: Vec<String>,
    pub kernel: &'static str,
}

impl Threads {
    pub fn start<P: Play>(engines: Vec<P>) -> std::io::Result<Self> {
        let (bell, rings) = mpsc::channel();
        let threads = Self {
            waiting: Arc::default(),
            bell,
            unfinished: watch::Sender::new(0),
            count: engines.len() as u32,
            abilities: engines.first().map(P::abilities).unwrap_or_default(),
            models: engines.first().map(P::models).unwrap_or_default(),
            kernel: engines.first().map_or("", P::kernel_name),
        };
        let rings = Arc::new(Mutex::new(rings));
        for mut engine in engines {
            let rings = Arc::clone(&rings);
            let waiting = Arc::clone(&threads.waiting);
            let next_job = move || {
                rings.lock().ok()?.recv().ok()?;
                waiting.lock().ok()?.pop_front()
            };
            let thread = std::thread::Builder::new().name("player".into());
            let unfinished = threads.unfinished.clone();
            thread.spawn(move || {
                while let Some(job) = next_job() {
                    play(&mut engine, job);
                    unfinished.send_modify(|count| *count -= 1);
                }
            })?;
        }
        Ok(threads)
    }

    /// Ends once they have had nothing to do for so long.
    pub fn idle_for(&self, limit: Duration) -> impl Future<Output = ()> + use<> {
        let mut unfinished = self.unfinished.subscribe();
        async move {
            while unfinished.wait_for(|&count| count == 0).await.is_ok()
                && let Ok(Ok(())) = tokio::time::timeout(limit, unfinished.changed()).await
            {}
        }
    }

    /// Training goes before games, since its run cannot go on without it.
    pub fn hand(&self, job: Job) {
        let Ok(mut waiting) = self.waiting.lock() else { return };
        let is_training = |job: &Job| matches!(job.task, Task::Train(_));
        let place = if is_training(&job) { waiting.partition_point(is_training) } else { waiting.len() };
        waiting.insert(place, job);
        self.unfinished.send_modify(|count| *count += 1);
        // The threads outlive `self`, so they hear it.
        let _ = self.bell.send(());
    }
}

/// The messages with a task's results, unless it is abandoned.
fn results(
    engine: &mut impl Play,
    batch: u64,
    task: &Task,
    abandoned: &AtomicBool,
) -> Result<Option<Vec<Message>>, Refusal> {
    let began = Instant::now();
    let of_games = |records| vec![Message::Results(wire::Results::from_records(batch, records, began.elapsed()))];
    Ok(match task {
        Task::Play(pairings) => engine.play_batch(pairings, abandoned).map(of_games),
        Task::PlayForModel(model, pairings) => engine.play_for_model(model, pairings, abandoned)?.map(of_games),
        Task::Train(piece) => {
            let unreadable = |_| Refusal::panic("it cannot read that piece of training");
            engine.train(piece, abandoned).map_err(unreadable)?.map(|result| {
                let hash = piece.hash_with(&result).into();
                let trained = wire::Trained { batch, microseconds: began.elapsed().as_micros() as u64, hash };
                wire::Chunk::cut(batch, &result).map(Message::Chunk).chain([Message::Trained(trained)]).collect()
            })
        }
    })
}

fn play(engine: &mut impl Play, Job { batch, task, announce, abandoned, reply }: Job) {
    if announce {
        let _ = reply.send(Message::Started(wire::Started { batch }).into());
        // The announcement has to be on the wire before the game can kill this process.
        std::thread::sleep(Duration::from_millis(5));
    }
    let cpu = ThreadTime::now();
    // An engine sets itself up afresh for each game and move, so a panic leaves nothing that could change a later one.
    let done = catch_unwind(AssertUnwindSafe(|| results(engine, batch, &task, &abandoned))).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(Refusal::panic(text.unwrap_or("no message")))
    });
    let messages = match done {
        Ok(Some(results)) => {
            let spent = wire::Spent { batch, microseconds: cpu.elapsed().as_micros() as u64 };
            std::iter::once(Message::Spent(spent)).chain(results).collect()
        }
        Ok(None) => vec![Message::Abandoned(wire::Abandoned { batch })],
        Err(Refusal { cause, reason }) => vec![Message::Panic(wire::Panic { batch, reason, cause: cause.into() })],
    };
    // If the session has ended, the coordinator has handed the batch on.
    messages.into_iter().for_each(|message| _ = reply.send(message.into()));
}
