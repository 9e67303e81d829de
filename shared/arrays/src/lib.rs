//! Games as arrays, for programs that learn: the positions of finished games, their values, and many games that go on at once.
//!
//! Boards are [`blondie_draughts::Position::append_cells`], and moves are [`blondie_draughts::Position::actions`].

mod environment;
mod positions;
mod values;

pub use environment::{Environment, IllegalAction, ResetError, State};
pub use positions::{GameNumber, Positions};
pub use values::{ValuesError, read_boards, values};
