//! A position that the user has typed.

use blondie_draughts::{Position, Variant};

use crate::RunError;

/// Reads a FEN, or else gives the start. Where the FEN would be right on the larger board, the error says how to choose that.
pub fn read_position(variant: Variant, fen: Option<&str>) -> Result<Position, RunError> {
    let Some(fen) = fen else { return Ok(Position::start(variant)) };
    Position::from_fen(variant, fen).map_err(|error| match Position::from_fen(Variant::INTERNATIONAL, fen) {
        Ok(_) => RunError::Refused(format!("{error}; for a position of 10x10, add --variant international")),
        Err(_) => RunError::Refused(error.to_string()),
    })
}
