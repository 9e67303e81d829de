//! The keys of the Blondie presets, and the rules between them.

use blondie_draughts::VariantName;
use blondie_engine::{Architecture, ArchitectureError, Contestant, SearchSettings};
use serde::Deserialize;

use crate::ConfigError;
use crate::method::Payoffs;

/// Each takes six bytes of the coordinator's memory, and the parents' share has to fit in one database value.
const MAX_WEIGHTS: usize = 200_000_000;
const MAX_GAMES: usize = 2_000_000;

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Keys {
    pub(super) game: Game,
    search: Search,
    network: Network,
    pub(super) population: Population,
    pub(super) weights: Weights,
    pub(super) mutation: Mutation,
    pub(super) king: King,
    pub(super) fitness: Fitness,
    pub(super) curve: Curve,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Game {
    pub move_limit: u32,
}

#[derive(Clone, Debug, Deserialize)]
struct Search {
    depth: u32,
    captures: bool,
}

#[derive(Clone, Debug, Deserialize)]
struct Network {
    subsquares: Vec<u32>,
    hidden: Vec<u32>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Population {
    pub parents: usize,
    pub children: usize,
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
    #[serde(flatten)]
    pub payoffs: Payoffs,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Curve {
    opponent: String,
    pub games: usize,
    pub every: u32,
}

/// Keys that agree with each other, and what they describe.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(super) keys: Keys,
    pub(super) architecture: Architecture,
    pub(super) search: SearchSettings,
    pub(super) opponent: Contestant,
}

impl Keys {
    pub fn check(self, variant: VariantName) -> Result<Settings, ConfigError> {
        let Self { weights, mutation, king, population, .. } = &self;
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
        let architecture =
            Architecture::new(variant, &self.network.subsquares, &self.network.hidden).map_err(|error| {
                let key = if error == ArchitectureError::Hidden { "network.hidden" } else { "network.subsquares" };
                ConfigError::value(key, format!("is out of range: {error}"))
            })?;
        let individuals = population.parents * (1 + population.children);
        for (key, count, each, what, limit) in [
            ("population.parents", individuals, architecture.weight_count(), "weights", MAX_WEIGHTS),
            ("fitness.games", individuals, self.fitness.games, "games", MAX_GAMES),
            ("curve.games", population.parents, self.curve.games, "games", MAX_GAMES),
        ] {
            if count.saturating_mul(each) > limit {
                let problem = format!(
                    "is too large: {count} individuals with {each} {what} each are over the limit of {limit} {what} a generation"
                );
                return Err(ConfigError::value(key, problem));
            }
        }
        let search = SearchSettings::new(self.search.depth, self.search.captures)
            .map_err(|error| ConfigError::value("search.depth", error))?;
        let opponent = self.curve.opponent.parse().and_then(|player| Contestant::new(player, None));
        let opponent = opponent.map_err(|error| ConfigError::value("curve.opponent", error))?;
        Ok(Settings { keys: self, architecture, search, opponent })
    }
}
