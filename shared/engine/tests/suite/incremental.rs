//! The network of self-play, against its plain version.

use blondie_draughts::{Color, DrawRules, Position, Variant};
use blondie_engine::{
    Architecture, Contestant, Engine, Genome, Kernel, Pairing, Random, SearchSettings, WeightFile, plain,
};

use crate::support::{engine, player, random_game, ties};

/// The first layer's weights are within ±`first`, and the others within ±`later`.
fn genome(variant: Variant, width: u32, [first, later]: [f32; 2]) -> Genome {
    let architecture = Architecture::incremental(variant, &[width, 16]).unwrap();
    let mut random = Random::new(1, 0, "test", width.into());
    let end = architecture.matrices()[0].bias_range().end;
    let weight = |index| (2.0 * random.uniform() as f32 - 1.0) * if index < end { first } else { later };
    Genome::new(&architecture, 1.0, &(0..architecture.weight_count()).map(weight).collect::<Vec<_>>()).unwrap()
}

/// Every seventh position of a random game.
fn positions(variant: Variant, seed: u64) -> impl Iterator<Item = Position> {
    random_game(variant, seed).into_iter().step_by(7)
}

fn agrees(variant: Variant, width: u32, sizes: [f32; 2]) {
    let genome = genome(variant, width, sizes);
    let network = plain::Network::new(&genome);
    for position in positions(variant, width.into()) {
        let expected = network.value(&position, Color::Black);
        for kernel in Kernel::available() {
            assert_eq!(Engine::new(kernel).value(&genome, &position, Color::Black), expected, "{kernel} in {position}");
        }
    }
}

#[test]
fn every_kernel_gives_the_bits_of_the_plain_incremental_network() {
    agrees(Variant::english(), 256, [0.3, 0.2]);
    agrees(Variant::international(), 64, [0.2, 0.5]);
    // Saturated nodes and the largest weights leave no room in any sum.
    agrees(Variant::english(), 1024, [1.0, 8.0]);
}

fn searches_as_minimax(variant: Variant) {
    let genome = genome(variant, 64, [0.3, 0.3]);
    let search = SearchSettings::new(3, true).unwrap();
    let contestant = Contestant::network(genome.clone(), search);
    let mut judge = engine();
    let mut engines: Vec<Engine> = Kernel::available().into_iter().map(Engine::new).collect();
    for position in positions(variant, 5).chain(positions(variant, 6)) {
        let expected = plain::minimax(&position, search, |leaf| judge.value(&genome, leaf, position.turn()));
        for engine in &mut engines {
            assert_eq!(engine.choose(&contestant, &position, &mut ties(0)), expected, "{position}");
        }
    }
}

#[test]
fn every_kernel_gives_the_bits_of_a_fresh_board_after_its_updates() {
    searches_as_minimax(Variant::english());
    searches_as_minimax(Variant::international());
}

#[test]
fn the_players_do_not_see_the_end_of_a_game_that_is_adjourned() {
    let player = player("master,nodes=500", Variant::english());
    let scores = |rules| {
        let mut pairing = Pairing::new(Variant::english(), 0, player.clone(), player.clone(), 0).with_draw_rules(rules);
        pairing.scored = true;
        engine().play(&pairing).scores
    };
    let whole = scores(DrawRules::tournament(100));
    assert_eq!(scores(DrawRules::tournament(5).adjourning(true)), whole[..10]);
    assert_ne!(scores(DrawRules::tournament(5)), whole[..10]);
}

#[test]
fn its_file_round_trips() {
    let search = SearchSettings::new(4, true).unwrap().within_nodes(300);
    let file = WeightFile::new(genome(Variant::international(), 128, [1.0, 1.0]), search, "a test".into());
    assert_eq!(WeightFile::from_bytes(&file.to_bytes()).unwrap(), file);
    for hidden in [[100, 16], [256, 32], [2048, 16]] {
        assert!(Architecture::incremental(Variant::english(), &hidden).is_err());
    }
}
