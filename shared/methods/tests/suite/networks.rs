//! Other networks in place of a preset's own, and the switches of the papers.

use blondie_engine::Kind;
use blondie_methods::{Config, Evolution, Setting};

use crate::support::{config, digest, generation, generations, parsed, point};

const SELF_PLAY: [&str; 4] = ["search.nodes=40", "play.games=60", "rating.opponent=material,depth=1", "rating.depth=1"];

#[test]
fn every_optimiser_takes_n_tuples_and_goes_on_from_a_checkpoint() {
    for optimiser in ["plus", "comma", "strategy", "cma", "genetic"] {
        for preset in ["blondie-2001", "strong"] {
            let kind = format!("optimiser.kind={optimiser}");
            let config = config(preset, &[&kind, "network.kind=ntuple", "search.depth=1"]);
            let mut evolution = Evolution::new(&config);
            let champion = generations(&mut evolution).next().unwrap().champion.unwrap().genome;
            assert_eq!((champion.architecture().kind(), champion.weights().len()), (Kind::NTuple, 626));
            let stored = Config::from_json(&config.to_json()).unwrap();
            let mut restored = Evolution::restore(&stored, &evolution.checkpoint()).unwrap();
            assert!(generations(&mut restored).take(1).eq(generations(&mut evolution).take(1)));
        }
    }
}

#[test]
fn self_play_teaches_n_tuples_and_the_linear_network() {
    for network in ["network.kind=ntuple", "network.kind=linear", "network.hidden=[]"] {
        let config = config("self-play", &[&SELF_PLAY[..], &[network, "learn.batch=64"]].concat());
        let mut evolution = Evolution::new(&config);
        let [first, last] =
            [0, 38].map(|later| point(&generations(&mut evolution).nth(later).unwrap()).estimate.unwrap());
        assert!(last.low > first.high + 0.1, "{network}: from {first:?} to {last:?}");
        let mut restored = Evolution::restore(&config, &evolution.checkpoint()).unwrap();
        assert!(generations(&mut restored).take(2).eq(generations(&mut evolution).take(2)));
    }
}

/// Stored runs are rebuilt with this arithmetic.
#[test]
fn sums_learn_the_same_bits_everywhere() {
    let learnt = |more: &[&str]| digest(&generation(&config("self-play", &[&SELF_PLAY[..], more].concat()), 4));
    let digests = [
        learnt(&["network.tuples=snakes:4x3"]),
        learnt(&["network.kind=ntuple", "learn.pieces=1", "network.piece_difference=false"]),
        learnt(&["network.kind=linear", "learn.deal=positions"]),
    ];
    assert_eq!(digests, ["9a38e04e0bc43e7c", "e18a03525dc7feda", "ea546ef87b933770"]);
}

#[test]
fn a_run_starts_from_an_n_tuple_network_of_another_method() {
    let snakes = ["network.tuples=snakes:3x3", "network.piece_difference=false"];
    let genome =
        generation(&config("linear", &[&snakes[..], &["search.depth=1"]].concat()), 1).champion.unwrap().genome;
    for preset in ["self-play", "strong", "blondie-1999"] {
        let plain = config(preset, &[]);
        let fitted = plain.with(&plain.settings_for(&genome)).unwrap();
        for config in [fitted, config(preset, &snakes)] {
            assert!(Evolution::starting_from(&config, std::slice::from_ref(&genome)).is_ok(), "{preset}");
        }
        let other = Evolution::starting_from(&config(preset, &["network.kind=ntuple"]), std::slice::from_ref(&genome));
        assert!(other.err().unwrap().to_string().contains("the network to start from has"));
    }
}

#[test]
fn the_papers_networks_can_do_without_the_piece_difference() {
    for (preset, weights) in [("blondie-1999", 1741), ("blondie-2001", 5046), ("linear", 32), ("strong", 1041)] {
        let config = config(preset, &["network.piece_difference=false", "search.depth=1"]);
        assert_eq!(generation(&config, 2).champion.unwrap().genome.weights().len(), weights);
    }
}

#[test]
fn the_rating_has_a_depth_of_its_own_which_changes_no_history() {
    let common = ["search.depth=1", "rating.every=1", "curve.games=0"];
    let [plain, deeper] =
        [&[][..], &["rating.depth=3"]].map(|more| generation(&config("blondie-1999", &[&common, more].concat()), 1));
    assert_eq!(plain.digest, deeper.digest);
    let depths =
        [plain, deeper].map(|own| own.curves[0].round.games[0].pairing.first.player().search().unwrap().depth());
    assert_eq!(depths, [1, 3]);
}

#[test]
fn tuples_are_read_as_they_are_typed_and_wrong_ones_name_their_key() {
    let from_toml = Setting::from_toml("[network]\ntuples = [[1, 5],\n [2, 6, 9],]").unwrap();
    let listed = config("linear", &[]).with(&from_toml).unwrap();
    assert_eq!(listed.to_json(), config("linear", &["network.tuples=[[1,5],[2,6,9]]"]).to_json());
    for (preset, setting, message) in [
        ("linear", "network.tuples=zigzag", "`network.tuples` cannot be read"),
        ("linear", "network.tuples=[[1,40]]", "`network.tuples` is out of range: the tuple [1, 40]"),
        ("self-play", "network.piece_difference=false", "can be false only in"),
    ] {
        let error = config(preset, &[]).with(&parsed(&[setting])).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
