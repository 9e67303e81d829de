//! The Blondie presets follow their sources, learn, and repeat.

use blondie_draughts::Outcome;
use blondie_methods::{CheckpointError, Config, Evolution};

use crate::support::{config, digest, generation, generations, play, point};

#[test]
fn a_generation_follows_the_recipe() {
    for (preset, weights, pay_both) in [("blondie-1999", 1742, false), ("blondie-2001", 5047, true)] {
        let mut evolution = Evolution::new(&config(preset, &[&format!("fitness.pay_both={pay_both}")]));
        let round = evolution.plan();
        let records = play(&round);
        let generation = evolution.learn(&round, &records).unwrap();

        assert!(round.games.iter().all(|game| game.individuals[0] != game.individuals[1]));
        assert!(generation.standings.is_sorted_by(|a, b| a.fitness >= b.fitness));
        for (place, standing) in generation.standings.iter().enumerate() {
            let individual = &standing.individual;
            let played = |side: usize| {
                round.games.iter().zip(&records).filter(move |(game, _)| game.individuals[side] == Some(individual.id))
            };
            let payoff = |outcome: Outcome| [-2.0, 0.0, 1.0][(outcome.sign() + 1) as usize];
            let as_first: f64 = played(0).map(|(_, record)| payoff(record.outcome)).sum();
            let as_second: f64 = played(1).map(|(_, record)| payoff(record.outcome.reversed())).sum();
            assert_eq!(played(0).count(), 5);
            assert_eq!(standing.fitness, as_first + if pay_both { as_second } else { 0.0 });
            assert_eq!(standing.survived, place < 15);
            assert_eq!(individual.genome.weights().len(), weights);
            assert_eq!(individual.parent.map(|parent| parent.0), individual.id.0.checked_sub(15).filter(|&id| id > 0));
        }
        let [curve] = &generation.curves[..] else { panic!("one curve") };
        let players: Vec<_> =
            curve.round.games.iter().map(|game| game.individuals.map(|id| id.map(|id| id.0))).collect();
        assert_eq!(players, (1..=15).flat_map(|id| [[Some(id), None], [None, Some(id)]]).collect::<Vec<_>>());
        assert_eq!((curve.opponent, curve.round.first_game), ("heuristic", 151));
    }
}

#[test]
fn mutation_has_the_published_spread() {
    let first = generation(&config("blondie-2001", &["search.depth=1"]), 1);
    let mut everyone: Vec<_> = first.standings.into_iter().map(|standing| standing.individual).collect();
    everyone.sort_by_key(|individual| individual.id);
    let (parents, children) = everyone.split_at(15);
    let mut squares = 0.0;
    for (parent, child) in parents.iter().zip(children) {
        assert!(parent.genome.weights().all(|weight| weight.abs() <= 0.2) && parent.genome.king_value() == 2.0);
        assert!([1.9, 2.0, 2.1].contains(&child.genome.king_value()));
        let steps = parent.genome.weights().zip(child.genome.weights()).map(|(old, new)| f64::from(new - old));
        squares += steps.map(|step| step * step).sum::<f64>();
    }
    // A lognormal step has mean σ·exp(τ²/2), and mean square σ²·exp(2τ²).
    let tau_squared = 1.0 / (2.0 * 5047f64.sqrt());
    let mean_step = children.iter().map(|child| f64::from(child.step_size)).sum::<f64>() / 15.0;
    assert!((mean_step / (0.05 * (tau_squared / 2.0).exp()) - 1.0).abs() < 0.001, "{mean_step}");
    assert!((squares / (15.0 * 5047.0) / (0.0025 * (2.0 * tau_squared).exp()) - 1.0).abs() < 0.02);
}

/// Stored runs are rebuilt with this arithmetic, so these digests may change only with the engine version.
#[test]
fn one_seed_gives_one_history() {
    let digest = |preset, seed| digest(&generation(&config(preset, &[seed]), 3));
    assert_eq!(digest("blondie-1999", "seed=1"), "9bc209ff5ce63ded");
    assert_eq!(digest("blondie-2001", "seed=1"), "02705dc6b166102a");
    assert_ne!(digest("blondie-1999", "seed=2"), digest("blondie-1999", "seed=1"));
}

/// These digests are of games so cheap that an emulator can play them.
#[test]
fn mutation_gives_the_same_bits_everywhere() {
    for (preset, expected) in [("blondie-1999", "bf021a0e5e944ef2"), ("blondie-2001", "afa617791831b4a3")] {
        assert_eq!(digest(&generation(&config(preset, &["search.depth=1"]), 3)), expected);
    }
}

#[test]
fn a_checkpoint_continues_the_same_history() {
    let settings = config("blondie-2001", &["search.depth=2"]);
    let mut evolution = Evolution::new(&settings);
    generations(&mut evolution).nth(3);
    let checkpoint = evolution.checkpoint();
    let mut restored = Evolution::restore(&settings, &checkpoint).unwrap();
    assert!(generations(&mut restored).take(3).eq(generations(&mut evolution).take(3)));

    let refusal = |config: &Config, bytes: &[u8]| Evolution::restore(config, bytes).err();
    assert_eq!(refusal(&settings, &checkpoint[..checkpoint.len() - 1]), Some(CheckpointError::Damaged));
    assert_eq!(refusal(&config("blondie-1999", &[]), &checkpoint), Some(CheckpointError::Architecture));
}

#[test]
fn blondie_1999_learns_on_three_seeds() {
    assert_learns("blondie-1999");
}

#[test]
fn blondie_2001_learns_on_three_seeds() {
    assert_learns("blondie-2001");
}

fn assert_learns(preset: &str) {
    for seed in 1..=3 {
        let mut evolution = Evolution::new(&config(preset, &[&format!("seed={seed}")]));
        let curve: Vec<f64> =
            generations(&mut evolution).take(60).map(|generation| point(&generation).mean_payoff).collect();
        let late = curve[40..].iter().sum::<f64>() / 20.0;
        println!("{preset}, seed {seed}: {:.2} in generation 1, {late:.2} over 41-60", curve[0]);
        assert!(late - curve[0] >= 0.4, "{preset}, seed {seed}");
    }
}

/// The bounds are far inside those of a genome's encoding, and the steps wild enough to run into each.
#[test]
fn ten_thousand_generations_stay_within_bounds() {
    let small = ["population.parents=2", "fitness.games=1", "search.depth=1", "game.move_limit=30", "network.hidden=2"];
    let bounds =
        ["weights.limit=0.5", "king.min=1.5", "king.max=2.5", "mutation.step_min=0.04", "mutation.step_max=0.06"];
    let settings = config("blondie-1999", &[&small[..], &bounds, &["mutation.tau_scale=10"]].concat());
    let mut seen = [[f32::MAX, f32::MIN]; 3];
    for generation in generations(&mut Evolution::new(&settings)).take(10_000) {
        let champion = generation.champion.unwrap();
        let values =
            [champion.genome.weights().collect(), vec![champion.genome.king_value()], vec![champion.step_size]];
        for ([low, high], values) in seen.iter_mut().zip(values) {
            values.into_iter().for_each(|value| (*low, *high) = (low.min(value), high.max(value)));
        }
    }
    let [weights, kings, [least_step, greatest_step]] = seen;
    assert_eq!((weights, kings), ([-0.5, 0.5], [1.5, 2.5]));
    assert!((0.04..0.049).contains(&least_step) && 0.051 < greatest_step && greatest_step <= 0.06, "{seen:?}");
}
