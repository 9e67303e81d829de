//! Turns the text that a user types into a [`PlayerName`], and names into a [`Lineup`] of players that are ready.

mod error;
mod lineup;
mod name;

pub use error::LineupError;
pub use lineup::{Function, Lineup, Participant, usual_judge};
pub use name::PlayerName;
