//! The arithmetic that trains a network of self-play. It knows nothing of games or runs.
//!
//! A [`TrainingState`] cuts a round of training into [`Shard`]s, which any worker can do, and merges their results.

mod example;
mod network;
mod passes;
mod shard;
mod state;
mod trainer;
mod update;

pub use example::{Example, TARGET_SCALE};
pub use shard::Shard;
pub use state::{RoundSettings, TrainingState};

/// Some bytes are not a shard, a shard's result or a saved state.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the bytes of training are truncated or damaged")]
pub struct Malformed;

/// Takes the first `N` bytes off a slice.
fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Malformed> {
    bytes.split_off(..N).and_then(<[u8]>::first_chunk).copied().ok_or(Malformed)
}
