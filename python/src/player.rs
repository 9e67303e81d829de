//! Players from Python, and what they make of one board.

use std::sync::Arc;

use blondie_analysis::Inquiry;
use blondie_draughts::{Game, Variant};
use blondie_engine::{Engine, Kernel, Random, SearchSettings, WeightFile};
use blondie_methods::Entrant;
use blondie_players::{Lineup, Participant};
use blondie_store::Location;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::board::Board;
use crate::call::{Caller, block_on, call};
use crate::failure::Failure;
use crate::function::OnCallingThread;
use crate::model::Judge;
use crate::stored::location;

/// A player as `_players.given` gives it. All but the first have their labels.
#[derive(FromPyObject)]
pub enum Given {
    Named(String),
    /// A weight file.
    Network(PyBackedBytes, String),
    Function(Py<PyAny>, String),
    /// A judge, its depth, whether it plays captures out, and its variant if it has only one.
    Searcher(Py<PyAny>, String, u32, bool, Option<String>),
}

/// The players of one call.
pub struct Players {
    pub all: Vec<Participant>,
    judges: Vec<Arc<Judge>>,
}

impl Players {
    pub fn new(given: impl IntoIterator<Item = Given>, caller: &Caller) -> Result<Self, Failure> {
        let mut judges = Vec::new();
        let participant = |given| {
            Ok(match given {
                Given::Named(name) => Participant::named(&name)?,
                Given::Network(file, label) => {
                    let contestant = WeightFile::from_bytes(&file).map_err(Failure::value)?.contestant();
                    Participant::Network(Entrant { label: label.into(), contestant })
                }
                Given::Function(function, name) => Participant::Function(OnCallingThread::new(function, name, caller)),
                Given::Searcher(judge, name, depth, captures, variant) => {
                    let judge = judges.push_mut(Judge::new(name.clone(), judge, None)).clone();
                    let variant = variant.map(|name| name.parse()).transpose()?;
                    Participant::Searcher { judge, search: SearchSettings::new(depth, captures)?, label: name, variant }
                }
            })
        };
        let all = given.into_iter().map(participant).collect::<Result<_, Failure>>()?;
        Ok(Self { all, judges })
    }

    /// Gets the players ready, unless the call is stopped first.
    pub async fn lineup(
        &self,
        given: Option<Variant>,
        location: &Location,
        caller: &Caller,
    ) -> Result<Lineup, Failure> {
        caller.until_stopped(async { Ok(Lineup::of(self.all.clone(), given, location).await?) }).await
    }

    /// Has the calling thread raise the exception of a judge that has failed.
    pub fn raise(&self, caller: &Caller) -> Result<(), Failure> {
        self.judges.iter().try_for_each(|judge| judge.raise(caller))
    }
}

/// Gets a player that is no function ready for a board, and gives what `ask` learns from it.
fn inquire<T: Send + 'static>(
    progress: &Bound<'_, PyAny>,
    (board, player, seed, database): (&Board, Given, u64, Option<String>),
    ask: impl FnOnce(Inquiry<'_>, &Game) -> Result<T, Failure> + Send + 'static,
) -> PyResult<T> {
    let game = board.game.clone();
    call(progress, move |caller| {
        let players = Players::new([player], &caller)?;
        let lineup = block_on(players.lineup(Some(game.variant()), &location(database)?, &caller))?;
        let contestant = &lineup.own_player()?.contestant;
        let kernel = Kernel::from_env()?;
        let answer = ask(Inquiry { contestant, model: lineup.model(), kernel, seed, stop: &caller.stop }, &game);
        players.raise(&caller).and(answer)
    })
}

/// The facts of `analyse --json`, or null for a side that has lost.
#[pyfunction]
pub fn analyse(
    progress: &Bound<'_, PyAny>,
    board: &Board,
    player: Given,
    database: Option<String>,
) -> PyResult<String> {
    inquire(progress, (board, player, 1, database), move |inquiry, game| {
        let facts = inquiry.about(game.position(), &mut drop);
        Ok(facts.unwrap_or_default().to_string())
    })
}

/// The move that a player makes, if there is one.
#[pyfunction]
pub fn choose(
    progress: &Bound<'_, PyAny>,
    board: &Board,
    player: Given,
    seed: u64,
    database: Option<String>,
) -> PyResult<Option<String>> {
    inquire(progress, (board, player, seed, database), |inquiry, game| Ok(choose_in(&inquiry, game)))
}

fn choose_in(&Inquiry { contestant, model, kernel, seed, stop }: &Inquiry<'_>, game: &Game) -> Option<String> {
    let mut engine = Engine::new(kernel);
    engine.new_game(Board::rules());
    let ties = &mut Random::new(seed, game.plies().into(), "ties", 0);
    let played = match model {
        Some(_) => engine.analyse_by(model, contestant, game.position(), stop).ok()??.moves.first()?.0,
        None => engine.think(contestant, game.line(), ties, stop, drop)?.played,
    };
    Some(game.position().written(played))
}
