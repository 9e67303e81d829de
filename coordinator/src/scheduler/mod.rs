//! Decides which worker does which jobs. It knows neither methods nor kinds of job, and does no I/O: callers bring the time.
//!
//! A lease is only a hint. A job gives the same result wherever it is done, so a late one is simply offered to
//! another worker too.

mod audits;
mod dispatch;
mod failures;
mod fresh;
mod hedging;
mod ids;
mod pace;
mod round;
mod shares;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use blondie_engine::{Abilities, Random, RunModel};
use blondie_store::{Activity, WorkerCounts, WorkerId, WorkerInfo};
use tokio::sync::mpsc::UnboundedSender;

use crate::jobs::{Batch, Claim, Jobs, Priority, Product};
use crate::metrics::Metrics;
use fresh::WorkerGenomes;
use pace::Pace;
use round::{CRASHES_TO_FAIL, Fault, ScheduledRound};

pub(crate) use ids::{LeaseId, QueueId, RoundId, StreamId};
pub(crate) use round::Comparison;

/// What the scheduler tells a worker's stream.
#[derive(Debug)]
pub(crate) enum Order {
    Batch(Batch),
    Cancel(LeaseId),
    Dismiss(String),
}

/// What the scheduler tells a run's driver.
#[derive(Debug)]
pub(crate) enum Event {
    Decided(RoundId, Vec<(usize, Comparison)>),
    /// From now on one of the run's rounds lacks this, although there are workers; or else no round lacks anything.
    Short(Option<Shortage>),
    /// A round in the background will not be finished, for this reason.
    GivenUp(RoundId, String),
    Failed(Fault),
    /// The run has been given input.
    Input,
}

/// What keeps a round from being finished.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Shortage {
    /// No worker can do jobs with these needs.
    Worker(Abilities),
    /// Only one worker can do the round's jobs, and the coordinator lacks the tables to audit them.
    Auditor,
}

/// What a worker says that a batch took.
#[derive(Clone, Copy)]
pub(crate) struct Elapsed {
    pub wall: Duration,
    pub cpu: Duration,
}

struct Lease {
    id: LeaseId,
    queue: QueueId,
    round: RoundId,
    priority: Priority,
    jobs: Vec<usize>,
    /// What the jobs add to the games that the worker has played.
    games: u64,
    issued: Instant,
    alone: bool,
    /// Whether the worker was too new or too slow to wait for.
    hedged: bool,
    started: bool,
    overdue: bool,
    /// When the lease was first seen among those that its worker has a thread for.
    in_play_since: Option<Instant>,
    /// The limit that the lease's run has on threads for such jobs. Such a lease takes a thread for a long time.
    limit: Option<usize>,
    called_off: bool,
}

struct Connected {
    worker: Arc<WorkerInfo>,
    abilities: Abilities,
    orders: UnboundedSender<Order>,
    leases: Vec<Lease>,
    paces: HashMap<(QueueId, Priority), Pace>,
    genomes: HashMap<QueueId, WorkerGenomes>,
}

impl Connected {
    /// The seconds that the worker takes for one of a run's jobs, once it has shown that.
    fn pace(&self, queue: QueueId, priority: Priority) -> Option<f64> {
        self.paces.get(&(queue, priority))?.0
    }

    /// A long job that is late says nothing of the worker's other threads.
    fn is_stalled(&self) -> bool {
        self.leases.iter().any(|lease| lease.overdue && lease.limit.is_none())
    }

    /// Whether the worker can take more jobs soon.
    fn answers(&self) -> bool {
        !self.is_stalled() && self.free_threads() > 0
    }
}

/// How long a run's jobs of one priority take, and what follows from that.
#[derive(Default)]
struct Timing {
    pace: Pace,
    /// The most seconds that one of the leases has been in play.
    longest_in_play: Option<f64>,
    /// The threads that long jobs may have beside lighter runs.
    limit: Option<usize>,
    /// A worker whose jobs take more seconds than these is not waited for.
    slowest_trusted: Option<f64>,
}

/// One run's rounds.
struct Queue {
    events: mpsc::Sender<Event>,
    rounds: BTreeMap<RoundId, ScheduledRound>,
    /// A timing for each priority.
    timings: [Timing; Priority::ALL.len()],
    /// The generation of the run's latest round.
    generation: u32,
    /// Seconds of work leased so far.
    served: f64,
    /// What `served` was when the run's turn began. The run with the least goes next. A turn lasts a round, up to a limit:
    /// runs that took turns batch by batch would all end their rounds together, and leave the workers idle.
    turn: f64,
    /// What the run's driver was last told by [`Event::Short`].
    shortage: Option<Shortage>,
    /// Which model plays, if the run has one.
    model: Arc<RunModel>,
    /// When the run last had a round.
    last_at_work: Option<Instant>,
}

pub(crate) struct Scheduler {
    streams: BTreeMap<StreamId, Connected>,
    queues: BTreeMap<QueueId, Queue>,
    /// How many threads the workers of each set of abilities have.
    threads: BTreeMap<Abilities, usize>,
    /// What the coordinator can do itself.
    pub own_abilities: Abilities,
    shut_out: HashMap<WorkerId, String>,
    activity: Vec<Activity>,
    audit_share: f64,
    audits: Random,
    latest_id: u64,
    closed: bool,
    metrics: Metrics,
}

impl Scheduler {
    /// `secret` picks the audited jobs, so that a worker cannot tell which they are.
    pub fn new(audit_share: f64, secret: u64, shut_out: Vec<(WorkerId, String)>, metrics: Metrics) -> Self {
        Self {
            streams: BTreeMap::new(),
            queues: BTreeMap::new(),
            threads: BTreeMap::new(),
            own_abilities: Abilities::default(),
            shut_out: shut_out.into_iter().collect(),
            activity: Vec::new(),
            audit_share,
            audits: Random::new(secret, 0, "audits", 0),
            latest_id: 0,
            closed: false,
            metrics,
        }
    }

    fn next_id(&mut self) -> u64 {
        self.latest_id += 1;
        self.latest_id
    }

    fn rounds(&self) -> impl Iterator<Item = (&RoundId, &ScheduledRound)> {
        self.queues.values().flat_map(|queue| &queue.rounds)
    }

    /// Ends every stream and driver, and takes no more.
    pub fn close(&mut self) {
        self.closed = true;
        self.streams.clear();
        self.queues.clear();
        self.metrics.workers.set(0);
    }

    pub fn open_queue(&mut self, events: mpsc::Sender<Event>) -> QueueId {
        let id = QueueId(self.next_id());
        let queue = Queue {
            events,
            rounds: BTreeMap::new(),
            timings: Default::default(),
            generation: 0,
            served: 0.0,
            turn: 0.0,
            shortage: None,
            model: Arc::default(),
            last_at_work: None,
        };
        self.queues.insert(id, queue);
        id
    }

    /// Drops a run's rounds, and calls off the jobs that are being done for it.
    pub fn close_queue(&mut self, id: QueueId) {
        self.queues.remove(&id);
        for stream in self.streams.values_mut() {
            stream.genomes.remove(&id);
            stream.paces.retain(|(queue, _), _| *queue != id);
            for lease in stream.leases.iter().filter(|lease| lease.queue == id) {
                let _ = stream.orders.send(Order::Cancel(lease.id));
            }
        }
    }

    /// Says that a run has no later generation. Its background jobs then take their turn, and no longer wait for idle threads.
    pub fn finish(&mut self, id: QueueId, now: Instant) {
        self.queues.entry(id).and_modify(|queue| queue.generation = u32::MAX);
        self.dispatch(now);
    }

    /// Has a run's driver look for input now.
    pub fn announce_input(&self, run: &str) {
        let own = self.queues.values().filter(|queue| queue.model.run == run);
        own.for_each(|queue| drop(queue.events.send(Event::Input)));
    }

    /// Says which model plays a run's games from now on. The workers that have refused its open rounds are asked again.
    pub fn set_model(&mut self, id: QueueId, model: RunModel) {
        if let Some(queue) = self.queues.get_mut(&id) {
            queue.model = model.into();
            queue.rounds.values_mut().for_each(|round| round.refusals = Default::default());
        }
    }

    /// Asks for some jobs of a round.
    pub fn submit(&mut self, id: QueueId, jobs: Arc<dyn Jobs>, wanted: &[usize], now: Instant) -> RoundId {
        let round = RoundId(self.next_id());
        let others = self.queues.iter().filter(|(other, queue)| **other != id && !queue.rounds.is_empty());
        let least_served = others.map(|(_, queue)| queue.served).reduce(f64::min).unwrap_or(0.0);
        if let Some(queue) = self.queues.get_mut(&id).filter(|_| !wanted.is_empty()) {
            let wanted = wanted.iter().map(|&index| (index, self.audits.uniform() < self.audit_share));
            queue.generation = queue.generation.max(jobs.generation());
            queue.rounds.insert(round, ScheduledRound::new(jobs, wanted, &queue.model, &self.metrics));
            // A new run, or one that had little to do, has no claim to more than a moment's catching up.
            queue.served = queue.served.max(least_served - 1.0);
            queue.turn = queue.served;
            queue.last_at_work = Some(now);
            self.dispatch(now);
        }
        round
    }

    /// Takes on a worker, or says why it is shut out.
    pub fn join(
        &mut self,
        worker: Arc<WorkerInfo>,
        abilities: Abilities,
        orders: UnboundedSender<Order>,
        now: Instant,
    ) -> Result<StreamId, String> {
        if let Some(reason) = self.shut_out.get(&worker.id) {
            return Err(reason.clone());
        }
        let id = StreamId(self.next_id());
        if !self.closed {
            *self.threads.entry(abilities.clone()).or_default() += worker.threads as usize;
            let (leases, paces, genomes) = Default::default();
            self.streams.insert(id, Connected { worker, abilities, orders, leases, paces, genomes });
            self.metrics.workers.set(self.streams.len() as i64);
            self.dispatch(now);
        }
        Ok(id)
    }

    /// Frees the jobs of a worker whose stream has ended. It `died` if it said no goodbye.
    pub fn leave(&mut self, id: StreamId, died: bool, now: Instant) {
        let Some(stream) = self.streams.remove(&id) else { return };
        self.threads.entry(stream.abilities).and_modify(|threads| *threads -= stream.worker.threads as usize);
        self.threads.retain(|_, threads| *threads > 0);
        self.metrics.workers.set(self.streams.len() as i64);
        self.set_trusted_paces();
        for lease in stream.leases {
            let Some(round) = round_of(&mut self.queues, &lease) else { continue };
            self.metrics.returned_games.inc_by(lease.jobs.len() as u64);
            let alone = lease.alone && lease.started;
            let fatal = lease.jobs.iter().filter(|&&job| round.take_back(job, stream.worker.id, died, alone)).count();
            if fatal > 0 {
                let place = round.place_of(&lease.jobs);
                let sentence =
                    format!("{place}: {CRASHES_TO_FAIL} workers died while each played that game and no other");
                self.fail(lease.queue, Fault { is_of_the_model: false, sentence });
            }
        }
        self.dispatch(now);
    }

    /// Dismisses a worker, and refuses its name from now on.
    pub fn shut_out(&mut self, worker: WorkerId, reason: &str, now: Instant) {
        self.shut_out.insert(worker, reason.into());
        while let Some((&id, stream)) = self.streams.iter().find(|(_, stream)| stream.worker.id == worker) {
            let _ = stream.orders.send(Order::Dismiss(reason.into()));
            self.leave(id, false, now);
        }
    }

    pub fn started(&mut self, stream: StreamId, lease: LeaseId) {
        let leases = self.streams.get_mut(&stream).into_iter().flat_map(|stream| &mut stream.leases);
        leases.filter(|held| held.id == lease).for_each(|held| held.started = true);
    }

    fn end_lease(&mut self, stream: StreamId, lease: LeaseId) -> Option<(Arc<WorkerInfo>, Lease)> {
        let stream = self.streams.get_mut(&stream)?;
        let place = stream.leases.iter().position(|held| held.id == lease)?;
        Some((Arc::clone(&stream.worker), stream.leases.remove(place)))
    }

    /// Takes a checked product for each job of a lease.
    pub fn report(&mut self, stream: StreamId, lease: LeaseId, products: Vec<Product>, elapsed: Elapsed, now: Instant) {
        let Some((worker, lease)) = self.end_lease(stream, lease) else { return };
        // No batch can have taken longer than its lease, whatever the worker says.
        let jobs = products.len();
        let cpu = elapsed.cpu;
        let elapsed = elapsed.wall.min(now - lease.issued);
        let cpu_seconds = cpu.min(elapsed).as_secs_f64() / jobs as f64;
        self.activity.push(Activity::new(&worker, lease.games, elapsed.as_secs_f64()));
        if let Some(queue) = self.queues.get_mut(&lease.queue)
            && let Some(round) = queue.rounds.get_mut(&lease.round)
        {
            let decide = |(&job, product)| {
                Some((job, round.report(job, Claim { worker: Arc::clone(&worker), product, cpu_seconds })?))
            };
            let verdicts: Vec<_> = lease.jobs.iter().zip(products).filter_map(decide).collect();
            // A late batch of one worker says nothing of the others' pace.
            let usual = &mut queue.timing_mut(lease.priority).pace;
            if !(lease.overdue || lease.hedged) || usual.0.is_none() {
                usual.observe(jobs, elapsed);
            }
            queue.announce(lease.round, verdicts);
        }
        if let Some(stream) = self.streams.get_mut(&stream).filter(|_| self.queues.contains_key(&lease.queue)) {
            stream.paces.entry((lease.queue, lease.priority)).or_default().observe(jobs, elapsed);
        }
        self.dispatch_after_report(stream, now);
    }

    pub fn worker_counts(&self) -> WorkerCounts {
        let stalled = self.streams.values().filter(|stream| stream.is_stalled()).count();
        WorkerCounts { workers: self.streams.len() as u32, stalled: stalled as u32 }
    }

    /// What workers have played since the last call, and an entry for each that is answering.
    pub fn take_activity(&mut self) -> Vec<Activity> {
        let answering = self.streams.values().filter(|stream| !stream.is_stalled());
        let present = answering.map(|stream| Activity::new(&stream.worker, 0, 0.0));
        self.activity.drain(..).chain(present).collect()
    }
}

impl Queue {
    fn timing(&self, priority: Priority) -> &Timing {
        &self.timings[priority as usize]
    }

    fn timing_mut(&mut self, priority: Priority) -> &mut Timing {
        &mut self.timings[priority as usize]
    }

    /// Passes verdicts on to the driver, and drops the round once it has no undecided job.
    fn announce(&mut self, id: RoundId, verdicts: Vec<(usize, Comparison)>) {
        let Some(round) = self.rounds.get(&id).filter(|_| !verdicts.is_empty()) else { return };
        round.terms.accepted.inc_by(verdicts.len() as u64);
        round.terms.audited.inc_by(verdicts.iter().filter(|(job, _)| round.is_audited(*job)).count() as u64);
        if round.undecided == 0 {
            self.rounds.remove(&id);
        }
        // A driver that has gone is about to have its queue closed.
        let _ = self.events.send(Event::Decided(id, verdicts));
    }
}

/// The threads that can do jobs with these needs.
fn able_threads(threads: &BTreeMap<Abilities, usize>, needs: &Abilities) -> usize {
    threads.iter().filter(|(abilities, _)| abilities.cover(needs)).map(|(_, threads)| threads).sum()
}

fn round_of<'a>(queues: &'a mut BTreeMap<QueueId, Queue>, lease: &Lease) -> Option<&'a mut ScheduledRound> {
    queues.get_mut(&lease.queue)?.rounds.get_mut(&lease.round)
}
