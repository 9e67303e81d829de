//! The shape of CMA-ES's distribution: a whole covariance matrix, or its diagonal alone.

use blondie_engine::{Kernel, Vectorised};

use super::factor::{FLOOR, Factor, Triangle};
use crate::checkpoint::{self, CheckpointError, Reader};

pub(super) enum Covariance {
    Full { matrix: Triangle, factor: Factor },
    Diagonal(Vec<f64>),
}

/// A step from the mean, in units of σ, that the covariance is to make more likely or, with a negative weight, less.
pub(super) struct WeightedStep {
    pub weight: f64,
    pub step: Vec<f64>,
    /// What the step's outer product is multiplied by in a full matrix, so that a long bad step does no harm.
    pub scale: f64,
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Has a full matrix keep a share of itself, and adds some steps and a `floor` to it.
struct Blend<'a> {
    matrix: &'a mut Triangle,
    kept: f64,
    weighted_steps: &'a [WeightedStep],
    floor: f64,
}

impl Vectorised for Blend<'_> {
    #[inline(always)]
    fn run(self) {
        for (place, row) in self.matrix.iter_mut().enumerate() {
            row.iter_mut().for_each(|entry| *entry *= self.kept);
            for WeightedStep { weight, step, scale } in self.weighted_steps {
                let own = weight * scale * step[place];
                row.iter_mut().zip(step).for_each(|(entry, other)| *entry += own * other);
            }
            row[place] += self.floor;
        }
    }
}

impl Covariance {
    fn full(matrix: Triangle) -> Self {
        Self::Full { factor: Factor::of(&matrix, Kernel::usual()), matrix }
    }

    pub fn identity(dimensions: usize, is_diagonal: bool) -> Self {
        if is_diagonal {
            return Self::Diagonal(vec![1.0; dimensions]);
        }
        Self::full((0..dimensions).map(|row| [vec![0.0; row], vec![1.0]].concat()).collect())
    }

    pub fn is_diagonal(&self) -> bool {
        matches!(self, Self::Diagonal(_))
    }

    pub fn variances(&self) -> Vec<f64> {
        match self {
            Self::Full { matrix, .. } => matrix.iter().map(|row| row[row.len() - 1]).collect(),
            Self::Diagonal(variances) => variances.clone(),
        }
    }

    pub fn widest_variance(&self) -> f64 {
        self.variances().into_iter().fold(0.0, f64::max)
    }

    /// Turns independent normal draws into a step that has this covariance.
    pub fn shape(&self, draws: &[f64]) -> Vec<f64> {
        match self {
            Self::Full { factor, .. } => factor.times(draws),
            Self::Diagonal(variances) => variances.iter().zip(draws).map(|(own, draw)| own.sqrt() * draw).collect(),
        }
    }

    /// Forgets the share `forgotten` of itself, and learns the `weighted_steps` instead.
    pub fn learn(&mut self, forgotten: f64, weighted_steps: &[WeightedStep]) {
        let floor = FLOOR * self.widest_variance();
        match self {
            Self::Full { matrix, factor } => {
                Kernel::usual().run(Blend { matrix, kept: 1.0 - forgotten, weighted_steps, floor });
                *factor = Factor::of(matrix, Kernel::usual());
            }
            Self::Diagonal(variances) => {
                for (place, variance) in variances.iter_mut().enumerate() {
                    let square = |WeightedStep { weight, step, .. }: &WeightedStep| weight * step[place] * step[place];
                    let change = weighted_steps.iter().map(square).sum::<f64>() / *variance - forgotten;
                    *variance = *variance * libm::exp(change.clamp(-2.0, 2.0)) + floor;
                }
            }
        }
    }

    /// Multiplies every step by `ratio`.
    pub fn scale(&mut self, ratio: f64) {
        match self {
            Self::Full { matrix, factor } => {
                matrix.iter_mut().flatten().for_each(|entry| *entry *= ratio * ratio);
                *factor = Factor::of(matrix, Kernel::usual());
            }
            Self::Diagonal(variances) => variances.iter_mut().for_each(|variance| *variance *= ratio * ratio),
        }
    }

    pub fn save(&self, bytes: &mut Vec<u8>) {
        match self {
            Self::Full { matrix, .. } => matrix.iter().for_each(|row| checkpoint::write_doubles(bytes, row)),
            Self::Diagonal(variances) => checkpoint::write_doubles(bytes, variances),
        }
    }

    pub fn restore(dimensions: usize, is_diagonal: bool, reader: &mut Reader<'_>) -> Result<Self, CheckpointError> {
        if is_diagonal {
            return reader.doubles(dimensions).map(Self::Diagonal);
        }
        (1..=dimensions).map(|length| reader.doubles(length)).collect::<Result<_, _>>().map(Self::full)
    }
}
