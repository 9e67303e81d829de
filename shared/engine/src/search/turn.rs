//! What a search is asked.

use std::sync::atomic::AtomicBool;

use blondie_draughts::{Move, Position};

/// A player's turn to move.
#[derive(Clone, Copy)]
pub(crate) struct Turn<'a> {
    /// The game's positions so far, the present one last.
    pub line: &'a [Position],
    /// The legal moves in any order, of which there is at least one. The first of equal moves is chosen.
    pub moves: &'a [Move],
    /// Once another thread sets this, the search soon gives a move.
    pub stop: &'a AtomicBool,
}

impl<'a> Turn<'a> {
    pub fn position(self) -> &'a Position {
        &self.line[self.line.len() - 1]
    }
}
