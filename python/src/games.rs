//! What `blondie.Games` does. Arrays cross as their bytes, little-endian.

use std::sync::Mutex;

use blondie_arrays::{Environment, State, read_boards};
use blondie_draughts::Game;
use blondie_store::lock;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyByteArray;

use crate::board::Board;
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
        py.detach(|| lock(&self.games).restore(&state))
            .ok_or_else(|| Failure::value("that is not the state of such games"))
    }

    fn board(&self, py: Python<'_>, place: usize) -> Board {
        py.detach(|| Board::of(lock(&self.games).game(place).clone()))
    }

    fn finished(&self, py: Python<'_>) -> Vec<(usize, Board)> {
        py.detach(|| {
            lock(&self.games).finished().iter().map(|(place, game)| (*place, Board::of(game.clone()))).collect()
        })
    }

    fn reset(&self, py: Python<'_>, places: Vec<usize>, starts: Option<Starts<'_>>) -> Result<(), Failure> {
        let games = match starts {
            Some(Starts::Cells(cells)) => {
                let variant = py.detach(|| lock(&self.games).variant());
                let positions = read_boards(variant, bytemuck::cast_slice(&cells), 0).map_err(Failure::value)?;
                Some(Vec::from_iter(positions.into_iter().map(|start| Game::from_position(Board::rules(), start))))
            }
            Some(Starts::Boards(boards)) => Some(boards.iter().map(|board| board.get().game.clone()).collect()),
            None => None,
        };
        py.detach(|| lock(&self.games).reset(&places, games.as_deref())).map_err(Failure::value)
    }
}

/// The positions that some games are to go on from.
#[derive(FromPyObject)]
enum Starts<'py> {
    Cells(PyBackedBytes),
    Boards(Vec<Bound<'py, Board>>),
}
