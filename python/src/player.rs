//! Players from Python, and what they make of one board.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use blondie_analysis::Inquiry;
use blondie_draughts::{Game, Move, Variant};
use blondie_engine::{Contestant, Engine, Kernel, Random, SearchSettings, WeightFile};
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
use crate::ready::{Origin, Ready};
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

/// The player that a user has given, or else `master` if that is built in.
fn or_master(player: Option<Given>, board: &Board) -> Option<Given> {
    player.or_else(|| WeightFile::has_master(board.game.variant()).then(|| Given::Named("master".into())))
}

/// Gets a player that is no function ready for a game. Without one, it takes whoever stands in for `master`.
fn get_ready(player: Option<Given>, game: &Game, location: &Location, caller: &Caller) -> Result<Lineup, Failure> {
    let variant = Some(game.variant());
    let lineup = match player {
        Some(player) => block_on(lineup(vec![player], variant, location, caller))?,
        None => block_on(caller.until_stopped(async { Ok(Lineup::for_person(None, variant, location).await?) }))?,
    };
    lineup.own_player()?;
    Ok(lineup)
}

/// The facts of `analyse --json`, or null for a side without a move.
#[pyfunction]
pub fn analyse(
    progress: &Bound<'_, PyAny>,
    board: &Board,
    player: Option<Given>,
    database: Option<String>,
) -> PyResult<String> {
    let (player, game) = (or_master(player, board), board.game.clone());
    call(progress, move |caller| {
        let lineup = get_ready(player, &game, &location(database)?, &caller)?;
        let contestant = &lineup.entrants()[0].contestant;
        let inquiry =
            Inquiry { contestant, model: lineup.model(), kernel: Kernel::from_env()?, seed: 1, stop: &caller.stop };
        Ok(inquiry.about(game.position(), &mut drop).unwrap_or_default().to_string())
    })
}

/// The move that a player makes, if there is one.
#[pyfunction]
pub fn choose(
    progress: &Bound<'_, PyAny>,
    board: &Board,
    player: Option<Given>,
    seed: u64,
    database: Option<String>,
) -> PyResult<Option<String>> {
    let location = location(database)?;
    let player = or_master(player, board);
    let origin = match &player {
        Some(Given::Named(text)) => Origin::of_name(text, board.game.variant(), &location),
        Some(Given::Network(file, _)) => Some(Origin::of_network(file, board.game.variant())),
        Some(Given::Function(..) | Given::Searcher(..)) | None => None,
    };
    let (played, ready) = match origin.as_ref().and_then(Ready::take) {
        // Handing the move to another thread would take longer than finding it.
        Some(mut ready) if ready.is_quick() => {
            let Ready { engine, contestant, .. } = &mut ready;
            (
                progress.py().detach(|| think(engine, contestant, &board.game, seed, &AtomicBool::new(false))),
                Some(ready),
            )
        }
        Some(mut ready) => {
            let game = board.game.clone();
            call(progress, move |caller| {
                Ok((think(&mut ready.engine, &ready.contestant, &game, seed, &caller.stop), Some(ready)))
            })?
        }
        None => {
            let game = board.game.clone();
            call(progress, move |caller| {
                let lineup = get_ready(player, &game, &location, &caller)?;
                let contestant = lineup.entrants()[0].contestant.clone();
                let mut engine = Engine::new(Kernel::from_env()?);
                if let Some(model) = lineup.model() {
                    let analysis = engine.analyse_by(Some(model), &contestant, game.position(), &caller.stop);
                    return Ok((analysis.ok().flatten().and_then(|own| Some(own.moves.first()?.0)), None));
                }
                let played = think(&mut engine, &contestant, &game, seed, &caller.stop);
                Ok((played, origin.map(|origin| Ready { origin, contestant, engine })))
            })?
        }
    };
    ready.into_iter().for_each(Ready::keep);
    Ok(played.map(|played| board.game.position().written(played)))
}

/// A contestant's move, which depends on no earlier one of the engine.
fn think(engine: &mut Engine, contestant: &Contestant, game: &Game, seed: u64, stop: &AtomicBool) -> Option<Move> {
    engine.new_game(Board::rules());
    let ties = &mut Random::new(seed, game.plies().into(), "ties", 0);
    Some(engine.think(contestant, game.line(), ties, stop, drop)?.played)
}
