//! Every optimiser with every fitness scheme, and the parts that no preset has.

use std::collections::HashSet;

use blondie_methods::{Config, Evolution, Generation};

use crate::support::{config, digest, generation, generations, metric, parsed};

const SMALL: [&str; 4] = ["search.depth=1", "network.hidden=2", "game.move_limit=30", "curve.games=0"];
const OPTIMISERS: [[&str; 2]; 5] = [
    ["optimiser.kind=plus", "population.parents=3"],
    ["optimiser.kind=comma", "population.parents=3"],
    ["optimiser.kind=strategy", "population.pairs=3"],
    ["optimiser.kind=cma", "population.size=6"],
    ["optimiser.kind=genetic", "population.size=6"],
];
const SCHEMES: [&str; 7] = ["random", "twin", "round-robin", "past-champions", "hall-of-fame", "swiss", "fixed"];

fn small(settings: &[&str]) -> Config {
    config("blondie-1999", &[&SMALL, settings].concat())
}

/// Runs so many generations, and gives two more, which a run that was stored at that point plays as well.
fn stored_after(config: &Config, count: usize) -> Vec<Generation> {
    let mut evolution = Evolution::new(config);
    generations(&mut evolution).nth(count - 1);
    let stored = Config::from_json(&config.to_json()).unwrap();
    assert_eq!(stored.differences(config), []);
    let mut restored = Evolution::restore(&stored, &evolution.checkpoint()).unwrap();
    let later: Vec<_> = generations(&mut evolution).take(2).collect();
    assert!(generations(&mut restored).take(2).eq(later.iter().cloned()), "{}", config.to_json());
    assert!(restored.checkpoint() == evolution.checkpoint());
    assert!(evolution.checkpoint().len() as u64 <= config.checkpoint_bytes().unwrap(), "{}", config.to_json());
    later
}

#[test]
fn every_pair_is_stored_and_goes_on_from_a_checkpoint() {
    let mut digests = HashSet::new();
    for (optimiser, scheme) in OPTIMISERS.into_iter().flat_map(|optimiser| SCHEMES.map(|scheme| (optimiser, scheme))) {
        let elo: &[&str] = if scheme == "fixed" { &["fitness.measure=elo", "fitness.opponent=random"] } else { &[] };
        let later =
            stored_after(&small(&[&optimiser, &[&*format!("fitness.opponents={scheme}")][..], elo].concat()), 27);
        assert!(digests.insert(later[1].digest.to_string()));
        assert!(["diversity", "step_size"].iter().all(|name| metric(&later[1], name).unwrap() > 0.0));
    }
}

#[test]
fn every_pair_is_a_configuration_in_every_preset_and_plays_on_10x10_too() {
    for preset in Config::preset_names().filter(|name| !name.starts_with("self-play")) {
        for [kind, _] in OPTIMISERS {
            SCHEMES.iter().for_each(|scheme| _ = config(preset, &[kind, &format!("fitness.opponents={scheme}")]));
        }
    }
    let presets = ["genetic-10x10", "strong-10x10"];
    for (preset, optimiser) in presets.into_iter().flat_map(|preset| OPTIMISERS.map(|own| (preset, own))) {
        let settings = ["network.hidden=2", "game.move_limit=10", "fitness.opponents=hall-of-fame", "fitness.games=2"];
        stored_after(&config(preset, &[&settings[..], &optimiser].concat()), 1);
    }
}

#[test]
fn the_size_of_a_checkpoint_is_known_from_the_settings() {
    let wide = ["network.hidden=100", "game.move_limit=4", "fitness.games=1"];
    for parts in [
        &["population.parents=3"][..],
        &["optimiser.kind=strategy", "population.pairs=2", "fitness.opponents=hall-of-fame", "hall.size=2"],
        &["optimiser.kind=cma", "population.size=4"],
        &["optimiser.kind=genetic", "population.size=8", "population.survivors=0.8", "population.hall=2"],
    ] {
        let config = small(&[&wide, parts].concat());
        let mut evolution = Evolution::new(&config);
        generations(&mut evolution).nth(2);
        let share = evolution.checkpoint().len() as f64 / config.checkpoint_bytes().unwrap() as f64;
        assert!((0.9..=1.0).contains(&share), "{parts:?}: {share}");
    }
}

#[test]
fn mixed_runs_have_the_same_bits_everywhere() {
    let digest = |settings: &[&str]| digest(&stored_after(&small(settings), 8)[1]);
    let found = [
        digest(&["optimiser.kind=comma", "fitness.opponents=hall-of-fame", "hall.size=3", "openings.plies=4"]),
        digest(&["optimiser.kind=cma", "population.size=8"]),
        digest(&["optimiser.kind=cma", "population.size=8", "cma.covariance=diagonal", "network.mirrored=true"]),
        digest(&["optimiser.kind=strategy", "population.pairs=3", "surrogate.mutants=20"]),
    ];
    assert_eq!(found, ["2daf0a08a0469faf", "e659440010cd6e4c", "0c323970909c4749", "3dd51c8888d8dd5f"]);
}

#[test]
fn under_comma_selection_no_parent_plays_again() {
    let mut survivors: HashSet<_> = HashSet::new();
    for generation in generations(&mut Evolution::new(&small(&["optimiser.kind=comma"]))).take(4) {
        assert_eq!(generation.standings.len(), 30);
        assert_eq!(generation.unranked.len(), if generation.number == 1 { 15 } else { 0 });
        survivors.extend(generation.unranked.iter().map(|founder| founder.id));
        for standing in &generation.standings {
            assert_eq!(standing.individual.born, generation.number);
            assert!(survivors.contains(&standing.individual.parent.unwrap()));
        }
        survivors = generation.standings.iter().filter(|own| own.survived).map(|own| own.individual.id).collect();
        assert_eq!(survivors.len(), 15);
    }
}

#[test]
fn the_hall_of_fame_stays_spread_over_the_whole_run() {
    let settings = ["optimiser.kind=cma", "population.size=4", "fitness.opponents=hall-of-fame", "hall.size=4"];
    let mut evolution = Evolution::new(&small(&[&settings[..], &["hall.share=0.8", "fitness.games=10"]].concat()));
    let champions: Vec<_> = generations(&mut evolution).take(13).map(|own| own.champion.unwrap().id.0).collect();
    let round = evolution.plan();
    let players = round.games.iter().flat_map(|game| game.individuals).map(|id| id.unwrap().0);
    let mut members: Vec<u64> = players.filter(|&id| id <= champions[12]).collect();
    members.sort_unstable();
    // Each of the four candidates meets each member with both colours, and two other candidates.
    assert_eq!(members, [1, champions[3], champions[7], champions[11]].map(|id| [id; 8]).concat());
    assert_eq!(round.games.len(), 40);
}

#[test]
fn diversity_is_the_standard_deviation_of_a_weight() {
    let generation = generation(&small(&[]), 1);
    let all: Vec<Vec<f32>> = generation.standings.iter().map(|own| own.individual.genome.weights().collect()).collect();
    let variance = |place: usize| {
        let mean = all.iter().map(|own| f64::from(own[place])).sum::<f64>() / 30.0;
        all.iter().map(|own| (f64::from(own[place]) - mean).powi(2)).sum::<f64>() / 30.0
    };
    let expected = ((0..all[0].len()).map(variance).sum::<f64>() / all[0].len() as f64).sqrt();
    assert!((metric(&generation, "diversity").unwrap() - expected).abs() < 1e-6);
    let [least, mean, most] =
        ["step_size.min", "step_size", "step_size.max"].map(|name| metric(&generation, name).unwrap());
    assert!(least < mean && mean < most && (mean - 0.05).abs() < 0.005);
}

#[test]
fn the_surrogate_picks_better_mutants_for_every_optimiser() {
    for optimiser in OPTIMISERS {
        let later = stored_after(&small(&[&optimiser[..], &["surrogate.mutants=40", "surrogate.tail=30"]].concat()), 6);
        assert_eq!((later[1].standings.len(), metric(&later[1], "surrogate.samples")), (6, Some(30.0)));
    }
    // The paper's way of drawing mutants belongs to plus and comma.
    for (kind, has_jumps) in [("optimiser.kind=comma", true), ("optimiser.kind=cma", false)] {
        let quick = ["search.depth=1", "fitness.opponent=random", "fitness.games=1", "surrogate.mutants=200", kind];
        let later = stored_after(&config("linear-svm", &quick), 2);
        assert_eq!(metric(&later[1], "surrogate.max_jump").is_some(), has_jumps);
    }
    // Against a random mover, what counts is to value pieces. Screened mutants do so more than others.
    for [kind, _] in OPTIMISERS {
        let piece_weight = |screened: &[&str]| {
            let settings =
                [kind, "search.depth=2", "fitness.opponent=random", "fitness.games=2", "weights.initial=0.05"];
            let flat: &[&str] =
                if kind.ends_with("cma") || kind.ends_with("strategy") { &["weights.piece_difference=0"] } else { &[] };
            let second = generation(&config("linear", &[&settings, flat, screened].concat()), 2);
            let mutants = second.standings.iter().filter(|own| own.individual.born == 2);
            let weights: Vec<f32> = mutants.map(|own| own.individual.genome.weights().last().unwrap()).collect();
            weights.iter().sum::<f32>() / weights.len() as f32
        };
        // A strategy's twins lie on both sides of its mean, and keep that weight.
        assert!(kind.ends_with("strategy") || piece_weight(&["surrogate.mutants=1000"]) > piece_weight(&[]), "{kind}");
    }
}

#[test]
fn a_mix_that_makes_no_sense_is_refused_with_the_reason() {
    for (settings, reason) in [
        (&["fitness.opponents=twin", "population.children=2"][..], "two by two, and a generation has 45"),
        (&["optimiser.kind=comma", "population.children=1"], "or every child would survive"),
        (&["optimiser.kind=cma", "cma.covariance=full"], "at most 2000 weights, and this network has 5047"),
        (&["optimiser.kind=cma", "mutation.step=0"], "must be above 0"),
        (&["optimiser.kind=cma", "network.mirrored=true"], "no `network.subsquares`"),
        (&["optimiser.kind=outside", "surrogate.tail=10"], "draws no mutants"),
        (&["optimiser.kind=cma", "population.children=0"], "must be a whole number from 1"),
        (&["optimiser.kind=cma", "cma.covarianc=full"], "did you mean `cma.covariance`?"),
        (&["hall.size=8"], "needs another `fitness.opponents` than \"random\""),
        (&["preset=self-play", "optimiser.kind=cma"], "not of self-play"),
        (&["preset=self-play", "surrogate.tail=10"], "not of self-play"),
    ] {
        let refusal = Config::from_settings(&parsed(settings)).unwrap_err().to_string();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn a_key_without_effect_gets_a_warning() {
    let warnings = |settings: &[&str]| Config::from_settings(&parsed(settings)).unwrap().warnings(&parsed(settings));
    let of_another_part = warnings(&["fitness.opponents=swiss", "fitness.pay_both=true"]);
    assert_eq!(of_another_part, ["`fitness.pay_both` is ignored, since `fitness.opponents` is \"swiss\""]);
    for settings in [
        &["optimiser.kind=cma", "update.rate=1"][..],
        &["preset=linear", "elo.rounds=2"],
        &["preset=blondie-1999", "king.step=0.2"],
        &["preset=linear-svm", "surrogate.target=0.3"],
        &["preset=linear-svm", "optimiser.kind=cma", "surrogate.max_jump=1"],
        &["search.nodes=100", "search.depth=6"],
        &["rating.games=20"],
    ] {
        assert_eq!(warnings(settings).len(), 1, "{settings:?}");
    }
    assert!(warnings(&["rating.games=20", "rating.every=5", "king.step=0.2", "search.early_depth=1"]).is_empty());
    for preset in Config::preset_names().map(|name| Config::preset(name).unwrap()) {
        let all: Vec<String> = preset.entries().map(|(key, value)| format!("{key}={value}")).collect();
        assert!(warnings(&all.iter().map(String::as_str).collect::<Vec<_>>()).is_empty());
    }
}

#[test]
fn a_fork_keeps_the_state_of_its_parts() {
    let obstacle = |first: &[&str], change: &str| {
        let source = config("blondie-1999", first);
        source.obstacle_to(&source.with(&parsed(&[change])).unwrap()).map(String::from)
    };
    for change in ["optimiser.kind=comma", "search.early_depth=2"] {
        assert_eq!(obstacle(&[], change), None);
    }
    assert_eq!(obstacle(&["fitness.opponents=twin"], "fitness.opponents=past-champions"), None);
    assert_eq!(obstacle(&["surrogate.tail=50"], "surrogate.tail=100"), None);
    for (first, change) in [
        (&[][..], "fitness.opponents=swiss"),
        (&[], "optimiser.kind=cma"),
        (&[], "surrogate.tail=100"),
        (&["optimiser.kind=cma"], "optimiser.kind=plus"),
        (&["optimiser.kind=cma"], "cma.covariance=full"),
    ] {
        assert_eq!(obstacle(first, change).as_deref(), change.split('=').next());
    }
}
