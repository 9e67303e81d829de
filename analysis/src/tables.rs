//! Gives the built-in `master` the endgame tables that a position can use.

use blondie_draughts::{Position, Variant};
use blondie_endgame::Library;
use blondie_engine::{Contestant, WeightFile};

/// A search seldom takes more pieces than these, so larger tables are not worth reading yet.
const REACH: u32 = 4;

/// Whether a position has so few pieces that the judge may want tables for it.
pub fn is_near_tables<V: Variant>(position: &Position<V>) -> bool {
    position.piece_count() <= V::FACTS.most_table_pieces + REACH
}

/// Whether a player is the built-in `master`, with any search.
pub fn is_master(player: &Contestant) -> bool {
    player.variant().is_some_and(|variant| player.genome() == Some(&WeightFile::master_of(variant).genome))
}

/// A player as it judges a position. `master` gets the tables that the user has built, and small ones are solved for it on
/// the spot. Any other player, and one that names its tables, stays as it is.
pub fn with_tables<V: Variant>(player: &Contestant, position: &Position<V>) -> Contestant {
    let takes_them = player.player().search().is_some_and(|search| search.is_tournament() && search.tables().is_none());
    let pieces = position.piece_count().max(2);
    let library = Library::standard();
    if !takes_them || !is_near_tables(position) || !is_master(player) {
        return player.clone();
    }
    let built = Some(library.available(V::NAME).min(pieces)).filter(|&built| built >= 2 && pieces <= built + REACH);
    let small = (pieces <= V::FACTS.quick_table_pieces + 1).then_some(pieces.min(V::FACTS.quick_table_pieces));
    let Some(wanted) = built.max(small) else { return player.clone() };
    match library.solve(V::NAME, wanted) {
        Ok(_) => player.clone().with_options(&format!("tables={wanted}")).unwrap_or_else(|_| player.clone()),
        Err(error) => {
            // The library does not offer a damaged table again.
            tracing::warn!("judging without the tables of {wanted} pieces: {error}");
            if wanted > V::FACTS.quick_table_pieces && library.available(V::NAME) < wanted {
                with_tables(player, position)
            } else {
                player.clone()
            }
        }
    }
}
