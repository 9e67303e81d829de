//! What can be wrong with a player.

pub(super) const MAX_DEPTH: u32 = 20;

/// Why a text or some settings are not a player.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlayerError {
    /// There is no such kind.
    #[error("unknown player {0:?}; the fixed opponents are random, heuristic and material")]
    Kind(String),
    /// The kind has no such option.
    #[error(
        "{0:?} is not an option of this player; one that searches takes depth=N and captures=true|false, policy takes epsilon=P and temperature=T, and mcts takes simulations=N and exploration=C"
    )]
    Option(String),
    /// The depth is out of range.
    #[error("the depth must be from 1 to {MAX_DEPTH}")]
    Depth,
    /// Another option is out of range.
    #[error("{0} must be a number from {1} to {2}")]
    Range(&'static str, u32, u32),
    /// A network has no genome, or another kind has one.
    #[error("a network needs a genome, and no other player takes one")]
    Genome,
    /// The text is too long, or has a control character.
    #[error("a player's name is one line of at most 4096 bytes")]
    Text,
}
