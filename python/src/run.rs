//! What `blondie.Run` does: it gives a stored run its candidates, one generation a call.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use blondie_methods::{Config, Input, Setting};
use blondie_proto::{MAX_INPUT_BYTES, wire};
use blondie_store::{Location, RunName, lock};
use pyo3::prelude::*;

use crate::call::{Caller, call};
use crate::client::{Client, Place};
use crate::failure::Failure;
use crate::host;
use crate::layout::{Layout, usual_king};
use crate::model::Judge;
use crate::networks::Networks;
use crate::session::{Call, Evaluated, OwnModel, Session};
use crate::stored::location;

/// How long a coordinator may take to answer for the first time. Later, it is waited for as long as it takes.
const FIRST_ANSWER: Duration = Duration::from_secs(5);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Opening {
    name: String,
    layout: Layout,
    /// The run's model with its name, if it has one.
    model: Option<(String, Py<PyAny>)>,
    append: bool,
    workers: Option<usize>,
    coordinators: Vec<String>,
    token: Option<String>,
    tls_ca: Option<PathBuf>,
}

/// A stored run whose candidates come from Python.
#[pyclass(frozen)]
pub struct OutsideRun {
    session: Arc<Mutex<Session>>,
    /// The process that has made this object.
    process: u32,
    /// The name that the run is stored under.
    #[pyo3(get)]
    name: String,
    /// The configuration, as JSON.
    #[pyo3(get)]
    config: String,
    #[pyo3(get)]
    size: usize,
    /// The most candidates in one call.
    #[pyo3(get)]
    most_candidates: usize,
    /// The king value of the network that the run was modelled on, or else its preset's.
    #[pyo3(get)]
    king: f32,
    #[pyo3(get)]
    url: String,
    #[pyo3(get)]
    first_generation: u32,
}

impl Opening {
    fn place(&self, location: &Location, judge: Option<Arc<Judge>>, caller: &Caller) -> Result<Place, Failure> {
        if self.coordinators.is_empty() {
            return Ok(Place::Local(location.clone(), self.workers, judge));
        }
        if self.workers.is_some() {
            caller.warn("workers= is ignored, since the coordinator's workers play the games");
        }
        Ok(Place::Remote(self.coordinators.clone(), host::authority(self.tls_ca.clone())?))
    }

    fn open(mut self, caller: &Caller) -> Result<OutsideRun, Failure> {
        let location = location(self.layout.database.clone())?;
        let stored_name = self.name.parse::<RunName>()?.to_string();
        let judge = self.model.take().map(|(name, function)| Judge::new(name, function, Some(stored_name.clone())));
        let judge = judge.map(|judge| Arc::new(judge.taking_turns(self.workers.is_none())));
        let place = self.place(&location, judge.clone(), caller)?;
        let token = host::token(self.token)?;
        // A client that starts a coordinator here makes the database, so it waits until the settings have been read.
        let start = || Client::start(&place, token.clone());
        let mut client = place.is_remote().then(start).transpose()?;
        let remote = client.as_mut().map(|client| (client, FIRST_ANSWER));
        let (settings, pattern) = self.layout.settings(&mut Networks { location: &location, remote, caller })?;
        let mut client = client.map_or_else(start, Ok)?;
        let opening = wire::OpenRun { run: self.name, settings: settings.iter().map(Setting::to_string).collect() };
        let opened = client.call((caller, FIRST_ANSWER), &opening, async |stub, request| stub.open(request).await)?;
        opened.warnings.iter().for_each(|warning| caller.warn(warning));
        let config = Config::from_json(&opened.config)?;
        let given = if self.append { opened.generations } else { 0 };
        let size = config.architecture().map_or(1, |layers| layers.weight_count());
        Ok(OutsideRun {
            process: std::process::id(),
            name: stored_name,
            config: opened.config,
            size,
            most_candidates: Input::MAX_CANDIDATES.min(MAX_INPUT_BYTES / (2 * size)),
            king: usual_king(&config, pattern.as_ref())?,
            url: client.url().into(),
            first_generation: given + 1,
            session: Arc::new(Mutex::new(Session {
                opening,
                model: judge.zip(config.architecture()).map(|(judge, layers)| OwnModel::new(judge, layers)),
                config,
                location,
                place,
                token,
                client: Some(client),
                given,
                unfinished: None,
                has_failed: false,
            })),
        })
    }
}

/// A forked process has none of the session's threads to wait for, and its sockets are the parent's.
impl Drop for OutsideRun {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            std::mem::forget(Arc::clone(&self.session));
        }
    }
}

#[pymethods]
impl OutsideRun {
    #[new]
    fn new(progress: &Bound<'_, PyAny>, opening: Opening) -> PyResult<Self> {
        call(progress, move |caller| opening.open(&caller))
    }

    fn evaluate(&self, progress: &Bound<'_, PyAny>, asked: Call) -> PyResult<Evaluated> {
        let session = Arc::clone(&self.session);
        call(progress, move |caller| lock(&session).evaluate(asked, &caller))
    }

    /// Has the run end with its latest generation.
    fn close(&self, progress: &Bound<'_, PyAny>) -> PyResult<()> {
        let session = Arc::clone(&self.session);
        call(progress, move |caller| lock(&session).close(&caller))
    }

    /// Stops the coordinator and the workers that were started here, and leaves the run waiting for input.
    fn release(&self, progress: &Bound<'_, PyAny>) -> PyResult<()> {
        let session = Arc::clone(&self.session);
        call(progress, move |_| {
            // A call on another thread may still be at work.
            session.try_lock().into_iter().for_each(|mut session| session.client = None);
            Ok(())
        })
    }
}
