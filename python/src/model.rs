//! The user's own judges of boards, as the engine's [`Model`].
//!
//! They are called on the thread that searches, since the way to the calling thread would cost more than a small judge.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use blondie_draughts::{Variant, with_variant};
use blondie_engine::{Genome, GenomeHash, Lane, Model, ModelFailed};
use blondie_store::lock;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};

use crate::call::Caller;
use crate::failure::Failure;

/// The arrays of recent genomes are kept, up to so many weights.
const KEPT_WEIGHTS: usize = 16 << 20;

/// Each judge is a `_models.Judge`.
pub struct Judges {
    by_name: Vec<(String, Py<PyAny>)>,
    weights: Mutex<HashMap<GenomeHash, Py<PyAny>>>,
    /// The first exception, until it is raised.
    failure: Mutex<Option<PyErr>>,
}

impl Judges {
    /// A lone judge is taken for any name.
    pub fn new(by_name: Vec<(String, Py<PyAny>)>) -> Arc<Self> {
        Arc::new(Self { by_name, weights: Mutex::default(), failure: Mutex::default() })
    }

    pub fn names(&self) -> Vec<String> {
        self.by_name.iter().map(|(name, _)| name.clone()).collect()
    }

    /// Has the calling thread raise the exception of a judge that has failed.
    pub fn raise(&self, caller: &Caller) -> Result<(), Failure> {
        let Some(error) = lock(&self.failure).take() else { return Ok(()) };
        caller.ask(move |_| Err(error)).ok_or_else(Failure::stopped)
    }

    fn weights_of<'py>(&self, judge: &Bound<'py, PyAny>, genome: &Genome) -> PyResult<Bound<'py, PyAny>> {
        if let Some(known) = lock(&self.weights).get(&genome.hash()) {
            return Ok(known.bind(judge.py()).clone());
        }
        let bytes: Vec<u8> = genome.weights().flat_map(f32::to_le_bytes).collect();
        let array = judge.call_method1("weights", (PyBytes::new(judge.py(), &bytes),))?;
        let mut kept = lock(&self.weights);
        if kept.len() * genome.weights().len().max(1024) > KEPT_WEIGHTS {
            kept.clear();
        }
        kept.insert(genome.hash(), array.clone().unbind());
        Ok(array)
    }

    fn ask(&self, py: Python<'_>, genome: &Genome, boards: &[i8], values: &mut [f32]) -> PyResult<()> {
        let is_named =
            |(name, _): &&(String, _)| self.by_name.len() == 1 || genome.architecture().model() == Some(name);
        let (name, judge) =
            self.by_name.iter().find(is_named).ok_or_else(|| Failure::value("there is no such model"))?;
        let judge = judge.bind(py);
        let squares = with_variant!(genome.architecture().variant(), V => V::SQUARES as usize);
        let cells = PyByteArray::new(py, &Vec::from_iter(boards.iter().map(|&cell| cell as u8)));
        let answer = judge.call1((self.weights_of(judge, genome)?, cells, squares))?;
        let answer = answer.cast::<PyBytes>()?.as_bytes().as_chunks().0;
        for ((value, &bytes), board) in values.iter_mut().zip(answer).zip(boards.chunks(squares)) {
            *value = f32::from_le_bytes(bytes);
            if value.is_nan() || value.abs() > Lane::MAX_VALUE {
                let most = Lane::MAX_VALUE;
                let problem =
                    format!("{name} gave {value} for the board {board:?}, and a value is a number within ±{most}");
                return Err(Failure::Value(problem).into());
            }
        }
        Ok(())
    }
}

impl Model for Judges {
    fn judge(&self, genome: &Genome, boards: &[i8], values: &mut [f32]) -> Result<(), ModelFailed> {
        if lock(&self.failure).is_some() {
            return Err(ModelFailed);
        }
        Python::try_attach(|py| self.ask(py, genome, boards, values)).ok_or(ModelFailed)?.map_err(|error| {
            lock(&self.failure).get_or_insert(error);
            ModelFailed
        })
    }
}
