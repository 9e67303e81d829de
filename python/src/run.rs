//! What `blondie.Run` does: it gives a stored run its candidates, one generation a call.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use blondie_draughts::VariantName;
use blondie_engine::PlayerSpec;
use blondie_matches::Lineup;
use blondie_methods::{Config, Entrant, Input, Opponents, Schedule, Setting};
use blondie_proto::{MAX_INPUT_BYTES, Token, wire};
use blondie_runs::check_for_workers;
use blondie_store::{Location, lock};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::call::{Caller, block_on, call};
use crate::client::{Client, Place};
use crate::failure::Failure;
use crate::host;
use crate::layout::{Layout, genome, usual_king};
use crate::model::Judges;
use crate::player::{Given, Players};
use crate::stored::location;

/// How long a coordinator may take to answer for the first time. Later, it is waited for as long as it takes.
const FIRST_ANSWER: Duration = Duration::from_secs(5);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Opening {
    name: String,
    layout: Layout,
    /// The run's model with its name, if it has one.
    models: Vec<(String, Py<PyAny>)>,
    append: bool,
    workers: Option<usize>,
    coordinators: Vec<String>,
    token: Option<String>,
    tls_ca: Option<PathBuf>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Call {
    /// Each candidate's, as little-endian floats.
    weights: PyBackedBytes,
    kings: Vec<f32>,
    against: Option<Given>,
    pairings: Option<Vec<[u32; 2]>>,
    games: u32,
    parents: Vec<[u64; 2]>,
    metrics: Vec<(String, f64)>,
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

struct Session {
    name: String,
    config: Config,
    /// Where the names of other runs are looked up.
    location: Location,
    place: Place,
    judges: Arc<Judges>,
    token: Option<Token>,
    /// An interrupted call drops it, so that no game is played here until the next.
    client: Option<Client>,
    /// The latest generation that this program has given.
    given: u32,
    /// That generation's input, until its results are in.
    unfinished: Option<Vec<u8>>,
}

/// A stored run whose candidates come from Python.
#[pyclass(frozen)]
pub struct OutsideRun {
    session: Arc<Mutex<Session>>,
    /// The configuration, as JSON.
    #[pyo3(get)]
    config: String,
    #[pyo3(get)]
    size: usize,
    /// The most candidates in one call.
    #[pyo3(get)]
    most_candidates: usize,
    /// The king value of the network that it was modelled on, or else its preset's.
    #[pyo3(get)]
    king: f32,
    #[pyo3(get)]
    url: String,
    #[pyo3(get)]
    first_generation: u32,
}

impl Opening {
    fn place(&self, location: &Location, judges: &Arc<Judges>, caller: &Caller) -> Result<Place, Failure> {
        if self.coordinators.is_empty() {
            return Ok(Place::Local(location.clone(), self.workers, Arc::clone(judges)));
        }
        if self.workers.is_some() {
            caller.warn("workers= is ignored, since the coordinator's workers play the games");
        }
        Ok(Place::Remote(self.coordinators.clone(), host::authority(self.tls_ca.clone())?))
    }

    fn open(mut self, caller: &Caller) -> Result<OutsideRun, Failure> {
        let location = location(self.layout.database.clone())?;
        let (settings, pattern) = self.layout.settings(&location, caller)?;
        let judges = Judges::new(std::mem::take(&mut self.models));
        let place = self.place(&location, &judges, caller)?;
        let token = host::token(self.token)?;
        let mut client = Client::start(&place, token.clone())?;
        let settings = settings.iter().map(Setting::to_string).collect();
        let request = wire::OpenRun { run: self.name.clone(), settings };
        let opened = client.call((caller, FIRST_ANSWER), &request, async |stub, request| stub.open(request).await)?;
        opened.warnings.iter().for_each(|warning| caller.warn(warning));
        let config = Config::from_json(&opened.config)?;
        let given = if self.append { opened.generations } else { 0 };
        let size = config.architecture().map_or(1, |layers| layers.weight_count());
        Ok(OutsideRun {
            config: opened.config,
            size,
            most_candidates: Input::MAX_CANDIDATES.min(MAX_INPUT_BYTES / (2 * size)),
            king: usual_king(&config, pattern.as_ref())?,
            url: client.url().into(),
            first_generation: given + 1,
            session: Arc::new(Mutex::new(Session {
                name: self.name,
                config,
                location,
                place,
                judges,
                token,
                client: Some(client),
                given,
                unfinished: None,
            })),
        })
    }
}

impl Session {
    fn opponent(&self, given: Given, variant: VariantName, caller: &Caller) -> Result<Opponents, Failure> {
        let given = match given {
            Given::Named(name) => Given::Named(PlayerSpec::parse(&name)?.with_edition(self.config.edition())),
            given => given,
        };
        let players = Players::new([given], caller)?;
        let found = async { Ok(Lineup::of(&players.all, Some(variant), &self.location).await?) };
        let Entrant { label, contestant } = block_on(caller.until_stopped(found))?.entrants()[0].clone();
        check_for_workers(&label, &contestant).map_err(Failure::Value)?;
        Ok(Opponents::Fixed(contestant))
    }

    /// The input for a call, and the number of its games.
    fn input(&self, call: Call, caller: &Caller) -> Result<(Vec<u8>, usize), Failure> {
        let layers = self.config.architecture().ok_or_else(|| Failure::value("a match takes no candidates"))?;
        let count = call.kings.len();
        let size = layers.weight_count();
        let genome = |(place, (bytes, &king)): (usize, (&[u8], &f32))| {
            genome(layers, king, bytes).map_err(|error| Failure::Value(format!("candidate {place}: {error}")))
        };
        let candidates =
            call.weights.chunks(4 * size).zip(&call.kings).enumerate().map(genome).collect::<Result<_, _>>()?;
        let opponents = match (call.against, call.pairings) {
            (Some(_), Some(_)) => return Err(Failure::value("give against= or pairings=, and not both")),
            (Some(given), None) => self.opponent(given, layers.variant(), caller)?,
            (None, pairings) => pairings.map_or(Opponents::EachOther, Opponents::Listed),
        };
        let schedule = Schedule { opponents, games: call.games };
        let games = schedule.total_games(count);
        let input =
            Input { candidates, schedule: Some(schedule), parents: call.parents, metrics: call.metrics }.to_bytes();
        if input.len() > MAX_INPUT_BYTES {
            return Err(Failure::Value(format!(
                "a call takes at most {} MiB; give these in several calls",
                MAX_INPUT_BYTES >> 20
            )));
        }
        Ok((input, games))
    }

    fn client(&mut self) -> Result<Client, Failure> {
        self.client.take().map_or_else(|| Client::start(&self.place, self.token.clone()), Ok)
    }

    fn evaluate(&mut self, call: Call, caller: &Caller) -> Result<(u32, wire::GenerationState), Failure> {
        let (input, games) = self.input(call, caller)?;
        let mut client = self.client()?;
        let evaluated = self.give_and_wait(&mut client, input, games, caller);
        // A worker whose model has failed has stopped, so the next call starts them all again.
        let has_stopped = caller.stopping.is_cancelled() || evaluated.is_err() && self.unfinished.is_some();
        self.client = Some(client).filter(|_| !has_stopped);
        evaluated
    }

    fn give_and_wait(
        &mut self,
        client: &mut Client,
        input: Vec<u8>,
        games: usize,
        caller: &Caller,
    ) -> Result<(u32, wire::GenerationState), Failure> {
        let endless = (caller, Duration::MAX);
        // The same call again goes on with the generation that was interrupted. Any other comes after it.
        let generation =
            self.given + u32::from(!self.unfinished.as_ref().is_some_and(|own| Input::is_same_generation(own, &input)));
        let given = wire::GivenInput { run: self.name.clone(), generation, input };
        client.call(endless, &given, async |stub, request| stub.give(request).await)?;
        self.given = generation;
        self.unfinished = Some(given.input);
        let awaited = wire::AwaitedGeneration { run: given.run, generation };
        loop {
            let state = client.call(endless, &awaited, async |stub, request| stub.wait(request).await)?;
            if !state.payoffs.is_empty() {
                self.unfinished = None;
                return Ok((generation, state));
            }
            self.judges.raise(caller)?;
            let played = games.min(state.stored_games as usize);
            let line = format!("generation {generation}, {played} of {games} games");
            caller.show(played as f64 / games as f64, with_reason(line, &state.waiting));
        }
    }

    fn close(&mut self, caller: &Caller) -> Result<(), Failure> {
        let mut client = self.client()?;
        let request = wire::CloseRun { run: self.name.clone() };
        loop {
            let closed =
                client.call((caller, Duration::MAX), &request, async |stub, request| stub.close(request).await)?;
            // A coordinator elsewhere finishes the curves by itself.
            if !closed.is_playing || matches!(self.place, Place::Remote(..)) {
                return Ok(());
            }
            self.judges.raise(caller)?;
            caller.show(1.0, with_reason("finishing the curves".into(), &closed.waiting));
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

fn with_reason(line: String, waiting: &str) -> String {
    if waiting.is_empty() { line } else { format!("{line}, waiting: {waiting}") }
}

#[pymethods]
impl OutsideRun {
    #[new]
    fn new(progress: &Bound<'_, PyAny>, opening: Opening) -> PyResult<Self> {
        call(progress, move |caller| opening.open(&caller))
    }

    fn evaluate(&self, progress: &Bound<'_, PyAny>, asked: Call) -> PyResult<Evaluated> {
        let session = Arc::clone(&self.session);
        let (generation, state) = call(progress, move |caller| lock(&session).evaluate(asked, &caller))?;
        let wire::GenerationState { payoffs, games, figures, first_individual, .. } = state;
        Ok(Evaluated { generation, payoffs, games, figures, first_individual })
    }

    /// Has the run end with its latest generation.
    fn close(&self, progress: &Bound<'_, PyAny>) -> PyResult<()> {
        let session = Arc::clone(&self.session);
        call(progress, move |caller| lock(&session).close(&caller))
    }

    /// Stops the coordinator and the workers that it has started, and leaves the run waiting for input.
    fn release(&self, progress: &Bound<'_, PyAny>) -> PyResult<()> {
        let session = Arc::clone(&self.session);
        call(progress, move |_| {
            // A call on another thread may still be at work.
            session.try_lock().into_iter().for_each(|mut session| session.client = None);
            Ok(())
        })
    }
}
