//! The constants of CMA-ES. They are those of Hansen's tutorial (2016), with the adjustments that pycma 4.6 makes.

/// How much each rank counts, and how fast each part of a distribution learns.
pub(super) struct Rates {
    /// By rank, best first. Those of the better half add up to 1, and the others are negative.
    pub weights: Vec<f64>,
    /// μ_eff: how many equal weights would average as much noise away as the positive ones.
    pub effective: f64,
    /// c_σ: the share of the step size's path that is replaced in a generation.
    pub step_path: f64,
    /// d_σ: slows the step size down.
    pub damping: f64,
    /// c_c: the share of the covariance's path that is replaced in a generation.
    pub path: f64,
    /// c_1: how fast the covariance learns from that path.
    pub rank_one: f64,
    /// c_μ: how fast it learns from the candidates.
    pub rank_mu: f64,
}

/// The sum of some weights, and how many equal ones they are worth.
fn sum_and_effective(weights: &[f64]) -> (f64, f64) {
    let sum: f64 = weights.iter().sum();
    (sum, sum * sum / weights.iter().map(|weight| weight * weight).sum::<f64>())
}

impl Rates {
    /// For at least four candidates. A diagonal covariance has fewer numbers to learn, and so learns faster.
    pub fn new(dimensions: usize, candidates: usize, is_diagonal: bool) -> Self {
        let n = dimensions as f64;
        let middle = libm::log((candidates + 1) as f64 / 2.0);
        let mut weights: Vec<f64> = (1..=candidates).map(|rank| middle - libm::log(rank as f64)).collect();
        let (better, worse) = weights.split_at_mut(candidates / 2);
        let (better_sum, effective) = sum_and_effective(better);
        let (worse_sum, worse_effective) = sum_and_effective(worse);

        let evidence = 0.25 + effective + 1.0 / effective - 2.0;
        let (path, rank_one, rank_mu) = if is_diagonal {
            (
                (1.0 + (1.0 + effective) / n) / (n.sqrt() + (1.0 + 2.0 * effective) / n),
                1.0 / (n + 2.0 * n.sqrt() + effective / n),
                evidence / (n + 4.0 * n.sqrt() + effective / 2.0),
            )
        } else {
            (
                (4.0 + effective / n) / (n + 4.0 + 2.0 * effective / n),
                (candidates as f64 / 6.0).min(1.0) * 2.0 / ((n + 1.3) * (n + 1.3) + effective),
                2.0 * evidence / ((n + 2.0) * (n + 2.0) + effective),
            )
        };
        let rank_mu = rank_mu.min(1.0 - rank_one);

        // A full covariance has to stay positive definite. A diagonal one is multiplied, and so stays positive.
        let safe_sum = if is_diagonal { f64::INFINITY } else { (1.0 - rank_one - rank_mu) / (n * rank_mu) };
        let negative_sum =
            (1.0 + rank_one / rank_mu).min(1.0 + 2.0 * worse_effective / (effective + 2.0)).min(safe_sum);
        better.iter_mut().for_each(|weight| *weight /= better_sum);
        worse.iter_mut().for_each(|weight| *weight *= negative_sum / -worse_sum);

        let step_path = ((effective + 2.0) / (n + effective + 3.0)).min(0.5);
        let crowding = (3.0 * (1.0 - libm::pow(0.5, n / 9.0))).max(1.0) * ((effective - 1.0) / (n + 1.0)).sqrt();
        let damping = 1.0 + 2.0 * (crowding - 1.0).max(0.0) + step_path;
        Self { weights, effective, step_path, damping, path, rank_one, rank_mu }
    }
}
