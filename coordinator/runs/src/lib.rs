//! What can be done with runs: starting, resuming, changing, replaying and verifying them, and finding their
//! networks. The command line and the pages share these rules.

pub mod changes;
mod error;
mod explain;
mod facts;
mod founders;
mod judge;
mod networks;
pub mod outside;
mod phases;
mod position;
pub mod progress;
mod repeat;
mod replay;
mod request;
mod run_names;
mod storable;
mod verify;
pub mod weights;

use tracing::Level;
use tracing_subscriber::filter::Targets;

pub use error::{RunError, check_state};
pub use explain::{Advice, Blame, Explain, Refusal};
pub use facts::{facts, overview};
pub use judge::Judge;
pub use networks::{NetworkError, Which, champions_config, origin_of, stored_network};
pub use position::read_position;
pub use repeat::repeating_file;
pub use replay::{Rebuilder, Replay, check_digest, complete, match_report, rebuild};
pub use request::{RunRequest, read_settings, source_settings, with_changes};
pub use run_names::{after_prefix, player_at, player_of, run_and_generation, whole_run};
pub use storable::check_for_workers;
pub use verify::{Verified, verify};

/// How many threads this machine can run at once.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// What is logged: what RUST_LOG asks for, or else this `level`.
pub fn log_filter(level: Level) -> Targets {
    let wanted =
        std::env::var("RUST_LOG").ok().filter(|wanted| !wanted.is_empty()).and_then(|wanted| wanted.parse().ok());
    // These libraries would log the lines of a password file and a call's raw frames, which can hold secrets.
    let quieter = [("sqlx", Level::ERROR), ("h2", Level::WARN)];
    wanted.unwrap_or_else(|| Targets::new().with_default(level)).with_targets(quieter)
}
