//! How a parent gets a child: by normal steps that are fixed, or that adapt as in Chellapilla and Fogel's papers.

use blondie_engine::Genome;
use schemars::JsonSchema;
use serde::Deserialize;

use super::FounderKeys;
use crate::checkpoint::{self, CheckpointError, Reader};
use crate::error::ConfigError;
use crate::individual::{Individual, IndividualId};
use crate::settings::RunSettings;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct Mutation {
    #[serde(flatten)]
    founders: FounderKeys,
    /// A preset without these keys has one step size for all weights, which never changes, and a fixed K.
    #[serde(flatten)]
    adaptation: Option<Adaptation>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
struct Adaptation {
    /// Weights stay within plus and minus this number. Unbounded weights and step sizes ruin long runs.
    #[serde(rename = "weights.limit")]
    #[schemars(range(min = 0, max = Genome::MAX_WEIGHT))]
    limit: f32,
    /// The least step size of a weight.
    #[serde(rename = "mutation.step_min")]
    #[schemars(extend("ignored_when" = ["mutation.tau_scale = 0"]))]
    #[schemars(range(min = 0, max = Genome::MAX_WEIGHT))]
    step_min: f32,
    /// The greatest step size of a weight.
    #[serde(rename = "mutation.step_max")]
    #[schemars(extend("ignored_when" = ["mutation.tau_scale = 0"]))]
    #[schemars(range(min = 0, max = Genome::MAX_WEIGHT))]
    step_max: f32,
    /// Multiplies τ, which says how fast step sizes change. For n weights, τ is 1/√(2√n).
    #[serde(rename = "mutation.tau_scale")]
    #[schemars(range(min = 0, max = 10))]
    tau_scale: f32,
    /// The least value of a king.
    #[serde(rename = "king.min")]
    #[schemars(range(min = 0, max = Genome::MAX_KING_VALUE))]
    king_min: f32,
    /// The greatest value of a king.
    #[serde(rename = "king.max")]
    #[schemars(range(min = 0, max = Genome::MAX_KING_VALUE))]
    king_max: f32,
    /// With `lognormal`, a child's K is its parent's times exp(τ·N), for a normal draw N. With `step`, it moves by
    /// `king.step` either way, or stays.
    #[serde(rename = "king.mutation")]
    #[schemars(extend("ignored_when" = ["king.min >= king.max"]))]
    king_mutation: KingMutation,
    /// The step by which a child's K may differ from its parent's.
    #[serde(rename = "king.step")]
    #[schemars(range(min = 0, max = Genome::MAX_KING_VALUE), extend("ignored_when" = ["king.mutation != step", "king.min >= king.max"]))]
    king_step: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum KingMutation {
    Lognormal,
    Step,
}

/// An individual with its step sizes.
pub(super) struct Member {
    pub individual: Individual,
    /// σ: one for each weight where they adapt, and else one for all.
    steps: Vec<f32>,
    /// The least and the greatest of those.
    pub step_bounds: [f32; 2],
}

impl Member {
    fn new(individual: Individual, steps: Vec<f32>) -> Self {
        let step_size = (steps.iter().map(|&step| f64::from(step)).sum::<f64>() / steps.len() as f64) as f32;
        let step_bounds = [f32::min, f32::max].map(|pick| steps.iter().copied().fold(steps[0], pick));
        Self { individual: Individual { step_size, ..individual }, steps, step_bounds }
    }

    pub fn save(&self, bytes: &mut Vec<u8>) {
        checkpoint::write_individual(bytes, &self.individual);
        checkpoint::write_floats(bytes, &self.steps);
    }
}

impl Mutation {
    pub fn check(&self) -> Result<(), ConfigError> {
        let (founders, Some(bounds)) = (&self.founders, &self.adaptation) else { return Ok(()) };
        for ((low_key, low), (high_key, high)) in [
            (("weights.initial", founders.weights), ("weights.limit", bounds.limit)),
            (("mutation.step_min", bounds.step_min), ("mutation.step", founders.step)),
            (("mutation.step", founders.step), ("mutation.step_max", bounds.step_max)),
            (("king.min", bounds.king_min), ("king.initial", founders.king)),
            (("king.initial", founders.king), ("king.max", bounds.king_max)),
        ] {
            if low > high {
                return Err(ConfigError::value(low_key, format!("is {low}, which is above `{high_key}`, {high}")));
            }
        }
        Ok(())
    }

    /// What a saved member takes for each weight: the weight, and any step size of its own.
    pub fn bytes_a_weight(&self) -> u64 {
        if self.adaptation.is_some() { 2 + 4 } else { 2 }
    }

    fn step_count(&self, run: &RunSettings) -> usize {
        if self.adaptation.is_some() { run.architecture.weight_count() } else { 1 }
    }

    /// An individual whose step sizes are all `step`.
    pub fn member(&self, run: &RunSettings, individual: Individual, step: f32) -> Member {
        Member::new(individual, vec![step; self.step_count(run)])
    }

    pub fn founder(&self, run: &RunSettings, id: IndividualId, model: Option<&Genome>) -> Member {
        self.member(run, self.founders.founder(run, id, model), self.founders.step)
    }

    pub fn restore(&self, run: &RunSettings, reader: &mut Reader<'_>) -> Result<Member, CheckpointError> {
        Ok(Member::new(reader.individual(&run.architecture)?, reader.floats(self.step_count(run))?))
    }

    /// w′ = w + σ′·N for each weight. Where steps adapt, σ′ = σ·exp(τ·N) with τ = 1/√(2√n).
    pub fn child(&self, run: &RunSettings, parent: &Member, generation: u32, id: IndividualId) -> Member {
        let genome = &parent.individual.genome;
        let count = genome.weights().len();
        let mut random = run.random(generation, "mutation", id.0);
        let mut normal_draws = |count| {
            let mut draws = vec![0.0; count];
            random.fill_normal(&mut draws);
            draws
        };
        let child =
            |king_value, weights: &[f32]| parent.individual.child(id, generation, run.genome(king_value, weights));
        let Some(keys) = &self.adaptation else {
            let weights =
                moved(genome, normal_draws(count), std::iter::repeat(&self.founders.step), Genome::MAX_WEIGHT);
            return self.member(run, child(genome.king_value(), &weights), self.founders.step);
        };
        let tau = keys.tau_scale / (2.0 * (count as f32).sqrt()).sqrt();
        let mut steps = normal_draws(count);
        for (step, old) in steps.iter_mut().zip(&parent.steps) {
            *step = (old * libm::expf(tau * *step)).clamp(keys.step_min, keys.step_max);
        }
        let weights = moved(genome, normal_draws(count), steps.iter(), keys.limit);
        let king_value = match keys.king_mutation {
            KingMutation::Lognormal => genome.king_value() * libm::expf(tau * normal_draws(1)[0]),
            KingMutation::Step => genome.king_value() + keys.king_step * (random.below(3) as f32 - 1.0),
        };
        Member::new(child(king_value.clamp(keys.king_min, keys.king_max), &weights), steps)
    }
}

/// A genome's weights, each plus its step times its draw, within ±`limit`.
fn moved<'a>(genome: &Genome, mut draws: Vec<f32>, steps: impl Iterator<Item = &'a f32>, limit: f32) -> Vec<f32> {
    for ((weight, old), step) in draws.iter_mut().zip(genome.weights()).zip(steps) {
        *weight = (old + step * *weight).clamp(-limit, limit);
    }
    draws
}
