//! The analysis board: games that are pasted or tried out, their best lines, and their review.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use blondie_draughts::pdn::{Document, PdnGame};
use blondie_draughts::{Color, English, International, Position, Variant, VariantName, with_variant};
use blondie_endgame::{Library, Tables};
use blondie_engine::{Contestant, Kernel};
use blondie_runs::review::{Fault, Outlook, Reviewer};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::lanes::Lane;
use crate::replay::{board, colour, legal, ply};
use crate::resources::{Answer, Refusal, Shared};

const MAX_PLIES: usize = 1000;
const LINES: usize = 3;

/// What one request may search. The page asks for the best lines again and again, with more each time.
const MAX_NODES: u32 = 4_000_000;

/// A search of so many nodes, or reading so many bytes, takes a few milliseconds.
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

/// PDN, or one FEN.
#[derive(Deserialize)]
pub(crate) struct Pasted {
    text: String,
    /// The board of a FEN that fits both.
    #[serde(default)]
    variant: String,
    /// One of its games, from 0.
    #[serde(default)]
    game: usize,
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

fn positions<V: Variant>(game: &PdnGame) -> Vec<Position<V>> {
    let mut positions = vec![game.start()];
    game.moves.iter().for_each(|&played| positions.push(positions[positions.len() - 1].after(played)));
    positions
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
        let positions = positions::<V>(&game);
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

/// The games of a text, each as a line or with what is wrong with it.
pub(crate) async fn read(State(resources): Shared, Json(pasted): Json<Pasted>) -> Answer {
    let describe = |game: &PdnGame| {
        let tag =
            |name: &str| game.tags.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value);
        let (fen, moves) = with_variant!(game.variant, V => (game.start::<V>().to_string(), game.start::<V>().written_line(&game.moves)));
        json!({ "variant": game.variant.to_string(), "fen": fen, "moves": moves, "black": tag("Black"), "white": tag("White") })
    };
    let lane = resources.lanes.for_analysis(pasted.text.len() <= SMALL as usize);
    let read = move |_| {
        let text = pasted.text.trim_start_matches('\u{feff}').trim();
        if !text.contains(['[', '{', '\n'])
            && text.matches(':').count() >= 2
            && !text.starts_with(|c: char| c.is_ascii_digit())
        {
            let small = text
                .parse::<Position<English>>()
                .ok()
                .filter(|_| pasted.variant.parse().ok() != Some(VariantName::International));
            let large =
                || text.parse::<Position<International>>().map(|position| PdnGame::new(position, Vec::new(), None));
            let game = small.map_or_else(large, |position| Ok(PdnGame::new(position, Vec::new(), None)));
            return Ok(vec![describe(&game.map_err(Refusal::wrong)?)]);
        }
        let document = Document::read(pasted.text.as_bytes(), None).map_err(Refusal::wrong)?;
        let games = document
            .games()
            .iter()
            .map(|game| game.as_ref().map_or_else(|error| json!({ "error": error.to_string() }), describe));
        Some(Vec::from_iter(games))
            .filter(|games| !games.is_empty())
            .ok_or_else(|| Refusal::wrong("that is neither PDN nor a FEN"))
    };
    Ok(Json(json!({ "games": lane.compute(read).await?? })))
}

/// The best lines at the end of a line. Half of the nodes pick them out, and the other half go to them alone.
pub(crate) async fn best_lines(State(resources): Shared, Json(line): Json<Line>) -> Answer {
    let (game, half) = (line.game()?, line.nodes.min(MAX_NODES) / 2);
    let is_small = line.nodes <= SMALL;
    analyse(resources.lanes.for_analysis(is_small), move |kernel, stop| {
        with_variant!(game.variant, V => {
            let positions = positions::<V>(&game);
            let position = positions[positions.len() - 1];
            let (mut moves, mut best) = (position.legal_moves().to_vec(), Vec::new());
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

/// A game's review, and the text with that game annotated.
pub(crate) async fn review(State(resources): Shared, Json(pasted): Json<Pasted>) -> Answer {
    analyse(&resources.lanes.analysis, move |kernel, stop| {
        let mut document = Document::read(pasted.text.as_bytes(), None).map_err(Refusal::wrong)?;
        let game = document.games().get(pasted.game).ok_or_else(|| Refusal::wrong("there is no such game"))?;
        let game = game.as_ref().map_err(Refusal::wrong)?;
        check_length(game.moves.len())?;
        let nodes = REVIEW_NODES.min(MAX_NODES / (game.moves.len() as u32 + 1));
        let judge = with_variant!(game.variant, V => judge(&game.start::<V>(), nodes, true))?;
        let review = Reviewer::new(judge, kernel, &stop)?.review(game, false, &|| {});
        document.remark(pasted.game, review.remarks());
        let fault = |fault: &Fault| json!({ "ply": fault.ply, "mark": fault.mark, "words": fault.in_words(), "better": fault.better });
        let faults: Vec<Value> = review.faults.iter().map(fault).collect();
        Ok(json!({ "scores": review.scores, "faults": faults, "summary": review.summary(), "pdn": document.to_string() }))
    })
    .await
}
