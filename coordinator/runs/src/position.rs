//! A position that the user has typed.

use blondie_draughts::{International, Position, Variant};

use crate::RunError;

/// Reads a FEN. Where it would be right on the larger board, the error says how to choose that.
pub fn read_position<V: Variant>(fen: &str) -> Result<Position<V>, RunError> {
    fen.parse::<Position<V>>().map_err(|error| match fen.parse::<Position<International>>() {
        Ok(_) => RunError::Refused(format!("{error}; for a position of 10x10, add --variant international")),
        Err(_) => RunError::Refused(error.to_string()),
    })
}
