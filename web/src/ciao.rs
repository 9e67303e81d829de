//! One cell of a CIAO plot. The page asks for them one by one, so that others get their turn between.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use axum::Json;
use axum::extract::{Query, State};
use blondie_matches::champions::{Duel, Terms};
use serde::Deserialize;
use serde_json::json;

use crate::refusal::{Answer, Refusal};
use crate::resources::Shared;

/// As many as `blondie ciao` plays unless it is told otherwise.
const GAMES: u32 = 40;
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
pub(crate) struct Cell {
    run: String,
    generation: u32,
    ancestor: u32,
}

pub(crate) async fn duel(State(resources): Shared, Query(Cell { run, generation, ancestor }): Query<Cell>) -> Answer {
    let (mut reader, run) = resources.open(&run).await?;
    let duel = Duel::of(&mut reader, &run, [ancestor, generation]).await?;
    reader.release();
    let play = move |kernel, stop: Arc<AtomicBool>| {
        duel.play(&Terms { games: GAMES, threads: Some(1), kernel, model: None }, &stop)
    };
    let of_ancestor = resources.lanes.analysis.within(PATIENCE, play).await?.0.map_err(Refusal::wrong)?;
    let of_ancestor =
        of_ancestor.ok_or_else(|| Refusal::wrong("these games take too long for a page; `blondie ciao` plays them"))?;
    Ok(Json(json!({ "score": 1.0 - of_ancestor.score, "games": GAMES })))
}
