//! An evolution strategy. It keeps one network, the mean. A generation's candidates are pairs of twins, the mean plus and
//! minus some noise, and the mean moves towards the twin of each pair that did better.

use std::sync::Arc;

use blondie_engine::{Genome, Perturbation};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{FounderKeys, Optimiser, OptimiserKeys};
use crate::checkpoint::{CheckpointError, Notes, Reader};
use crate::error::ConfigError;
use crate::fitness::{Candidate, Fitnesses, PopulationSize};
use crate::individual::{Individual, IndividualId, Standing};
use crate::method::Selection;
use crate::settings::RunSettings;
use crate::{checkpoint, presets};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    #[serde(rename = "population.pairs")]
    #[schemars(range(min = 1, max = 100_000))]
    pairs: usize,
    #[serde(flatten)]
    founders: FounderKeys,
    #[serde(rename = "weights.piece_difference")]
    #[schemars(range(min = 0, max = Genome::MAX_WEIGHT))]
    piece_difference: f32,
    #[serde(rename = "network.mirrored")]
    mirrored: bool,
    #[serde(rename = "update.rate")]
    #[schemars(range(min = 0, max = 100))]
    rate: f32,
    #[serde(rename = "update.final_rate")]
    #[schemars(range(min = 0, max = 100))]
    final_rate: f32,
    #[serde(rename = "update.generations")]
    #[schemars(range(min = 1, max = 100_000_000))]
    generations: u32,
    #[serde(rename = "update.momentum")]
    #[schemars(range(min = 0, max = 1))]
    momentum: f32,
    #[serde(rename = "update.decay")]
    #[schemars(range(min = 0, max = 1))]
    decay: f32,
}

impl Keys {
    /// The learning rate. It follows its own count of generations, so that moving a run's limits changes no history.
    fn rate(&self, generation: u32) -> f32 {
        self.rate + (self.final_rate - self.rate) * (generation.min(self.generations) as f32 / self.generations as f32)
    }

    fn random_network(&self, run: &RunSettings) -> Genome {
        let mut weights = self.founders.draw_weights(run, IndividualId(1));
        weights.pop();
        weights.push(self.piece_difference);
        if self.mirrored {
            run.architecture.mirror(&mut weights);
        }
        run.genome(self.founders.king, &weights)
    }
}

impl OptimiserKeys for Keys {
    fn defaults() -> &'static str {
        presets::STRONG
    }

    fn check(&self, run: &RunSettings) -> Result<PopulationSize, ConfigError> {
        if self.mirrored && !run.architecture.can_mirror() {
            let problem =
                "needs even widths in `network.hidden`, and no `network.subsquares`; change those, or turn it off";
            return Err(ConfigError::value("network.mirrored", problem));
        }
        run.check_weights("population.pairs", 2 * self.pairs)?;
        // No twin goes on, but the better half is what the mean moves towards.
        Ok(PopulationSize { candidates: 2 * self.pairs, survivors: self.pairs, parents: 1 })
    }

    fn found(&self, run: &Arc<RunSettings>, models: &[Genome]) -> Result<Box<dyn Optimiser>, ConfigError> {
        let genome = models.first().cloned().unwrap_or_else(|| self.random_network(run));
        // Mirrored noise could never undo what is lopsided in a network that a run starts from.
        if self.mirrored && !models.iter().all(Genome::is_mirrored) {
            return Err(ConfigError::value(
                "network.mirrored",
                "is true, and the network to start from is not mirrored",
            ));
        }
        let weights: Vec<f32> = genome.weights().collect();
        let mean = Individual::founder(IndividualId(1), genome, self.founders.step);
        let velocity = vec![0.0; weights.len()];
        Ok(Box::new(Strategy { keys: self.clone(), run: Arc::clone(run), mean, weights, velocity }))
    }

    fn restore(
        &self,
        run: &Arc<RunSettings>,
        reader: &mut Reader<'_>,
        _: &mut dyn Notes,
    ) -> Result<Box<dyn Optimiser>, CheckpointError> {
        let mean = Individual { step_size: self.founders.step, ..reader.individual(&run.architecture)? };
        let weights = reader.floats(run.architecture.weight_count())?;
        let velocity = reader.floats(weights.len())?;
        Ok(Box::new(Strategy { keys: self.clone(), run: Arc::clone(run), mean, weights, velocity }))
    }
}

struct Strategy {
    keys: Keys,
    run: Arc<RunSettings>,
    /// Its number is the highest so far.
    mean: Individual,
    /// The mean's weights before they are rounded, since a late update is smaller than a genome's grid.
    weights: Vec<f32>,
    velocity: Vec<f32>,
}

impl Strategy {
    fn perturbation(&self, generation: u32, pair: usize, sign: f32) -> Perturbation {
        let seed = self.run.random(generation, "noise", pair as u64).bits();
        Perturbation { seed, step: sign * self.keys.founders.step, mirrored: self.keys.mirrored }
    }

    /// A twin by its place or, one past the last, the next mean.
    fn child(&self, generation: u32, place: usize, genome: Genome) -> Individual {
        self.mean.child(IndividualId(self.mean.id.0 + 1 + place as u64), generation, genome)
    }

    /// Moves the weights along the noise, weighted by how much better one twin did than the other.
    fn update(&mut self, generation: u32, Fitnesses { payoffs, games, .. }: &Fitnesses) {
        let mut gradient = vec![0.0; self.weights.len()];
        for (pair, &[plus, minus]) in
            payoffs.as_chunks().0.iter().enumerate().filter(|(_, [plus, minus])| plus != minus)
        {
            let lead = ((plus - minus) / (payoffs.len() * games) as f64) as f32;
            let noise = self.perturbation(generation, pair, 1.0).noise(&self.run.architecture);
            gradient.iter_mut().zip(noise).for_each(|(sum, noise)| *sum += lead * noise);
        }
        let Keys { momentum, decay, .. } = self.keys;
        let rate = self.keys.rate(generation);
        // The last weight, that of the piece difference, stays as it is.
        for ((weight, velocity), gradient) in
            self.weights.iter_mut().zip(&mut self.velocity).zip(gradient).rev().skip(1)
        {
            *velocity = momentum * *velocity + (1.0 - momentum) * gradient;
            *weight += rate * (*velocity - decay * *weight);
            *weight = weight.clamp(-Genome::MAX_WEIGHT, Genome::MAX_WEIGHT);
        }
    }
}

impl Optimiser for Strategy {
    fn parents(&self) -> Vec<Individual> {
        vec![self.mean.clone()]
    }

    /// Twins are next to each other.
    fn ask(&mut self, generation: u32) -> Vec<Candidate> {
        let twin = |place: usize| {
            let noise = self.perturbation(generation, place / 2, [1.0, -1.0][place % 2]);
            let contestant = self.run.contestant_in(generation, &self.mean.genome).perturbed(noise);
            Some(Candidate { individual: self.child(generation, place, contestant.genome()?.clone()), contestant })
        };
        (0..2 * self.keys.pairs).filter_map(twin).collect()
    }

    fn tell(&mut self, generation: u32, twins: Vec<Candidate>, fitnesses: Fitnesses) -> Selection {
        self.update(generation, &fitnesses);
        let mean = self.child(generation, twins.len(), self.run.genome(self.mean.genome.king_value(), &self.weights));
        let parent = std::mem::replace(&mut self.mean, mean.clone());
        let standing =
            |(twin, fitness): (Candidate, f64)| Standing { individual: twin.individual, fitness, survived: false };
        let mut standings: Vec<_> = twins.into_iter().zip(fitnesses.ranking).map(standing).collect();
        standings.sort_by(|a, b| b.fitness.total_cmp(&a.fitness));
        let unranked = (generation == 1).then_some(parent).into_iter().chain([mean.clone()]).collect();
        Selection { standings, unranked, champion: Some(mean), ..Selection::default() }
    }

    fn save(&self, bytes: &mut Vec<u8>, _: &dyn Notes) {
        checkpoint::write_individual(bytes, &self.mean);
        checkpoint::write_floats(bytes, &self.weights);
        checkpoint::write_floats(bytes, &self.velocity);
    }
}
