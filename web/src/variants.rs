//! What the pages need to know of each variant to draw it.

use blondie_draughts::{Square, Variant};
use serde_json::{Value, json};

use crate::replay::colour;

fn describe(variant: Variant) -> Value {
    let square = |square: Square| {
        let (row, column) = square.coordinates(variant.board);
        json!({ "name": square.name(variant), "row": row, "column": column })
    };
    json!({
        "title": variant.title,
        "side": variant.board.side,
        "first": colour(variant.first),
        "squares": Square::all(variant.board).map(square).collect::<Vec<_>>(),
    })
}

/// An object with an entry for each variant, by its name.
pub(crate) fn all() -> Value {
    Variant::ALL.into_iter().map(|variant| (variant.to_string(), describe(variant))).collect()
}
