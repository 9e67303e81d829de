//! The user's own judges of boards: the model of a run, and the judge of a `Searcher`.
//!
//! A judge is called on the thread that searches, since the way to the calling thread would cost more than a small judge.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use blondie_engine::{
    Architecture, Fingerprint, Genome, GenomeHash, Lane, Model, ModelFailed, Probes, RunModel, Trial, UsersModel,
};
use blondie_players::Models;
use blondie_store::lock;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};

use crate::call::Caller;
use crate::failure::Failure;
use crate::interpreter::attach;

/// The arrays of recent genomes are kept, up to so many weights.
const KEPT_WEIGHTS: usize = 16 << 20;

/// The methods of a `_models.Judge`. The one for probes keeps numpy's warnings back.
const IN_GAME: &str = "judge";
const ON_PROBE: &str = "judge_quietly";

pub struct Judge {
    name: String,
    /// A `_models.Judge`.
    function: Py<PyAny>,
    only_run: Option<String>,
    weights: Mutex<HashMap<GenomeHash, Py<PyAny>>>,
    /// The first exception in a worker's game, until it is taken.
    failure: Mutex<Option<PyErr>>,
    /// Held during a call, if the user has not asked for several threads. A function that keeps a buffer is then safe.
    turn: Option<Mutex<()>>,
}

/// An exception as Python would print it.
fn traceback(error: &PyErr) -> String {
    let lines = attach(|py| {
        py.import("traceback")?.call_method1("format_exception", (error.clone_ref(py).into_value(py),))?.extract()
    });
    let lines: Vec<String> = lines.unwrap_or_default();
    lines.concat().trim_end().into()
}

impl Judge {
    /// A judge that is given to one run has that run's name as `only_run`.
    pub fn new(name: String, function: Py<PyAny>, only_run: Option<String>) -> Self {
        Self { name, function, only_run, weights: Mutex::default(), failure: Mutex::default(), turn: None }
    }

    /// The judge, with one call at a time if it is to `take_turns`.
    pub fn taking_turns(self, take_turns: bool) -> Self {
        Self { turn: take_turns.then(Mutex::default), ..self }
    }

    pub fn take_failure(&self) -> Option<PyErr> {
        lock(&self.failure).take()
    }

    pub fn try_on(&self, probes: &Probes) -> Trial<PyErr> {
        probes.try_on(|genome, boards, values| self.ask(ON_PROBE, genome, boards, values))
    }

    fn weights_of<'py>(&self, py: Python<'py>, genome: &Genome) -> PyResult<Bound<'py, PyAny>> {
        if let Some(known) = lock(&self.weights).get(&genome.hash()) {
            return Ok(known.bind(py).clone());
        }
        let bytes: Vec<u8> = genome.weights().flat_map(f32::to_le_bytes).collect();
        let array = self.function.bind(py).call_method1("weights", (PyBytes::new(py, &bytes),))?;
        let mut kept = lock(&self.weights);
        if kept.len() * genome.weights().len().max(1024) > KEPT_WEIGHTS {
            kept.clear();
        }
        kept.insert(genome.hash(), array.clone().unbind());
        Ok(array)
    }

    fn ask(&self, method: &str, genome: &Genome, boards: &[i8], values: &mut [f32]) -> PyResult<()> {
        let squares = genome.architecture().variant().board.squares as usize;
        let call = |py: Python<'_>| {
            let cells = PyByteArray::new(py, bytemuck::cast_slice(boards));
            let answer = self.function.bind(py).call_method1(method, (self.weights_of(py, genome)?, cells, squares))?;
            let answer = answer.cast::<PyBytes>()?.as_bytes().as_chunks().0;
            values.iter_mut().zip(answer).for_each(|(value, &bytes)| *value = f32::from_le_bytes(bytes));
            PyResult::Ok(())
        };
        let turn = self.turn.as_ref().map(lock);
        attach(call)?;
        drop(turn);
        let most = Lane::MAX_VALUE;
        let is_wrong = |(value, _): &(&f32, _)| value.is_nan() || value.abs() > most;
        let Some((value, board)) = values.iter().zip(boards.chunks(squares)).find(is_wrong) else { return Ok(()) };
        let name = &self.name;
        let problem = format!("{name} gave {value} for the board {board:?}, and a value is a number within ±{most}");
        Err(Failure::Value(problem).into())
    }
}

/// A judge outside a worker. The calling thread raises its exception, which stops the call.
pub struct RaisingJudge {
    pub judge: Arc<Judge>,
    pub caller: Caller,
    pub is_for_searcher: bool,
}

impl Model for RaisingJudge {
    fn judge(&self, genome: &Genome, boards: &[i8], values: &mut [f32]) -> Result<(), ModelFailed> {
        self.judge.ask(IN_GAME, genome, boards, values).map_err(|error| {
            self.caller.raise(error);
            ModelFailed
        })
    }

    fn judges_for_searcher(&self, _: &Genome) -> bool {
        self.is_for_searcher
    }
}

/// The models of one call, as `_models.known` gives them: each with its name, and with its run if it is that of an open `Run`.
#[derive(Default, FromPyObject)]
pub struct GivenModels(Vec<(String, Py<PyAny>, Option<String>)>);

pub struct KnownModels {
    /// Those of open runs, and then those that the call was handed.
    judges: [Vec<Arc<Judge>>; 2],
    caller: Caller,
}

impl GivenModels {
    /// `None` if there is no model.
    pub fn open(self, caller: &Caller) -> Option<Box<dyn Models>> {
        let judges = self.0.into_iter().map(|(name, function, run)| Arc::new(Judge::new(name, function, run)));
        let (of_runs, handed): (Vec<_>, Vec<_>) = judges.partition(|judge| judge.only_run.is_some());
        let is_any = !of_runs.is_empty() || !handed.is_empty();
        is_any.then(|| Box::new(KnownModels { judges: [of_runs, handed], caller: caller.clone() }) as _)
    }
}

impl Models for KnownModels {
    fn find(&self, wanted: &RunModel, architecture: &Architecture) -> Result<Option<Arc<dyn Model>>, String> {
        let [of_runs, handed] = &self.judges;
        let probes = &mut None;
        let found = match wanted.find(of_runs, architecture, probes) {
            Ok(Some(judge)) => Some(judge),
            of_run => wanted.find(handed, architecture, probes)?.map_or(of_run, |judge| Ok(Some(judge)))?,
        };
        Ok(found
            .map(|judge| Arc::new(RaisingJudge { judge, caller: self.caller.clone(), is_for_searcher: false }) as _))
    }
}

impl UsersModel for Judge {
    fn name(&self) -> &str {
        &self.name
    }

    fn only_run(&self) -> Option<&str> {
        self.only_run.as_deref()
    }

    fn judge_in_game(&self, genome: &Genome, boards: &[i8], values: &mut [f32]) -> Result<(), String> {
        self.ask(IN_GAME, genome, boards, values).map_err(|error| {
            let text = traceback(&error);
            lock(&self.failure).get_or_insert(error);
            text
        })
    }

    fn check(&self, probes: &Probes, known: &Fingerprint) -> Result<(), Option<String>> {
        let trial = self.try_on(probes);
        match known.is_matched_by(&trial.fingerprint, Fingerprint::ANOTHER_MACHINE) {
            true => Ok(()),
            false => Err(trial.new_error(known).as_ref().map(traceback)),
        }
    }
}
