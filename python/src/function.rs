//! A player that is a function from a board to a move.

use std::sync::Arc;

use blondie_draughts::{Game, Move};
use blondie_engines::HubRelay;
use blondie_players::Function;
use pyo3::prelude::*;

use crate::board::Board;
use crate::call::Caller;
use crate::failure::Failure;
use crate::variant::GivenVariant;

/// A function that runs where the user has called Blondie from. So Ctrl-C, a debugger and thread-local state work in it.
pub struct OnCallingThread {
    pub function: Arc<Py<PyAny>>,
    pub name: String,
    pub caller: Caller,
}

impl Function for OnCallingThread {
    fn name(&self) -> &str {
        &self.name
    }

    fn choose(&self, game: Game) -> Option<Move> {
        let function = Arc::clone(&self.function);
        let name = self.name.clone();
        self.caller.ask(move |py| choose(function.bind(py), &name, game))
    }
}

fn choose(function: &Bound<'_, PyAny>, name: &str, game: Game) -> PyResult<Move> {
    let board = Bound::new(function.py(), Board::of(game))?;
    let answer = function.call1((&board,))?;
    let Ok(written) = answer.extract::<String>() else {
        let shown = answer.repr()?;
        let fen = board.get().fen();
        let problem = format!("{name} gave {shown} in {fen}, and a move is a string from board.moves()");
        return Err(Failure::Value(problem).into());
    };
    Ok(board.get().read(&format!("{name}'s move "), &written)?)
}

/// The engine's side of the Hub protocol.
#[pyclass]
pub struct Hub {
    relay: HubRelay,
    name: String,
}

#[pymethods]
impl Hub {
    #[new]
    fn new(name: String, variant: Option<GivenVariant>) -> Result<Self, Failure> {
        Ok(Self { relay: HubRelay::new(&name, GivenVariant::open_any(variant)?), name })
    }

    fn answer(&mut self, order: &str, function: &Bound<'_, PyAny>) -> PyResult<Option<String>> {
        self.relay.answer(order, |game| choose(function, &self.name, game))
    }
}
