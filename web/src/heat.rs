//! What a champion thinks each square is worth, averaged over positions from seeded random games.

use axum::Json;
use axum::extract::{Query, State};
use blondie_draughts::{Color, Position, Square, Variant};
use blondie_engine::{Engine, MoveValue, Random, WeightFile};
use blondie_runs::{Which, stored_network};
use serde_json::{Value, json};

use crate::generation::GenerationQuery;
use crate::refusal::Answer;
use crate::resources::Shared;

const POSITIONS: usize = 200;

pub(crate) async fn heat(State(resources): Shared, Query(query): Query<GenerationQuery>) -> Answer {
    let (mut reader, run) = resources.open(&query.run).await?;
    let file = stored_network(&mut reader, &run, Which::Champion(query.generation)).await?;
    reader.release();
    let variant = file.genome.architecture().variant();
    Ok(Json(resources.lanes.long.compute(move |kernel| maps(variant, &mut Engine::new(kernel), &file)).await?))
}

/// Positions with White to move, from the opening to the ending.
fn positions(variant: Variant) -> impl Iterator<Item = Position> {
    let mut random = Random::new(1, 0, "heat", 0);
    let next = move |position: &Position| {
        let legal = position.legal_moves();
        Some(legal.get(random.below(legal.len())).map_or(Position::start(variant), |&played| position.after(played)))
    };
    let is_quiet = |position: &Position| position.turn() == Color::White && !position.must_capture();
    std::iter::successors(Some(Position::start(variant)), next)
        .take(1000 * POSITIONS)
        .filter(is_quiet)
        .step_by(3)
        .take(POSITIONS)
}

/// The mean of the values for each square, by number.
fn means(variant: Variant, values: impl IntoIterator<Item = (Square, f64)>) -> Vec<Option<f64>> {
    let mut sums = vec![(0.0, 0.0); variant.board.squares as usize];
    for (square, value) in values {
        let (sum, count) = &mut sums[square.number(variant.board) as usize - 1];
        (*sum, *count) = (*sum + value, *count + 1.0);
    }
    sums.into_iter().map(|(sum, count)| (count > 0.0).then(|| sum / count)).collect()
}

fn maps(variant: Variant, engine: &mut Engine, file: &WeightFile) -> Value {
    if file.genome.architecture().model().is_some() {
        return json!({ "side": variant.board.side, "maps": [] });
    } else if !file.genome.architecture().kind().searches() {
        let mut leads = Vec::new();
        for analysis in positions(variant).filter_map(|position| engine.analyse(&file.contestant(), &position)) {
            let score = |worth: &MoveValue| if let MoveValue::Value(score) = worth { *score } else { 0.0 };
            let mean = analysis.moves.iter().map(|(_, worth)| score(worth)).sum::<f64>() / analysis.moves.len() as f64;
            leads.extend(analysis.moves.iter().map(|(played, worth)| (played.to(), score(worth) - mean)));
        }
        return json!({ "side": variant.board.side, "maps": [{ "name": "A move to it", "values": means(variant, leads) }] });
    }
    let mut map = |(name, is_king): (&str, bool)| {
        let mut gains = Vec::new();
        for position in positions(variant) {
            let without = engine.value(&file.genome, &position, Color::White);
            for square in Square::all(variant.board) {
                let added = position.with_piece(square, Color::White, is_king);
                gains.extend(added.map(|with| (square, engine.value(&file.genome, &with, Color::White) - without)));
            }
        }
        json!({ "name": name, "values": means(variant, gains) })
    };
    json!({ "side": variant.board.side, "maps": [map(("A man", false)), map(("A king", true))] })
}
