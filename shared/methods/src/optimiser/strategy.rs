//! An evolution strategy. It keeps one network, the mean. A generation's candidates are pairs of twins, the mean plus and
//! minus some noise, and the mean moves towards the twin of each pair that did better.

use std::sync::Arc;

use blondie_engine::{Contestant, Genome, Perturbation};
use schemars::JsonSchema;
use serde::Deserialize;

use super::mean::{self, MeanKeys};
use super::{Optimiser, OptimiserKeys, Restored};
use crate::checkpoint::{self, Notes, Reader};
use crate::error::ConfigError;
use crate::fitness::{Candidate, Fitnesses, PopulationSize};
use crate::individual::{Individual, Standing};
use crate::method::{SavedSize, Selection};
use crate::presets;
use crate::settings::RunSettings;
use crate::surrogate::Screen;

pub(crate) const DEFAULTS: &[&str] = &[MeanKeys::DEFAULTS, presets::STRONG];

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    /// The pairs of twins of a generation, under `strategy`.
    #[serde(rename = "population.pairs")]
    #[schemars(range(min = 1, max = 100_000))]
    pairs: usize,
    #[serde(flatten)]
    mean: MeanKeys,
    /// The strategy's learning rate at the start. The mean moves by the rate times the gradient, less the decay.
    #[serde(rename = "update.rate")]
    #[schemars(range(min = 0, max = 100))]
    rate: f32,
    /// The strategy's learning rate at the end of its schedule, and after it.
    #[serde(rename = "update.final_rate")]
    #[schemars(range(min = 0, max = 100))]
    final_rate: f32,
    /// The generations over which the rate falls in a line. Raise it for a longer run.
    #[serde(rename = "update.generations")]
    #[schemars(extend("ignored_when" = ["update.rate = update.final_rate"]))]
    #[schemars(range(min = 1, max = 100_000_000))]
    generations: u32,
    /// The share of the previous gradient that is kept.
    #[serde(rename = "update.momentum")]
    #[schemars(range(min = 0, max = 1))]
    momentum: f32,
    /// How strongly the weights are pulled towards 0.
    #[serde(rename = "update.decay")]
    #[schemars(range(min = 0, max = 1))]
    decay: f32,
}

impl Keys {
    /// The learning rate. It follows its own count of generations, so that moving a run's limits changes no history.
    fn rate(&self, generation: u32) -> f32 {
        self.rate + (self.final_rate - self.rate) * (generation.min(self.generations) as f32 / self.generations as f32)
    }

    fn start(&self, run: &Arc<RunSettings>, mean: Individual, weights: Vec<f32>, velocity: Vec<f32>) -> Box<Strategy> {
        Box::new(Strategy { keys: self.clone(), run: Arc::clone(run), mean, weights, velocity, pairs: Vec::new() })
    }
}

impl OptimiserKeys for Keys {
    fn check(&self, run: &RunSettings) -> Result<PopulationSize, ConfigError> {
        self.mean.check(run)?;
        run.check_weights("population.pairs", 2 * self.pairs)?;
        // No twin goes on, but the better half is what the mean moves towards.
        Ok(PopulationSize::new(2 * self.pairs, self.pairs, 1))
    }

    fn saved_size(&self, run: &RunSettings) -> SavedSize {
        // The mean as a genome, and its exact weights and their velocity.
        SavedSize::of("network.hidden", 1, &run.architecture, 2 + 4 + 4)
    }

    fn found(&self, run: &Arc<RunSettings>, models: &[Genome]) -> Result<Box<dyn Optimiser>, ConfigError> {
        let mean = self.mean.founder(run, models)?;
        let weights: Vec<f32> = mean.genome.weights().collect();
        let velocity = vec![0.0; weights.len()];
        Ok(self.start(run, mean, weights, velocity))
    }

    fn restore(&self, run: &Arc<RunSettings>, reader: &mut Reader<'_>, _: &mut dyn Notes) -> Restored {
        let mean = Individual { step_size: self.mean.founders.step, ..reader.individual(&run.architecture)? };
        let weights = reader.floats(run.architecture.weight_count())?;
        let velocity = reader.floats(weights.len())?;
        Ok(self.start(run, mean, weights, velocity))
    }
}

struct Strategy {
    keys: Keys,
    run: Arc<RunSettings>,
    mean: Individual,
    /// The mean's weights before they are rounded, since a late update is smaller than a genome's grid.
    weights: Vec<f32>,
    velocity: Vec<f32>,
    /// The numbers of the draws that made the open generation's twins.
    pairs: Vec<usize>,
}

impl Strategy {
    fn perturbation(&self, generation: u32, pair: usize, sign: f32) -> Perturbation {
        let seed = self.run.random(generation, "noise", pair as u64).bits();
        Perturbation { seed, step: sign * self.keys.mean.founders.step, mirrored: self.keys.mean.mirrored }
    }

    /// Moves the weights along the noise, weighted by how much better one twin did than the other.
    fn update(&mut self, generation: u32, Fitnesses { payoffs, games, .. }: &Fitnesses) {
        let mut gradient = vec![0.0; self.weights.len()];
        let results = self.pairs.iter().zip(payoffs.as_chunks().0);
        for (&pair, &[plus, minus]) in results.filter(|(_, [plus, minus])| plus != minus) {
            let lead = ((plus - minus) / (payoffs.len() * games) as f64) as f32;
            let noise = self.perturbation(generation, pair, 1.0).noise(&self.run.architecture);
            gradient.iter_mut().zip(noise).for_each(|(sum, noise)| *sum += lead * noise);
        }
        let Keys { momentum, decay, .. } = self.keys;
        let rate = self.keys.rate(generation);
        let weights = self.weights.iter_mut().zip(&mut self.velocity).zip(gradient);
        // The weight of the piece difference stays as it is.
        for ((weight, velocity), gradient) in weights.take(self.run.architecture.perturbed_weights()) {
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
    fn ask(&mut self, generation: u32, screen: &mut Screen) -> Vec<Candidate> {
        let mean = self.run.contestant_in(generation, &self.mean.genome);
        let draw =
            |pair| (pair, [1.0, -1.0].map(|sign| mean.clone().perturbed(self.perturbation(generation, pair, sign))));
        let genome = |twin: &Contestant| twin.genome().expect("a twin is a network").clone();
        let picks = screen.pick(generation, self.keys.pairs, draw, |(_, twins)| {
            twins.each_ref().map(|twin| genome(twin).weights().collect())
        });
        self.pairs = picks.iter().map(|(pair, _)| *pair).collect();
        let twin = |(place, contestant)| Candidate {
            individual: mean::child(&self.mean, generation, place, genome(&contestant)),
            contestant,
        };
        picks.into_iter().flat_map(|(_, twins)| twins).enumerate().map(twin).collect()
    }

    fn tell(&mut self, generation: u32, twins: Vec<Candidate>, fitnesses: Fitnesses) -> Selection {
        self.update(generation, &fitnesses);
        let genome = self.run.genome(self.mean.genome.king_value(), &self.weights);
        let next = mean::child(&self.mean, generation, twins.len(), genome);
        let standing =
            |(twin, fitness): (Candidate, f64)| Standing { individual: twin.individual, fitness, survived: false };
        let mut standings: Vec<_> = twins.into_iter().zip(fitnesses.ranking).map(standing).collect();
        standings.sort_by(|a, b| b.fitness.total_cmp(&a.fitness));
        let metrics = vec![("update.rate", self.keys.rate(generation).into())];
        Selection { metrics, ..mean::succeed(&mut self.mean, next, standings) }
    }

    fn save(&self, bytes: &mut Vec<u8>, _: &dyn Notes) {
        checkpoint::write_individual(bytes, &self.mean);
        checkpoint::write_floats(bytes, &self.weights);
        checkpoint::write_floats(bytes, &self.velocity);
    }
}
