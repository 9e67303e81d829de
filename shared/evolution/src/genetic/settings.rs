//! The keys of the genetic algorithm, and the rules between them.

use serde::Deserialize;

use crate::ConfigError;
use crate::arena::{Arena, Founders};

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Keys {
    pub(super) population: Population,
    #[serde(flatten)]
    pub(super) founders: Founders,
    swiss: Swiss,
    pub(super) worth: Worth,
    pub(super) crossover: Crossover,
    pub(super) mutation: Mutation,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Population {
    pub size: usize,
    survivors: f64,
    pub hall: usize,
}

#[derive(Clone, Debug, Deserialize)]
struct Swiss {
    extra_rounds: u32,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Worth {
    pub base: f64,
    pub man: f64,
    pub king: f64,
    pub ply: f64,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Crossover {
    pub chance: f64,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Mutation {
    pub chance: f64,
    pub step: f32,
}

/// Keys that agree with each other.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(super) keys: Keys,
    pub arena: Arena,
}

impl Keys {
    /// At least two, since a child has two parents.
    pub(super) fn survivors(&self) -> usize {
        ((self.population.size as f64 * self.population.survivors).round() as usize).max(2)
    }

    /// Those of a Swiss tournament: ⌈log₂ n⌉ and some more.
    pub(super) fn rounds(&self) -> u32 {
        self.population.size.next_power_of_two().ilog2() + self.swiss.extra_rounds
    }

    pub fn check(self, arena: Arena) -> Result<Settings, ConfigError> {
        arena.check_size(("population.size", self.population.size), self.rounds() as usize, self.population.size)?;
        arena.check_size(("population.hall", self.population.hall), 0, 0)?;
        Ok(Settings { keys: self, arena })
    }
}
