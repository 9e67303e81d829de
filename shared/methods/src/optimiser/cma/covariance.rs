//! The shape of CMA-ES's distribution: a whole covariance matrix, or its diagonal alone.

use crate::checkpoint::{self, CheckpointError, Reader};

/// Where chance decides the ranks, some directions shrink for ever. So every variance gains this share of the widest in each
/// generation, which keeps rounding errors from making a matrix singular.
const FLOOR: f64 = 1e-12;

/// A lower triangle, by rows.
type Triangle = Vec<Vec<f64>>;

pub(super) enum Covariance {
    Full {
        matrix: Triangle,
        /// Cholesky's: the matrix is this times its transpose.
        factor: Triangle,
    },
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

fn cholesky(matrix: &Triangle) -> Triangle {
    let mut factor = Triangle::with_capacity(matrix.len());
    for entries in matrix {
        let mut row = Vec::with_capacity(entries.len());
        for (entry, earlier) in entries.iter().zip(&factor) {
            row.push((entry - dot(&row, earlier)) / earlier[row.len()]);
        }
        let variance = entries[row.len()];
        row.push((variance - dot(&row, &row)).max(FLOOR * variance).sqrt());
        factor.push(row);
    }
    factor
}

impl Covariance {
    fn full(matrix: Triangle) -> Self {
        Self::Full { factor: cholesky(&matrix), matrix }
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
            Self::Full { factor, .. } => factor.iter().map(|row| dot(row, draws)).collect(),
            Self::Diagonal(variances) => variances.iter().zip(draws).map(|(own, draw)| own.sqrt() * draw).collect(),
        }
    }

    /// Forgets the share `forgotten` of itself, and learns the `weighted_steps` instead.
    pub fn learn(&mut self, forgotten: f64, weighted_steps: &[WeightedStep]) {
        let floor = FLOOR * self.widest_variance();
        match self {
            Self::Full { matrix, factor } => {
                for (place, row) in matrix.iter_mut().enumerate() {
                    row.iter_mut().for_each(|entry| *entry *= 1.0 - forgotten);
                    for WeightedStep { weight, step, scale } in weighted_steps {
                        let own = weight * scale * step[place];
                        row.iter_mut().zip(step).for_each(|(entry, other)| *entry += own * other);
                    }
                    row[place] += floor;
                }
                *factor = cholesky(matrix);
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
                *factor = cholesky(matrix);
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
