//! Players with their weights, the games that are asked of them, and the engine that plays those.

mod abilities;
mod compiled;
mod contestant;
mod engine;
mod friendly;
mod interactive;
mod loaded;
mod pairing;
mod tables;

pub use abilities::Abilities;
pub use contestant::Contestant;
pub use engine::Engine;
pub use friendly::FriendlyGame;
pub use interactive::InteractiveEngine;
pub use pairing::Pairing;
