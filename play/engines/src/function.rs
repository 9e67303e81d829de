//! A player that is a function in the user's own program.

use blondie_draughts::{Game, Move};

/// A player in the caller's own process. It never plays in a stored game.
pub trait Function: Send + Sync {
    /// What the player is called in results.
    fn name(&self) -> &str;

    /// One of the game's legal moves, of which there is at least one. `None` stops the match.
    fn choose(&self, game: Game) -> Option<Move>;
}
