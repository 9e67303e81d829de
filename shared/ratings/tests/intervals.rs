//! By simulation: the intervals cover the truth, and the sequential test keeps its error rates.

use blondie_draughts::Outcome;
use blondie_engine::Random;
use blondie_ratings::{MAX_ELO, Pairs, Sprt, SprtDecision, elo};

/// A player with a true mean `score`. `drawish` is the share that it draws of the games that it could, and `lean` how
/// much an opening favours one side.
#[derive(Clone, Copy, Debug)]
struct Model {
    score: f64,
    drawish: f64,
    lean: f64,
}

impl Model {
    fn pair(self, random: &mut Random) -> [Outcome; 2] {
        let lean = self.lean * (2.0 * random.uniform() - 1.0) * self.score.min(1.0 - self.score);
        [self.score + lean, self.score - lean].map(|score| {
            let half_draws = self.drawish * score.min(1.0 - score);
            let roll = random.uniform();
            let half_points = usize::from(roll < score + half_draws) + usize::from(roll < score - half_draws);
            [Outcome::Loss, Outcome::Draw, Outcome::Win][half_points]
        })
    }
}

#[test]
fn intervals_cover_the_truth_95_times_in_100() {
    let mut random = Random::new(1, 0, "test", 0);
    for count in [10, 43, 156] {
        let mut coverages = Vec::new();
        for (score, drawish, lean) in
            [(0.5, 0.0, 0.0), (0.5, 0.75, 0.0), (0.6, 0.5, 1.0), (0.75, 0.9, 0.5), (0.3, 0.2, 0.8), (0.95, 0.8, 0.3)]
        {
            let covers = |_: &u32| {
                let results = Vec::from_iter((0..count).map(|_| Model { score, drawish, lean }.pair(&mut random)));
                let estimate = Pairs::of(&results).estimate();
                (estimate.low..=estimate.high).contains(&score)
            };
            coverages.push((0..2000).filter(covers).count() as f64 / 2000.0);
        }
        let mean = coverages.iter().sum::<f64>() / coverages.len() as f64;
        println!("{count} pairs: {coverages:?}, {mean:.3} in all");
        // Ten pairs have so few possible results that their intervals have to be cautious.
        assert!(coverages.iter().all(|&coverage| coverage >= 0.935) && (count == 10 || (mean - 0.95).abs() < 0.015));
    }
}

#[test]
fn the_sequential_test_keeps_its_error_rates() {
    let mut random = Random::new(2, 0, "test", 0);
    let narrow = Sprt { elo0: 0.0, elo1: 20.0, alpha: 0.05, beta: 0.05 };
    let wide = Sprt { elo0: 100.0, elo1: 200.0, alpha: 0.02, beta: 0.1 };
    for (test, drawish, lean) in [(narrow, 0.7, 0.5), (wide, 0.2, 0.9)] {
        for (truth, wrong, allowed) in
            [(test.elo0, SprtDecision::H1, test.alpha), (test.elo1, SprtDecision::H0, test.beta)]
        {
            let model = Model { score: 1.0 / (1.0 + 10f64.powf(-truth / 400.0)), drawish, lean };
            // Looking after every second pair is harder on the test than a match's rarer looks.
            let errs = |_: &u32| {
                let mut pairs = Pairs::default();
                let mut look = |_| {
                    (0..2).for_each(|_| pairs.add(model.pair(&mut random)));
                    test.verdict(&pairs)
                };
                (0..10_000).find_map(&mut look).unwrap() == wrong
            };
            let rate = (0..4000).filter(errs).count() as f64 / 4000.0;
            println!("{test:?} at {truth} Elo: wrong in {rate}");
            assert!(rate <= allowed + 2.0 * (allowed / 4000.0).sqrt() && rate > allowed / 3.0);
        }
    }
}

#[test]
fn unanimous_results_leave_doubt() {
    let estimate = |outcomes| Pairs::of(&[outcomes; 50]).estimate();
    let wins = estimate([Outcome::Win; 2]);
    let draws = estimate([Outcome::Draw; 2]);
    // With 50 wins in 50, the chance of anything else could still be the p for which (1 − p)⁵⁰ is at the limit.
    assert!((wins.low - (-1.920_73 * 1.03 / 50f64).exp()).abs() < 1e-6 && wins.high == 1.0, "{wins:?}");
    assert!(draws.low < 0.485 && (draws.low + draws.high - 1.0).abs() < 1e-9, "{draws:?}");
    assert_eq!([elo(0.0), elo(0.5), elo(0.75).round(), elo(1.0)], [-MAX_ELO, 0.0, 191.0, MAX_ELO]);
}
