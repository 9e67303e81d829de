//! A position that the user has typed.

use blondie_draughts::{Position, Variant};

use crate::{Advice, Refusal};

/// Reads a FEN, or else gives the start. Where the FEN would be right on the larger board, the error advises that board.
pub fn read_position(variant: Variant, fen: Option<&str>) -> Result<Position, Refusal> {
    let Some(fen) = fen else { return Ok(Position::start(variant)) };
    Position::from_fen(variant, fen).map_err(|error| match Position::from_fen(Variant::international(), fen) {
        Ok(_) => Refusal::new(error).with(Advice::UseLargerBoard),
        Err(_) => Refusal::new(error),
    })
}
