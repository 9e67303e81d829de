//! An evolution strategy. It keeps one network, the mean. In each generation pairs of twins, the mean plus and minus
//! some noise, play games, and the mean moves towards the twin of each pair that did better.

mod settings;

use std::collections::VecDeque;

use blondie_draughts::GameRecord;
use blondie_engine::{Contestant, Genome, Perturbation, Random};

use crate::checkpoint::{self, Reader};
use crate::method::{Method, Selection, Tally};
use crate::openings::random_opening;
use crate::{CheckpointError, ConfigError, Individual, IndividualId, PlannedGame, Standing};
use settings::Opponents;
pub(crate) use settings::{Keys, Settings};

/// The past champions are the latest few of those from every so many generations.
const PAST_CHAMPIONS: usize = 8;
const PAST_EVERY: u32 = 25;

pub(crate) struct Strategy {
    settings: Settings,
    seed: u64,
    /// Its number is the highest so far.
    mean: Individual,
    /// The mean's weights before they are rounded, since a late update is smaller than a genome's grid.
    weights: Vec<f32>,
    velocity: Vec<f32>,
    past: VecDeque<Individual>,
    /// Twins are next to each other. Empty between generations.
    twins: Vec<Contestant>,
}

impl Strategy {
    /// Starts from `model`, or else from a random network.
    pub fn new(settings: &Settings, seed: u64, model: Option<&Genome>) -> Self {
        let (Settings { keys, arena, .. }, mut random) = (settings, Random::new(seed, 1, "founder", 1));
        let mut weights: Vec<f32> = (1..arena.architecture.weight_count())
            .map(|_| (2.0 * random.uniform() - 1.0) as f32 * keys.weights.initial)
            .chain([keys.weights.piece_difference])
            .collect();
        if keys.network.mirrored {
            arena.architecture.mirror(&mut weights);
        }
        let genome = model.cloned().unwrap_or_else(|| settings.arena.genome(keys.king.initial, &weights));
        let (id, step_size, weights) = (IndividualId(1), keys.mutation.step, genome.weights().collect::<Vec<_>>());
        let mean = Individual { id, born: 1, parent: None, second_parent: None, genome, step_size };
        let (velocity, past) = (vec![0.0; weights.len()], [mean.clone()].into());
        Self { settings: settings.clone(), seed, mean, weights, velocity, past, twins: Vec::new() }
    }

    /// Mirrored noise could never undo what is lopsided in a network that a run starts from.
    pub fn check_model(settings: &Settings, model: &Genome) -> Result<(), ConfigError> {
        if settings.keys.network.mirrored && !model.is_mirrored() {
            return Err(ConfigError::value(
                "network.mirrored",
                "is true, and the network to start from is not mirrored",
            ));
        }
        Ok(())
    }

    pub fn restore(settings: &Settings, seed: u64, reader: &mut Reader<'_>) -> Result<Self, CheckpointError> {
        let (architecture, step_size) = (&settings.arena.architecture, settings.keys.mutation.step);
        let individual = |reader: &mut Reader<'_>| Ok(Individual { step_size, ..reader.individual(architecture)? });
        let mean = individual(reader)?;
        let (weights, velocity) =
            (reader.floats(architecture.weight_count())?, reader.floats(architecture.weight_count())?);
        let past = (0..reader.u32()?).map(|_| individual(reader)).collect::<Result<_, CheckpointError>>()?;
        Ok(Self { settings: settings.clone(), seed, mean, weights, velocity, past, twins: Vec::new() })
    }

    fn perturbation(&self, generation: u32, pair: usize, sign: f32) -> Perturbation {
        let (keys, seed) =
            (&self.settings.keys, Random::new(self.seed, generation.into(), "noise", pair as u64).bits());
        Perturbation { seed, step: sign * keys.mutation.step, mirrored: keys.network.mirrored }
    }

    /// The number of a twin or, one past the last, of the next mean.
    fn id(&self, index: usize) -> IndividualId {
        IndividualId(self.mean.id.0 + 1 + index as u64)
    }

    fn child(&self, generation: u32, index: usize, genome: Genome) -> Individual {
        Individual { id: self.id(index), born: generation, parent: Some(self.mean.id), genome, ..self.mean.clone() }
    }

    /// Moves the weights along the noise, weighted by how much better one twin did than the other.
    fn update(&mut self, generation: u32, fitnesses: &[f64]) {
        let Settings { keys, arena, .. } = &self.settings;
        let mut gradient = vec![0.0; self.weights.len()];
        for (pair, &[plus, minus]) in
            fitnesses.as_chunks().0.iter().enumerate().filter(|(_, [plus, minus])| plus != minus)
        {
            let lead = ((plus - minus) / (fitnesses.len() * keys.fitness.games) as f64) as f32;
            let noise = self.perturbation(generation, pair, 1.0).noise(&arena.architecture);
            gradient.iter_mut().zip(noise).for_each(|(sum, noise)| *sum += lead * noise);
        }
        let (rate, momentum) = (self.settings.rate(generation), keys.update.momentum);
        // The last weight, that of the piece difference, stays as it is.
        for ((weight, velocity), gradient) in
            self.weights.iter_mut().zip(&mut self.velocity).zip(gradient).rev().skip(1)
        {
            *velocity = momentum * *velocity + (1.0 - momentum) * gradient;
            *weight += rate * (*velocity - keys.update.decay * *weight);
            *weight = weight.clamp(-Genome::MAX_WEIGHT, Genome::MAX_WEIGHT);
        }
    }
}

impl Method for Strategy {
    fn plan(&mut self, generation: u32) -> Vec<PlannedGame> {
        let Settings { keys, arena, .. } = &self.settings;
        let contestant =
            |individual: &Individual| Contestant::network(individual.genome.clone(), self.settings.search(generation));
        let perturbations = (0..keys.population.pairs)
            .flat_map(|pair| [1.0, -1.0].map(|sign| self.perturbation(generation, pair, sign)));
        self.twins = perturbations.map(|perturbation| contestant(&self.mean).perturbed(perturbation)).collect();

        let (mut random, mut games) = (Random::new(self.seed, generation.into(), "games", 0), Vec::new());
        let (count, side) = (self.twins.len(), |index: usize| (Some(self.id(index)), &self.twins[index]));
        for (pair, turn) in
            (0..keys.population.pairs).flat_map(|pair| (0..keys.fitness.games).map(move |turn| (pair, turn)))
        {
            let mut draw = || random_opening(arena.architecture.variant(), keys.openings.plies, &mut random);
            let first = draw();
            let openings = [first.clone(), if keys.openings.paired { first } else { draw() }];
            let past = &self.past[random.below(self.past.len())];
            let (champion, champion_starts) = (contestant(past), random.below(2) == 0);
            for (index, opening) in (2 * pair..).zip(openings) {
                let sides = match keys.fitness.opponents {
                    Opponents::Twin => [side(index), side(index ^ 1)],
                    Opponents::RoundRobin => [side(index), side((index + 1 + turn % (count - 1)) % count)],
                    Opponents::PastChampions if champion_starts => [(Some(past.id), &champion), side(index)],
                    Opponents::PastChampions => [side(index), (Some(past.id), &champion)],
                };
                games.push(arena.game(sides, opening, 0));
            }
        }
        games
    }

    fn learn(&mut self, generation: u32, games: &[PlannedGame], records: &[GameRecord]) -> Option<Selection> {
        let mut tallies = vec![Tally::default(); self.twins.len()];
        for (game, record) in games.iter().zip(records) {
            for (id, outcome) in game.individuals.into_iter().zip([record.outcome, record.outcome.reversed()]) {
                if let Some(index) = id.and_then(|id| id.0.checked_sub(self.id(0).0)) {
                    tallies[index as usize].add(outcome);
                }
            }
        }
        let fitnesses: Vec<f64> = tallies.into_iter().map(|tally| self.settings.arena.payoffs.total(tally)).collect();
        self.update(generation, &fitnesses);

        let twins = std::mem::take(&mut self.twins);
        let standing = |(index, (genome, &fitness)): (usize, (&Genome, &f64))| Standing {
            individual: self.child(generation, index, genome.clone()),
            fitness,
            survived: false,
        };
        let mut standings: Vec<_> =
            twins.iter().filter_map(Contestant::genome).zip(&fitnesses).enumerate().map(standing).collect();
        standings.sort_by(|a, b| b.fitness.total_cmp(&a.fitness));

        let mean = self.child(
            generation,
            twins.len(),
            self.settings.arena.genome(self.mean.genome.king_value(), &self.weights),
        );
        let parent = std::mem::replace(&mut self.mean, mean.clone());
        if generation.is_multiple_of(PAST_EVERY) {
            self.past.push_front(mean.clone());
            self.past.truncate(PAST_CHAMPIONS);
        }
        let unranked = (generation == 1).then(|| parent.clone()).into_iter().chain([mean.clone()]).collect();
        Some(Selection { parents: vec![parent], standings, unranked, champion: Some(mean), ..Selection::default() })
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        checkpoint::write_individual(bytes, &self.mean);
        checkpoint::write_floats(bytes, &self.weights);
        checkpoint::write_floats(bytes, &self.velocity);
        bytes.extend((self.past.len() as u32).to_le_bytes());
        self.past.iter().for_each(|past| checkpoint::write_individual(bytes, past));
    }
}
