//! Cobbe, Lee and Gomez-Emilsson's scheme: everyone plays one fixed opponent, for a mean payoff or an Elo rating.

use std::collections::HashMap;
use std::sync::Arc;

use blondie_draughts::{GameRecord, Opening};
use blondie_engine::Contestant;
use schemars::JsonSchema;
use serde::Deserialize;

use super::belief::{self, Belief};
use super::{Candidate, Fitness, FitnessKeys, Fitnesses, GamesKeys, Paid, PopulationSize, count};
use crate::checkpoint::{CheckpointError, Notes, Reader};
use crate::error::ConfigError;
use crate::individual::{Individual, IndividualId};
use crate::round::{PlannedGame, Tally};
use crate::settings::{FixedOpponent, RunSettings};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    /// What a candidate's fitness is under the scheme `fixed`: its mean payoff, or a Glicko rating that its child
    /// inherits. With ratings, the games go to the candidates whose survival is most in doubt.
    #[serde(rename = "fitness.measure")]
    measure: Measure,
    /// The player that every candidate meets under the scheme `fixed`.
    #[serde(rename = "fitness.opponent")]
    opponent: FixedOpponent,
    #[serde(flatten)]
    games: GamesKeys,
    /// The rounds in which a generation's games are dealt out.
    #[serde(rename = "elo.rounds")]
    #[schemars(range(min = 1, max = 1000), extend("ignored_when" = ["fitness.measure != elo"]))]
    rounds: usize,
    /// How far a child's rating is taken to differ from its parent's.
    #[serde(rename = "elo.drift")]
    #[schemars(range(min = 1, max = 1000), extend("ignored_when" = ["fitness.measure != elo"]))]
    drift: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Measure {
    Mean,
    Elo,
}

impl FitnessKeys for Keys {
    fn check(&self, run: &RunSettings, size: PopulationSize) -> Result<(), ConfigError> {
        self.opponent.contestant(run.architecture.variant(), run.edition)?;
        self.games.check(size)
    }

    fn start(&self, run: &Arc<RunSettings>, size: PopulationSize) -> Box<dyn Fitness> {
        Box::new(Fixed {
            keys: self.clone(),
            opponent: self.opponent.contestant(run.architecture.variant(), run.edition).expect("the keys are checked"),
            run: Arc::clone(run),
            survivors: size.survivors,
            priors: HashMap::new(),
            tallies: Vec::new(),
            rounds: 0,
            paid: Vec::new(),
        })
    }
}

struct Fixed {
    keys: Keys,
    opponent: Contestant,
    run: Arc<RunSettings>,
    survivors: usize,
    /// The ratings with which the latest generation ended.
    priors: HashMap<IndividualId, Belief>,
    /// Each candidate's games in this generation.
    tallies: Vec<Tally>,
    /// The rounds that the generation has had.
    rounds: usize,
    paid: Vec<Paid>,
}

impl Fixed {
    fn prior(&self, id: IndividualId) -> Belief {
        self.priors.get(&id).copied().unwrap_or(Belief::UNKNOWN)
    }

    /// Each candidate's rating after its games so far. One that is new starts from its parent's.
    fn beliefs(&self, candidates: &[Candidate]) -> Vec<Belief> {
        let prior = |Individual { id, parent, .. }: &Individual| match parent {
            Some(parent) if !self.priors.contains_key(id) => self.prior(*parent).inherited(self.keys.drift),
            _ => self.prior(*id),
        };
        let priors = candidates.iter().map(|candidate| prior(&candidate.individual));
        priors.zip(&self.tallies).map(|(prior, &tally)| prior.after(tally)).collect()
    }

    fn round_count(&self) -> usize {
        match self.keys.measure {
            Measure::Mean => 1,
            Measure::Elo => self.keys.rounds.min(self.tallies.len() * self.keys.games.each),
        }
    }

    /// Each candidate's games in the next round. Either measure spends the same number on a generation.
    fn shares(&self, candidates: &[Candidate]) -> Vec<usize> {
        if self.keys.measure == Measure::Mean {
            return vec![self.keys.games.each; candidates.len()];
        }
        let spent_by = |round: usize| candidates.len() * self.keys.games.each * round / self.round_count();
        belief::allot(&self.beliefs(candidates), self.survivors, spent_by(self.rounds + 1) - spent_by(self.rounds))
    }
}

impl Notes for Fixed {
    fn save_note(&self, id: IndividualId, bytes: &mut Vec<u8>) {
        let Belief { mean, variance } = self.prior(id);
        bytes.extend([mean, variance].into_iter().flat_map(f64::to_le_bytes));
    }

    fn restore_note(&mut self, id: IndividualId, reader: &mut Reader<'_>) -> Result<(), CheckpointError> {
        self.priors.insert(id, Belief { mean: reader.f64()?, variance: reader.f64()? });
        Ok(())
    }
}

impl Fitness for Fixed {
    fn plan(&mut self, generation: u32, candidates: &[Candidate]) -> Vec<PlannedGame> {
        if self.rounds == 0 {
            self.tallies = vec![Tally::default(); candidates.len()];
        }
        let mut seeds = self.run.random(generation, "games", self.rounds as u64);
        let mut games = Vec::new();
        self.paid.clear();
        for (place, share) in self.shares(candidates).into_iter().enumerate() {
            for game in 0..share {
                // Colours alternate, also from one generation to the next.
                let mut places = [Some(place), None];
                places.rotate_left((generation as usize + 1 + self.tallies[place].games() as usize + game) % 2);
                let sides = places.map(|place| place.map_or((None, &self.opponent), |place| candidates[place].side()));
                games.push(self.run.game(sides, Opening::default(), seeds.bits()));
                self.paid.push(places);
            }
        }
        games
    }

    fn learn(&mut self, candidates: &[Candidate], records: &[GameRecord]) -> Option<Fitnesses> {
        count(&mut self.tallies, &self.paid, records);
        self.rounds = (self.rounds + 1) % self.round_count();
        if self.rounds > 0 {
            return None;
        }
        let beliefs = self.beliefs(candidates);
        let measure = |(&tally, belief): (&Tally, &Belief)| match self.keys.measure {
            Measure::Mean => [self.keys.games.payoffs.total(tally) / self.keys.games.each as f64; 2].into(),
            Measure::Elo => (belief.elo(), 2.0 * belief.expected_score() - 1.0),
        };
        let (ranking, payoffs) = self.tallies.iter().zip(&beliefs).map(measure).unzip();
        self.priors = candidates.iter().map(|candidate| candidate.individual.id).zip(beliefs).collect();
        Some(Fitnesses { ranking, payoffs, games: 1 })
    }
}
