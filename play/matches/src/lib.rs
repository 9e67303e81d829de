//! Matches and tournaments: on this machine's cores, or by a coordinator's workers. The games are the same.

pub mod champions;
mod cluster;
pub mod endings;
mod error;
mod game_log;
mod local;
mod notation;
mod openings;
mod referee;
mod request;
mod sheet;
mod stored_games;
pub mod study;

pub use cluster::{store, wait};
pub use error::MatchError;
pub use local::{Event, Results, play};
pub use referee::Conduct;
pub use request::{MatchRequest, NAMED_OPENINGS, Prepared};
pub use sheet::Sheet;
pub use stored_games::write_stored;
