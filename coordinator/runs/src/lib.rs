//! What can be done with runs and matches: starting, resuming, changing, replaying and verifying them, and finding their
//! players. The command line and the pages share these rules.

pub mod champions;
pub mod changes;
mod error;
mod founders;
pub mod matches;
mod networks;
mod phases;
pub mod players;
mod position;
mod repeat;
mod replay;
mod request;
mod run_names;
mod study;
mod verify;

pub use error::RunError;
pub use networks::{NetworkError, Which, stored_network};
pub use position::read_position;
pub use repeat::repeating_file;
pub use replay::{Replay, check_digest, complete, rebuild};
pub use request::{RunRequest, read_settings, with_changes};
pub use run_names::{player_of, whole_run};
pub use study::study_runs;
pub use verify::{Verified, verify};

/// How many threads this machine can run at once.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
