//! Turns the text that a user types into a [`PlayerName`], and names into a [`Lineup`] of players that are ready.

mod error;
mod lineup;
mod models;
mod name;
mod participant;

pub use error::LineupError;
pub use lineup::{Lineup, usual_judge};
pub use models::Models;
pub use name::PlayerName;
pub use participant::{Function, Participant};
