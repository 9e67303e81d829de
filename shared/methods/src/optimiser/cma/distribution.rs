//! The normal distribution that CMA-ES draws from, and how it learns from a ranking. It knows nothing of networks.

use std::ops::RangeInclusive;

use super::covariance::{Covariance, WeightedStep, dot};
use super::rates::Rates;
use crate::checkpoint::{self, CheckpointError, Reader};

/// Only σ times the covariance's scale matters, so under noise the two can drift apart. Past this, σ takes the scale over.
const USUAL_SCALES: RangeInclusive<f64> = 1e-6..=1e6;

pub(super) struct Distribution {
    pub mean: Vec<f64>,
    /// σ, which every step is multiplied by.
    pub sigma: f64,
    covariance: Covariance,
    /// A fading sum of the mean's moves, before the covariance has shaped them. Where it is longer than chance would make
    /// it, σ grows.
    step_path: Vec<f64>,
    /// A fading sum of the mean's moves, after the covariance has shaped them. The covariance stretches along it.
    path: Vec<f64>,
    updates: u32,
}

/// Some independent normal draws, and the step that the covariance makes of them.
pub(super) struct Sample {
    draws: Vec<f64>,
    step: Vec<f64>,
}

/// Lets a path fade by `rate`, and adds a move so that the path's variance stays the same.
fn extend(path: &mut [f64], rate: f64, step: &[f64], scale: f64) {
    let gain = scale * (rate * (2.0 - rate)).sqrt();
    path.iter_mut().zip(step).for_each(|(old, new)| *old = (1.0 - rate) * *old + gain * new);
}

impl Distribution {
    pub fn new(mean: Vec<f64>, sigma: f64, is_diagonal: bool) -> Self {
        let zeros = vec![0.0; mean.len()];
        let covariance = Covariance::identity(mean.len(), is_diagonal);
        Self { mean, sigma, covariance, step_path: zeros.clone(), path: zeros, updates: 0 }
    }

    pub fn sample(&self, draws: Vec<f64>) -> Sample {
        Sample { step: self.covariance.shape(&draws), draws }
    }

    /// The point that a sample stands for.
    pub fn point(&self, sample: &Sample) -> Vec<f64> {
        self.mean.iter().zip(&sample.step).map(|(mean, step)| mean + self.sigma * step).collect()
    }

    /// The standard deviation in each dimension.
    pub fn deviations(&self) -> Vec<f64> {
        self.covariance.variances().into_iter().map(|variance| self.sigma * variance.sqrt()).collect()
    }

    /// Learns from a generation's samples, best first. The mean goes `mean_rate` of the way to the weighted
    /// mean of the better half.
    pub fn update(&mut self, ranked: Vec<Sample>, mean_rate: f64) {
        let n = self.mean.len() as f64;
        let rates = Rates::new(self.mean.len(), ranked.len(), self.covariance.is_diagonal());
        let mut mean_draws = vec![0.0; self.mean.len()];
        for (Sample { draws, .. }, weight) in ranked.iter().zip(&rates.weights).take(ranked.len() / 2) {
            mean_draws.iter_mut().zip(draws).for_each(|(sum, draw)| *sum += weight * draw);
        }
        let mean_step = self.covariance.shape(&mean_draws);
        self.mean.iter_mut().zip(&mean_step).for_each(|(mean, step)| *mean += mean_rate * self.sigma * step);
        self.updates += 1;

        extend(&mut self.step_path, rates.step_path, &mean_draws, rates.effective.sqrt());
        let squared_length = dot(&self.step_path, &self.step_path);
        let length_by_chance = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));
        let growth = rates.step_path / rates.damping * (squared_length.sqrt() / length_by_chance - 1.0);
        self.sigma *= libm::exp(growth.min(1.0));

        // While σ is far too small the moves all point one way, and that says nothing about the shape.
        let filled = 1.0 - libm::pow(1.0 - rates.step_path, 2.0 * f64::from(self.updates));
        let is_stalled = squared_length / filled / n >= 2.0 + 4.0 / (n + 1.0);
        extend(&mut self.path, rates.path, &mean_step, if is_stalled { 0.0 } else { rates.effective.sqrt() });
        let lost = if is_stalled { rates.path * (2.0 - rates.path) } else { 0.0 };
        self.reshape(ranked, &rates, lost);
    }

    /// `lost` is the share of its variance that the path has missed in this generation.
    fn reshape(&mut self, ranked: Vec<Sample>, rates: &Rates, lost: f64) {
        let weighted_step = |(Sample { draws, step }, &weight): (Sample, &f64)| WeightedStep {
            weight: rates.rank_mu * weight,
            step,
            scale: if weight < 0.0 { draws.len() as f64 / dot(&draws, &draws) } else { 1.0 },
        };
        let mut weighted_steps: Vec<WeightedStep> = ranked.into_iter().zip(&rates.weights).map(weighted_step).collect();
        weighted_steps.push(WeightedStep { weight: rates.rank_one, step: self.path.clone(), scale: 1.0 });
        let forgotten = rates.rank_one * (1.0 - lost) + rates.rank_mu * rates.weights.iter().sum::<f64>();
        self.covariance.learn(forgotten, &weighted_steps);

        let scale = self.covariance.widest_variance().sqrt();
        if !USUAL_SCALES.contains(&scale) {
            self.covariance.scale(1.0 / scale);
            self.path.iter_mut().for_each(|step| *step /= scale);
            self.sigma *= scale;
        }
    }

    pub fn save(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.updates.to_le_bytes());
        bytes.extend(self.sigma.to_le_bytes());
        [&self.mean, &self.step_path, &self.path].into_iter().for_each(|own| checkpoint::write_doubles(bytes, own));
        self.covariance.save(bytes);
    }

    pub fn restore(dimensions: usize, is_diagonal: bool, reader: &mut Reader<'_>) -> Result<Self, CheckpointError> {
        Ok(Self {
            updates: reader.u32()?,
            sigma: reader.f64()?,
            mean: reader.doubles(dimensions)?,
            step_path: reader.doubles(dimensions)?,
            path: reader.doubles(dimensions)?,
            covariance: Covariance::restore(dimensions, is_diagonal, reader)?,
        })
    }
}
