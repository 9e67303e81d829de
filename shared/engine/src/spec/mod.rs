//! How a player is named and set: plain data, with no weights and no search.

mod error;
mod name;
mod option;
mod player;
mod settings;

pub use error::PlayerError;
pub use name::{PlayerSource, PlayerSpec};
pub use option::PlayerOption;
pub use player::Player;
pub use settings::{MctsSettings, Sampling, SearchSettings};
