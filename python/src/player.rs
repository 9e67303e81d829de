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
use crate::model::{Judge, SearcherJudge};
use crate::stored::location;
use crate::variant::GivenVariant;

/// A player as `_players.given` gives it. All but the first have their labels.
#[derive(FromPyObject)]
pub enum Given {
    Named(String),
    /// A weight file.
    Network(PyBackedBytes, String),
    Function(Py<PyAny>, String),
    /// A judge, its depth, whether it plays captures out, and its variant if it has only one.
    Searcher(Py<PyAny>, String, u32, bool, Option<GivenVariant>),
}

impl Given {
    pub fn participant(self, caller: &Caller) -> Result<Participant, Failure> {
        Ok(match self {
            Self::Named(name) => Participant::named(&name)?,
            Self::Network(file, label) => {
                let contestant = WeightFile::from_bytes(&file).map_err(Failure::value)?.contestant();
                Participant::Network(Entrant { label: label.into(), contestant })
            }
            Self::Function(function, name) => Participant::Function(Arc::new(OnCallingThread {
                function: function.into(),
                name,
                caller: caller.clone(),
            })),
            Self::Searcher(judge, label, depth, captures, variant) => {
                let judge = Arc::new(SearcherJudge(Judge::new(label.clone(), judge, None), caller.clone()));
                let variant = GivenVariant::open_any(variant)?;
                Participant::Searcher { judge, search: SearchSettings::new(depth, captures)?, label, variant }
            }
        })
    }
}

/// Gets some players ready, unless the call is stopped first.
pub async fn lineup(
    players: Vec<Given>,
    variant: Option<Variant>,
    location: &Location,
    caller: &Caller,
) -> Result<Lineup, Failure> {
    let participants = players.into_iter().map(|given| given.participant(caller)).collect::<Result<_, _>>()?;
    caller.until_stopped(async { Ok(Lineup::of(participants, variant, location).await?) }).await
}

/// Gets a player that is no function ready for a board, and gives what `ask` learns from it.
fn inquire<T: Send + 'static>(
    progress: &Bound<'_, PyAny>,
    (board, player, seed, database): (&Board, Given, u64, Option<String>),
    ask: impl FnOnce(Inquiry<'_>, &Game) -> T + Send + 'static,
) -> PyResult<T> {
    let game = board.game.clone();
    call(progress, move |caller| {
        let lineup = block_on(lineup(vec![player], Some(game.variant()), &location(database)?, &caller))?;
        let contestant = &lineup.own_player()?.contestant;
        let kernel = Kernel::from_env()?;
        Ok(ask(Inquiry { contestant, model: lineup.model(), kernel, seed, stop: &caller.stop }, &game))
    })
}

/// The facts of `analyse --json`, or null for a side without a move.
#[pyfunction]
pub fn analyse(
    progress: &Bound<'_, PyAny>,
    board: &Board,
    player: Given,
    database: Option<String>,
) -> PyResult<String> {
    inquire(progress, (board, player, 1, database), move |inquiry, game| {
        inquiry.about(game.position(), &mut drop).unwrap_or_default().to_string()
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
    inquire(progress, (board, player, seed, database), choose_in)
}

fn choose_in(Inquiry { contestant, model, kernel, seed, stop }: Inquiry<'_>, game: &Game) -> Option<String> {
    let mut engine = Engine::new(kernel);
    engine.new_game(Board::rules());
    let ties = &mut Random::new(seed, game.plies().into(), "ties", 0);
    let played = match model {
        Some(_) => engine.analyse_by(model, contestant, game.position(), stop).ok()??.moves.first()?.0,
        None => engine.think(contestant, game.line(), ties, stop, drop)?.played,
    };
    Some(game.position().written(played))
}
