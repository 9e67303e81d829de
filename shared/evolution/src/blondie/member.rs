//! An individual with its step sizes: how it is founded, mutated and saved.
//!
//! Stored runs keep a child as its parent and its number, so this arithmetic is part of the stored format.

use blondie_engine::{Genome, Random};

use super::settings::{KingMutation, Settings};
use crate::checkpoint::{self, Reader};
use crate::{CheckpointError, Individual, IndividualId};

pub(super) struct Member {
    pub individual: Individual,
    /// σ, for each weight.
    steps: Vec<f32>,
}

impl Member {
    fn new(id: IndividualId, born: u32, parent: Option<IndividualId>, genome: Genome, steps: Vec<f32>) -> Self {
        let step_size = (steps.iter().map(|&step| f64::from(step)).sum::<f64>() / steps.len() as f64) as f32;
        Self { individual: Individual { id, born, parent, second_parent: None, genome, step_size }, steps }
    }

    /// A copy of `model`, or else a random network.
    pub fn founder(settings: &Settings, seed: u64, id: IndividualId, model: Option<&Genome>) -> Self {
        let (keys, count) = (&settings.keys, settings.arena.architecture.weight_count());
        let draw = || {
            settings.arena.genome(keys.king.initial, &settings.arena.founder_weights(keys.weights.initial, seed, id))
        };
        let genome = model.cloned().unwrap_or_else(draw);
        Self::new(id, 1, None, genome, vec![keys.mutation.step; count])
    }

    /// σ′ = σ·exp(τ·N) and w′ = w + σ′·N for each weight, with τ = 1/√(2√n).
    pub fn child(&self, settings: &Settings, seed: u64, generation: u32, id: IndividualId) -> Self {
        let (keys, parent, count) = (&settings.keys, &self.individual, self.steps.len());
        let tau = keys.mutation.tau_scale / (2.0 * (count as f32).sqrt()).sqrt();
        let mut random = Random::new(seed, generation.into(), "mutation", id.0);
        let mut normal_draws = |count| {
            let mut draws = vec![0.0; count];
            random.fill_normal(&mut draws);
            draws
        };

        let mut steps = normal_draws(count);
        for (step, old) in steps.iter_mut().zip(&self.steps) {
            *step = (old * libm::expf(tau * *step)).clamp(keys.mutation.step_min, keys.mutation.step_max);
        }
        let mut weights = normal_draws(count);
        for ((weight, old), step) in weights.iter_mut().zip(parent.genome.weights()).zip(&steps) {
            *weight = (old + step * *weight).clamp(-keys.weights.limit, keys.weights.limit);
        }
        let king_value = match keys.king.mutation {
            KingMutation::Lognormal => parent.genome.king_value() * libm::expf(tau * normal_draws(1)[0]),
            KingMutation::Step => parent.genome.king_value() + keys.king.step * (random.below(3) as f32 - 1.0),
        };
        let genome = settings.arena.genome(king_value.clamp(keys.king.min, keys.king.max), &weights);
        Self::new(id, generation, Some(parent.id), genome, steps)
    }

    pub fn save(&self, bytes: &mut Vec<u8>) {
        checkpoint::write_individual(bytes, &self.individual);
        checkpoint::write_floats(bytes, &self.steps);
    }

    pub fn restore(settings: &Settings, reader: &mut Reader<'_>) -> Result<Self, CheckpointError> {
        let Individual { id, born, parent, genome, .. } = reader.individual(&settings.arena.architecture)?;
        let steps = reader.floats(genome.weights().len())?;
        Ok(Self::new(id, born, parent, genome, steps))
    }
}
