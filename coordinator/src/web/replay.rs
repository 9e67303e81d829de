//! A stored game, position by position, with the evaluation along it.

use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use blondie_draughts::pdn::PdnGame;
use blondie_draughts::{Color, Move, Position, Square, Variant, with_variant};
use blondie_engine::{Companion, Contestant, SearchSettings, WeightFile};
use serde_json::{Value, json};

use super::desk::{Answer, Refusal, Shared};
use super::inside::Place;
use crate::{GameFilter, GamePages};

const DEPTH: u32 = 4;
const A_POSITION: Duration = Duration::from_millis(20);

/// Positions that come after this long are left without a value.
const A_GAME: Duration = Duration::from_secs(3);

/// A letter for each square: `b` and `w` for men, capitals for kings, and `.` for none.
pub(super) fn board<V: Variant>(position: &Position<V>) -> String {
    Square::all::<V>().map(|square| position.letter(square).unwrap_or('.')).collect()
}

/// One path of a move, as the page draws it.
pub(super) fn path<V: Variant>(squares: &[Square], played: Move) -> Value {
    let numbers: Vec<u32> = squares.iter().map(|square| square.number::<V>()).collect();
    let written = numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(if played.captured().is_empty() {
        "-"
    } else {
        "x"
    });
    json!({ "path": numbers, "written": written, "captured": played.captured().map(Square::number::<V>).collect::<Vec<_>>() })
}

/// A legal move by the first of its paths.
pub(super) fn ply<V: Variant>(position: &Position<V>, played: Move) -> Value {
    position.paths().into_iter().find(|(_, its)| *its == played).map(|(squares, _)| path::<V>(&squares, played)).into()
}

pub(super) fn colour(side: Color) -> &'static str {
    if side == Color::White { "white" } else { "black" }
}

pub(super) async fn replay(State(desk): Shared, Query(Place { run, generation, game, .. }): Query<Place>) -> Answer {
    let (mut reader, run) = desk.open(&run).await?;
    let filter = GameFilter { generations: Some(generation..=generation), game: Some(game), ..GameFilter::default() };
    let found = GamePages::new(run.clone(), filter).next(&mut reader).await?.and_then(|mut games| games.pop());
    let own = reader
        .champion(&run, generation)
        .await?
        .map(|(_, genome)| genome)
        .filter(|genome| genome.architecture().kind().searches());
    reader.back();
    let game =
        found.ok_or_else(|| Refusal(StatusCode::NOT_FOUND, format!("generation {generation} has no game {game}")))?;
    let search = SearchSettings::new(DEPTH, true).map_err(Refusal::wrong)?;
    let describe = move |kernel| {
        let name = if own.is_some() { "this generation's champion" } else { "the built-in champion" };
        let judge = Contestant::network(own.unwrap_or_else(|| WeightFile::champion_of(game.variant).genome), search);
        let mut facts =
            with_variant!(game.variant, V => line::<V>(&game, &mut Companion::new(kernel, 0, A_POSITION), &judge));
        facts["judge"] = name.into();
        facts
    };
    Ok(Json(desk.think(describe).await?))
}

fn line<V: Variant>(game: &PdnGame, companion: &mut Companion, judge: &Contestant) -> Value {
    let (mut position, began, mut steps) = (game.start::<V>(), Instant::now(), Vec::new());
    for played in [None].into_iter().chain(game.moves.iter().copied().map(Some)) {
        let ply = played.map(|played| ply(&position, played));
        position = played.map_or(position, |played| position.after(played));
        let value = (began.elapsed() < A_GAME).then(|| companion.outlook_of(judge, &position));
        steps.push(json!({ "move": ply, "board": board(&position), "fen": position.to_string(), "value": value }));
    }
    let tags: serde_json::Map<String, Value> =
        game.tags.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect();
    let outcome = game.outcome.map(|outcome| outcome.sign());
    json!({ "variant": V::NAME.to_string(), "first": colour(V::FIRST), "tags": tags, "outcome": outcome, "steps": steps, "pdn": game.to_string() })
}
