//! A program's exchange with the coordinator about one run: it gives the candidates of each generation, and waits for their payoffs.

use std::sync::Arc;
use std::time::Duration;

use blondie_engine::{Architecture, Contestant, Fingerprint, Probes};
use blondie_methods::{Config, Entrant, Input, Opponents, Schedule};
use blondie_players::Participant;
use blondie_proto::{MAX_INPUT_BYTES, Token, wire};
use blondie_runs::check_for_workers;
use blondie_store::{Location, RunName};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::call::Caller;
use crate::client::{Client, Place};
use crate::failure::Failure;
use crate::layout::genome;
use crate::model::Judge;
use crate::networks::Networks;
use crate::player::Given;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Call {
    /// Each candidate's weights, as little-endian floats.
    weights: PyBackedBytes,
    kings: Vec<f32>,
    against: Option<Vec<Opponent>>,
    champion: Option<PyBackedBytes>,
    /// The king value of the champion, and of the opponents that are vectors.
    usual_king: f32,
    pairings: Option<Vec<[u32; 2]>>,
    games: u32,
    parents: Vec<[u64; 2]>,
    metrics: Vec<(String, f64)>,
}

#[derive(FromPyObject)]
enum Opponent {
    /// Weights for the run's own layers or model, as little-endian floats.
    Vector(PyBackedBytes),
    Player(Given),
}

/// What a generation has come to. [`wire::GenerationState`] has the meanings.
#[derive(IntoPyObject)]
pub struct Evaluated {
    generation: u32,
    payoffs: Vec<f64>,
    games: Vec<i32>,
    figures: Vec<u32>,
    first_individual: u64,
}

/// The run's model, and what it gave for the probes in the latest generation.
pub struct OwnModel {
    judge: Arc<Judge>,
    probes: Probes,
    accepted: Option<Fingerprint>,
}

impl OwnModel {
    pub fn new(judge: Arc<Judge>, architecture: &Architecture) -> Self {
        Self { judge, probes: Probes::new(architecture), accepted: None }
    }

    /// The coordinator would only say that a model has changed. If the model has begun to fail, its own exception says more.
    fn fingerprint(&self, caller: &Caller) -> Result<Fingerprint, Failure> {
        let trial = self.judge.try_on(&self.probes);
        let found = trial.fingerprint.clone();
        let new_error = self.accepted.as_ref().and_then(|known| trial.new_error(known));
        new_error.map_or(Ok(found), |error| Err(caller.raise(error)))
    }
}

pub struct Session {
    /// The request that has opened the run.
    pub opening: wire::OpenRun,
    pub config: Config,
    /// Where the names of other runs are looked up, unless the place is remote.
    pub location: Location,
    pub place: Place,
    pub model: Option<OwnModel>,
    pub token: Option<Token>,
    /// An interrupted call drops the client, so that no game is played here until the next.
    pub client: Option<Client>,
    /// The latest generation that this program has given.
    pub given: u32,
    /// The latest generation's input, until its results are in.
    pub unfinished: Option<Vec<u8>>,
    /// Whether the run has failed in the latest call. The next call opens it again.
    pub has_failed: bool,
}

impl Session {
    fn opponent(&self, client: &mut Client, given: Given, caller: &Caller) -> Result<Contestant, Failure> {
        let mut player = given.participant(caller)?;
        let remote = self.place.is_remote().then_some((client, Duration::MAX));
        let mut networks = Networks { location: &self.location, remote, caller };
        if let Participant::Named(name) = &mut player {
            name.spec = name.spec.with_edition(self.config.edition());
            let run = self.opening.run.parse::<RunName>()?;
            if self.model.is_some()
                && let Some(own) = networks.of_own_model(name, run.as_str())?
            {
                return Ok(own);
            }
        }
        let Entrant { label, contestant } = networks.entrant(player, self.config.variant())?;
        check_for_workers(&label, &contestant)?;
        Ok(contestant)
    }

    fn input(&self, client: &mut Client, call: Call, caller: &Caller) -> Result<Input, Failure> {
        let (layers, search) = self
            .config
            .architecture()
            .zip(self.config.search())
            .ok_or_else(|| Failure::value("a match takes no candidates"))?;
        let size = layers.weight_count();
        let genome = |what: String, king, bytes: &[u8]| {
            genome(layers, king, bytes).map_err(|error| Failure::Value(format!("{what}: {error}")))
        };
        let candidate = |(place, (bytes, &king))| genome(format!("candidate {place}"), king, bytes);
        let candidates =
            call.weights.chunks(4 * size).zip(&call.kings).enumerate().map(candidate).collect::<Result<_, _>>()?;
        let opponent = |(place, opponent)| match opponent {
            Opponent::Player(given) => self.opponent(client, given, caller),
            Opponent::Vector(bytes) => {
                Ok(Contestant::network(genome(format!("opponent {place}"), call.usual_king, &bytes)?, search))
            }
        };
        let opponents = match (call.against, call.pairings) {
            (Some(_), Some(_)) => return Err(Failure::value("give against= or pairings=, and not both")),
            (Some(given), None) => {
                Opponents::Fixed(given.into_iter().enumerate().map(opponent).collect::<Result<_, _>>()?)
            }
            (None, pairings) => pairings.map_or(Opponents::EachOther, Opponents::Listed),
        };
        Ok(Input {
            candidates,
            schedule: Some(Schedule { opponents, games: call.games }),
            champion: call.champion.map(|bytes| genome("the champion".into(), call.usual_king, &bytes)).transpose()?,
            parents: call.parents,
            metrics: call.metrics,
            fingerprint: self.model.as_ref().map(|model| model.fingerprint(caller)).transpose()?,
        })
    }

    /// Does some work with the client, after opening a run again that has failed.
    fn with_client<T>(
        &mut self,
        caller: &Caller,
        work: impl FnOnce(&mut Self, &mut Client) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut client = self.client.take().map_or_else(|| Client::start(&self.place, self.token.clone()), Ok)?;
        let done = self.recover(&mut client, caller).and_then(|()| work(self, &mut client));
        self.client = Some(client).filter(|client| !caller.stopping.is_cancelled() && !client.has_stopped());
        done
    }

    fn recover(&mut self, client: &mut Client, caller: &Caller) -> Result<(), Failure> {
        if self.has_failed {
            let opened =
                client.call((caller, Duration::MAX), &self.opening, async |stub, request| stub.open(request).await)?;
            if opened.generations < self.given {
                self.given = opened.generations;
                self.unfinished = None;
            }
            self.has_failed = false;
        }
        Ok(())
    }

    pub fn evaluate(&mut self, call: Call, caller: &Caller) -> Result<Evaluated, Failure> {
        let judge = self.model.as_ref().map(|model| Arc::clone(&model.judge));
        // An exception from before this call was in a curve's game, and has been logged.
        judge.iter().for_each(|judge| drop(judge.take_failure()));
        let evaluated = self.with_client(caller, |session, client| {
            let input = session.input(client, call, caller)?;
            let games = session.give(client, input, caller)?;
            session.wait(client, games, caller)
        });
        let exception = judge.filter(|_| self.has_failed).and_then(|judge| judge.take_failure());
        exception.map_or(evaluated, |error| Err(caller.raise(error)))
    }

    /// Gives the number of the generation's games.
    fn give(&mut self, client: &mut Client, input: Input, caller: &Caller) -> Result<usize, Failure> {
        let bytes = input.to_bytes();
        if bytes.len() > MAX_INPUT_BYTES {
            let most = MAX_INPUT_BYTES >> 20;
            return Err(Failure::Value(format!("a call takes at most {most} MiB; give these in several calls")));
        }
        // The same call again goes on with the generation that was interrupted. Any other comes after it.
        let is_again = self.unfinished.as_ref().is_some_and(|own| Input::is_same_generation(own, &bytes));
        let generation = self.given + u32::from(!is_again);
        let given = wire::GivenInput { run: self.opening.run.clone(), generation, input: bytes };
        client.call((caller, Duration::MAX), &given, async |stub, request| stub.give(request).await)?;
        self.given = given.generation;
        self.unfinished = Some(given.input);
        if let Some(model) = &mut self.model {
            model.accepted = input.fingerprint;
        }
        Ok(input.schedule.map_or(0, |schedule| schedule.total_games(input.candidates.len())))
    }

    fn wait(&mut self, client: &mut Client, games: usize, caller: &Caller) -> Result<Evaluated, Failure> {
        let generation = self.given;
        let awaited = wire::AwaitedGeneration { run: self.opening.run.clone(), generation };
        loop {
            let state = client.call((caller, Duration::MAX), &awaited, async |stub, request| stub.wait(request).await);
            self.has_failed = state.is_err() && self.model.is_some() && !caller.stopping.is_cancelled();
            let state = state?;
            if !state.payoffs.is_empty() {
                self.unfinished = None;
                let wire::GenerationState { payoffs, games, figures, first_individual, .. } = state;
                return Ok(Evaluated { generation, payoffs, games, figures, first_individual });
            }
            let played = games.min(state.stored_games as usize);
            let line = format!("generation {generation}, {played} of {games} games");
            caller.show(played as f64 / games as f64, with_reason(line, &state.waiting));
        }
    }

    pub fn close(&mut self, caller: &Caller) -> Result<(), Failure> {
        let request = wire::CloseRun { run: self.opening.run.clone() };
        let closed = self.with_client(caller, |session, client| {
            loop {
                let closed =
                    client.call((caller, Duration::MAX), &request, async |stub, request| stub.close(request).await)?;
                // A coordinator elsewhere finishes the curves by itself.
                if !closed.is_playing || session.place.is_remote() {
                    return Ok(());
                }
                caller.show(1.0, with_reason("finishing the curves".into(), &closed.waiting));
                std::thread::sleep(Duration::from_millis(20));
            }
        });
        self.client = None;
        closed
    }
}

fn with_reason(line: String, waiting: &str) -> String {
    if waiting.is_empty() { line } else { format!("{line}, waiting: {waiting}") }
}
