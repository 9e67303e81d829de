//! The surrogate: a model of fitness, fitted to the latest evaluations, that picks which mutants get to play.

use std::collections::VecDeque;

use blondie_engine::{Genome, Random};
use schemars::JsonSchema;
use serde::Deserialize;

use super::regression::{Samples, rank_correlation};
use crate::checkpoint::{self, CheckpointError, Reader};
use crate::error::ConfigError;
use crate::settings::RunSettings;

/// An adapting MAXJUMP stays within this factor of its setting.
const LEEWAY: f64 = 4.0;

/// Steps are multiples of a genome's grid, so that no rounding takes a mutant past MAXJUMP.
const GRID: f64 = 4096.0;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct Keys {
    #[serde(rename = "surrogate.tail")]
    #[schemars(range(min = 2, max = 5000))]
    tail: usize,
    #[serde(rename = "surrogate.mutants")]
    #[schemars(range(min = 2, max = 1_000_000))]
    mutants: usize,
    #[serde(rename = "surrogate.max_jump")]
    #[schemars(range(min = 0.001, max = 100))]
    max_jump: f64,
    #[serde(rename = "surrogate.reach")]
    #[schemars(range(min = 0, max = 10))]
    reach: f64,
    #[serde(rename = "surrogate.epsilon")]
    #[schemars(range(min = 0, max = 10))]
    epsilon: f64,
    #[serde(rename = "surrogate.c")]
    #[schemars(title = "a list of 1 to 20 numbers above 0 and up to 1000, such as [0.1, 1]", length(min = 1, max = 20), inner(range(min = f64::MIN_POSITIVE, max = 1000)))]
    c: Vec<f64>,
    #[serde(rename = "surrogate.gamma")]
    #[schemars(title = "a list of 1 to 20 numbers above 0 and up to 1000, such as [0.1, 1]", length(min = 1, max = 20), inner(range(min = f64::MIN_POSITIVE, max = 1000)))]
    gamma: Vec<f64>,
    #[serde(rename = "surrogate.folds")]
    #[schemars(range(min = 2, max = 20))]
    folds: usize,
    #[serde(rename = "surrogate.validate_every")]
    #[schemars(range(min = 1, max = 1_000_000))]
    validate_every: u32,
    #[serde(rename = "surrogate.adapt")]
    #[schemars(range(min = 0, max = 10))]
    adapt: f64,
    #[serde(rename = "surrogate.target")]
    #[schemars(range(min = -1, max = 1))]
    target: f64,
}

impl Keys {
    pub fn check(&self, run: &RunSettings, candidates: usize) -> Result<(), ConfigError> {
        if self.mutants < candidates {
            let problem = format!("is {}, which is below the {candidates} who play in a generation", self.mutants);
            return Err(ConfigError::value("surrogate.mutants", problem));
        }
        run.check_weights("surrogate.mutants", self.mutants)?;
        run.check_weights("surrogate.tail", self.tail)
    }
}

/// Named figures, as `metric_history` has them.
type Metrics = Vec<(&'static str, f64)>;

/// A mutant that the model likes.
pub(super) struct Pick {
    /// Its parent's place.
    pub parent: usize,
    pub weights: Vec<f32>,
    pub step: f32,
    prediction: f64,
}

pub(super) struct Surrogate {
    keys: Keys,
    /// Weights and fitness, oldest first.
    tail: VecDeque<(Vec<f32>, f64)>,
    /// C and γ.
    choice: [f64; 2],
    /// MAXJUMP as a multiple of its setting.
    scale: f64,
    /// The figures of the open generation's model, and its predictions for those who play.
    open: Option<(Metrics, Vec<f64>)>,
}

impl Surrogate {
    /// A fit takes about as long as the replay of this many generations without one.
    pub const WORK: u32 = 4;

    pub fn new(keys: &Keys) -> Self {
        Self { keys: keys.clone(), tail: VecDeque::new(), choice: [0.0; 2], scale: 1.0, open: None }
    }

    /// The `count` best of many mutants, or nothing while there is nothing to learn from.
    pub fn pick(&mut self, parents: &[&Genome], count: usize, seed: u64, generation: u32) -> Option<Vec<Pick>> {
        let (points, values) = self.tail.iter().map(|(weights, fitness)| (&weights[..], *fitness)).unzip();
        let (keys, samples) = (&self.keys, Samples { points, values, epsilon: self.keys.epsilon });
        if samples.points.len() < 2 {
            return None;
        }
        // The first model is that of generation 2. A fork may have ruled out the latest choice.
        let is_listed = keys.c.contains(&self.choice[0]) && keys.gamma.contains(&self.choice[1]);
        if !is_listed || (generation - 2).is_multiple_of(keys.validate_every) {
            let mut random = Random::new(seed, generation.into(), "folds", 0);
            self.choice = samples.validate(&keys.c, &keys.gamma, keys.folds, &mut random);
        }
        let ([c, gamma], max_jump) = (self.choice, keys.max_jump * self.scale);
        let (model, mut random) = (samples.fit(c, gamma), Random::new(seed, generation.into(), "mutants", 0));
        let mutant = |parent: usize| {
            let (weights, step) = jump(parents[parent], keys.reach, max_jump, &mut random);
            Pick { parent, prediction: model.predict(&weights), weights, step }
        };
        let mut picks: Vec<Pick> = (0..parents.len()).cycle().take(keys.mutants).map(mutant).collect();
        picks.sort_by(|a, b| b.prediction.total_cmp(&a.prediction));
        picks.truncate(count);
        let metrics = vec![
            ("surrogate.c", c),
            ("surrogate.gamma", gamma),
            ("surrogate.max_jump", max_jump),
            ("surrogate.samples", self.tail.len() as f64),
            ("surrogate.support_vectors", model.support_vectors() as f64),
        ];
        self.open = Some((metrics, picks.iter().map(|pick| pick.prediction).collect()));
        Some(picks)
    }

    /// Takes the fitness of those who played, in the order of the picks, and gives the figures of the model that picked them.
    pub fn observe<'a>(&mut self, genomes: impl Iterator<Item = &'a Genome>, fitnesses: &[f64]) -> Metrics {
        self.tail.extend(genomes.map(|genome| genome.weights().collect()).zip(fitnesses.iter().copied()));
        self.trim();
        let Some((mut metrics, predictions)) = self.open.take() else { return Vec::new() };
        let rank_correlation = rank_correlation(&predictions, fitnesses);
        let lead = rank_correlation.map_or(0.0, |correlation| correlation - self.keys.target);
        self.scale = (self.scale * libm::exp(self.keys.adapt * lead)).clamp(1.0 / LEEWAY, LEEWAY);
        metrics.extend(rank_correlation.map(|correlation| ("surrogate.rank_correlation", correlation)));
        metrics
    }

    fn trim(&mut self) {
        self.tail.drain(..self.tail.len().saturating_sub(self.keys.tail));
    }

    pub fn save(&self, bytes: &mut Vec<u8>) {
        bytes.extend([self.choice[0], self.choice[1], self.scale].into_iter().flat_map(f64::to_le_bytes));
        bytes.extend((self.tail.len() as u32).to_le_bytes());
        for (weights, fitness) in &self.tail {
            checkpoint::write_floats(bytes, weights);
            bytes.extend(fitness.to_le_bytes());
        }
    }

    pub fn restore(keys: &Keys, weights: usize, reader: &mut Reader<'_>) -> Result<Self, CheckpointError> {
        let (choice, scale) = ([reader.f64()?, reader.f64()?], reader.f64()?);
        let tail = (0..reader.u32()?).map(|_| Ok((reader.floats(weights)?, reader.f64()?)));
        let mut surrogate =
            Self { tail: tail.collect::<Result<_, CheckpointError>>()?, choice, scale, ..Self::new(keys) };
        surrogate.trim();
        Ok(surrogate)
    }
}

/// A parent's weights after a normal step whose usual length is `reach` of `max_jump`, and the σ of that step. A
/// longer step than `max_jump` is shortened to it.
fn jump(parent: &Genome, reach: f64, max_jump: f64, random: &mut Random) -> (Vec<f32>, f32) {
    let mut weights = vec![0.0; parent.weights().len()];
    random.fill_normal(&mut weights);
    let length = weights.iter().map(|&draw| f64::from(draw * draw)).sum::<f64>().sqrt();
    let step = (reach * max_jump / (weights.len() as f64).sqrt()).min(max_jump / length);
    for (weight, old) in weights.iter_mut().zip(parent.weights()) {
        let change = f64::from((f64::from(*weight) * step * GRID) as i32) / GRID;
        *weight = (old + change as f32).clamp(-Genome::MAX_WEIGHT, Genome::MAX_WEIGHT);
    }
    (weights, step as f32)
}
