//! The keys of the evolution strategy, and the rules between them.

use blondie_engine::SearchSettings;
use serde::Deserialize;

use crate::ConfigError;
use crate::arena::Arena;

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Keys {
    search: Search,
    pub(super) network: Network,
    pub(super) population: Population,
    pub(super) weights: Weights,
    pub(super) king: King,
    pub(super) mutation: Mutation,
    pub(super) update: Update,
    pub(super) fitness: Fitness,
    pub(super) openings: Openings,
}

#[derive(Clone, Debug, Deserialize)]
struct Search {
    early_depth: u32,
    early_generations: u32,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Network {
    pub mirrored: bool,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Population {
    pub pairs: usize,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Weights {
    pub initial: f32,
    pub piece_difference: f32,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct King {
    pub initial: f32,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Mutation {
    pub step: f32,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Update {
    rate: f32,
    final_rate: f32,
    generations: u32,
    pub momentum: f32,
    pub decay: f32,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Fitness {
    pub games: usize,
    pub opponents: Opponents,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Opponents {
    Twin,
    RoundRobin,
    PastChampions,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Openings {
    pub plies: usize,
    pub paired: bool,
}

/// Keys that agree with each other.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(super) keys: Keys,
    pub arena: Arena,
    early_search: SearchSettings,
}

impl Keys {
    pub fn check(self, arena: Arena) -> Result<Settings, ConfigError> {
        if self.network.mirrored && !arena.architecture.can_mirror() {
            let problem =
                "needs even widths in `network.hidden`, and no `network.subsquares`; change those, or turn it off";
            return Err(ConfigError::value("network.mirrored", problem));
        }
        arena.check_size(("population.pairs", 2 * self.population.pairs), self.fitness.games, 1)?;
        let early_search =
            SearchSettings::new(self.search.early_depth.min(arena.search.depth()), arena.search.captures())
                .map_err(|error| ConfigError::value("search.early_depth", error))?;
        Ok(Settings { keys: self, arena, early_search })
    }
}

impl Settings {
    /// How the games of selection search in a generation.
    pub(super) fn search(&self, generation: u32) -> SearchSettings {
        if generation <= self.keys.search.early_generations { self.early_search } else { self.arena.search }
    }

    /// The learning rate. It follows its own count of generations, so that moving a run's limits changes no history.
    pub(super) fn rate(&self, generation: u32) -> f32 {
        let Update { rate, final_rate, generations, .. } = self.keys.update;
        rate + (final_rate - rate) * (generation.min(generations) as f32 / generations as f32)
    }
}
