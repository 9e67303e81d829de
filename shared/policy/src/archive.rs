//! Games as examples: without duplicates, and split by game into those to learn from and those that are held out.

use std::collections::HashSet;

use blondie_draughts::{English, Move, Position};
use blondie_engine::Decision;

/// One game in this many is held out.
const HELD_OUT: u8 = 10;

/// A hop of a game.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    /// What was played where.
    pub decision: Decision,
    /// Whether it is the first hop of its move.
    pub is_first: bool,
    /// Whether its position had more than one legal move.
    pub had_choice: bool,
}

/// The games of a file. A hash of a game's moves decides whether it is held out, so the split is the same in any file,
/// in any order and with any seed.
#[derive(Default)]
pub struct Archive {
    /// The hops of the games to learn from.
    pub training: Vec<Example>,
    /// Those of the games that are held out.
    pub held_out: Vec<Example>,
    /// How many games each of those has.
    pub games: [u32; 2],
    /// Games that were dropped, since an earlier one had the same moves.
    pub duplicates: u32,
    seen: HashSet<[u8; 32]>,
}

impl Archive {
    /// The most hops. They take 3 GB.
    pub const MAX_EXAMPLES: usize = 50_000_000;

    /// Adds a game whose moves are legal. One without moves is left out.
    pub fn add(&mut self, mut position: Position<English>, moves: &[Move]) {
        let mut hasher = blake3::Hasher::new();
        hasher.update(position.to_string().as_bytes());
        for played in moves {
            hasher.update(&(played.route() as u32).to_le_bytes()).update(&played.captured().bits().to_le_bytes());
        }
        let hash: [u8; 32] = hasher.finalize().into();
        if moves.is_empty() || !self.seen.insert(hash) {
            return self.duplicates += u32::from(!moves.is_empty());
        }
        let is_held_out = u16::from_le_bytes([hash[0], hash[1]]).is_multiple_of(HELD_OUT.into());
        let examples = if is_held_out { &mut self.held_out } else { &mut self.training };
        self.games[usize::from(is_held_out)] += 1;
        for &played in moves {
            let had_choice = position.legal_moves().len() > 1;
            let example = |(hop, decision)| Example { decision, is_first: hop == 0, had_choice };
            examples.extend(Decision::of(&position, played).into_iter().enumerate().map(example));
            position = position.after(played);
        }
    }

    /// A hash of its games, whatever their order.
    pub fn fingerprint(&self) -> String {
        let mut hashes: Vec<[u8; 32]> = self.seen.iter().copied().collect();
        hashes.sort_unstable();
        blake3::hash(hashes.as_flattened()).to_hex().to_string()
    }
}
