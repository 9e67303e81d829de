//! The defaults that depend on the variant, so that every preset suits every variant.

use blondie_draughts::Variant;
use blondie_engine::WeightFile;
use serde_json::{Value, json};

use crate::registry::Values;

/// Changes those of a preset's values that do not suit a variant. The user's settings come after this.
pub(super) fn fit(values: &mut Values, variant: Variant) {
    let side = variant.board.side;
    if let Some(Value::Array(sizes)) = values.get_mut("network.subsquares") {
        sizes.retain(|size| size.as_u64() <= Some(side.into()));
    }
    if values["preset"] == "match" && variant != Variant::english() {
        values["match.openings"] = "random".into();
    }
    // Such a variant's own rules end its games.
    if values["preset"] == "match" && variant.draws.are_fixed() {
        values["game.move_limit"] = 1000.into();
    }
    if WeightFile::has_champion(variant) {
        return;
    }
    if let Some(Value::String(opponent)) = values.get_mut("rating.opponent") {
        *opponent = opponent.replace("champion", "material");
    }
    // A first strong player of a new game takes a few minutes of CPU.
    if values.contains_key("learn.generations") {
        let (width, random_plies, played_out) = match side {
            6 => (64, 6, 0.0),
            8 => (128, 10, 0.0),
            _ => (128, 16, 0.25),
        };
        values["network.hidden"] = json!([width, 16]);
        values["play.random_plies"] = random_plies.into();
        values["play.played_out"] = played_out.into();
        values["learn.generations"] = 120.into();
        values["stop.generations"] = 120.into();
    }
}
