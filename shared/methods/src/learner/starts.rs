//! Where the games of self-play begin. The search has no chance in it, so all their variety comes from here.

use blondie_draughts::{Opening, Position, Variant};
use blondie_engine::Random;
use blondie_training::Example;

use super::keys::PlayKeys;
use super::memory::Memory;
use crate::openings::random_opening;

/// How many examples are looked at, to find one that a game can branch off.
const TRIES: usize = 100;

/// Some random plies from the start, or a position of an earlier game with one random ply.
pub(super) fn draw(variant: Variant, keys: &PlayKeys, memory: &Memory, random: &mut Random) -> Opening {
    let tries = if random.uniform() < keys.branches { TRIES } else { 0 };
    let branch = (0..tries).find_map(|_| branch(variant, memory.draw(random)?, keys.balance, random));
    branch.unwrap_or_else(|| random_opening(variant, 2 + random.below(keys.random_plies - 1), random))
}

/// Takes only a position whose target is within `balance` of a draw. Those with more pieces are taken more often, since
/// games get to those with fewer anyway.
fn branch(variant: Variant, example: Example, balance: f64, random: &mut Random) -> Option<Opening> {
    let at_the_start = Position::start(variant).piece_count() as usize;
    if f64::from(example.target().abs()) > balance || random.below(at_the_start) >= example.pieces(variant) as usize {
        return None;
    }
    let position = example.position(variant)?;
    let index = u8::try_from(random.below(position.legal_moves().len())).ok()?;
    Opening::from_position(position, &[index]).ok()
}
