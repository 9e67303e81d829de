//! N-tuple networks, and networks without the piece difference, against the plain versions.

use blondie_draughts::Variant;
use blondie_engine::{Architecture, Contestant, Genome, Inputs, Pairing, SearchSettings, WeightFile, plain};

use crate::support::{engine, player, random_game, random_genome, ties};

fn n_tuple(variant: Variant, tuples: &str) -> Architecture {
    Architecture::n_tuple(variant, &tuples.parse().unwrap()).unwrap()
}

fn architectures(variant: Variant) -> [Architecture; 6] {
    let without = |architecture: Architecture| architecture.with_piece_difference(false);
    [
        n_tuple(variant, "straight:2"),
        n_tuple(variant, "snakes:20x5"),
        without(n_tuple(variant, "[[1], [18, 2, 7], [9, 10]]")),
        without(Architecture::linear(variant)),
        without(Architecture::new(variant, &[], &[40, 10]).unwrap()),
        without(Architecture::new(variant, &[4], &[6]).unwrap().with_inputs(Inputs::Pieces)),
    ]
}

#[test]
fn values_and_moves_are_those_of_the_plain_versions_in_every_variant() {
    let [mut judge, mut engine] = [engine(), engine()];
    for variant in Variant::shipped() {
        for (seed, architecture) in (0..).zip(architectures(variant)) {
            let genome = random_genome(&architecture, 0.3, seed);
            let exact = plain::Network::new(&genome);
            let settings = SearchSettings::new(3, seed == 1 && variant.captures.compulsory).unwrap();
            let network = Contestant::network(genome.clone(), settings);
            for position in random_game(variant, seed).into_iter().step_by(3) {
                let side = position.turn();
                assert!((judge.value(&genome, &position, side) - exact.value(&position, side)).abs() < 2e-3);
                let expected = plain::minimax(&position, settings, |leaf| judge.value(&genome, leaf, side));
                assert_eq!(engine.choose(&network, &position, &mut ties(0)), expected, "{variant} {position} {seed}");
            }
        }
    }
}

#[test]
fn the_largest_weights_overflow_nothing_and_both_sides_get_opposite_values() {
    let variant = Variant::international();
    let architecture = n_tuple(variant, "snakes:256x2");
    let weights = (0..architecture.weight_count()).map(|place| if place % 25 < 12 { -8.0 } else { 8.0 });
    let genome = Genome::new(&architecture, 8.0, &Vec::from_iter(weights)).unwrap();
    let exact = plain::Network::new(&genome);
    let mut engine = engine();
    for position in random_game(variant, 1) {
        let [own, other] = [position.turn(), !position.turn()].map(|side| engine.value(&genome, &position, side));
        assert!(own == -other && (own - exact.value(&position, position.turn())).abs() < 1e-3);
    }
}

#[test]
fn tuples_that_count_pieces_beat_random_in_the_tournament_search() {
    for variant in [Variant::english(), Variant::international()] {
        let architecture = n_tuple(variant, "straight:1").with_piece_difference(false);
        let weights = [-1.0, -0.5, 0.0, 0.5, 1.0].repeat(architecture.tuples().len());
        let search = SearchSettings::new(1, true).unwrap().within_nodes(2000);
        let network = Contestant::network(Genome::new(&architecture, 1.0, &weights).unwrap(), search);
        let record = engine().play(&Pairing::new(variant, 200, network, player("random", variant), 1));
        assert_eq!(record.outcome.sign(), 1, "{variant}");
    }
}

#[test]
fn genomes_and_weight_files_come_back_whole() {
    for architecture in architectures(Variant::international()) {
        let genome = random_genome(&architecture, 2.0, 1);
        let bytes = genome.as_bytes();
        assert_eq!(Genome::from_bytes(bytes.into()).unwrap().architecture(), &architecture);
        assert!((0..bytes.len().min(200)).all(|length| Genome::from_bytes(bytes[..length].into()).is_err()));
        let file = WeightFile::new(genome, SearchSettings::new(4, false).unwrap(), String::new());
        assert_eq!(WeightFile::from_bytes(&file.to_bytes()).unwrap(), file);
    }
}
