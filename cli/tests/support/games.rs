//! Positions to test with, and the games of a file.

use blondie_draughts::pdn::{PdnGame, Reader};
use blondie_draughts::{Position, Variant};
use blondie_engine::Random;

/// The positions of seeded random games, one game after another without end.
pub fn random_positions(variant: Variant) -> impl Iterator<Item = Position> {
    let mut random = Random::new(1, 0, "test", 0);
    let start = Position::start(variant);
    std::iter::successors(Some(start), move |position| {
        let legal = position.legal_moves();
        Some(if legal.is_empty() { start } else { position.after(legal[random.below(legal.len())]) })
    })
}

#[track_caller]
pub fn read_games(pdn: &str) -> Vec<PdnGame> {
    Reader::new(pdn.as_bytes()).collect::<Result<_, _>>().unwrap()
}

/// The variants that have a `master` and a `champion`.
pub fn with_built_in_networks() -> impl Iterator<Item = blondie_draughts::Variant> {
    blondie_draughts::Variant::shipped().into_iter().filter(|&own| blondie_engine::WeightFile::has_champion(own))
}
