//! Games as arrays, for programs that learn: the positions of finished games, and many games that go on at once.
//!
//! Boards are [`blondie_draughts::Position::append_cells`], and moves are [`blondie_draughts::Position::actions`].

mod environment;
mod positions;

pub use environment::{Environment, IllegalAction, State};
pub use positions::Positions;
