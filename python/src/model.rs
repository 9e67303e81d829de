//! The user's own judges of boards: the model of a run, and the judge of a `Searcher`.
//!
//! A judge is called on the thread that searches, since the way to the calling thread would cost more than a small judge.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use blondie_engine::{Fingerprint, Genome, GenomeHash, Lane, Model, ModelFailed, Probes, Trial};
use blondie_store::lock;
use blondie_worker::UsersModel;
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
    pub fn new(name: String, function: Py<PyAny>, only_run: Option<String>) -> Arc<Self> {
        Arc::new(Self { name, function, only_run, weights: Mutex::default(), failure: Mutex::default() })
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
            let cells = PyByteArray::new(py, &Vec::from_iter(boards.iter().map(|&cell| cell as u8)));
            let answer = self.function.bind(py).call_method1(method, (self.weights_of(py, genome)?, cells, squares))?;
            let answer = answer.cast::<PyBytes>()?.as_bytes().as_chunks().0;
            values.iter_mut().zip(answer).for_each(|(value, &bytes)| *value = f32::from_le_bytes(bytes));
            PyResult::Ok(())
        };
        attach(call)?;
        let most = Lane::MAX_VALUE;
        let is_wrong = |(value, _): &(&f32, _)| value.is_nan() || value.abs() > most;
        let Some((value, board)) = values.iter().zip(boards.chunks(squares)).find(is_wrong) else { return Ok(()) };
        let name = &self.name;
        let problem = format!("{name} gave {value} for the board {board:?}, and a value is a number within ±{most}");
        Err(Failure::Value(problem).into())
    }
}

/// The judge of a `Searcher`. The calling thread raises its exception, which stops the call.
pub struct SearcherJudge(pub Arc<Judge>, pub Caller);

impl Model for SearcherJudge {
    fn judge(&self, genome: &Genome, boards: &[i8], values: &mut [f32]) -> Result<(), ModelFailed> {
        let Self(judge, caller) = self;
        judge.ask(IN_GAME, genome, boards, values).map_err(|error| {
            caller.raise(error);
            ModelFailed
        })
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
