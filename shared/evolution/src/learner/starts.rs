//! Where the games of self-play begin. The search has no chance in it, so all their variety comes from here.

use blondie_draughts::{Color, Opening, Position, Variant};
use blondie_engine::Random;

use super::keys::PlayKeys;
use super::memory::{Example, Memory};
use crate::openings::random_opening;

/// A game branches off only where the earlier one was still open: its target was within this of a draw.
const OPEN: f32 = 0.6;
/// How many examples are looked at to find one.
const TRIES: usize = 20;

/// Some random plies from the start, or a position of an earlier game with one random ply.
pub(super) fn draw<V: Variant>(keys: &PlayKeys, memory: &Memory<V>, random: &mut Random) -> Opening {
    let tries = if random.uniform() < keys.branches { TRIES } else { 0 };
    let branch = (0..tries).find_map(|_| branch(memory.draw(random)?, random));
    branch.unwrap_or_else(|| random_opening(V::NAME, 2 + random.below(keys.random_plies - 1), random))
}

/// Positions with more pieces are taken more often, since every game gets to those with fewer anyway.
fn branch<V: Variant>(Example { position, target }: Example<V>, random: &mut Random) -> Option<Opening> {
    let pieces =
        |position: Position<V>| (position.pieces(Color::White) | position.pieces(Color::Black)).size() as usize;
    if target.abs() > OPEN || random.below(pieces(Position::start())) >= pieces(position) {
        return None;
    }
    let index = u8::try_from(random.below(position.legal_moves().len())).ok()?;
    Opening::from_position(position, &[index]).ok()
}
