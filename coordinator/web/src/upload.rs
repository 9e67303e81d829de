//! Games or a position that the user has pasted or uploaded. They are read one at a time, and sent again with each request.

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use base64::prelude::*;
use blondie_analysis::Review;
use blondie_draughts::pdn::{Document, PdnGame, Reader};
use blondie_draughts::{Position, VariantName, with_variant};
use blondie_input::text;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::resources::{Refusal, Shared};

/// Reading so many bytes takes a few milliseconds.
const SMALL_BYTES: usize = 20_000;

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
    /// One of its games, from 0.
    #[serde(default)]
    game: usize,
}

fn players(game: &PdnGame) -> [Option<&String>; 2] {
    let tag = |name: &str| game.tags.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    ["Black", "White"].map(tag)
}

fn describe(game: &PdnGame) -> Value {
    let (fen, moves) = with_variant!(game.variant, V => {
        (game.start::<V>().to_string(), game.start::<V>().written_line(&game.moves))
    });
    let [black, white] = players(game);
    json!({ "variant": game.variant.to_string(), "fen": fen, "moves": moves, "black": black, "white": white })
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
        let first_that_fits = readings.clone().find(Result::is_ok).or(readings.next_back());
        first_that_fits.transpose().map_err(Refusal::wrong)
    }

    /// JSON with the wanted `game`, and the list of all `games`: the two players of each, or null for one that cannot be
    /// replayed. The list is written as it is read, since it may be long.
    fn contents(&self) -> Result<String, Refusal> {
        let bytes = self.bytes()?;
        if let Some(position) = self.position(&bytes)? {
            return Ok(json!({ "games": [[null, null]], "game": describe(&position) }).to_string());
        }
        let mut list = String::new();
        let mut wanted = None;
        for (number, game) in Reader::new(text::with_form(&bytes[..]).map_err(Refusal::wrong)?.0).enumerate() {
            list.extend([if number == 0 { "" } else { "," }, &json!(game.as_ref().ok().map(players)).to_string()]);
            if number == self.game {
                wanted = Some(game.map_or_else(|error| json!({ "error": error.to_string() }), |game| describe(&game)));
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
        let mut document = Document::new(source, None);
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
