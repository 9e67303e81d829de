//! Cobbe, Lee and Gomez-Emilsson's method: every agent plays one fixed opponent, and the better half lives. With a
//! surrogate, a model of fitness picks who plays from many mutants.
//!
//! Stored runs are rebuilt with this arithmetic, so it is part of the stored format.

mod belief;
mod regression;
mod settings;
mod surrogate;

use blondie_draughts::{GameRecord, Opening};
use blondie_engine::{Genome, Random};

use crate::checkpoint::{self, Reader};
use crate::method::{Method, Selection, Tally};
use crate::{CheckpointError, Individual, IndividualId, PlannedGame};
use belief::Belief;
use settings::Measure;
pub(crate) use settings::{Keys, Settings};
pub use surrogate::Fit;
use surrogate::Surrogate;

#[derive(Clone)]
struct Agent {
    individual: Individual,
    /// Its rating before this generation's games.
    prior: Belief,
    /// This generation's games.
    tally: Tally,
}

impl Agent {
    fn belief(&self) -> Belief {
        self.prior.after(self.tally)
    }
}

pub(crate) struct Gauntlet {
    settings: Settings,
    seed: u64,
    born_so_far: u64,
    /// Best first.
    parents: Vec<Agent>,
    surrogate: Option<Surrogate>,
    /// Those who play. Empty between generations.
    field: Vec<Agent>,
    /// The rounds that the generation has had.
    rounds: usize,
    /// For each game of the open round, its agent's place in the field.
    players: Vec<usize>,
}

impl Gauntlet {
    fn with_parents(settings: &Settings, seed: u64, born_so_far: u64, parents: Vec<Agent>) -> Self {
        let (surrogate, (field, players)) = (settings.keys.surrogate.as_ref().map(Surrogate::new), Default::default());
        Self { settings: settings.clone(), seed, born_so_far, parents, surrogate, field, rounds: 0, players }
    }

    pub fn new(settings: &Settings, seed: u64, model: Option<&Genome>) -> Self {
        let Settings { keys, arena, .. } = settings;
        let founder = |id| {
            let genome = model.cloned().unwrap_or_else(|| keys.founders.draw(arena, seed, id));
            let individual = Individual { step_size: keys.mutation.step, ..Individual::founder(id, genome) };
            Agent { individual, prior: Belief::UNKNOWN, tally: Tally::default() }
        };
        let count = keys.population.parents as u64;
        Self::with_parents(settings, seed, count, (1..=count).map(IndividualId).map(founder).collect())
    }

    pub fn restore(settings: &Settings, seed: u64, reader: &mut Reader<'_>) -> Result<Self, CheckpointError> {
        let (Settings { keys, arena, .. }, born_so_far) = (settings, reader.u64()?);
        let mut parents = Vec::new();
        for _ in 0..reader.u32()? {
            let individual = reader.individual(&arena.architecture)?;
            let (step_size, prior) = (reader.floats(1)?[0], Belief { mean: reader.f64()?, variance: reader.f64()? });
            parents.push(Agent { individual: Individual { step_size, ..individual }, prior, tally: Tally::default() });
        }
        parents.truncate(keys.population.parents);
        let restore = |keys| Surrogate::restore(keys, arena.architecture.weight_count(), reader);
        let surrogate = keys.surrogate.as_ref().map(restore).transpose()?;
        Ok(Self { surrogate, ..Self::with_parents(settings, seed, born_so_far, parents) })
    }

    fn add_child(&mut self, generation: u32, parent: usize, weights: &[f32], step_size: f32) {
        self.born_so_far += 1;
        let Agent { individual: parent, prior, .. } = &self.parents[parent];
        let genome = self.settings.arena.genome(parent.genome.king_value(), weights);
        let child = Individual::founder(IndividualId(self.born_so_far), genome);
        self.field.push(Agent {
            individual: Individual { born: generation, parent: Some(parent.id), step_size, ..child },
            prior: prior.inherited(self.settings.keys.elo.drift),
            tally: Tally::default(),
        });
    }

    /// Fills the field with the surrogate's picks, or else with the parents and their children.
    fn breed(&mut self, generation: u32) {
        let (keys, seed) = (self.settings.keys.clone(), self.seed);
        let genomes: Vec<&Genome> = self.parents.iter().map(|parent| &parent.individual.genome).collect();
        if let Some(picks) =
            self.surrogate.as_mut().and_then(|model| model.pick(&genomes, keys.field(), seed, generation))
        {
            return picks
                .into_iter()
                .for_each(|pick| self.add_child(generation, pick.parent, &pick.weights, pick.step));
        }
        self.field = self.parents.clone();
        for parent in (0..self.parents.len()).flat_map(|parent| std::iter::repeat_n(parent, keys.population.children)) {
            let genome = &self.parents[parent].individual.genome;
            let mut weights = vec![0.0; genome.weights().len()];
            Random::new(seed, generation.into(), "mutation", self.born_so_far + 1).fill_normal(&mut weights);
            for (weight, old) in weights.iter_mut().zip(genome.weights()) {
                *weight = (old + keys.mutation.step * *weight).clamp(-Genome::MAX_WEIGHT, Genome::MAX_WEIGHT);
            }
            self.add_child(generation, parent, &weights, keys.mutation.step);
        }
    }

    fn round_count(&self) -> usize {
        let keys = &self.settings.keys;
        match keys.fitness.measure {
            Measure::Mean => 1,
            Measure::Elo => keys.elo.rounds.min(self.field.len() * keys.fitness.games),
        }
    }

    /// Each agent's games in the next round. Either measure spends the same number on a generation.
    fn shares(&self) -> Vec<usize> {
        let keys = &self.settings.keys;
        if keys.fitness.measure == Measure::Mean {
            return vec![keys.fitness.games; self.field.len()];
        }
        let spent_by = |round: usize| self.field.len() * keys.fitness.games * round / self.round_count();
        let beliefs: Vec<Belief> = self.field.iter().map(Agent::belief).collect();
        belief::allot(&beliefs, keys.population.parents, spent_by(self.rounds + 1) - spent_by(self.rounds))
    }
}

impl Method for Gauntlet {
    fn plan(&mut self, generation: u32) -> Vec<PlannedGame> {
        if self.rounds == 0 {
            self.breed(generation);
        }
        let Settings { arena, opponent, .. } = &self.settings;
        let (mut seeds, mut games) =
            (Random::new(self.seed, generation.into(), "games", self.rounds as u64), Vec::new());
        self.players.clear();
        for (place, (agent, share)) in self.field.iter().zip(self.shares()).enumerate() {
            let contestant = arena.contestant(&agent.individual.genome);
            for game in 0..share {
                // Colours alternate, also from one generation to the next.
                let mut sides = [(Some(agent.individual.id), &contestant), (None, opponent)];
                sides.rotate_left((generation as usize + 1 + agent.tally.games() as usize + game) % 2);
                games.push(arena.game(sides, Opening::default(), seeds.bits()));
                self.players.push(place);
            }
        }
        games
    }

    fn learn(&mut self, generation: u32, games: &[PlannedGame], records: &[GameRecord]) -> Option<Selection> {
        for ((game, record), &place) in games.iter().zip(records).zip(&self.players) {
            self.field[place].tally.add(game.outcome_for_individual(record));
        }
        self.rounds = (self.rounds + 1) % self.round_count();
        if self.rounds > 0 {
            return None;
        }
        let Settings { keys, arena, .. } = &self.settings;
        // What it is ranked by, and the same on the scale of a game's outcome, for the surrogate.
        let measure = |agent: &Agent| match keys.fitness.measure {
            Measure::Mean => [arena.payoffs.total(agent.tally) / keys.fitness.games as f64; 2].into(),
            Measure::Elo => (agent.belief().elo(), 2.0 * agent.belief().expected_score() - 1.0),
        };
        let (fitnesses, payoffs): (Vec<f64>, Vec<f64>) = self.field.iter().map(measure).unzip();
        let genomes = self.field.iter().map(|agent| &agent.individual.genome);
        let fit = self.surrogate.as_mut().and_then(|surrogate| surrogate.observe(genomes, &payoffs));

        let parents = self.parents.iter().map(|parent| parent.individual.clone()).collect();
        let mut field: Vec<(f64, Agent)> = fitnesses.into_iter().zip(self.field.drain(..)).collect();
        let selection =
            Selection::rank(&mut field, keys.population.parents, self.seed, generation, |agent| &agent.individual);
        let rested = |(_, agent): (f64, Agent)| Agent { prior: agent.belief(), tally: Tally::default(), ..agent };
        self.parents = field.into_iter().map(rested).collect();
        Some(Selection { parents, fit, ..selection })
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.born_so_far.to_le_bytes());
        bytes.extend((self.parents.len() as u32).to_le_bytes());
        for Agent { individual, prior, .. } in &self.parents {
            checkpoint::write_individual(bytes, individual);
            checkpoint::write_floats(bytes, &[individual.step_size]);
            bytes.extend([prior.mean, prior.variance].into_iter().flat_map(f64::to_le_bytes));
        }
        self.surrogate.iter().for_each(|surrogate| surrogate.save(bytes));
    }
}
