//! The keys of the presets `linear` and `linear-svm`, and the rules between them.

use blondie_engine::Contestant;
use serde::Deserialize;

use crate::ConfigError;
use crate::arena::{Arena, Founders, Population, fixed_opponent};

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Keys {
    pub(super) population: Population,
    #[serde(flatten)]
    pub(super) founders: Founders,
    pub(super) mutation: Mutation,
    pub(super) fitness: Fitness,
    pub(super) elo: Elo,
    pub(super) surrogate: Option<Surrogate>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Mutation {
    pub step: f32,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Fitness {
    pub measure: Measure,
    opponent: String,
    pub games: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Measure {
    Mean,
    Elo,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Elo {
    pub rounds: usize,
    pub drift: f64,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Surrogate {
    pub tail: usize,
    pub mutants: usize,
    pub max_jump: f64,
    pub reach: f64,
    pub epsilon: f64,
    pub c: Vec<f64>,
    pub gamma: Vec<f64>,
    pub folds: usize,
    pub validate_every: u32,
    pub adapt: f64,
    pub target: f64,
}

/// Keys that agree with each other.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(super) keys: Keys,
    pub arena: Arena,
    pub(super) opponent: Contestant,
}

impl Keys {
    /// How many play in a generation.
    pub(super) fn field(&self) -> usize {
        self.population.parents * (1 + self.population.children)
    }

    pub fn check(self, arena: Arena) -> Result<Settings, ConfigError> {
        arena.check_size(("population.parents", self.field()), self.fitness.games, self.population.parents)?;
        if let Some(Surrogate { mutants, tail, .. }) = self.surrogate {
            if mutants < self.field() {
                let problem = format!("is {mutants}, which is below the {} who play in a generation", self.field());
                return Err(ConfigError::value("surrogate.mutants", problem));
            }
            arena.check_size(("surrogate.mutants", mutants), 0, 0)?;
            arena.check_size(("surrogate.tail", tail), 0, 0)?;
        }
        Ok(Settings { opponent: fixed_opponent("fitness.opponent", &self.fitness.opponent)?, keys: self, arena })
    }
}
