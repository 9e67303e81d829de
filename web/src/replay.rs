//! A stored game, position by position, with White's expected score along it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use blondie_analysis::Reviewer;
use blondie_draughts::pdn::PdnGame;
use blondie_draughts::{Color, Move, Position, Square};
use blondie_engine::{Contestant, SearchSettings, WeightFile};
use blondie_runs::{Judge, read_position};
use blondie_store::{GameFilter, GamePages};
use serde_json::{Value, json};

use crate::generation::GenerationQuery;
use crate::refusal::{Answer, Refusal};
use crate::resources::Shared;

const DEPTH: u32 = 4;

/// Positions that come after this long are left without a value.
const A_GAME: Duration = Duration::from_secs(3);

/// A letter for each square: `b` and `w` for men, capitals for kings, and `.` for none.
pub(crate) fn board(position: &Position) -> String {
    Square::all(position.board()).map(|square| position.letter(square).unwrap_or('.')).collect()
}

/// One path of a move, as the page draws it.
fn path(position: &Position, squares: &[Square], played: Move) -> Value {
    let number = |square: Square| square.number(position.board());
    let numbers: Vec<u32> = squares.iter().copied().map(number).collect();
    let written = position.write_path(squares, played.is_capture());
    json!({ "path": numbers, "written": written, "captured": position.victims(played).map(number).collect::<Vec<_>>() })
}

/// A legal move by the first of its paths.
pub(crate) fn ply(position: &Position, played: Move) -> Value {
    let first = position.paths().into_iter().find(|(_, its)| *its == played);
    first.map(|(squares, _)| path(position, &squares, played)).into()
}

/// Every path of every legal move.
pub(crate) fn legal(position: &Position) -> Vec<Value> {
    position.paths().into_iter().map(|(squares, played)| path(position, &squares, played)).collect()
}

/// Each position of a game, with the move that has led to it.
pub(crate) fn steps(positions: &[Position], moves: &[Move]) -> Vec<Value> {
    let step = |(number, position): (usize, &Position)| {
        let played = number.checked_sub(1).map(|before| ply(&positions[before], moves[before]));
        json!({ "move": played, "board": board(position), "fen": format!("{position:#}") })
    };
    positions.iter().enumerate().map(step).collect()
}

/// The position of a FEN that a page has sent. An empty one stands for the start.
pub(crate) fn start(variant: &str, fen: &str) -> Result<Position, Refusal> {
    let variant = variant.parse().map_err(Refusal::wrong)?;
    read_position(variant, Some(fen).filter(|fen| !fen.trim().is_empty())).map_err(Refusal::wrong)
}

pub(crate) fn colour(side: Color) -> &'static str {
    if side == Color::White { "white" } else { "black" }
}

pub(crate) async fn replay(
    State(resources): Shared,
    Query(GenerationQuery { run, generation, game, .. }): Query<GenerationQuery>,
) -> Answer {
    let (mut reader, run) = resources.open(&run).await?;
    let filter = GameFilter { generations: Some(generation..=generation), game: Some(game), ..GameFilter::default() };
    let found = GamePages::new(run.clone(), filter).next(&mut reader).await?.and_then(|mut games| games.pop());
    let own = reader.champion(&run, generation).await?.map(|(_, genome)| genome);
    let own = own.filter(|genome| genome.architecture().kind().searches() && genome.architecture().model().is_none());
    reader.release();
    let game =
        found.ok_or_else(|| Refusal(StatusCode::NOT_FOUND, format!("generation {generation} has no game {game}")))?;
    let search = SearchSettings::new(DEPTH, true).map_err(Refusal::wrong)?;
    let describe = move |kernel, stop: Arc<AtomicBool>| -> Answer {
        let (name, judge) = match (own, WeightFile::champion_of(game.variant())) {
            (Some(own), _) => ("this generation's champion", Contestant::network(own, search)),
            (None, Ok(built_in)) => ("the built-in champion", Contestant::network(built_in.genome, search)),
            (None, Err(_)) => ("the piece counter", Judge::built_in(game.variant()).contestant.with_search(search)),
        };
        let judge = Reviewer::new(judge, kernel, &stop).map_err(Refusal::wrong)?;
        let mut facts = line(&game, &judge);
        facts["judge"] = name.into();
        Ok(Json(facts))
    };
    resources.lanes.long.within(A_GAME, describe).await?.0
}

fn line(game: &PdnGame, judge: &Reviewer<'_>) -> Value {
    let variant = game.variant();
    let positions = game.positions();
    let scores = judge.scores(&positions);
    let mut steps = steps(&positions, &game.moves);
    for (number, step) in steps.iter_mut().enumerate() {
        step["value"] = scores.get(number).copied().into();
    }
    let tags: serde_json::Map<String, Value> =
        game.tags.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect();
    let outcome = game.outcome.map(|outcome| outcome.sign());
    json!({ "variant": variant.portable(), "first": colour(variant.first), "tags": tags, "outcome": outcome, "steps": steps, "pdn": game.to_string() })
}
