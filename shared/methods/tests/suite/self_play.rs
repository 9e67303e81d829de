//! The learner.

use blondie_methods::{Config, Evolution, Generation};

use crate::support::{config, digest, generation, generations, point};

const SMALL: [&str; 5] =
    ["search.nodes=40", "network.hidden=64,16", "play.games=6", "learn.batch=64", "learn.samples=2"];

fn small(preset: &str, more: &[&str]) -> Config {
    config(preset, &[&SMALL[..], more].concat())
}

/// Stored runs are rebuilt with this arithmetic, so these digests may change only with the engine version.
#[test]
fn training_gives_the_same_bits_everywhere() {
    let digests = |more: &[&str]| {
        let more = [more, &["search.selective=false", "play.played_out=0"]].concat();
        ["self-play", "self-play-10x10"].map(|preset| digest(&generation(&small(preset, &more), 4)))
    };
    assert_eq!(digests(&["learn.pieces=1", "learn.deal=positions"]), ["8441b851562dc23d", "7f0cc63a2d9fce08"]);
    let in_shards = ["learn.pieces=10", "learn.outer_rate=1", "learn.outer_momentum=0.75"];
    assert_eq!(
        digests(&[&in_shards[..], &["learn.deal=positions"]].concat()),
        ["607d9b4811c1f625", "0bb39a966be7720c"]
    );
    assert_eq!(digests(&[&in_shards[..], &["learn.deal=games"]].concat()), ["b6efbf59f1049078", "86958872d2b54c8f"]);
}

#[test]
fn a_checkpoint_continues_the_same_history_after_old_games_are_forgotten() {
    let config = small("self-play", &["learn.memory=1000", "play.lag=2"]);
    let mut evolution = Evolution::new(&config);
    generations(&mut evolution).nth(14);
    let size = evolution.checkpoint().len();
    let mut restored = Evolution::restore(&config, &evolution.checkpoint()).unwrap();
    assert!(generations(&mut restored).take(30).eq(generations(&mut evolution).take(30)));
    assert_eq!(restored.checkpoint(), evolution.checkpoint());
    assert!(evolution.checkpoint().len() < size + 2000);
}

#[test]
fn games_are_those_of_a_network_that_is_so_many_generations_old() {
    let mut evolution = Evolution::new(&small("self-play", &["play.lag=2"]));
    let trained: Vec<Generation> = generations(&mut evolution).take(3).collect();
    let ahead = [5, 6].map(|generation| evolution.plan_ahead(generation).unwrap());
    assert!(evolution.plan_ahead(7).is_none());
    assert_eq!(ahead[1].games[0].pairing.first.genome(), trained[2].champion.as_ref().map(|champion| &champion.genome));
    for round in ahead {
        generations(&mut evolution).next();
        assert_eq!(evolution.plan(), round);
    }
}

#[test]
fn a_share_of_the_games_is_played_out() {
    let round = Evolution::new(&small("self-play", &["play.games=8", "play.played_out=0.25"])).plan();
    let limits = Vec::from_iter(round.games.iter().map(|game| game.pairing.move_limit));
    assert_eq!(limits, [26, 26, 26, 200, 26, 26, 26, 200]);
}

#[test]
fn one_key_sets_the_length_of_a_run_and_a_stop_changes_no_history() {
    assert_eq!(small("self-play", &["learn.generations=7"]).stop().generations, 7);
    assert_eq!(small("self-play", &["stop.generations=3", "learn.generations=7"]).stop().generations, 3);
    let digest = |more: &[&str]| generation(&small("self-play", more), 3).digest;
    assert!(digest(&["stop.generations=3"]) == digest(&[]) && digest(&["learn.generations=3"]) != digest(&[]));
}

#[test]
fn it_learns_to_beat_the_piece_counter_in_seconds() {
    let config = config(
        "self-play",
        &["learn.generations=20", "learn.batch=256", "search.nodes=100", "rating.opponent=material,nodes=100"],
    );
    let mut evolution = Evolution::new(&config);
    let score = |generation| point(generation).estimate.unwrap().score;
    let all: Vec<Generation> = generations(&mut evolution).take(20).collect();
    let first = score(&all[0]);
    let last = score(&all[19]);
    assert!(first < 0.2 && last > 0.6, "{first} and then {last}");
}
