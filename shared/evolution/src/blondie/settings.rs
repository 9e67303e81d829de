//! The keys of the Blondie presets, and the rules between them.

use serde::Deserialize;

use crate::ConfigError;
use crate::arena::{Arena, Population};

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Keys {
    pub(super) population: Population,
    pub(super) weights: Weights,
    pub(super) mutation: Mutation,
    pub(super) king: King,
    pub(super) fitness: Fitness,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Weights {
    pub initial: f32,
    pub limit: f32,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Mutation {
    pub step: f32,
    pub step_min: f32,
    pub step_max: f32,
    pub tau_scale: f32,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct King {
    pub initial: f32,
    pub min: f32,
    pub max: f32,
    pub mutation: KingMutation,
    pub step: f32,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum KingMutation {
    Lognormal,
    Step,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Fitness {
    pub games: usize,
    pub pay_both: bool,
}

/// Keys that agree with each other.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(super) keys: Keys,
    pub arena: Arena,
}

impl Keys {
    pub fn check(self, arena: Arena) -> Result<Settings, ConfigError> {
        let Self { weights, mutation, king, population, fitness } = &self;
        for ((low_key, low), (high_key, high)) in [
            (("weights.initial", weights.initial), ("weights.limit", weights.limit)),
            (("mutation.step_min", mutation.step_min), ("mutation.step", mutation.step)),
            (("mutation.step", mutation.step), ("mutation.step_max", mutation.step_max)),
            (("king.min", king.min), ("king.initial", king.initial)),
            (("king.initial", king.initial), ("king.max", king.max)),
        ] {
            if low > high {
                return Err(ConfigError::value(low_key, format!("is {low}, which is above `{high_key}`, {high}")));
            }
        }
        let individuals = population.parents * (1 + population.children);
        arena.check_size(("population.parents", individuals), fitness.games, population.parents)?;
        Ok(Settings { keys: self, arena })
    }
}
