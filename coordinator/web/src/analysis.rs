//! The analysis board: games that are pasted or tried out, their best lines, and their review.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use blondie_analysis::{Fault, Outlook, Reviewer};
use blondie_draughts::pdn::PdnGame;
use blondie_draughts::{Color, Position, Variant, with_variant};
use blondie_endgame::{Library, Tables};
use blondie_engine::{Contestant, Kernel};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::lanes::Lane;
use crate::replay::{board, colour, legal, ply};
use crate::resources::{Answer, Refusal, Shared};
use crate::upload::Upload;

const MAX_PLIES: usize = 1000;
const LINES: usize = 3;

/// What one request may search. The page asks for the best lines again and again, with more each time.
const MAX_NODES: u32 = 4_000_000;

/// A search of so many nodes takes a few milliseconds.
const SMALL: u32 = 20_000;

/// What a review searches for a position, unless the game is too long for that.
const REVIEW_NODES: u32 = 50_000;

/// Those searches take a few seconds at most, unless the machine is very busy.
const PATIENCE: Duration = Duration::from_secs(30);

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
        with_variant!(self.variant.parse().map_err(Refusal::wrong)?, V => {
            let start = if self.fen.is_empty() { Position::<V>::start() } else { self.fen.parse().map_err(Refusal::wrong)? };
            let mut position = start;
            let play = |written: &String| position.read_move(written).inspect(|&played| position = position.after(played));
            Ok(PdnGame::new(start, self.moves.iter().map(play).collect::<Result<_, _>>().map_err(Refusal::wrong)?, None))
        })
    }
}

fn check_length(plies: usize) -> Result<(), Refusal> {
    let too_long =
        || Refusal::wrong(format!("the board takes {MAX_PLIES} plies; `blondie annotate` takes longer games"));
    (plies <= MAX_PLIES).then_some(()).ok_or_else(too_long)
}

/// `master`. It has the tables of a `position` if this machine does, and there `is_time` to read them.
fn judge<V: Variant>(position: &Position<V>, nodes: u32, is_time: bool) -> Result<Contestant, Refusal> {
    let pieces = [Color::Black, Color::White].into_iter().flat_map(|side| position.pieces(side)).count().max(2) as u32;
    let has_tables =
        is_time && pieces <= Tables::most_pieces(V::NAME) && pieces <= Library::standard().available(V::NAME);
    let tables = if has_tables { format!(",tables={pieces}") } else { String::new() };
    let judge =
        Contestant::built_in(&format!("master,nodes={}{tables}", nodes.max(1)), V::NAME).map_err(Refusal::wrong)?;
    judge.tables(V::NAME).map_err(Refusal::wrong)?;
    Ok(judge)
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
    with_variant!(game.variant, V => {
        let positions = game.positions::<V>();
        let step = |(number, position): (usize, &Position<V>)| json!({
            "move": number.checked_sub(1).map(|before| ply(&positions[before], game.moves[before])),
            "board": board(position),
            "fen": position.to_string(),
            "turn": colour(position.turn()),
            "legal": legal(position),
        });
        let steps: Vec<Value> = positions.iter().enumerate().map(step).collect();
        Ok(Json(json!({ "steps": steps, "second_starts": positions[0].turn() != V::FIRST, "pdn": game.to_string() })))
    })
}

/// The best lines at the end of a line. Half of the nodes pick them out, and the other half go to them alone.
pub(crate) async fn best_lines(State(resources): Shared, Json(line): Json<Line>) -> Answer {
    let game = line.game()?;
    let half = line.nodes.min(MAX_NODES) / 2;
    let is_small = line.nodes <= SMALL;
    analyse(resources.lanes.for_analysis(is_small), move |kernel, stop| {
        with_variant!(game.variant, V => {
            let positions = game.positions::<V>();
            let position = positions[positions.len() - 1];
            let mut moves = position.legal_moves().to_vec();
            let mut best = Vec::new();
            for _ in 0..2 {
                let judge = judge(&position, half / moves.len().max(1) as u32, !is_small)?;
                best = Reviewer::new(judge, kernel, &stop)?.rank(&positions, &moves);
                best.truncate(LINES);
                moves = best.iter().map(|own| own.line[0]).collect();
            }
            let describe = |own: &Outlook| json!({
                "score": own.score, "win_in": own.win_in, "depth": own.depth, "line": position.written_line(&own.line),
            });
            Ok(json!({ "lines": best.iter().map(describe).collect::<Vec<_>>() }))
        })
    })
    .await
}

/// A game's review, and its file with that game annotated, in base 64.
pub(crate) async fn review(State(resources): Shared, Json(upload): Json<Upload>) -> Answer {
    analyse(&resources.lanes.analysis, move |kernel, stop| {
        let (reviewed, pdn) = upload.annotated(|game| {
            check_length(game.moves.len())?;
            let nodes = REVIEW_NODES.min(MAX_NODES / (game.moves.len() as u32 + 1));
            let judge = with_variant!(game.variant, V => judge(&game.start::<V>(), nodes, true))?;
            Ok(Reviewer::new(judge, kernel, &stop)?.review(game, false))
        })?;
        let fault = |fault: &Fault| json!({ "ply": fault.ply, "mark": fault.mark, "words": fault.in_words(), "better": fault.better });
        let faults: Vec<Value> = reviewed.faults.iter().map(fault).collect();
        Ok(json!({ "scores": reviewed.scores, "faults": faults, "summary": reviewed.summary(), "file": pdn }))
    })
    .await
}
