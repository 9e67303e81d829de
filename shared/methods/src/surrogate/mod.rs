//! The surrogate: a model of fitness, fitted to the latest evaluations, that picks which mutants get to play.

mod jumps;
mod regression;

use std::collections::VecDeque;

use blondie_engine::Random;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::checkpoint::{self, CheckpointError, Reader};
use crate::error::ConfigError;
use crate::fitness::{Candidate, Fitnesses};
use crate::method::{Metrics, SavedSize};
use crate::settings::RunSettings;
use regression::{Samples, rank_correlation};

pub(crate) use jumps::JumpKeys;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    /// The latest evaluations that the surrogate learns from, which the paper calls TAILLENGTH. A fit's time and memory
    /// grow with the square of this number.
    #[serde(rename = "surrogate.tail")]
    #[schemars(range(min = 2, max = 5000))]
    tail: usize,
    /// The mutants that the surrogate picks from in each generation.
    #[serde(rename = "surrogate.mutants")]
    #[schemars(range(min = 2, max = 1_000_000))]
    mutants: usize,
    /// The ε of the support vector regression.
    #[serde(rename = "surrogate.epsilon")]
    #[schemars(range(min = 0, max = 10))]
    epsilon: f64,
    /// The values of C that cross-validation chooses from.
    #[serde(rename = "surrogate.c")]
    #[schemars(title = "a list of 1 to 20 numbers above 0 and up to 1000, such as [0.1, 1]", length(min = 1, max = 20), inner(range(min = f64::MIN_POSITIVE, max = 1000)))]
    c: Vec<f64>,
    /// The values of γ, of the RBF kernel, that cross-validation chooses from.
    #[serde(rename = "surrogate.gamma")]
    #[schemars(title = "a list of 1 to 20 numbers above 0 and up to 1000, such as [0.1, 1]", length(min = 1, max = 20), inner(range(min = f64::MIN_POSITIVE, max = 1000)))]
    gamma: Vec<f64>,
    /// The folds of cross-validation.
    #[serde(rename = "surrogate.folds")]
    #[schemars(range(min = 2, max = 20))]
    folds: usize,
    /// The generations from one cross-validation to the next.
    #[serde(rename = "surrogate.validate_every")]
    #[schemars(range(min = 1, max = 1_000_000))]
    validate_every: u32,
    /// These keys belong to the optimiser that draws such mutants.
    #[serde(flatten)]
    #[schemars(skip)]
    jumps: Option<JumpKeys>,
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

    /// The most that [`Screen::save`] writes.
    pub fn saved_size(&self, run: &RunSettings) -> SavedSize {
        SavedSize::of("surrogate.tail", self.tail, &run.architecture, 4)
    }
}

/// Decides which of an optimiser's mutants play: the first that it draws or, with a surrogate, the most promising of many.
pub(crate) struct Screen(Option<Surrogate>);

struct Surrogate {
    keys: Keys,
    seed: u64,
    /// Weights and fitness, oldest first.
    tail: VecDeque<(Vec<f32>, f64)>,
    /// C and γ.
    choice: [f64; 2],
    /// MAXJUMP as a multiple of its setting.
    scale: f64,
    /// The figures of the open generation's model, and its predictions for the mutants who play.
    open: Option<(Metrics, Vec<f64>)>,
}

impl Screen {
    /// A fit takes about as long as the replay of this many generations without one.
    pub const WORK: u32 = 4;

    pub fn new(keys: Option<&Keys>, seed: u64) -> Self {
        let surrogate =
            |keys| Surrogate { keys, seed, tail: VecDeque::new(), choice: [0.0; 2], scale: 1.0, open: None };
        Self(keys.cloned().map(surrogate))
    }

    /// The surrogate, once it has something to learn from.
    fn ready(&mut self) -> Option<&mut Surrogate> {
        self.0.as_mut().filter(|surrogate| surrogate.tail.len() >= 2)
    }

    /// MAXJUMP as a multiple of its setting, once there is a model.
    pub fn jump_scale(&mut self) -> Option<f64> {
        self.ready().map(|surrogate| surrogate.scale)
    }

    /// Whether it has a model to choose by. Without one, it takes the first that are drawn.
    pub fn chooses(&mut self) -> bool {
        self.ready().is_some()
    }

    /// `count` of the things that `draw` makes from the numbers 0, 1, 2 and so on. Each is `N` networks with these
    /// `weights`. A single network is promising if it should do well, and twins if one should do far better than the other.
    pub fn pick<T, const N: usize>(
        &mut self,
        generation: u32,
        count: usize,
        draw: impl FnMut(usize) -> T,
        weights: impl Fn(&T) -> [Vec<f32>; N],
    ) -> Vec<T> {
        let Some(surrogate) = self.ready().filter(|_| count > 0) else { return (0..count).map(draw).collect() };
        let keys = &surrogate.keys;
        let (points, values) = surrogate.tail.iter().map(|(weights, fitness)| (&weights[..], *fitness)).unzip();
        let samples = Samples { points, values, epsilon: keys.epsilon };
        // The first model is that of generation 2. A fork may have ruled out the latest choice.
        let is_listed = keys.c.contains(&surrogate.choice[0]) && keys.gamma.contains(&surrogate.choice[1]);
        if !is_listed || (generation - 2).is_multiple_of(keys.validate_every) {
            let mut random = Random::new(surrogate.seed, generation.into(), "folds", 0);
            surrogate.choice = samples.validate(&keys.c, &keys.gamma, keys.folds, &mut random);
        }
        let [c, gamma] = surrogate.choice;
        let model = samples.fit(c, gamma);

        // Of equals, the earliest stays.
        let keep_best = |picks: &mut Vec<(f64, [f64; N], T)>| {
            picks.sort_by(|a, b| b.0.total_cmp(&a.0));
            picks.truncate(count);
        };
        let mut picks = Vec::new();
        for mutant in (0..keys.mutants / N).map(draw) {
            let predictions = weights(&mutant).map(|weights| model.predict(&weights));
            let promise = if N == 1 { predictions[0] } else { (predictions[0] - predictions[N - 1]).abs() };
            picks.push((promise, predictions, mutant));
            if picks.len() == 2 * count {
                keep_best(&mut picks);
            }
        }
        keep_best(&mut picks);
        let mut metrics = vec![("surrogate.c", c), ("surrogate.gamma", gamma)];
        metrics.extend(keys.jumps.as_ref().map(|jumps| ("surrogate.max_jump", jumps.longest(surrogate.scale))));
        metrics.push(("surrogate.samples", surrogate.tail.len() as f64));
        metrics.push(("surrogate.support_vectors", model.support_vectors() as f64));
        surrogate.open = Some((metrics, picks.iter().flat_map(|(_, predictions, _)| *predictions).collect()));
        picks.into_iter().map(|(.., mutant)| mutant).collect()
    }

    /// Takes the fitness of all who played, and gives the figures of the model that picked the mutants among them.
    pub fn observe(&mut self, candidates: &[Candidate], fitnesses: &Fitnesses) -> Metrics {
        let Some(surrogate) = &mut self.0 else { return Vec::new() };
        let means: Vec<f64> = fitnesses.payoffs.iter().map(|total| total / fitnesses.games as f64).collect();
        let weights = candidates.iter().map(|candidate| candidate.individual.genome.weights().collect());
        surrogate.tail.extend(weights.zip(means.iter().copied()));
        surrogate.trim();
        let Some((mut metrics, predictions)) = surrogate.open.take() else { return Vec::new() };
        if let Some(correlation) = rank_correlation(&predictions, &means[means.len() - predictions.len()..]) {
            metrics.push(("surrogate.rank_correlation", correlation));
            if let Some(jumps) = &surrogate.keys.jumps {
                surrogate.scale = jumps.adapted(surrogate.scale, correlation);
            }
        }
        metrics
    }

    pub fn save(&self, bytes: &mut Vec<u8>) {
        let Some(Surrogate { choice, scale, tail, .. }) = &self.0 else { return };
        checkpoint::write_doubles(bytes, &[choice[0], choice[1], *scale]);
        bytes.extend((tail.len() as u32).to_le_bytes());
        for (weights, fitness) in tail {
            checkpoint::write_floats(bytes, weights);
            bytes.extend(fitness.to_le_bytes());
        }
    }

    pub fn restore(&mut self, weights: usize, reader: &mut Reader<'_>) -> Result<(), CheckpointError> {
        let Some(surrogate) = &mut self.0 else { return Ok(()) };
        surrogate.choice = [reader.f64()?, reader.f64()?];
        surrogate.scale = reader.f64()?;
        for _ in 0..reader.u32()? {
            surrogate.tail.push_back((reader.floats(weights)?, reader.f64()?));
        }
        surrogate.trim();
        Ok(())
    }
}

impl Surrogate {
    fn trim(&mut self) {
        self.tail.drain(..self.tail.len().saturating_sub(self.keys.tail));
    }
}
