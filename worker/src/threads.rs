//! The threads that play batches.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use blondie_draughts::GameRecord;
use blondie_engine::{Abilities, Engine, Pairing};
use blondie_proto::wire;
use blondie_proto::wire::from_worker::Message;
use cpu_time::ThreadTime;
use tokio::sync::mpsc::UnboundedSender;

/// What a worker's thread plays its games on: an [`Engine`], or a stand-in for tests and benchmarks.
pub trait Play: Send + 'static {
    /// The name of the kernel, for the record.
    fn kernel_name(&self) -> &'static str;

    /// What it can play. The coordinator gives it no other games.
    fn abilities(&self) -> Abilities {
        Abilities::all()
    }

    /// A record for each pairing, in order. It may give `None` once `abandoned` is set.
    fn play_batch(&mut self, pairings: &[Pairing], abandoned: &AtomicBool) -> Option<Vec<GameRecord>>;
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
}

/// A batch with all its genomes, and the session that wants the results.
pub(crate) struct Job {
    pub batch: u64,
    pub pairings: Vec<Pairing>,
    pub announce: bool,
    pub abandoned: Arc<AtomicBool>,
    pub reply: UnboundedSender<wire::FromWorker>,
}

/// The threads end once this is dropped and their batches are done. Nobody waits for that.
pub(crate) struct Threads {
    jobs: mpsc::Sender<Job>,
    pub count: u32,
    pub abilities: Abilities,
    pub kernel: &'static str,
}

impl Threads {
    pub fn start<P: Play>(engines: Vec<P>) -> std::io::Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let threads = Self {
            jobs,
            count: engines.len() as u32,
            abilities: engines.first().map(P::abilities).unwrap_or_default(),
            kernel: engines.first().map_or("", P::kernel_name),
        };
        let queue = Arc::new(Mutex::new(queue));
        for mut engine in engines {
            let queue = Arc::clone(&queue);
            let next_job = move || queue.lock().ok()?.recv().ok();
            let thread = std::thread::Builder::new().name("player".into());
            thread.spawn(move || std::iter::from_fn(next_job).for_each(|job| play(&mut engine, job)))?;
        }
        Ok(threads)
    }

    pub fn hand(&self, job: Job) {
        // The threads outlive `self`, so the queue is open.
        let _ = self.jobs.send(job);
    }
}

fn play(engine: &mut impl Play, Job { batch, pairings, announce, abandoned, reply }: Job) {
    if announce {
        let _ = reply.send(Message::Started(wire::Started { batch }).into());
        // The announcement has to be on the wire before the game can kill this process.
        std::thread::sleep(Duration::from_millis(5));
    }
    let began = Instant::now();
    let cpu = ThreadTime::now();
    // An engine sets itself up afresh for each game and move, so a panic leaves nothing that could change a later one.
    let message = match catch_unwind(AssertUnwindSafe(|| engine.play_batch(&pairings, &abandoned))) {
        Ok(Some(records)) => {
            let _ = reply
                .send(Message::Spent(wire::Spent { batch, microseconds: cpu.elapsed().as_micros() as u64 }).into());
            Message::Results(wire::Results::from_records(batch, records, began.elapsed()))
        }
        Ok(None) => Message::Abandoned(wire::Abandoned { batch }),
        Err(payload) => {
            let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
            Message::Panic(wire::Panic { batch, reason: text.unwrap_or("no message").into() })
        }
    };
    // If the session has ended, the coordinator has handed the batch on.
    let _ = reply.send(message.into());
}
