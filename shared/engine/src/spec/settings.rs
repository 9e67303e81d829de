//! The settings of the players that use no minimax.

use super::error::PlayerError;

/// A setting that is no whole number, in millionths, so that players can be compared and hashed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Millionths(pub u32);

impl Millionths {
    pub fn read(text: &str, key: &'static str, most: u32) -> Result<Self, PlayerError> {
        let number = text.parse::<f64>().ok().filter(|number| (0.0..=most.into()).contains(number));
        number.map(|number| Self((number * 1e6).round() as u32)).ok_or(PlayerError::Range(key, 0, most))
    }

    fn value(self) -> f64 {
        f64::from(self.0) / 1e6
    }
}

/// How a policy picks a move. The default is greedy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    pub(super) epsilon: Millionths,
    pub(super) temperature: Millionths,
}

impl Sampling {
    /// The chance of any legal move in place of the policy's.
    pub fn epsilon(self) -> f64 {
        self.epsilon.value()
    }

    /// At 0 the policy takes the likeliest hop, and at 1 it draws each by its chance.
    pub fn temperature(self) -> f64 {
        self.temperature.value()
    }
}

/// How long and how widely a tree search looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MctsSettings {
    pub(super) simulations: u32,
    pub(super) exploration: Millionths,
}

impl MctsSettings {
    /// The most simulations. Their tree takes some hundreds of megabytes.
    pub(super) const MAX_SIMULATIONS: u32 = 1_000_000;

    /// Descents of the tree for each move.
    pub fn simulations(self) -> u32 {
        self.simulations
    }

    /// The weight of the prior against the values found.
    pub fn exploration(self) -> f64 {
        self.exploration.value()
    }
}

impl Default for MctsSettings {
    fn default() -> Self {
        Self { simulations: 400, exploration: Millionths(1_000_000) }
    }
}
