//! The evaluations that a player remembers, from move to move and from game to game.

use blondie_draughts::{Color, Family, Position};

use crate::evaluation::Score;

/// 128 KB of entries, which stay in the CPU's second-level cache.
const ENTRIES: usize = 1 << 12;

/// Holds the whole position, so that a hit is never another position's value.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Entry {
    board: [u64; 3],
    owner: u32,
    score: Score,
}

/// A newer evaluation replaces an older one in its slot.
pub(super) struct Cache {
    entries: Box<[Entry; ENTRIES]>,
    /// Entries with another owner belong to an earlier player.
    owner: u32,
}

#[inline(always)]
fn locate<F: Family>(position: &Position<F>) -> ([u64; 3], usize) {
    let white = position.pieces(Color::White).bits();
    let black = position.pieces(Color::Black).bits();
    // No square has the highest bit.
    let kings = position.kings().bits() | u64::from(position.turn() == Color::White) << 63;
    let mixed = (white ^ black.rotate_left(21) ^ kings.rotate_left(13)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ([white, black, kings], (mixed >> (64 - ENTRIES.ilog2())) as usize)
}

impl Cache {
    pub fn new() -> Self {
        Self { entries: Box::new([Entry::default(); ENTRIES]), owner: 1 }
    }

    pub fn forget(&mut self) {
        match self.owner.checked_add(1) {
            Some(owner) => self.owner = owner,
            None => *self = Self::new(),
        }
    }

    /// Whether the position's slot holds that position, and the slot's score. An `Option` would cost a branch.
    #[inline(always)]
    pub fn get<F: Family>(&self, position: &Position<F>) -> (bool, Score) {
        let (board, slot) = locate(position);
        let entry = &self.entries[slot];
        let difference = (0..3).fold(u64::from(entry.owner ^ self.owner), |bits, i| bits | entry.board[i] ^ board[i]);
        (difference == 0, entry.score)
    }

    #[inline(always)]
    pub fn put<F: Family>(&mut self, position: &Position<F>, score: Score) {
        let (board, slot) = locate(position);
        self.entries[slot] = Entry { board, owner: self.owner, score };
    }
}
