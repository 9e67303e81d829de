//! The presets `linear` and `linear-svm`.

use std::collections::HashMap;

use blondie_methods::Evolution;

use crate::support::{config, digest, generation, generations, metric, play, point};

const SMALL: [&str; 5] =
    ["population.parents=8", "fitness.games=2", "search.depth=2", "fitness.opponent=material,depth=1", "curve.games=0"];
const SMALL_MODEL: [&str; 3] = ["surrogate.tail=40", "surrogate.mutants=100", "surrogate.adapt=1"];

#[test]
fn a_generation_is_the_papers() {
    let mut evolution = Evolution::new(&config("linear", &[]));
    let round = evolution.plan();
    assert_eq!(round.games.len(), 1000);
    for (index, game) in round.games.iter().enumerate() {
        let sides = [&game.pairing.first, &game.pairing.second];
        let agent = sides[index % 2].genome().unwrap();
        let opponent = sides[1 - index % 2].player();
        assert_eq!((agent.weights().len(), agent.king_value()), (33, 1.5));
        assert_eq!(opponent.to_string(), "material,depth=4,captures=false");
    }
    let records = play(&round);
    let generation = evolution.learn(&round, &records).unwrap();
    for (rank, standing) in generation.standings.iter().enumerate() {
        let own = records.chunks(10).nth(standing.individual.id.0 as usize - 1).unwrap();
        let total: i8 = own.iter().zip([1, -1].repeat(5)).map(|(record, sign)| sign * record.outcome.sign()).sum();
        assert_eq!((standing.fitness, standing.survived), (f64::from(total) / 10.0, rank < 50));
    }
}

#[test]
fn only_the_models_picks_play_and_none_jumps_too_far() {
    let mut evolution =
        Evolution::new(&config("linear-svm", &[&SMALL[..], &SMALL_MODEL, &["surrogate.reach=1.1"]].concat()));
    let mut known = HashMap::<_, Vec<f32>>::new();
    let mut jumps = Vec::new();
    for generation in generations(&mut evolution).take(8) {
        let figure = |name| metric(&generation, name);
        let max_jump = figure("surrogate.max_jump");
        for individual in generation.standings.iter().map(|standing| &standing.individual) {
            known.insert(individual.id, individual.genome.weights().collect());
            let Some(max_jump) = max_jump else { continue };
            let steps = known[&individual.id].iter().zip(&known[&individual.parent.unwrap()]);
            let length = steps.map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>().sqrt();
            assert!(individual.born == generation.number && length <= max_jump && length > 0.6 * max_jump);
        }
        let samples = (generation.number > 1).then(|| f64::from((16 * generation.number - 16).min(40)));
        assert_eq!(figure("surrogate.samples"), samples);
        jumps.extend(max_jump.map(|jump| (jump, figure("surrogate.rank_correlation"))));
    }
    for [(before, correlation), (after, _)] in jumps.array_windows() {
        let expected = before * correlation.map_or(1.0, |correlation| (correlation - 0.1).exp());
        assert!((after - expected.clamp(0.35 / 4.0, 0.35 * 4.0)).abs() < 1e-9);
    }
}

#[test]
fn every_option_gives_the_same_bits_everywhere_and_after_a_checkpoint() {
    let mut digests = Vec::new();
    for (preset, more) in [
        ("linear", &[][..]),
        ("linear-svm", &SMALL_MODEL),
        ("linear-svm", &["fitness.measure=elo", "network.hidden=4", "surrogate.mutants=30"]),
    ] {
        let config = config(preset, &[&SMALL[..], more].concat());
        let mut evolution = Evolution::new(&config);
        generations(&mut evolution).nth(3);
        let mut restored = Evolution::restore(&config, &evolution.checkpoint()).unwrap();
        let later: Vec<_> = generations(&mut evolution).take(4).collect();
        assert!(generations(&mut restored).take(4).eq(later.iter().cloned()));
        assert!(later.iter().all(|generation| generation.games == 32));
        digests.push(digest(&later[3]));
    }
    assert_eq!(digests, ["68aa0ae54ee72dce", "674ddc83e704c769", "40f2c59d482b365c"]);
}

#[test]
fn the_surrogate_is_well_ahead_after_six_generations() {
    let payoff = |preset| point(&generation(&config(preset, &["fitness.games=4"]), 7)).mean_payoff;
    let plain = payoff("linear");
    let filtered = payoff("linear-svm");
    assert!(filtered > -0.25 && filtered > plain + 0.25, "{filtered} and {plain}");
}
