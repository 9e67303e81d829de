//! What the pages need to know of each variant to draw it.

use blondie_draughts::{Square, Variant, VariantName, with_variant};
use serde_json::{Value, json};

use crate::replay::colour;

fn describe<V: Variant>() -> Value {
    let square = |square: Square| {
        let (row, column) = square.coordinates::<V>();
        json!({ "name": square.name::<V>(), "row": row, "column": column })
    };
    json!({
        "title": V::FACTS.title,
        "side": V::SIDE,
        "first": colour(V::FIRST),
        "squares": Square::all::<V>().map(square).collect::<Vec<_>>(),
    })
}

/// An object with an entry for each variant, by its name.
pub(crate) fn all() -> Value {
    VariantName::ALL
        .into_iter()
        .map(|variant| (variant.to_string(), with_variant!(variant, V => describe::<V>())))
        .collect()
}
