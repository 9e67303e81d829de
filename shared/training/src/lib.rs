//! The arithmetic that trains a network of self-play. It knows nothing of runs.
//!
//! A [`TrainingState`] cuts a round of training into [`Shard`]s, which any worker can do, and merges their results.

mod coarse;
mod example;
mod game;
mod network;
mod passes;
mod plan;
mod shard;
mod share;
mod state;
mod sum;
mod trainer;
mod update;

pub use example::{Example, TARGET_SCALE};
pub use game::TrainingGame;
pub use plan::Starts;
pub use shard::Shard;
pub use share::share_of_games;
pub use state::{Merged, RoundSettings, TrainingState};

/// A round has no more examples than these, which bounds its messages and memory. Several shards' history depends on it.
pub const MOST_EXAMPLES: usize = 1 << 21;

/// Some bytes are not a shard, a shard's result or a saved state.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the bytes of training are truncated or damaged")]
pub struct Malformed;

/// Takes the first `N` bytes off a slice.
fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Malformed> {
    bytes.split_off(..N).and_then(<[u8]>::first_chunk).copied().ok_or(Malformed)
}
