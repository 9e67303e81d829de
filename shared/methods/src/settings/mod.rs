//! The keys that are no single method's: the games, the network, and how progress is measured.

mod game;
mod measurement;
mod network;
mod run;

pub(crate) use game::GameKeys;
pub(crate) use measurement::{CurveSettings, FixedOpponent, Payoffs};
pub(crate) use network::{KindKeys, ModelKeys, PieceDifferenceKey};
pub(crate) use run::{EarlySearchKeys, RatingDepthKey, RunKeys, RunSettings, Side};
