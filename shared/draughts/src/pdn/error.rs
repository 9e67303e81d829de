//! What can be wrong with a game in a file.

use crate::{FenError, MoveError, Variant, VariantError};

/// Why one game of a file cannot be had.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct PdnError {
    /// The line of the file, from 1.
    pub line: u64,
    /// What is wrong there.
    pub cause: Cause,
}

/// What is wrong with a game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum Cause {
    #[error("{0}")]
    Syntax(String),
    #[error("bad FEN: {0}")]
    Fen(FenError),
    #[error("unsupported variant: {0}; the GameTypes that are played are {known}", known = game_types())]
    Variant(String),
    #[error("the tag Rules: {0}")]
    Rules(VariantError),
    #[error("{} move, ply {ply}: {written} in {fen}; {error}{hint}", if matches!(.error, MoveError::Ambiguous(_)) { "ambiguous" } else { "illegal" })]
    Move {
        /// The move's ply, from 1.
        ply: usize,
        /// The move as it stands in the file.
        written: String,
        /// The position before the move.
        fen: String,
        /// The moves that were possible.
        error: MoveError,
        /// What else may be the cause.
        hint: &'static str,
    },
    #[error("cannot read on: {0}")]
    Input(String),
}

fn game_types() -> String {
    let numbered = |own: Variant| Some(format!("{} ({own})", own.conventions().game_type?));
    Vec::from_iter(Variant::shipped().into_iter().filter_map(numbered)).join(", ")
}
