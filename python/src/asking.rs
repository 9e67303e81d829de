//! What one player makes of a board, or of many: `blondie.analyse`, `blondie.move` and `blondie.values`.

use std::sync::atomic::AtomicBool;

use blondie_analysis::Inquiry;
use blondie_draughts::Variant;
use blondie_engine::{Contestant, Engine, Kernel, Model, Random, WeightFile};
use blondie_players::Lineup;
use blondie_store::Location;
use pyo3::prelude::*;

use crate::board::Board;
use crate::call::{Caller, block_on, call};
use crate::failure::Failure;
use crate::games::{Array, array};
use crate::model::GivenModels;
use crate::player::{Given, Sources};
use crate::ready::{Origin, Ready};
use crate::stored::location;
use crate::variant::GivenVariant;

/// So many boards are judged before anybody could press Ctrl-C.
const QUICK_BOARDS: usize = 20_000;

/// The player that is asked. Without one, that is `master` or whoever stands in for it.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Asked {
    player: Option<Given>,
    models: GivenModels,
    database: Option<String>,
}

/// A player with all that it needs to answer.
struct Answering<'a> {
    engine: &'a mut Engine,
    contestant: &'a Contestant,
    variant: Variant,
    model: Option<&'a dyn Model>,
    stop: &'a AtomicBool,
}

impl Asked {
    fn origin(&self, variant: Option<Variant>, location: &Location) -> Option<Origin> {
        match &self.player {
            Some(Given::Named(text)) => Origin::of_name(text, variant, location),
            Some(Given::Network(file, _)) => Some(Origin::of_network(file, variant)),
            None if variant.is_some_and(WeightFile::has_master) => Origin::of_name("master", variant, location),
            Some(Given::Function(..) | Given::Searcher(_)) | None => None,
        }
    }

    fn lineup(self, variant: Option<Variant>, location: &Location, caller: &Caller) -> Result<Lineup, Failure> {
        let models = self.models.open(caller);
        let lineup = match self.player {
            Some(player) => {
                block_on(Sources { location, models: models.as_deref(), caller }.lineup(vec![player], variant))?
            }
            None => block_on(caller.until_stopped(async { Ok(Lineup::for_person(None, variant, location).await?) }))?,
        };
        lineup.own_player()?;
        Ok(lineup)
    }

    /// Has the player give an `answer`. A player that is ready and `is_quick` answers on this thread, since handing the work to
    /// another would take longer than doing it.
    fn ask<T: Send + 'static>(
        self,
        progress: &Bound<'_, PyAny>,
        variant: Option<Variant>,
        is_quick: impl FnOnce(&Ready) -> bool,
        answer: impl FnOnce(Answering<'_>) -> T + Send + 'static,
    ) -> PyResult<T> {
        let location = location(self.database.clone())?;
        let origin = self.origin(variant, &location);
        let by_ready = |mut ready: Ready, answer: Box<dyn FnOnce(Answering<'_>) -> T + Send>, stop: &AtomicBool| {
            let Ready { engine, contestant, variant, .. } = &mut ready;
            (answer(Answering { engine, contestant, variant: *variant, model: None, stop }), Some(ready))
        };
        let (answered, ready) = match origin.as_ref().and_then(Ready::take) {
            Some(ready) if is_quick(&ready) => {
                progress.py().detach(|| by_ready(ready, Box::new(answer), &AtomicBool::new(false)))
            }
            Some(ready) => call(progress, move |caller| Ok(by_ready(ready, Box::new(answer), &caller.stop)))?,
            None => call(progress, move |caller| {
                let lineup = self.lineup(variant, &location, &caller)?;
                let (contestant, variant, model) =
                    (lineup.entrants()[0].contestant.clone(), lineup.variant, lineup.model());
                let mut engine = Engine::new(Kernel::from_env()?);
                let answered = answer(Answering {
                    engine: &mut engine,
                    contestant: &contestant,
                    variant,
                    model,
                    stop: &caller.stop,
                });
                Ok((
                    answered,
                    origin.filter(|_| model.is_none()).map(|origin| Ready { origin, contestant, variant, engine }),
                ))
            })?,
        };
        ready.into_iter().for_each(Ready::keep);
        Ok(answered)
    }
}

/// The facts of `analyse --json`, or null for a side without a move.
#[pyfunction]
pub fn analyse(progress: &Bound<'_, PyAny>, board: &Board, asked: Asked) -> PyResult<String> {
    let position = *board.game.position();
    let answer = move |Answering { engine, contestant, model, stop, .. }: Answering<'_>| {
        let inquiry = Inquiry { contestant, model, kernel: engine.kernel(), seed: 1, stop };
        inquiry.about(&position, &mut drop).unwrap_or_default().to_string()
    };
    asked.ask(progress, Some(position.variant()), |_| false, answer)
}

/// The move that a player makes, if there is one. It depends on no earlier move of the player's engine.
#[pyfunction]
pub fn choose(progress: &Bound<'_, PyAny>, board: &Board, asked: Asked, seed: u64) -> PyResult<Option<String>> {
    let game = board.game.clone();
    let answer = move |Answering { engine, contestant, model, stop, .. }: Answering<'_>| {
        if model.is_some() {
            return Some(engine.analyse_by(model, contestant, game.position(), stop).ok()??.moves.first()?.0);
        }
        engine.new_game(Board::rules());
        let ties = &mut Random::new(seed, game.plies().into(), "ties", 0);
        Some(engine.think(contestant, game.line(), ties, stop, drop)?.played)
    };
    let played = asked.ask(progress, Some(board.game.variant()), Ready::is_quick, answer)?;
    Ok(played.map(|played| board.game.position().written(played)))
}

/// What each board of so many `squares` is worth to its side to move.
#[pyfunction]
pub fn values<'py>(
    progress: &Bound<'py, PyAny>,
    cells: &[u8],
    squares: usize,
    asked: Asked,
    variant: Option<GivenVariant>,
) -> PyResult<Array<'py>> {
    let cells = bytemuck::cast_slice::<u8, i8>(cells).to_vec();
    let count = cells.len() / squares.max(1);
    let answer = move |Answering { engine, contestant, variant, model, .. }: Answering<'_>| {
        let own = variant.board.squares as usize;
        if own != squares {
            let problem =
                format!("the boards have {squares} squares, and those of {variant} draughts have {own}; see variant=");
            return Err(Failure::Value(problem));
        }
        let Some((model, genome)) = model.zip(contestant.genome()) else {
            let threads = if count > QUICK_BOARDS { blondie_runs::cores() } else { 1 };
            return blondie_arrays::values(engine, contestant, (variant, &cells), threads).map_err(Failure::value);
        };
        let mut values = vec![0.0; count];
        model.judge(genome, &cells, &mut values).map(|()| values).map_err(|_| Failure::stopped())
    };
    let variant = GivenVariant::open_any(variant).map_err(Failure::from)?;
    let values = asked.ask(progress, variant, |_| count <= QUICK_BOARDS, answer)??;
    array(progress.py(), &values, f32::to_le_bytes)
}
