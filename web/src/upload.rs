//! Games or a position that the user has pasted or uploaded. The server keeps none: the page gets each game's text, and sends
//! back the one that it shows.

use std::collections::BTreeMap;
use std::io::BufRead;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use base64::prelude::*;
use blondie_analysis::Review;
use blondie_draughts::pdn::{self, Commentary, Document, Passage, PdnGame, Variation};
use blondie_draughts::{FenError, Move, Position, Variant};
use blondie_input::text::{self, Form};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::refusal::Refusal;
use crate::resources::Shared;

/// Reading so many bytes takes a few milliseconds.
const SMALL_BYTES: usize = 20_000;

/// Twice the largest file, which is more than the list of any real one takes.
const MAX_LIST_BYTES: usize = 64 << 20;

/// The most lines that a user can try in one game, and the most plies of each.
const MAX_TRIED_LINES: usize = 200;
const MAX_TRIED_PLIES: usize = 1000;

/// PDN, or one FEN.
#[derive(Deserialize)]
pub(crate) struct Upload {
    /// What was pasted.
    #[serde(default)]
    text: String,
    /// Or else a file's bytes, in base 64.
    file: Option<String>,
    /// The board that the user has chosen. A FEN or a game that names none is on it, if it can start there.
    #[serde(default)]
    variant: String,
    /// The board of games that name none, if that is known.
    board: Option<String>,
    /// One of the upload's games, from 0.
    #[serde(default)]
    game: usize,
    /// The lines that the user has tried, by game. Each starts from its game's first position.
    #[serde(default)]
    tried: BTreeMap<usize, Vec<Vec<String>>>,
}

fn tag<'a>(game: &'a PdnGame, name: &str) -> Option<&'a String> {
    game.tags.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

/// What the list of a file's games has of one.
fn entry(passage: &Passage) -> Value {
    match &passage.game {
        Ok(game) => {
            let [black, white, event, date] = ["Black", "White", "Event", "Date"].map(|name| tag(game, name));
            json!({ "black": black, "white": white, "event": event, "date": date, "variant": game.variant().portable(), "text": passage.text() })
        }
        Err(error) => json!({ "error": error.to_string() }),
    }
}

fn describe(game: &PdnGame, commentary: &[Commentary]) -> Value {
    let variation = |own: &Variation| json!({ "text": own.text, "moves": own.moves });
    let told = |own: &Commentary| {
        let variations = Vec::from_iter(own.variations.iter().map(variation));
        json!({ "mark": own.mark, "comments": own.comments, "variations": variations })
    };
    let results = game.variant().conventions().results;
    json!({
        "variant": game.variant().portable(),
        "fen": format!("{:#}", game.start),
        "moves": game.start.written_line(&game.moves),
        "black": tag(game, "Black"),
        "white": tag(game, "White"),
        "tags": game.tags,
        "result": game.outcome.map(|outcome| results[(1 - outcome.sign()) as usize]),
        "commentary": commentary.iter().map(told).collect::<Vec<_>>(),
    })
}

pub(crate) fn read_line(mut position: Position, line: &[String]) -> Result<Vec<Move>, Refusal> {
    let play = |written: &String| position.read_move(written).inspect(|&played| position = position.after(played));
    line.iter().map(play).collect::<Result<_, _>>().map_err(Refusal::wrong)
}

impl Upload {
    fn bytes(&self) -> Result<Vec<u8>, Refusal> {
        let Some(file) = &self.file else { return Ok(self.text.clone().into()) };
        BASE64_STANDARD.decode(file).map_err(Refusal::wrong)
    }

    /// The position, if that is all that the upload has. The chosen board is tried first.
    fn position(&self, bytes: &[u8]) -> Result<Option<PdnGame>, Refusal> {
        if bytes.len() > SMALL_BYTES {
            return Ok(None);
        }
        let lines = pdn::text_lines(text::with_form(bytes).map_err(Refusal::wrong)?.0);
        let text = lines.collect::<Result<Vec<_>, _>>().map_err(Refusal::wrong)?.join("\n");
        let fen = text.trim();
        let is_fen = matches!(Vec::from_iter(fen.split(':'))[..], [turn, _, _, ..] if !turn.contains(char::is_numeric));
        if !is_fen || fen.contains(['[', '{', '\n']) {
            return Ok(None);
        }
        let on = |variant| Position::from_fen(variant, fen).map(|at| PdnGame::new(at, Vec::new(), None));
        let readings = Vec::from_iter(self.variant.parse().into_iter().chain(Variant::shipped()).map(on));
        let is_of_another_board =
            |error: &FenError| matches!(error, FenError::OffBoard(_) | FenError::NotASquare(_) | FenError::Frisian);
        let first_of_its_board = readings.iter().find(|reading| !reading.as_ref().is_err_and(is_of_another_board));
        let first_that_fits = readings.iter().find(|reading| reading.is_ok());
        first_that_fits.or(first_of_its_board).or(readings.last()).cloned().transpose().map_err(Refusal::wrong)
    }

    fn document<R: BufRead>(&self, source: R) -> Document<R> {
        // The page starts on the English board, which the reader tries first anyway, so that board tells nothing.
        let chosen = self.variant.parse().ok().filter(|&variant| variant != Variant::english());
        Document::new(source, self.board.as_ref().and_then(|board| board.parse().ok())).preferring(chosen)
    }

    /// Writes the lines that the user has tried in a game into its text.
    fn add_tried(&self, number: usize, passage: &mut Passage) -> Result<(), Refusal> {
        let (Some(lines), Ok(game)) = (self.tried.get(&number), &passage.game) else { return Ok(()) };
        if lines.len() > MAX_TRIED_LINES || lines.iter().any(|line| !(1..=MAX_TRIED_PLIES).contains(&line.len())) {
            return Err(Refusal::wrong(format!(
                "a game takes {MAX_TRIED_LINES} lines of 1 to {MAX_TRIED_PLIES} plies"
            )));
        }
        let read = |line: &Vec<String>| read_line(game.start, line);
        let lines = lines.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        passage.add_lines(&lines);
        Ok(())
    }

    /// JSON with the wanted `game`, and the list of all `games`. The list is written as it is read, since it may be long.
    fn contents(&self) -> Result<String, Refusal> {
        let bytes = self.bytes()?;
        if let Some(position) = self.position(&bytes)? {
            return Ok(json!({ "games": [], "game": describe(&position, &[]) }).to_string());
        }
        let mut list = String::new();
        let mut wanted = None;
        for (number, passage) in self.document(text::with_form(&bytes[..]).map_err(Refusal::wrong)?.0).enumerate() {
            let passage = passage.map_err(Refusal::wrong)?;
            list.extend([if number == 0 { "" } else { "," }, &entry(&passage).to_string()]);
            if list.len() > MAX_LIST_BYTES {
                return Err(Refusal::wrong(
                    "that has too many games for the page. `blondie annotate` takes larger files",
                ));
            } else if number == self.game {
                let described = passage.game.as_ref().map(|game| describe(game, &passage.commentary()));
                wanted = Some(described.unwrap_or_else(|_| entry(&passage)));
            }
        }
        let wanted = wanted.ok_or_else(|| Refusal::wrong("that is neither PDN nor a FEN"))?;
        Ok(format!(r#"{{"games":[{list}],"game":{wanted}}}"#))
    }

    /// The file around the wanted game, with the tried lines written in.
    pub fn split(&self) -> Result<SplitFile, Refusal> {
        let bytes = self.bytes()?;
        let (source, form) = text::with_form(&bytes[..]).map_err(Refusal::wrong)?;
        let mut document = self.document(source);
        let mut before = Vec::new();
        let mut passages = document.by_ref().enumerate().map(|(number, passage)| {
            let mut passage = passage.map_err(Refusal::wrong)?;
            self.add_tried(number, &mut passage).map(|()| passage)
        });
        for earlier in passages.by_ref().take(self.game) {
            before.extend(earlier?.bytes);
        }
        let wanted = passages.next().ok_or_else(|| Refusal::wrong("there is no such game"))??;
        let game = wanted.game.as_ref().map_err(Refusal::wrong)?.clone();
        let mut after = Vec::new();
        for later in passages {
            after.extend(later?.bytes);
        }
        after.extend(document.rest());
        Ok(SplitFile { game, form, before, wanted, after })
    }
}

/// One game of an upload, and the text around it.
pub(crate) struct SplitFile {
    pub game: PdnGame,
    form: Form,
    before: Vec<u8>,
    wanted: Passage,
    after: Vec<u8>,
}

impl SplitFile {
    /// The whole file with the remarks of the game's review, in base 64.
    pub fn annotated(self, review: &Review) -> Result<String, Refusal> {
        let text = [self.before, self.wanted.annotated(review), self.after].concat();
        let mut file = Vec::new();
        self.form.begin(&mut file).and_then(|()| self.form.write(&mut file, &text)).map_err(Refusal::wrong)?;
        Ok(BASE64_STANDARD.encode(file))
    }
}

pub(crate) async fn read(State(resources): Shared, Json(upload): Json<Upload>) -> Result<impl IntoResponse, Refusal> {
    let size = upload.file.as_ref().unwrap_or(&upload.text).len();
    let contents = resources.lanes.for_analysis(size <= SMALL_BYTES).compute(move |_| upload.contents()).await??;
    Ok(([(header::CONTENT_TYPE, "application/json")], contents))
}
