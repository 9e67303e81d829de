//! Games or a position that the user has pasted or uploaded. The server keeps none: the page gets each game's text, and sends
//! back the one that it shows.

use std::io::BufRead;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use base64::prelude::*;
use blondie_analysis::Review;
use blondie_draughts::pdn::{Commentary, Document, Passage, PdnGame};
use blondie_draughts::{Position, VariantName, with_variant};
use blondie_input::text;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::resources::{Refusal, Shared};

/// Reading so many bytes takes a few milliseconds.
const SMALL_BYTES: usize = 20_000;

/// Twice the largest file, which is more than the list of any real one takes.
const MAX_LIST_BYTES: usize = 64 << 20;

/// PDN, or one FEN.
#[derive(Deserialize)]
pub(crate) struct Upload {
    /// What was pasted.
    #[serde(default)]
    text: String,
    /// Or else a file's bytes, in base 64.
    file: Option<String>,
    /// The board of a FEN that fits several.
    #[serde(default)]
    variant: String,
    /// The board of games that name none, if that is known.
    board: Option<String>,
    /// One of its games, from 0.
    #[serde(default)]
    game: usize,
}

fn tag<'a>(game: &'a PdnGame, name: &str) -> Option<&'a String> {
    game.tags.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

/// What the list of a file's games has of one.
fn entry(passage: &Passage) -> Value {
    match &passage.game {
        Ok(game) => {
            let [black, white, event, date] = ["Black", "White", "Event", "Date"].map(|name| tag(game, name));
            json!({ "black": black, "white": white, "event": event, "date": date, "variant": game.variant.to_string(), "text": passage.text() })
        }
        Err(error) => json!({ "error": error.to_string() }),
    }
}

fn describe(game: &PdnGame, commentary: &[Commentary]) -> Value {
    let (fen, moves) = with_variant!(game.variant, V => {
        (game.start::<V>().to_string(), game.start::<V>().written_line(&game.moves))
    });
    let told = |own: &Commentary| json!({ "mark": own.mark, "comments": own.comments, "variations": own.variations });
    let results = game.variant.facts().results;
    json!({
        "variant": game.variant.to_string(),
        "fen": fen,
        "moves": moves,
        "black": tag(game, "Black"),
        "white": tag(game, "White"),
        "tags": game.tags,
        "result": game.outcome.map(|outcome| results[(1 - outcome.sign()) as usize]),
        "commentary": commentary.iter().map(told).collect::<Vec<_>>(),
    })
}

impl Upload {
    fn bytes(&self) -> Result<Vec<u8>, Refusal> {
        self.file
            .as_ref()
            .map_or_else(|| Ok(self.text.clone().into()), |file| BASE64_STANDARD.decode(file).map_err(Refusal::wrong))
    }

    /// The position, if that is all that it has. It is on the board that is asked for if it fits that.
    fn position(&self, bytes: &[u8]) -> Result<Option<PdnGame>, Refusal> {
        let text =
            if bytes.len() <= SMALL_BYTES { text::read_all(bytes).map_err(Refusal::wrong)? } else { String::new() };
        let fen = text.trim();
        if fen.contains(['[', '{', '\n'])
            || fen.matches(':').count() < 2
            || fen.starts_with(|c: char| c.is_ascii_digit())
        {
            return Ok(None);
        }
        let on = |variant| with_variant!(variant, V => fen.parse::<Position<V>>().map(|at| PdnGame::new(at, Vec::new(), None)));
        let mut readings = self.variant.parse().into_iter().chain(VariantName::ALL).map(on);
        let first_that_fits = readings.clone().find(Result::is_ok).or_else(|| readings.next_back());
        first_that_fits.transpose().map_err(Refusal::wrong)
    }

    fn document<R: BufRead>(&self, source: R) -> Document<R> {
        Document::new(source, self.board.as_ref().and_then(|board| board.parse().ok()))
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
                wanted = Some(
                    passage
                        .game
                        .as_ref()
                        .map_or_else(|_| entry(&passage), |game| describe(game, &passage.commentary())),
                );
            }
        }
        let wanted = wanted.ok_or_else(|| Refusal::wrong("that is neither PDN nor a FEN"))?;
        Ok(format!(r#"{{"games":[{list}],"game":{wanted}}}"#))
    }

    /// The review of the wanted game, and the whole file with its remarks, in base 64.
    pub fn annotated(
        &self,
        review: impl FnOnce(&PdnGame) -> Result<Review, Refusal>,
    ) -> Result<(Review, String), Refusal> {
        let bytes = self.bytes()?;
        let (source, form) = text::with_form(&bytes[..]).map_err(Refusal::wrong)?;
        let mut document = self.document(source);
        let mut text = Vec::new();
        for earlier in document.by_ref().take(self.game) {
            text.extend(earlier.map_err(Refusal::wrong)?.bytes);
        }
        let wanted = document.next().ok_or_else(|| Refusal::wrong("there is no such game"))?.map_err(Refusal::wrong)?;
        let review = review(wanted.game.as_ref().map_err(Refusal::wrong)?)?;
        text.extend(wanted.annotated(&review));
        for later in document.by_ref() {
            text.extend(later.map_err(Refusal::wrong)?.bytes);
        }
        text.extend(document.rest());
        let mut file = Vec::new();
        form.begin(&mut file).and_then(|()| form.write(&mut file, &text)).map_err(Refusal::wrong)?;
        Ok((review, BASE64_STANDARD.encode(file)))
    }
}

pub(crate) async fn read(State(resources): Shared, Json(upload): Json<Upload>) -> Result<impl IntoResponse, Refusal> {
    let size = upload.file.as_ref().unwrap_or(&upload.text).len();
    let contents = resources.lanes.for_analysis(size <= SMALL_BYTES).compute(move |_| upload.contents()).await??;
    Ok(([(header::CONTENT_TYPE, "application/json")], contents))
}
