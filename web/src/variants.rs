//! What the pages need to know of each variant to draw it. A page knows a variant by its portable text.

use axum::Json;
use base64::prelude::*;
use blondie_draughts::{Square, Variant};
use blondie_engine::{WeightFile, how_to_train};
use blondie_input::text;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::refusal::{Answer, Refusal};
use crate::replay::colour;

fn describe(variant: Variant) -> (String, Value) {
    let square = |square: Square| {
        let (row, column) = square.coordinates(variant.board);
        json!({ "name": square.name(variant), "row": row, "column": column })
    };
    let facts = json!({
        "title": variant.title(),
        "side": variant.board.side,
        "first": colour(variant.first),
        "squares": Square::all(variant.board).map(square).collect::<Vec<_>>(),
        "key": variant.key(),
        "has_champion": WeightFile::has_champion(variant),
        "training": (!WeightFile::has_master(variant)).then(|| how_to_train(variant)),
    });
    (variant.portable().into(), facts)
}

/// An object with an entry for each shipped variant.
pub(crate) fn all() -> Value {
    Variant::shipped().into_iter().map(describe).collect()
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(crate) enum Wanted {
    Portable {
        variant: String,
    },
    /// A file of rules, in base 64.
    File {
        name: String,
        file: String,
    },
}

/// An object with the entry of one variant.
pub(crate) async fn one(Json(wanted): Json<Wanted>) -> Answer {
    let variant = match wanted {
        Wanted::Portable { variant } => variant.parse(),
        Wanted::File { name, file } => {
            let bytes = BASE64_STANDARD.decode(file).map_err(Refusal::wrong)?;
            Variant::from_toml(
                &text::read_all(&bytes[..]).map_err(Refusal::wrong)?,
                &String::from_iter(name.chars().take(255)),
            )
        }
    };
    Ok(Json(Value::from_iter([describe(variant.map_err(Refusal::wrong)?)])))
}
