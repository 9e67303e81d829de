//! How a player is named and set: plain data, with no weights and no search.

mod clock;
mod edition;
mod error;
mod level;
mod name;
mod option;
mod player;
mod search;
mod settings;
mod technique;

pub use clock::Clock;
pub use edition::Edition;
pub use error::{PlayerError, how_to_train};
pub use name::{PlayerSource, PlayerSpec};
pub use option::PlayerOption;
pub use player::Player;
pub use search::SearchSettings;
pub use settings::{MctsSettings, Sampling};
pub(crate) use technique::{LeftOut, Technique};
