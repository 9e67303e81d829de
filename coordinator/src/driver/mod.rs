//! Drives one run: plans a round, waits for its games, and learns from them, until the run ends.
//!
//! A driver has a thread of its own, so that a slow method holds up nothing else. Starting and resuming are the same:
//! it goes back to a checkpoint, takes every game that is stored, and asks for the rest.

mod checkpoints;
mod handle;
mod referee;
mod rounds;

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use blondie_engine::{ENGINE_VERSION, Engine, Kernel, RunModel};
use blondie_methods::{Curve, Evolution, Generation, Match, Round, Stop, Subject};
use blondie_runs::{Replay, check_digest, complete};
use blondie_store::{Database, Journal, Lack, Progress, Purpose, Run, RunState, RunWrites, StoreError, lock};
use cpu_time::ThreadTime;

use crate::jobs::{Jobs, Product};
use crate::metrics::Metrics;
use crate::scheduler::{Event, QueueId, RoundId, Scheduler};
use checkpoints::Checkpoint;

pub(crate) use handle::DriverHandle;

/// How often a run that waits for input looks for it, in case it has come through another coordinator.
const INPUT_EVERY: Duration = Duration::from_millis(50);
/// After so long without input, a driver gives up its thread until some comes.
const REST_AFTER: Duration = Duration::from_secs(1);

/// What the drivers of one term share.
pub(crate) struct Shared {
    pub scheduler: Arc<Mutex<Scheduler>>,
    pub journal: Journal,
    /// A second connection, for reading while the first commits.
    pub reader: Mutex<Database>,
    /// Where a driver reports that the database failed it, which ends the term.
    pub failures: tokio::sync::mpsc::UnboundedSender<StoreError>,
    pub runtime: tokio::runtime::Handle,
    pub kernel: Kernel,
    pub metrics: Metrics,
}

/// Why a driver stops before its run is done.
enum Halt {
    Cancelled,
    /// The run has waited long for input, and has nothing else to do.
    Resting,
    Failed(String),
    /// The user's model has raised an error. The script that waits for the run gets that error, and may go on.
    ModelFailed(String),
    Store(StoreError),
}

impl From<StoreError> for Halt {
    fn from(error: StoreError) -> Self {
        if error.is_passing() { Self::Store(error) } else { Self::Failed(error.to_string()) }
    }
}

/// A round with results still to come in.
struct OpenRound {
    jobs: Arc<dyn Jobs>,
    /// The curve that the round measures, if it does.
    curve: Option<Curve>,
    products: Vec<Option<Product>>,
    missing: usize,
    /// What the round's jobs have taken so far.
    cpu_seconds: f64,
}

/// A run between two generations.
struct RunInProgress {
    replay: Replay,
    checkpoint: Checkpoint,
    stop: Stop,
}

struct Driver {
    shared: Arc<Shared>,
    queue: QueueId,
    events: mpsc::Receiver<Event>,
    cancel: Arc<AtomicBool>,
    /// The run as it was stored when the driver started.
    run: Run,
    progress: Progress,
    /// The latest generation whose curve games have been asked for.
    measured: u32,
    open: BTreeMap<RoundId, OpenRound>,
    /// The open rounds of the generations after the one that is being played, in order.
    ahead: VecDeque<(RoundId, Arc<Round>)>,
    /// No later generation had a game stored when the driver started.
    latest_played: u32,
    /// The latest mean payoffs by generation, for the rule that stops a run when they level off.
    curve: BTreeMap<u32, f64>,
    /// Whose payoffs are in `curve`.
    watched: Option<Subject>,
    referee: Option<Engine>,
    /// What the open generation's selection games and the method's own work have taken.
    cpu_seconds: f64,
    /// Where a driver that has rested goes on.
    rested: Option<RunInProgress>,
}

/// Why the games of a run's own rounds are played.
fn purpose_of(replay: &Replay) -> Purpose {
    if replay.planner.as_match().is_some() { Purpose::Match } else { Purpose::Selection }
}

impl Driver {
    fn new(shared: Arc<Shared>, run: Run) -> Self {
        let (sender, events) = mpsc::channel();
        let queue = lock(&shared.scheduler).open_queue(sender);
        Self {
            shared,
            queue,
            events,
            cancel: Arc::default(),
            progress: run.progress,
            measured: run.progress.settled,
            run,
            open: BTreeMap::new(),
            ahead: VecDeque::new(),
            latest_played: 0,
            curve: BTreeMap::new(),
            watched: None,
            referee: None,
            cpu_seconds: 0.0,
            rested: None,
        }
    }

    /// Drives the run to its end. A driver that rests before that gives itself back, to be run again.
    fn run(mut self) -> Option<Self> {
        let drive = || {
            let mut state = self.rested.take().map_or_else(|| self.resume(), Ok)?;
            let ended = self.drive(&mut state);
            self.rested = Some(state);
            ended
        };
        let driven = std::panic::catch_unwind(std::panic::AssertUnwindSafe(drive));
        let panicked = |_| Err(Halt::Failed("the coordinator panicked; its log has the cause".into()));
        let run = self.run.name();
        let (state, reason) = match driven.unwrap_or_else(panicked) {
            Ok(reason) => {
                tracing::info!(%run, "the run is done: {reason}");
                (RunState::Done, reason)
            }
            Err(Halt::ModelFailed(reason)) => {
                tracing::info!(%run, "the run has failed: {reason}");
                (RunState::Failed, reason)
            }
            Err(Halt::Failed(reason)) => {
                tracing::error!(%run, "the run has failed: {reason}");
                (RunState::Failed, reason)
            }
            Err(Halt::Store(error)) => {
                let _ = self.shared.failures.send(error);
                return None;
            }
            Err(Halt::Cancelled) => return None,
            Err(Halt::Resting) => return Some(self),
        };
        self.write(|writes| writes.ending = Some((state, reason)));
        None
    }

    fn read<T>(&self, read: impl AsyncFnOnce(&mut Database) -> Result<T, StoreError>) -> Result<T, Halt> {
        let mut database = lock(&self.shared.reader);
        if self.cancel.load(Ordering::SeqCst) {
            return Err(Halt::Cancelled);
        }
        Ok(self.shared.runtime.block_on(read(&mut database))?)
    }

    fn write(&self, add: impl FnOnce(&mut RunWrites)) {
        self.shared.journal.write(&self.cancel, &self.run, self.progress, add);
    }

    /// Takes the run to its latest stored generation.
    fn resume(&mut self) -> Result<RunInProgress, Halt> {
        tracing::info!(run = %self.run.name(), generation = self.progress.generations + 1, "serving a run");
        let config = self.run.config()?;
        let stop = config.stop();
        let stored = self.run.progress;
        // A generation is played by one engine, so what another left unfinished is played again.
        if self.run.engine_version != ENGINE_VERSION {
            self.write(|writes| writes.discard_games_after = Some(stored.generations));
            self.latest_played = stored.generations;
        } else {
            self.latest_played = self.read(async |database| database.latest_played(&self.run).await)?;
        }
        self.set_lack(None);
        self.watched = config.main_curve().filter(|_| stop.plateau > 0);
        if let Some(subject) = self.watched {
            let points = self.read(async |database| database.curve(&self.run, subject, 1).await)?;
            self.curve = points.into_iter().map(|point| (point.generation, point.mean_payoff)).collect();
        }
        let mut replay = self.read(async |database| Replay::open(database, &self.run, stored.settled).await)?;
        let checkpoint = Checkpoint::after(&replay, 0);
        self.name_model(&replay);
        while replay.generations() < stored.generations {
            self.replay_round(&mut replay)?;
        }
        self.cpu_seconds = 0.0;
        Ok(RunInProgress { replay, checkpoint, stop: stop.clone() })
    }

    /// Gives the reason why the run is done.
    fn drive(&mut self, RunInProgress { replay, checkpoint, stop }: &mut RunInProgress) -> Result<String, Halt> {
        let mut began = Instant::now();
        let reason = loop {
            let conclusion = replay.planner.as_match().and_then(Match::conclusion);
            if let Some(reason) = conclusion.or(self.reason_to_stop(stop, replay.generations())?) {
                break reason;
            }
            began += self.wait_for_input(replay)?;
            let generation = self.play_generation(replay, stop)?;
            let seconds = std::mem::replace(&mut began, Instant::now()).elapsed().as_secs_f64();
            let generations = generation.number;
            let games = replay.planner.history().games;
            self.progress.generations = generations;
            self.progress.games = games;
            self.progress.seconds += seconds;
            let state = checkpoint.is_due(&generation, games).then(|| replay.planner.checkpoint());
            if let Some(state) = &state {
                *checkpoint = Checkpoint::after(replay, state.len());
            }
            let report = self.timed(|| replay.planner.as_match().and_then(Match::report));
            let cpu_seconds = std::mem::take(&mut self.cpu_seconds);
            self.write(|writes| {
                writes.generation(&generation, seconds, cpu_seconds);
                report.iter().for_each(|report| writes.report(generations, report));
                state.into_iter().for_each(|state| writes.checkpoint(generations, state));
            });
            self.shared.metrics.generations.inc();
            self.open_curves(generation)?;
        };
        self.ahead.drain(..).for_each(|(id, _)| _ = self.open.remove(&id));
        if let Some(evolution) = replay.planner.as_evolution()
            && let Some(round) = evolution.closing_round()
        {
            let (id, round) = self.open_games(round, Purpose::Closing, None)?;
            let records = self.finish_round(id, Product::into_record)?;
            self.write(|writes| writes.closing_round(round.generation, &evolution.close(&records)));
        }
        lock(&self.shared.scheduler).finish(self.queue, Instant::now());
        while !self.open.is_empty() {
            self.take_event()?;
        }
        Ok(reason)
    }

    /// Goes through one round of a generation that is already stored.
    fn replay_round(&mut self, replay: &mut Replay) -> Result<(), Halt> {
        self.read(async |database| replay.require_input(database, &self.run).await)?;
        self.name_model(replay);
        let round = replay.planner.plan();
        let records = self.read(async |database| database.records(&self.run, &round).await)?;
        let Some(generation) = self.learn(replay, &round, &complete(&round, records)?, None)? else { return Ok(()) };
        let (stored, _) = self.read(async |database| database.digest(&self.run, generation.number).await)?;
        check_digest(&self.run, &generation, &stored)?;
        if generation.number > self.run.progress.settled {
            self.open_curves(generation)?;
        }
        Ok(())
    }

    /// Tells the scheduler which model the run's latest input is for.
    fn name_model(&self, replay: &Replay) {
        let model = RunModel { run: self.run.name().to_string(), fingerprint: replay.fingerprint().cloned() };
        lock(&self.shared.scheduler).set_model(self.queue, model);
    }

    fn set_lack(&mut self, lack: Option<Lack>) {
        if std::mem::replace(&mut self.progress.lack, lack) != lack {
            self.write(|_| {});
        }
    }

    /// Returns when the method can plan, with the time that it has waited. Curves are still taken in meanwhile.
    fn wait_for_input(&mut self, replay: &mut Replay) -> Result<Duration, Halt> {
        let began = Instant::now();
        while replay.waits_for_input() {
            let is_ready = self.read(async |database| replay.feed(database, &self.run).await)?;
            self.set_lack((!is_ready).then_some(Lack::Input));
            if is_ready {
                self.name_model(replay);
            } else if began.elapsed() >= REST_AFTER && self.open.is_empty() {
                return Err(Halt::Resting);
            } else {
                self.take_event_within(INPUT_EVERY)?;
            }
        }
        Ok(began.elapsed())
    }

    /// Asks for the rounds of later generations that the method can tell already.
    fn plan_ahead(&mut self, replay: &Replay, stop: &Stop) -> Result<(), Halt> {
        let first = replay.generations() + 2 + self.ahead.len() as u32;
        for generation in first..=stop.generations.min(replay.last_of_phase()) {
            let Some(round) = self.timed(|| replay.planner.plan_ahead(generation)) else { break };
            let opened = self.open_games(round, purpose_of(replay), None)?;
            self.ahead.push_back(opened);
        }
        Ok(())
    }

    fn play_generation(&mut self, replay: &mut Replay, stop: &Stop) -> Result<Generation, Halt> {
        let helper_time =
            |replay: &Replay| replay.planner.as_evolution().map_or(Duration::ZERO, Evolution::helper_time);
        loop {
            self.shared.journal.wait_for_room(&self.cancel, self.run.id);
            let helped = helper_time(replay);
            let (id, round) = match self.ahead.pop_front() {
                Some(opened) => opened,
                None => {
                    let round = self.timed(|| replay.planner.plan());
                    self.open_games(round, purpose_of(replay), None)?
                }
            };
            // If the games are all in, any training goes out first, so that it does not wait behind later games.
            if self.open[&id].missing > 0 {
                self.plan_ahead(replay, stop)?;
            }
            let records = self.finish_round(id, Product::into_record)?;
            let generation = self.learn(replay, &round, &records, Some(stop))?;
            self.cpu_seconds += helper_time(replay).saturating_sub(helped).as_secs_f64();
            if let Some(generation) = generation {
                return Ok(generation);
            }
        }
    }

    fn timed<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let began = ThreadTime::now();
        let result = work();
        self.cpu_seconds += began.elapsed().as_secs_f64();
        result
    }

    fn reason_to_stop(&mut self, stop: &Stop, generations: u32) -> Result<Option<String>, Halt> {
        let horizon = generations.saturating_sub(Stop::CURVE_LAG);
        while stop.plateau > 0 && self.progress.settled < horizon {
            self.take_event()?;
        }
        let mut curve: Vec<f64> =
            self.curve.range(..=horizon).rev().take(2 * stop.plateau).map(|(_, payoff)| *payoff).collect();
        curve.reverse();
        while self.curve.len() > 2 * stop.plateau + 2 * Stop::CURVE_LAG as usize
            && self.curve.keys().next() < Some(&horizon)
        {
            self.curve.pop_first();
        }
        Ok(stop.reason(generations, self.progress.games, self.progress.seconds, &curve))
    }
}
