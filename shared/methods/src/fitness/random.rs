//! Chellapilla and Fogel's scheme: everyone moves first against a few others, drawn with replacement.

use std::sync::Arc;

use blondie_draughts::{GameRecord, Opening};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Candidate, Fitness, FitnessKeys, Fitnesses, GamesKeys, Paid, PopulationSize, other_place};
use crate::checkpoint::Notes;
use crate::error::ConfigError;
use crate::round::PlannedGame;
use crate::settings::RunSettings;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    #[serde(flatten)]
    games: GamesKeys,
    /// Whether the second mover of a game gets a payoff too. In the papers only the first mover does.
    #[serde(rename = "fitness.pay_both")]
    pay_both: bool,
}

impl FitnessKeys for Keys {
    fn check(&self, _: &RunSettings, size: PopulationSize) -> Result<(), ConfigError> {
        self.games.check(size)
    }

    fn start(&self, run: &Arc<RunSettings>, _: PopulationSize) -> Box<dyn Fitness> {
        Box::new(RandomOpponents { keys: self.clone(), run: Arc::clone(run), paid: Vec::new() })
    }
}

struct RandomOpponents {
    keys: Keys,
    run: Arc<RunSettings>,
    paid: Vec<Paid>,
}

impl Notes for RandomOpponents {}

impl Fitness for RandomOpponents {
    fn plan(&mut self, generation: u32, candidates: &[Candidate]) -> Vec<PlannedGame> {
        let mut random = self.run.random(generation, "opponents", 0);
        let mut games = Vec::with_capacity(candidates.len() * self.keys.games.each);
        self.paid.clear();
        for (place, candidate) in candidates.iter().enumerate() {
            for _ in 0..self.keys.games.each {
                let other = other_place(place, candidates.len(), &mut random);
                games.push(self.run.game([candidate.side(), candidates[other].side()], Opening::default(), 0));
                self.paid.push([Some(place), self.keys.pay_both.then_some(other)]);
            }
        }
        games
    }

    fn learn(&mut self, candidates: &[Candidate], records: &[GameRecord]) -> Option<Fitnesses> {
        Some(self.keys.games.totals(candidates.len(), &self.paid, records))
    }
}
