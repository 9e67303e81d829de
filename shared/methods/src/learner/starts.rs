//! Where the games of self-play begin. The search has no chance in it, so all their variety comes from here.

use blondie_draughts::{Opening, Variant};
use blondie_engine::Random;
use blondie_training::Example;

use super::keys::PlayKeys;
use crate::openings::random_opening;

/// How many examples are looked at, to find one that a game can branch off.
const TRIES: usize = 100;

/// Some random plies from the start, or a position of an earlier game with one random ply. `offer` gives such a position,
/// or fails to this time.
pub(super) fn draw(
    variant: Variant,
    keys: &PlayKeys,
    offer: &mut impl FnMut(&mut Random) -> Option<Example>,
    random: &mut Random,
) -> Opening {
    let tries = if random.uniform() < keys.branches { TRIES } else { 0 };
    let branch = (0..tries).find_map(|_| branch(variant, offer(random)?, random));
    branch.unwrap_or_else(|| random_opening(variant, 2 + random.below(keys.random_plies - 1), random))
}

fn branch(variant: Variant, example: Example, random: &mut Random) -> Option<Opening> {
    let position = example.position(variant)?;
    let index = u8::try_from(random.below(position.legal_moves().len())).ok()?;
    Opening::from_position(position, &[index]).ok()
}
