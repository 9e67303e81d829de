//! The arithmetic that trains a network of self-play, as a job for a worker. It knows nothing of games or runs.

mod example;
mod network;
mod passes;
mod piece;
mod trainer;
mod update;

pub(crate) use example::{Example, TARGET_SCALE};
pub(crate) use network::{BLOCK, Network, Row};
pub use piece::Piece;
pub(crate) use piece::Plan;
