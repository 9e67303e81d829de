//! CMA-ES on the standard test functions, beside pycma. `scripts/pycma.py` has the same functions, and prints the table.

use blondie_engine::Random;

use super::distribution::Distribution;
use super::normal_draws;

const SEEDS: u64 = 21;
const TARGET: f64 = 1e-8;
const MOST_EVALUATIONS: usize = 60_000;

fn value(function: &str, x: &[f64]) -> f64 {
    let squares = |scale: &dyn Fn(usize) -> f64| x.iter().enumerate().map(|(i, x)| scale(i) * x * x).sum();
    match function {
        "sphere" => squares(&|_| 1.0),
        "ellipsoid" => squares(&|i| 1e6_f64.powf(i as f64 / (x.len() - 1) as f64)),
        "cigar" => squares(&|i| if i == 0 { 1.0 } else { 1e6 }),
        "discus" => squares(&|i| if i == 0 { 1e6 } else { 1.0 }),
        "schwefel" => (1..=x.len()).map(|count| x[..count].iter().sum::<f64>().powi(2)).sum(),
        "rosenbrock" => x.windows(2).map(|x| 100.0 * (x[0] * x[0] - x[1]).powi(2) + (x[0] - 1.0).powi(2)).sum(),
        "turned-ellipsoid" => {
            let shift = 2.0 * x.iter().sum::<f64>() / x.len() as f64;
            value("ellipsoid", &x.iter().map(|x| x - shift).collect::<Vec<_>>())
        }
        _ => panic!("no function {function}"),
    }
}

fn evaluations(function: &str, mut distribution: Distribution, candidates: usize, seed: u64) -> usize {
    let mut random = Random::new(seed, 0, function, 0);
    for spent in (candidates..MOST_EVALUATIONS).step_by(candidates) {
        let samples = (0..candidates).map(|_| distribution.sample(normal_draws(&mut random, distribution.mean.len())));
        let mut ranked: Vec<_> = samples.map(|own| (value(function, &distribution.point(&own)), own)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        if ranked[0].0 <= TARGET {
            return spent;
        }
        distribution.update(ranked.into_iter().map(|(_, sample)| sample).collect(), 1.0);
    }
    MOST_EVALUATIONS
}

#[test]
fn it_needs_as_many_evaluations_as_pycma_within_a_fifth() {
    let rows: Vec<Vec<&str>> = include_str!("pycma.tsv").lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert!(rows.len() >= 10);
    for row in rows {
        let [dimensions, candidates, theirs] = [2, 3, 4].map(|column| row[column].parse::<usize>().unwrap());
        let start = || Distribution::new(vec![-1.0; dimensions], 0.5, row[1] == "diagonal");
        let mut counts: Vec<_> = (1..=SEEDS).map(|seed| evaluations(row[0], start(), candidates, seed)).collect();
        counts.sort_unstable();
        let ours = counts[counts.len() / 2];
        let ratio = ours as f64 / theirs as f64;
        println!("{row:?}: {ours}, ratio {ratio:.2}");
        assert!((0.8..=1.2).contains(&ratio), "{row:?}: {ours}");
    }
}

#[test]
fn ranks_by_chance_never_break_it() {
    for is_diagonal in [false, true] {
        let mut distribution = Distribution::new(vec![0.0; 3], 1.0, is_diagonal);
        let mut random = Random::new(1, 0, "chance", 0);
        for _ in 0..20_000 {
            distribution.update((0..12).map(|_| distribution.sample(normal_draws(&mut random, 3))).collect(), 1.0);
            super::confine(&mut distribution);
        }
        let point = distribution.point(&distribution.sample(vec![1.0; 3]));
        assert!(point.iter().all(|weight| weight.abs() < 100.0) && point != distribution.mean, "{point:?}");
    }
}
