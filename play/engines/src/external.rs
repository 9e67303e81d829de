//! Another program in a match, whichever protocol it speaks. What it does wrong in a game costs it that game, and no more.

use std::time::Duration;

use blondie_draughts::{Color, Game, Move};
use blondie_engine::Clock;

use crate::program::ProgramError;

/// How long an engine may take to start, and over its time for a move, unless its name has a `timeout`.
pub(crate) const GRACE: Duration = Duration::from_secs(5);

/// How far past its clock an answer may come, for the way through pipes and sockets.
pub(crate) const CLOCK_MARGIN: Duration = Duration::from_millis(100);

/// A player's move, and what is known of its search.
#[derive(Clone, Copy)]
pub struct Answer {
    /// The move, which is legal.
    pub played: Move,
    /// The time on the player's clock.
    pub time: Duration,
    /// In men, for the player.
    pub score: Option<f64>,
    /// In plies.
    pub depth: Option<u32>,
}

impl Answer {
    /// A move without a word of its search.
    pub fn bare(played: Move, time: Duration) -> Self {
        Self { played, time, score: None, depth: None }
    }
}

/// A program that is asked for moves.
pub trait ExternalEngine: Send {
    /// Gets the engine ready to play one `side` of a game, whose opening has been played. An error ends the match.
    fn new_game(&mut self, game: &Game, side: Color) -> Result<(), ProgramError>;

    /// The engine's move in a game with these `moves` so far, and with this `clock` left. The error is why it forfeits.
    fn choose(&mut self, game: &Game, moves: &[Move], clock: Option<Clock>) -> Result<Answer, String>;

    /// Tells the engine that its game is over.
    fn end_game(&mut self, _: &Game) {}

    /// The CPU time of the engine's processes so far, where the system tells it.
    fn cpu_time(&self) -> Option<Duration> {
        None
    }
}
