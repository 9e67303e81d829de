//! The few keys that a list of runs shows. Reading them is a hundred times as quick as checking a whole configuration.

use blondie_draughts::Variant;

use super::keys::CommonKeys;
use crate::stop::Stop;

/// The keys that every run has.
pub struct Outline {
    /// The game that is played.
    pub variant: Variant,
    /// The seed of every random draw.
    pub seed: u64,
    /// The limits of an evolution. A match ends by itself.
    pub stop: Option<Stop>,
}

impl Outline {
    /// Reads [`super::Config::to_json`], and checks no other key.
    pub fn from_json(json: &str) -> Option<Self> {
        let CommonKeys { preset, variant, seed, stop } = serde_json::from_str(json).ok()?;
        Some(Self { variant: variant.parse().ok()?, seed, stop: (preset != "match").then_some(stop) })
    }
}
