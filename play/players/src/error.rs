//! Why some players cannot play.

use blondie_draughts::Variant;
use blondie_endgame::TablesError;
use blondie_engine::PlayerError;
use blondie_engines::ProgramError;
use blondie_input::text::Unreadable;
use blondie_runs::{Advice, Blame, Explain, RunError};

/// Why some players cannot play.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what the fields are")]
pub enum LineupError {
    /// A player's network cannot be found.
    #[error(transparent)]
    Run(#[from] RunError),
    #[error(transparent)]
    Program(#[from] ProgramError),
    #[error(transparent)]
    File(#[from] Unreadable),
    #[error(transparent)]
    Tables(#[from] TablesError),
    #[error(transparent)]
    Text(#[from] PlayerError),
    #[error("{0}: {1}")]
    Player(String, PlayerError),
    #[error("{player}: mcts needs a policy, and a network that evaluates English checkers")]
    TreeSearch { player: String },
    #[error("{player} plays on another board: {} draughts, and the board is {}", .own.told_from(*.board), .board.told_from(*.own))]
    NotGivenBoard { player: String, own: Variant, board: Variant },
    #[error("{player} plays on another board: {} draughts, and {other} plays {}", .own.told_from(*.board), .board.told_from(*.own))]
    NotSharedBoard { player: String, own: Variant, other: String, board: Variant },
    /// The player is one that the user's program has made.
    #[error("{player} plays on another board than {} draughts: its variant is {}", .board.told_from(*.own), .own.told_from(*.board))]
    MadeForAnotherBoard { player: String, own: Variant, board: Variant },
    #[error("this program cannot play for {0}: {1}")]
    OtherModel(String, String),
    #[error("{0}: a model of your own searches to a fixed depth, so it takes only the options depth and captures")]
    ModelSearch(String),
    #[error("{first} and {second} are the same player")]
    Duplicate { first: String, second: String },
    #[error("an external engine plays only in a match or a tournament")]
    External,
}

impl Explain for LineupError {
    fn explain(&self) -> (Blame, &[Advice]) {
        match self {
            Self::Run(cause) => cause.explain(),
            Self::Tables(cause) => cause.explain(),
            Self::Program(_) | Self::File(_) => (Blame::Resource, &[]),
            _ => (Blame::Request, &[]),
        }
    }
}
