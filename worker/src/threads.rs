//! The threads that do batches of jobs.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use blondie_engine::Abilities;
use blondie_proto::wire;
use blondie_proto::wire::from_worker::Message;
use cpu_time::ThreadTime;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::watch;

use crate::jobs::Jobs;
use crate::play::{Play, Refusal};

/// A batch with all that it needs, and the session that wants the results.
pub(crate) struct Batch {
    pub id: u64,
    pub jobs: Jobs,
    pub announce: bool,
    pub abandoned: Arc<AtomicBool>,
    pub reply: UnboundedSender<wire::FromWorker>,
}

/// The threads end once this value is dropped and their batches are done. Nobody waits for that.
pub(crate) struct Threads {
    waiting: Arc<Mutex<VecDeque<Batch>>>,
    /// Wakes one thread for each batch.
    wake: mpsc::Sender<()>,
    /// How many batches are waiting or being done.
    unfinished: watch::Sender<usize>,
    pub count: u32,
    pub abilities: Abilities,
    pub kernel: &'static str,
}

impl Threads {
    pub fn start(engines: Vec<Box<dyn Play>>) -> std::io::Result<Self> {
        let (wake, wakings) = mpsc::channel();
        let threads = Self {
            waiting: Arc::default(),
            wake,
            unfinished: watch::Sender::new(0),
            count: engines.len() as u32,
            abilities: engines.first().map(|engine| engine.abilities()).unwrap_or_default(),
            kernel: engines.first().map_or("", |engine| engine.kernel_name()),
        };
        let wakings = Arc::new(Mutex::new(wakings));
        for mut engine in engines {
            let wakings = Arc::clone(&wakings);
            let waiting = Arc::clone(&threads.waiting);
            let next_batch = move || {
                wakings.lock().ok()?.recv().ok()?;
                waiting.lock().ok()?.pop_front()
            };
            let thread = std::thread::Builder::new().name("player".into());
            let unfinished = threads.unfinished.clone();
            thread.spawn(move || {
                while let Some(batch) = next_batch() {
                    answer(&mut *engine, batch);
                    unfinished.send_modify(|count| *count -= 1);
                }
            })?;
        }
        Ok(threads)
    }

    /// Ends once the threads have had nothing to do for so long.
    pub fn idle_for(&self, limit: Duration) -> impl Future<Output = ()> + use<> {
        let mut unfinished = self.unfinished.subscribe();
        async move {
            while unfinished.wait_for(|&count| count == 0).await.is_ok()
                && let Ok(Ok(())) = tokio::time::timeout(limit, unfinished.changed()).await
            {}
        }
    }

    /// Queues a batch. An urgent one goes before all that are not.
    pub fn queue(&self, batch: Batch) {
        let Ok(mut waiting) = self.waiting.lock() else { return };
        let is_urgent = |batch: &Batch| batch.jobs.are_urgent();
        let place = if is_urgent(&batch) { waiting.partition_point(is_urgent) } else { waiting.len() };
        waiting.insert(place, batch);
        self.unfinished.send_modify(|count| *count += 1);
        // The threads outlive `self`, so they receive this.
        let _ = self.wake.send(());
    }
}

fn answer(engine: &mut dyn Play, Batch { id: batch, jobs, announce, abandoned, reply }: Batch) {
    if announce {
        let _ = reply.send(Message::Started(wire::Started { batch }).into());
        // The announcement has to be on the wire before the job can kill this process.
        std::thread::sleep(Duration::from_millis(5));
    }
    let cpu = ThreadTime::now();
    // An engine sets itself up afresh for each game and move, so a panic leaves nothing that could change a later one.
    let done = catch_unwind(AssertUnwindSafe(|| jobs.run(engine, batch, &abandoned))).unwrap_or_else(|payload| {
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
