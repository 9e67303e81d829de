//! Support vector regression with an RBF kernel, and its cross-validation.
//!
//! libsvm-rs does the solving. Its own kernel calls the platform's `exp` and its own folds the platform's generator, so
//! it gets a precomputed kernel and our folds.

use blondie_engine::Random;
use libsvm_rs::{KernelType, SvmNode, SvmParameter, SvmProblem, SvmType};

/// The squared Euclidean distance. The eight sums are a fixed order of additions that vectorises.
fn squared_distance(a: &[f32], b: &[f32]) -> f64 {
    let (a_eights, a_rest) = a.as_chunks::<8>();
    let (b_eights, b_rest) = b.as_chunks::<8>();
    let mut sums = [0.0f32; 8];
    for (a, b) in a_eights.iter().zip(b_eights) {
        (0..8).for_each(|lane| sums[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]));
    }
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| (a - b) * (a - b)).sum();
    f64::from(sums.iter().sum::<f32>() + rest)
}

fn similarity(gamma: f64, a: &[f32], b: &[f32]) -> f32 {
    libm::expf((-gamma * squared_distance(a, b)) as f32)
}

/// Points with the values that were found at them.
pub(super) struct Samples<'a> {
    pub points: Vec<&'a [f32]>,
    pub values: Vec<f64>,
    /// The width of the tube within which an error costs nothing.
    pub epsilon: f64,
}

/// A fitted function.
pub(super) struct Model<'a> {
    gamma: f64,
    points: Vec<&'a [f32]>,
    solution: Solution,
}

/// The support vectors, by their places among the samples, with their coefficients.
struct Solution {
    support: Vec<(usize, f64)>,
    intercept: f64,
}

impl Solution {
    fn value(&self, similarity: impl Fn(usize) -> f32) -> f64 {
        self.support.iter().fold(self.intercept, |sum, &(index, weight)| sum + weight * f64::from(similarity(index)))
    }
}

impl Model<'_> {
    pub fn predict(&self, point: &[f32]) -> f64 {
        self.solution.value(|index| similarity(self.gamma, self.points[index], point))
    }

    pub fn support_vectors(&self) -> usize {
        self.solution.support.len()
    }
}

impl<'a> Samples<'a> {
    fn kernel(&self, gamma: f64) -> Vec<Vec<f32>> {
        let mut kernel = vec![vec![1.0; self.points.len()]; self.points.len()];
        for (row, column) in (0..kernel.len()).flat_map(|row| (0..row).map(move |column| (row, column))) {
            kernel[row][column] = similarity(gamma, self.points[row], self.points[column]);
            kernel[column][row] = kernel[row][column];
        }
        kernel
    }

    /// Fits the `chosen` samples with each C.
    fn solve(&self, kernel: &[Vec<f32>], chosen: &[usize], costs: &[f64]) -> Vec<Solution> {
        // A row of a precomputed kernel starts with its own number.
        let instance = |(number, &row): (u32, &usize)| {
            let values = [number.into()].into_iter().chain(chosen.iter().map(|&column| kernel[row][column].into()));
            values.enumerate().map(|(index, value)| SvmNode { index: index as i32, value }).collect()
        };
        let labels = chosen.iter().map(|&index| self.values[index]).collect();
        let problem = SvmProblem { labels, instances: (1..).zip(chosen).map(instance).collect() };
        libsvm_rs::set_quiet(true);
        let solve = |&c: &f64| {
            let svm_type = SvmType::EpsilonSvr;
            let kernel_type = KernelType::Precomputed;
            let parameters = SvmParameter { svm_type, kernel_type, c, p: self.epsilon, ..SvmParameter::default() };
            let model = libsvm_rs::train::svm_train(&problem, &parameters);
            let places = model.sv_indices.iter().map(|&number| chosen[number - 1]);
            Solution { support: places.zip(model.sv_coef[0].iter().copied()).collect(), intercept: -model.rho[0] }
        };
        costs.iter().map(solve).collect()
    }

    pub fn fit(&self, c: f64, gamma: f64) -> Model<'a> {
        let all: Vec<usize> = (0..self.points.len()).collect();
        Model { gamma, points: self.points.clone(), solution: self.solve(&self.kernel(gamma), &all, &[c]).remove(0) }
    }

    /// For each C, the mean squared error on samples that were held out. `folds` gives each sample's fold.
    fn errors(&self, folds: &[usize], costs: &[f64], gamma: f64) -> Vec<f64> {
        let kernel = self.kernel(gamma);
        let mut errors = vec![0.0; costs.len()];
        for fold in 0..=folds.iter().copied().fold(0, usize::max) {
            let (held_out, chosen): (Vec<usize>, Vec<usize>) =
                (0..folds.len()).partition(|&index| folds[index] == fold);
            for (error, solution) in errors.iter_mut().zip(self.solve(&kernel, &chosen, costs)) {
                let miss = |&index: &usize| solution.value(|support| kernel[index][support]) - self.values[index];
                *error += held_out.iter().map(miss).map(|miss| miss * miss).sum::<f64>() / folds.len() as f64;
            }
        }
        errors
    }

    /// The C and γ with the least error in cross-validation, the first on a tie. It needs two samples.
    pub fn validate(&self, costs: &[f64], gammas: &[f64], folds: usize, random: &mut Random) -> [f64; 2] {
        let mut folds: Vec<usize> = (0..self.points.len()).map(|index| index % folds).collect();
        random.shuffle(&mut folds);
        let tried = gammas.iter().flat_map(|&gamma| {
            costs.iter().zip(self.errors(&folds, costs, gamma)).map(move |(&c, error)| (error, [c, gamma]))
        });
        tried.min_by(|a, b| a.0.total_cmp(&b.0)).map_or([costs[0], gammas[0]], |(_, choice)| choice)
    }
}

/// Spearman's rank correlation, with ties at their mean rank. There is none if either list is constant.
pub(super) fn rank_correlation(a: &[f64], b: &[f64]) -> Option<f64> {
    let centred_ranks = |values: &[f64]| {
        let mut sorted = values.to_vec();
        sorted.sort_by(f64::total_cmp);
        let rank = |value: &f64| {
            sorted.partition_point(|other| other < value) + sorted.partition_point(|other| other <= value)
        };
        values.iter().map(|value| rank(value) as f64 - values.len() as f64).collect::<Vec<_>>()
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let a = centred_ranks(a);
    let b = centred_ranks(b);
    Some(dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()).filter(|correlation| correlation.is_finite())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value};

    use super::*;

    #[test]
    fn fits_errors_and_ranks_are_those_of_scikit_learn() {
        let expected: Value = serde_json::from_str(include_str!("../../tests/data/regression.json")).unwrap();
        let numbers = |value: &Value| from_value::<Vec<f64>>(value.clone()).unwrap();
        let [points, probes] =
            ["points", "probes"].map(|key| from_value::<Vec<Vec<f32>>>(expected[key].clone()).unwrap());
        let slices = points.iter().map(Vec::as_slice).collect();
        let samples = Samples { points: slices, values: numbers(&expected["values"]), epsilon: 0.1 };
        let folds: Vec<usize> = (0..points.len()).map(|index| index % 5).collect();
        let fits = expected["fits"].as_array().unwrap();
        assert_eq!(fits.len(), 4);
        for fit in fits {
            let [c, gamma, error, correlation] =
                ["c", "gamma", "error", "spearman"].map(|key| fit[key].as_f64().unwrap());
            let model = samples.fit(c, gamma);
            assert_eq!(model.support_vectors(), fit["support_vectors"]);
            for (probe, prediction) in probes.iter().zip(numbers(&fit["predictions"])) {
                assert!((model.predict(probe) - prediction).abs() < 1e-5, "C {c}, γ {gamma}: {}", model.predict(probe));
            }
            assert!((samples.errors(&folds, &[c], gamma)[0] - error).abs() < 1e-5);
            let fitted: Vec<f64> = points.iter().map(|point| model.predict(point)).collect();
            assert!((rank_correlation(&fitted, &samples.values).unwrap() - correlation).abs() < 1e-3);
        }
        assert_eq!(samples.validate(&[0.1, 1.0], &[0.03, 0.3], 5, &mut Random::new(1, 0, "test", 0)), [1.0, 0.3]);
        assert_eq!(rank_correlation(&[1.0, 2.0], &[3.0, 3.0]), None);
    }
}
