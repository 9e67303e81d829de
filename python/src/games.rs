//! What `blondie.Games` does. Arrays cross as their bytes, little-endian.

use std::sync::Mutex;

use blondie_arrays::{Environment, State};
use blondie_store::lock;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::failure::Failure;
use crate::variant::GivenVariant;

pub type Array<'py> = Bound<'py, PyByteArray>;

/// Some numbers as the bytes of an array.
pub fn array<'py, T: Copy, const N: usize>(
    py: Python<'py>,
    numbers: &[T],
    bytes: impl Fn(T) -> [u8; N],
) -> PyResult<Array<'py>> {
    PyByteArray::new_with(py, N * numbers.len(), |all| {
        all.as_chunks_mut().0.iter_mut().zip(numbers).for_each(|(own, &number)| *own = bytes(number));
        Ok(())
    })
}

/// Many games at once. Their lock is only taken without the interpreter's.
#[pyclass(frozen)]
pub struct ManyGames {
    games: Mutex<Environment>,
    /// How many games, squares and actions there are.
    #[pyo3(get)]
    shape: [usize; 3],
}

#[pymethods]
impl ManyGames {
    #[new]
    fn new(py: Python<'_>, count: usize, variant: GivenVariant, seed: u64, random_plies: u32) -> Result<Self, Failure> {
        let variant = variant.open()?;
        let games = py.detach(|| Environment::new(variant, count, seed, random_plies));
        Ok(Self { shape: games.shape(), games: Mutex::new(games) })
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py>, Array<'py>)> {
        let [count, squares, actions] = self.shape;
        let mut boards = vec![0; count * squares];
        let legal = PyByteArray::new_with(py, count * actions, |legal| {
            py.detach(|| lock(&self.games).observe(&mut boards, legal));
            Ok(())
        })?;
        Ok((PyByteArray::new(py, &boards), legal))
    }

    fn step<'py>(&self, py: Python<'py>, actions: &[u8]) -> PyResult<(Array<'py>, Array<'py>)> {
        let actions: Vec<i64> = actions.as_chunks().0.iter().map(|&action| i64::from_le_bytes(action)).collect();
        let (rewards, done) = py.detach(|| lock(&self.games).step(&actions)).map_err(Failure::value)?;
        Ok((array(py, &rewards, f32::to_le_bytes)?, PyByteArray::new(py, &done)))
    }

    fn sample<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        array(py, &py.detach(|| lock(&self.games).sample()), i64::to_le_bytes)
    }

    fn state(&self, py: Python<'_>) -> State {
        py.detach(|| lock(&self.games).state())
    }

    fn restore(&self, py: Python<'_>, state: State) -> Result<(), Failure> {
        let is_valid = py.detach(|| lock(&self.games).restore(&state));
        is_valid.then_some(()).ok_or_else(|| Failure::value("that is not the state of such games"))
    }

    fn moves(&self, py: Python<'_>, game: usize) -> Vec<String> {
        py.detach(|| lock(&self.games).moves(game)).unwrap_or_default()
    }
}
