//! What `blondie.Run` does: it gives a stored run its candidates, one generation a call.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use blondie_draughts::VariantName;
use blondie_engine::{Genome, PlayerSpec};
use blondie_matches::players;
use blondie_methods::{Config, Input, Opponents, Schedule, Setting};
use blondie_proto::{MAX_INPUT_BYTES, Token, wire};
use blondie_runs::check_for_workers;
use blondie_runs::weights;
use blondie_store::{Location, lock};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::call::{Caller, block_on, call};
use crate::client::{Client, Place};
use crate::failure::Failure;
use crate::host;
use crate::stored::{location, settings};

/// How long a coordinator may take to answer for the first time. Later, it is waited for as long as it takes.
const FIRST_ANSWER: Duration = Duration::from_secs(5);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Opening {
    name: String,
    preset: Option<String>,
    settings: Vec<String>,
    network: Option<String>,
    append: bool,
    workers: Option<usize>,
    coordinators: Vec<String>,
    token: Option<String>,
    tls_ca: Option<PathBuf>,
    database: Option<String>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Call {
    /// Each candidate's, as little-endian floats.
    weights: PyBackedBytes,
    kings: Vec<f32>,
    against: Option<String>,
    pairings: Option<Vec<[u32; 2]>>,
    games: u32,
}

struct Session {
    name: String,
    config: Config,
    /// Where the names of other runs are looked up.
    location: Location,
    place: Place,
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
    /// Those of the preset, then those of the model, then the user's; and that model.
    fn settings(&self, location: &Location, caller: &Caller) -> Result<(Vec<Setting>, Option<Genome>), Failure> {
        let base = blondie_runs::source_settings(self.preset.as_deref())?.0;
        let own = settings(&self.settings)?;
        let Some(network) = &self.network else { return Ok(([base, own].concat(), None)) };
        let is_basic = |setting: &&Setting| ["preset", "variant"].contains(&setting.key());
        let preset = Config::from_settings(&base.iter().chain(&own).filter(is_basic).cloned().collect::<Vec<_>>())?;
        let found = async { Ok(weights::network(network, preset.variant(), location).await?) };
        let model = block_on(caller.until_stopped(found))?.genome;
        let mut layers = preset.settings_for(&model);
        layers.retain(|setting| setting.key() != "network.mirrored");
        Ok(([base, layers, own].concat(), Some(model)))
    }

    fn place(&self, location: &Location, caller: &Caller) -> Result<Place, Failure> {
        if self.coordinators.is_empty() {
            return Ok(Place::Local(location.clone(), self.workers));
        }
        if self.workers.is_some() {
            caller.warn("workers= is ignored, since the coordinator's workers play the games");
        }
        let path = self
            .tls_ca
            .clone()
            .or_else(|| std::env::var_os("BLONDIE_TLS_CA").filter(|path| !path.is_empty()).map(PathBuf::from));
        let authority = path.map(|path| blondie_input::text::read_file(&path)).transpose()?;
        Ok(Place::Remote(self.coordinators.clone(), authority.map(String::into_bytes)))
    }

    fn open(self, caller: &Caller) -> Result<OutsideRun, Failure> {
        let location = location(self.database.clone())?;
        let (settings, model) = self.settings(&location, caller)?;
        let place = self.place(&location, caller)?;
        let token = host::token(self.token)?;
        let mut client = Client::start(&place, token.clone())?;
        let settings = settings.iter().map(Setting::to_string).collect();
        let request = wire::OpenRun { run: self.name.clone(), settings };
        let opened = client.call((caller, FIRST_ANSWER), &request, async |stub, request| stub.open(request).await)?;
        opened.warnings.iter().for_each(|warning| caller.warn(warning));
        let config = Config::from_json(&opened.config)?;
        if model.as_ref().is_some_and(|model| Some(model.architecture()) != config.architecture()) {
            return Err(Failure::Value(format!("the preset {} does not take such a network", config.preset_name())));
        }
        let of_preset = Config::preset(config.preset_name())?.value("king.initial").and_then(|king| king.as_f64());
        let given = if self.append { opened.generations } else { 0 };
        let size = config.architecture().map_or(1, |layers| layers.weight_count());
        Ok(OutsideRun {
            config: opened.config,
            size,
            most_candidates: Input::MAX_CANDIDATES.min(MAX_INPUT_BYTES / (2 * size)),
            king: model.map_or(of_preset.unwrap_or(2.0) as f32, |model| model.king_value()),
            url: client.url().into(),
            first_generation: given + 1,
            session: Arc::new(Mutex::new(Session {
                name: self.name,
                config,
                location,
                place,
                token,
                client: Some(client),
                given,
                unfinished: None,
            })),
        })
    }
}

impl Session {
    fn opponent(&self, name: &str, variant: VariantName, caller: &Caller) -> Result<Opponents, Failure> {
        let of_edition = PlayerSpec::parse(name)?.with_edition(self.config.edition());
        let found = async { Ok(players::entrants(&[&of_edition], Some(variant), &self.location).await?) };
        let opponent = block_on(caller.until_stopped(found))?.1.remove(0).contestant;
        check_for_workers(name, &opponent).map_err(Failure::Value)?;
        Ok(Opponents::Fixed(opponent))
    }

    /// The input for a call, and the number of its games.
    fn input(&self, call: Call, caller: &Caller) -> Result<(Vec<u8>, usize), Failure> {
        let layers = self.config.architecture().ok_or_else(|| Failure::value("a match takes no candidates"))?;
        let count = call.kings.len();
        let size = layers.weight_count();
        let genome = |(place, (bytes, &king)): (usize, (&[u8], &f32))| {
            let weights: Vec<f32> = bytes.as_chunks().0.iter().map(|&weight| f32::from_le_bytes(weight)).collect();
            Genome::new(layers, king, &weights).map_err(|error| Failure::Value(format!("candidate {place}: {error}")))
        };
        let candidates =
            call.weights.chunks(4 * size).zip(&call.kings).enumerate().map(genome).collect::<Result<_, _>>()?;
        let opponents = match (call.against, call.pairings) {
            (Some(_), Some(_)) => return Err(Failure::value("give against= or pairings=, and not both")),
            (Some(name), None) => self.opponent(&name, layers.variant(), caller)?,
            (None, pairings) => pairings.map_or(Opponents::EachOther, Opponents::Listed),
        };
        let schedule = Schedule { opponents, games: call.games };
        let games = schedule.total_games(count);
        let input = Input { candidates, schedule: Some(schedule) }.to_bytes();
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
        self.client = Some(client).filter(|_| !caller.stopping.is_cancelled());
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
        let generation = self.given + u32::from(self.unfinished.as_ref() != Some(&input));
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

    /// The generation's number, its payoffs, and three numbers for each game.
    fn evaluate(&self, progress: &Bound<'_, PyAny>, asked: Call) -> PyResult<(u32, Vec<f64>, Vec<i32>)> {
        let session = Arc::clone(&self.session);
        let (generation, state) = call(progress, move |caller| lock(&session).evaluate(asked, &caller))?;
        Ok((generation, state.payoffs, state.games))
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
