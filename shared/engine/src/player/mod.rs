//! Players with their weights, the games that are asked of them, and the engine that plays those.

mod abilities;
mod contestant;
mod engine;
mod fingerprint;
mod friendly;
mod interactive;
mod loaded;
mod memory;
mod pairing;
mod score_curve;
mod score_scale;
mod tables;
mod users_model;

pub use abilities::Abilities;
pub use contestant::Contestant;
pub use engine::Engine;
pub use fingerprint::{Fingerprint, Probes, Trial};
pub use friendly::FriendlyGame;
pub use interactive::InteractiveEngine;
pub use memory::{check_hash_memory, free_memory};
pub use pairing::Pairing;
pub use score_curve::ScoreCurve;
pub use score_scale::ScoreScale;
pub use users_model::{RunModel, UsersModel};
