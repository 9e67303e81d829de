//! The mutants of Cobbe, Lee and Gomez-Emilsson's paper, which stay near enough to their parents for the model to know them.

use blondie_engine::{Genome, Random};
use schemars::JsonSchema;
use serde::Deserialize;

/// An adapting MAXJUMP stays within this factor of its setting.
const LEEWAY: f64 = 4.0;

/// Steps are multiples of a genome's grid, so that no rounding takes a mutant past MAXJUMP.
const GRID: f64 = 4096.0;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct JumpKeys {
    /// The furthest that a mutant is from its parent, which the paper calls MAXJUMP. Only `linear-svm` has this key.
    #[serde(rename = "surrogate.max_jump")]
    #[schemars(range(min = 0.001, max = 100))]
    max_jump: f64,
    /// A mutant's usual distance from its parent, as a share of `surrogate.max_jump`.
    #[serde(rename = "surrogate.reach")]
    #[schemars(range(min = 0, max = 10))]
    reach: f64,
    /// Each generation, MAXJUMP is multiplied by exp(adapt · (ρ − target)), within a factor of 4 of its setting. ρ is
    /// the rank correlation of the predictions with the fitness that followed.
    #[serde(rename = "surrogate.adapt")]
    #[schemars(range(min = 0, max = 10))]
    adapt: f64,
    /// The rank correlation at which MAXJUMP stays as it is.
    #[serde(rename = "surrogate.target")]
    #[schemars(range(min = -1, max = 1), extend("ignored_when" = ["surrogate.adapt = 0.0"]))]
    target: f64,
}

impl JumpKeys {
    /// MAXJUMP, at `scale` times its setting.
    pub(super) fn longest(&self, scale: f64) -> f64 {
        self.max_jump * scale
    }

    /// The scale after a generation in which the model's predictions had this rank correlation with the fitness.
    pub(super) fn adapted(&self, scale: f64, correlation: f64) -> f64 {
        (scale * libm::exp(self.adapt * (correlation - self.target))).clamp(1.0 / LEEWAY, LEEWAY)
    }

    /// A parent's weights after a normal step whose usual length is `reach` of MAXJUMP, and the σ of that step. A longer
    /// step than MAXJUMP is shortened to it.
    pub fn jump(&self, parent: &Genome, scale: f64, random: &mut Random) -> (Vec<f32>, f32) {
        let max_jump = self.longest(scale);
        let mut weights = vec![0.0; parent.weights().len()];
        random.fill_normal(&mut weights);
        let length = weights.iter().map(|&draw| f64::from(draw * draw)).sum::<f64>().sqrt();
        let step = (self.reach * max_jump / (weights.len() as f64).sqrt()).min(max_jump / length);
        for (weight, old) in weights.iter_mut().zip(parent.weights()) {
            let change = f64::from((f64::from(*weight) * step * GRID) as i32) / GRID;
            *weight = (old + change as f32).clamp(-Genome::MAX_WEIGHT, Genome::MAX_WEIGHT);
        }
        (weights, step as f32)
    }
}
