//! CMA-ES (Hansen and Ostermeier, 2001). A generation's candidates are drawn from a normal distribution, whose mean, scale
//! and shape all learn from their ranking.
//!
//! CMA-ES is written here because a stored run needs the same bits on every machine, and a state that can be saved. The
//! `cmaes` crate calls the platform's `exp` and `ln`, and cannot be asked for candidates or be saved.

mod covariance;
mod distribution;
mod factor;
mod rates;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::sync::Arc;

use blondie_engine::{Genome, Random};
use schemars::JsonSchema;
use serde::Deserialize;

use super::mean::{self, MeanKeys};
use super::{Optimiser, OptimiserKeys, Restored, SizeKey, step_range};
use crate::checkpoint::{self, Notes, Reader};
use crate::error::ConfigError;
use crate::fitness::{Candidate, Fitnesses, PopulationSize};
use crate::individual::Individual;
use crate::method::{SavedSize, Selection};
use crate::presets;
use crate::settings::RunSettings;
use crate::surrogate::Screen;
use distribution::{Distribution, Sample};

/// The most weights with a full covariance: by default, and at all. Its time grows with their cube.
const FULL_BY_DEFAULT: usize = 200;
const MOST_FULL: usize = 2000;

/// The widest standard deviation stays between a genome's grid and its largest weight.
const DEVIATIONS: RangeInclusive<f64> = 1.0 / 4096.0..=Genome::MAX_WEIGHT as f64;

pub(crate) const DEFAULTS: &[&str] =
    &["population.size = 30\ncma.covariance = 'auto'\ncma.mean_rate = 1.0", MeanKeys::DEFAULTS, presets::STRONG];

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    #[serde(flatten)]
    population: SizeKey,
    #[serde(flatten)]
    mean: MeanKeys,
    /// With `full`, CMA-ES learns how weights go together, for at most 2,000 weights. With `diagonal` it learns only a
    /// scale for each. `auto` is full for up to 200 weights.
    #[serde(rename = "cma.covariance")]
    #[schemars(extend("shapes_state" = true))]
    form: Form,
    /// How much of the way to the better half of the candidates the mean goes. Less averages more noise away.
    #[serde(rename = "cma.mean_rate")]
    #[schemars(range(min = 0, max = 10))]
    mean_rate: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Form {
    Auto,
    Full,
    Diagonal,
}

impl Keys {
    /// The places of the weights that it searches among: all, or those that the others mirror.
    fn free_weights(&self, run: &RunSettings) -> Vec<usize> {
        let mut marks: Vec<f32> = (1..=run.architecture.weight_count()).map(|mark| mark as f32).collect();
        if self.mean.mirrored {
            run.architecture.mirror(&mut marks);
        }
        (0..marks.len()).filter(|&place| marks[place] == (place + 1) as f32).collect()
    }

    fn is_diagonal(&self, dimensions: usize) -> bool {
        self.form == Form::Diagonal || self.form == Form::Auto && dimensions > FULL_BY_DEFAULT
    }

    fn start(&self, run: &Arc<RunSettings>, mean: Individual, distribution: Distribution) -> Box<Cma> {
        let free = self.free_weights(run);
        Box::new(Cma { keys: self.clone(), run: Arc::clone(run), free, mean, distribution, samples: Vec::new() })
    }
}

impl OptimiserKeys for Keys {
    fn check(&self, run: &RunSettings) -> Result<PopulationSize, ConfigError> {
        self.mean.check(run)?;
        let size = self.population.size;
        // Each candidate's draws and steps take twice the memory of its network again.
        run.check_weights("population.size", 3 * size)?;
        let dimensions = self.free_weights(run).len();
        if self.form == Form::Full && dimensions > MOST_FULL {
            let problem = format!("can be full for at most {MOST_FULL} weights, and this network has {dimensions}");
            return Err(ConfigError::value("cma.covariance", problem));
        }
        if self.mean.founders.step == 0.0 {
            let problem = "must be above 0: CMA-ES learns from how its candidates differ";
            return Err(ConfigError::value("mutation.step", problem));
        }
        Ok(PopulationSize::new(size, size / 2, 1))
    }

    fn saved_size(&self, run: &RunSettings) -> SavedSize {
        // The mean as a genome, three vectors of doubles, and the diagonal or the triangle of the covariance.
        let dimensions = self.free_weights(run).len() as u64;
        let triangle = if self.is_diagonal(dimensions as usize) { 0 } else { 4 * dimensions * dimensions };
        let size = SavedSize::of("network.hidden", 1, &run.architecture, 2 + 4 * 8);
        SavedSize { bytes: size.bytes + triangle, ..size }
    }

    fn found(&self, run: &Arc<RunSettings>, models: &[Genome]) -> Result<Box<dyn Optimiser>, ConfigError> {
        let founder = self.mean.founder(run, models)?;
        let weights: Vec<f32> = founder.genome.weights().collect();
        let mean: Vec<f64> = self.free_weights(run).into_iter().map(|place| weights[place].into()).collect();
        let is_diagonal = self.is_diagonal(mean.len());
        Ok(self.start(run, founder, Distribution::new(mean, self.mean.founders.step.into(), is_diagonal)))
    }

    fn restore(&self, run: &Arc<RunSettings>, reader: &mut Reader<'_>, _: &mut dyn Notes) -> Restored {
        let mean = reader.individual(&run.architecture)?;
        let mean = Individual { step_size: reader.floats(1)?[0], ..mean };
        let dimensions = self.free_weights(run).len();
        Ok(self.start(run, mean, Distribution::restore(dimensions, self.is_diagonal(dimensions), reader)?))
    }
}

fn normal_draws(random: &mut Random, count: usize) -> Vec<f64> {
    let mut draws = vec![0.0; count];
    random.fill_normal(&mut draws);
    draws.into_iter().map(f64::from).collect()
}

/// Keeps a distribution where genomes can follow it.
fn confine(distribution: &mut Distribution) {
    let limit = f64::from(Genome::MAX_WEIGHT);
    distribution.mean.iter_mut().for_each(|weight| *weight = weight.clamp(-limit, limit));
    let widest = distribution.deviations().into_iter().fold(0.0, f64::max);
    distribution.sigma *= widest.clamp(*DEVIATIONS.start(), *DEVIATIONS.end()) / widest;
}

struct Cma {
    keys: Keys,
    run: Arc<RunSettings>,
    free: Vec<usize>,
    /// The distribution's mean as a network, with the mean of its standard deviations as the step size.
    mean: Individual,
    distribution: Distribution,
    /// The samples that made the open generation's candidates.
    samples: Vec<Sample>,
}

impl Cma {
    fn genome(&self, point: &[f64]) -> Genome {
        let mut weights = vec![0.0; self.run.architecture.weight_count()];
        for (&place, &weight) in self.free.iter().zip(point) {
            weights[place] = (weight as f32).clamp(-Genome::MAX_WEIGHT, Genome::MAX_WEIGHT);
        }
        if self.keys.mean.mirrored {
            self.run.architecture.mirror(&mut weights);
        }
        self.run.genome(self.mean.genome.king_value(), &weights)
    }
}

impl Optimiser for Cma {
    fn parents(&self) -> Vec<Individual> {
        vec![self.mean.clone()]
    }

    fn ask(&mut self, generation: u32, screen: &mut Screen) -> Vec<Candidate> {
        let draw = |number: usize| {
            let draws = normal_draws(&mut self.run.random(generation, "noise", number as u64), self.free.len());
            let sample = self.distribution.sample(draws);
            (self.genome(&self.distribution.point(&sample)), sample)
        };
        let picks =
            screen.pick(generation, self.keys.population.size, draw, |(genome, _)| [genome.weights().collect()]);
        let genomes: Vec<Genome>;
        (genomes, self.samples) = picks.into_iter().unzip();
        let children =
            genomes.into_iter().enumerate().map(|(place, own)| mean::child(&self.mean, generation, place, own));
        children.map(|child| Candidate::new(&self.run, generation, &child)).collect()
    }

    fn tell(&mut self, generation: u32, candidates: Vec<Candidate>, fitnesses: Fitnesses) -> Selection {
        let count = candidates.len();
        let members = candidates.into_iter().zip(self.samples.drain(..));
        let mut ranked: Vec<_> = fitnesses.ranking.into_iter().zip(members).collect();
        let mut standings =
            Selection::rank(&mut ranked, count, self.run.seed, generation, |(own, _)| &own.individual).standings;
        standings.iter_mut().for_each(|standing| standing.survived = false);
        let samples = ranked.into_iter().map(|(_, (_, sample))| sample).collect();

        let mut metrics = step_range(self.distribution.deviations());
        metrics.push(("cma.sigma", self.distribution.sigma));
        self.distribution.update(samples, self.keys.mean_rate);
        confine(&mut self.distribution);
        let step_size = (self.distribution.deviations().iter().sum::<f64>() / self.free.len() as f64) as f32;
        let next = mean::child(&self.mean, generation, count, self.genome(&self.distribution.mean));
        let extra_work =
            if self.keys.is_diagonal(self.free.len()) { 0 } else { (self.free.len() / FULL_BY_DEFAULT) as u32 };
        Selection { metrics, extra_work, ..mean::succeed(&mut self.mean, Individual { step_size, ..next }, standings) }
    }

    fn save(&self, bytes: &mut Vec<u8>, _: &dyn Notes) {
        checkpoint::write_individual(bytes, &self.mean);
        checkpoint::write_floats(bytes, &[self.mean.step_size]);
        self.distribution.save(bytes);
    }
}
