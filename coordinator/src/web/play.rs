//! A game against the engine. The browser keeps the game, and sends all of it with each request.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use blondie_draughts::pdn::PdnGame;
use blondie_draughts::{Color, Game, Move, Outcome, Position, Variant, VariantName, with_variant};
use blondie_engine::{Companion, Contestant};
use serde::Deserialize;
use serde_json::{Value, json};

use super::desk::{Answer, Desk, Refusal, Shared};
use super::replay::{board, colour, path, ply};
use crate::{Which, stored_network};

/// No search for a browser takes longer, whatever depth it asks for.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Wish {
    /// Only the state of the game.
    Look,
    Reply,
    Hint,
    /// Whether the engine takes a draw.
    Draw,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Agreement {
    Resigned,
    Drawn,
}

#[derive(Deserialize)]
pub(super) struct Request {
    wish: Wish,
    variant: String,
    /// Empty for the start position.
    fen: String,
    moves: Vec<String>,
    /// Whether the person plays White.
    white: bool,
    /// A built-in player's kind. It counts only without a `run`, so no text ever names a file or a command.
    player: String,
    run: Option<String>,
    generation: Option<u32>,
    options: String,
    seed: u64,
    agreed: Option<Agreement>,
}

impl Request {
    fn label(&self) -> String {
        let generation = self.generation.map_or(String::new(), |generation| format!("@{generation}"));
        let name = self.run.as_ref().map_or(self.player.clone(), |run| format!("run:{run}{generation}"));
        format!("{name},{}", self.options).trim_end_matches(',').into()
    }

    async fn opponent(&self, desk: &Desk, variant: VariantName) -> Result<Contestant, Refusal> {
        let contestant = match &self.run {
            None => Contestant::built_in(&self.player, variant),
            Some(run) => {
                let (mut reader, run) = desk.open(run).await?;
                let file =
                    stored_network(&mut reader, &run, self.generation.map_or(Which::Latest, Which::Champion)).await?;
                reader.back();
                Ok(file.contestant())
            }
        };
        let contestant =
            contestant.and_then(|contestant| contestant.with_options(&self.options)).map_err(Refusal::wrong)?;
        match contestant.variant() {
            Some(own) if own != variant => Err(Refusal::wrong(format!("{} plays {own} draughts", self.label()))),
            _ => Ok(contestant),
        }
    }
}

pub(super) async fn play(State(desk): Shared, Json(request): Json<Request>) -> Answer {
    let variant: VariantName = request.variant.parse().map_err(Refusal::wrong)?;
    with_variant!(variant, V => answer::<V>(&desk, request).await)
}

async fn answer<V: Variant>(desk: &Desk, request: Request) -> Answer {
    let start = if request.fen.trim().is_empty() {
        Position::<V>::start()
    } else {
        request.fen.parse().map_err(Refusal::wrong)?
    };
    let mut sitting = Sitting { game: Companion::game(start), moves: Vec::new(), request };
    for index in 0..sitting.request.moves.len() {
        let played = sitting.game.position().read_move(&sitting.request.moves[index]).map_err(Refusal::wrong)?;
        sitting.game.ending().map_or(Ok(()), |_| Err(Refusal::wrong("the moves go on after the game has ended")))?;
        sitting.make(played);
    }
    let opponent = sitting.request.opponent(desk, V::NAME).await?;
    if sitting.request.wish == Wish::Look || sitting.result().is_some() {
        return Ok(Json(sitting.state()));
    }
    let seed = sitting.request.seed.wrapping_add(sitting.moves.len() as u64);
    Ok(Json(desk.think(move |kernel| sitting.grant(&opponent, &mut Companion::new(kernel, seed, PATIENCE))).await?))
}

struct Sitting<V> {
    request: Request,
    game: Game<V>,
    moves: Vec<Move>,
}

impl<V: Variant> Sitting<V> {
    fn person(&self) -> Color {
        if self.request.white { Color::White } else { Color::Black }
    }

    fn make(&mut self, played: Move) {
        self.game.play_move(played);
        self.moves.push(played);
    }

    /// The winner if there is one, and the reason.
    fn result(&self) -> Option<(Option<Color>, &'static str)> {
        match (self.game.ending(), self.request.agreed) {
            (Some(ending), _) => Some(((!ending.is_draw()).then(|| !self.game.position().turn()), ending.words())),
            (None, Some(Agreement::Resigned)) => Some((Some(!self.person()), "you resigned")),
            (None, Some(Agreement::Drawn)) => Some((None, "by agreement")),
            (None, None) => None,
        }
    }

    fn grant(mut self, opponent: &Contestant, companion: &mut Companion) -> Value {
        let (position, mut extra) = (*self.game.position(), json!({}));
        match self.request.wish {
            Wish::Reply => {
                let guess =
                    |(played, chance): (Move, f64)| json!({ "written": position.written(played), "chance": chance });
                extra["guesses"] = companion.guesses(opponent, &position).into_iter().map(guess).collect();
                companion.reply(opponent, self.game.line()).into_iter().for_each(|thought| self.make(thought.played));
            }
            Wish::Hint => {
                extra["hint"] = companion.hint(self.game.line()).map(|hint| ply(&position, hint.played)).into()
            }
            Wish::Draw if companion.accepts_draw(&self.game, !self.person()) => {
                self.request.agreed = Some(Agreement::Drawn)
            }
            Wish::Draw | Wish::Look => {}
        }
        let mut state = self.state();
        state["extra"] = extra;
        state
    }

    fn state(&self) -> Value {
        let (position, line, result, label) =
            (self.game.position(), self.game.line(), self.result(), self.request.label());
        let outcome = result.map(|(winner, _)| winner.map_or(Outcome::Draw, Outcome::won_by::<V>));
        let [first, second] = if self.person() == V::FIRST { ["You", &label] } else { [&label, "You"] };
        let pdn = PdnGame::new(line[0], self.moves.clone(), outcome)
            .with_tag("Event", "Friendly game")
            .with_players(first, second);
        let legal = position
            .paths()
            .into_iter()
            .filter(|_| result.is_none())
            .map(|(squares, played)| path::<V>(&squares, played));
        json!({
            "board": board(position),
            "fen": position.to_string(),
            "turn": colour(position.turn()),
            "second_starts": line[0].turn() != V::FIRST,
            "legal": legal.collect::<Vec<_>>(),
            "moves": line.iter().zip(&self.moves).map(|(position, &played)| ply(position, played)).collect::<Vec<_>>(),
            "result": result.map(|(winner, reason)| json!({ "winner": winner.map(colour), "reason": reason })),
            "pdn": pdn.to_string(),
        })
    }
}
