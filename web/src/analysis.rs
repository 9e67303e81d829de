//! The analysis board: games that are pasted or tried out, their best lines, and their review.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use blondie_analysis::{Fault, Outlook, Reviewer, WantedTables};
use blondie_draughts::pdn::PdnGame;
use blondie_engine::Kernel;
use blondie_runs::Judge;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::lanes::{Lane, wait_for_tables};
use crate::refusal::{Answer, Refusal};
use crate::replay::{colour, legal, start, steps};
use crate::resources::Shared;
use crate::upload::{Upload, read_line};

const MAX_PLIES: usize = 1000;
const LINES: usize = 3;

/// What one request may search. The page asks for the best lines again and again, with more each time.
const MAX_NODES: u32 = 4_000_000;

/// A search of so many nodes takes a few milliseconds.
const SMALL: u32 = 20_000;

/// What a review searches for a position, as `annotate` does, and for a whole game.
const REVIEW_NODES: u32 = 100_000;
const MAX_REVIEW_NODES: u32 = 16_000_000;

/// The largest searches take a few seconds, and so does solving the endings of 10x10 before them.
const PATIENCE: Duration = Duration::from_secs(90);

/// The page's first lines, which are small, wait only so long for tables. The deeper ones then have them.
const SMALL_PATIENCE: Duration = Duration::from_secs(2);

/// A first position and some moves. The browser keeps them, and sends all with each request.
#[derive(Deserialize)]
pub(crate) struct Line {
    variant: String,
    /// Empty for the start position.
    fen: String,
    moves: Vec<String>,
    #[serde(default)]
    nodes: u32,
}

impl Line {
    fn game(&self) -> Result<PdnGame, Refusal> {
        check_length(self.moves.len())?;
        let start = start(&self.variant, &self.fen)?;
        Ok(PdnGame::new(start, read_line(start, &self.moves)?, None))
    }
}

fn check_length(plies: usize) -> Result<(), Refusal> {
    let too_long =
        || Refusal::wrong(format!("the board takes {MAX_PLIES} plies; `blondie annotate` takes longer games"));
    (plies <= MAX_PLIES).then_some(()).ok_or_else(too_long)
}

/// A judge with so many nodes for a search.
fn reviewer<'a>(judge: &Judge, nodes: u32, kernel: Kernel, stop: &'a AtomicBool) -> Result<Reviewer<'a>, Refusal> {
    let judge = judge.contestant.clone().with_options(&format!("nodes={}", nodes.max(1))).map_err(Refusal::wrong)?;
    Ok(Reviewer::new(judge, kernel, stop).map_err(Refusal::wrong)?.without_waiting())
}

async fn analyse(
    lane: &Lane,
    work: impl FnOnce(Kernel, Arc<AtomicBool>) -> Result<Value, Refusal> + Send + 'static,
) -> Answer {
    match lane.within(PATIENCE, work).await? {
        (facts, true) => Ok(Json(facts?)),
        (_, false) => Err(Refusal(StatusCode::SERVICE_UNAVAILABLE, "the analysis took too long".into())),
    }
}

/// Each position of a line, with its legal moves.
pub(crate) async fn line(Json(line): Json<Line>) -> Answer {
    let game = line.game()?;
    let positions = game.positions();
    let mut steps = steps(&positions, &game.moves);
    for (step, position) in steps.iter_mut().zip(&positions) {
        step["turn"] = colour(position.turn()).into();
        step["legal"] = legal(position).into();
    }
    let second_starts = positions[0].turn() != game.variant().first;
    Ok(Json(json!({ "steps": steps, "second_starts": second_starts, "pdn": game.to_string() })))
}

/// The best lines at the end of a line. Half of the nodes pick them out, and the other half go to them alone.
pub(crate) async fn best_lines(State(resources): Shared, Json(line): Json<Line>) -> Answer {
    let game = line.game()?;
    let half = line.nodes.min(MAX_NODES) / 2;
    let judge = resources.judge(game.variant()).await?;
    let is_small = line.nodes <= SMALL;
    let tables = game.positions().last().and_then(WantedTables::for_position);
    wait_for_tables(tables, if is_small { SMALL_PATIENCE } else { PATIENCE }).await;
    analyse(resources.lanes.for_analysis(is_small), move |kernel, stop| {
        let positions = game.positions();
        let position = positions[positions.len() - 1];
        let mut moves = position.legal_moves().to_vec();
        let mut best = Vec::new();
        for _ in 0..2 {
            best = reviewer(&judge, half / moves.len().max(1) as u32, kernel, &stop)?.rank(&positions, &moves);
            best.truncate(LINES);
            moves = best.iter().map(|own| own.line[0]).collect();
        }
        let winner = best.is_empty().then(|| colour(position.winner()));
        let describe = |own: &Outlook| {
            json!({
                "score": own.score, "win_in": own.win_in, "is_draw": own.is_draw, "depth": own.depth,
                "line": position.written_line(&own.line),
            })
        };
        Ok(json!({ "lines": best.iter().map(describe).collect::<Vec<_>>(), "judge": judge.in_words(), "winner": winner }))
    })
    .await
}

/// A game's review, and its file with that game annotated, in base 64.
pub(crate) async fn review(State(resources): Shared, Json(upload): Json<Upload>) -> Answer {
    let read = move |_| upload.split().map(|file| (WantedTables::for_game(&file.game), file));
    let (tables, file) = resources.lanes.analysis.compute(read).await??;
    check_length(file.game.moves.len())?;
    let judge = resources.judge(file.game.variant()).await?;
    wait_for_tables(tables, PATIENCE).await;
    analyse(&resources.lanes.analysis, move |kernel, stop| {
        let nodes = REVIEW_NODES.min(MAX_REVIEW_NODES / (file.game.moves.len() as u32 + 1));
        let reviewed = reviewer(&judge, nodes, kernel, &stop)?.review(&file.game, false);
        let pdn = file.annotated(&reviewed)?;
        let fault = |fault: &Fault| json!({ "ply": fault.ply, "mark": fault.mark, "words": fault.in_words(), "better": fault.better });
        let faults: Vec<Value> = reviewed.faults.iter().map(fault).collect();
        Ok(json!({ "scores": reviewed.scores, "faults": faults, "summary": reviewed.summary(), "file": pdn }))
    })
    .await
}
