//! What must hold in every variant. A new one is tested here without a line of its own.

use blondie_draughts::pdn::{PdnGame, Reader};
use blondie_draughts::{Color, Counting, DrawRules, Game, Position, Variant};
use blondie_engine::{Abilities, Genome, Pairing, Random, WeightFile};

use crate::support::{engine, player};

fn check_position(position: Position) {
    let variant = position.variant();
    let legal = position.legal_moves();
    let read = Position::from_fen(variant, &position.to_string()).unwrap();
    let sides = |position: Position| [Color::Black, Color::White].map(|side| position.pieces(side));
    assert_eq!((sides(read), read.kings(), read.turn()), (sides(position), position.kings(), position.turn()));
    assert_eq!(position.perft(1, Counting::Merged), legal.len() as u64, "{position}");
    assert_eq!(position.turned().legal_moves().len(), legal.len(), "{position}");
    assert_eq!(position.can_move(), !legal.is_empty(), "{position}");
    for played in legal {
        assert_eq!(position.read_move(&position.written_briefly(played)).unwrap(), played, "{position}");
    }
}

fn check_random_game(variant: Variant, seed: u64) {
    let mut random = Random::new(seed, 0, "test", 0);
    let rules = DrawRules::tournament(200);
    let mut game = Game::new(variant, rules);
    let mut moves = Vec::new();
    while game.ending().is_none() {
        check_position(*game.position());
        let index = random.below(game.legal().len());
        moves.push(game.legal()[index]);
        game.play(index);
    }
    let record = game.record();
    assert_eq!(Game::new(variant, rules).replay(&record.moves).unwrap(), record);
    let text = PdnGame::new(Position::start(variant), moves.clone(), Some(record.outcome)).to_string();
    let read = Reader::new(text.as_bytes()).next().unwrap().unwrap();
    assert_eq!((read.variant(), read.moves, read.outcome), (variant, moves, Some(record.outcome)));
}

#[test]
fn random_games_replay_and_survive_fen_and_pdn() {
    for variant in Variant::shipped() {
        (0..30).for_each(|seed| check_random_game(variant, seed));
    }
}

#[test]
fn each_built_in_player_beats_random_moves() {
    let mut engine = engine();
    for variant in Variant::shipped() {
        let names = ["material,depth=4", "champion,depth=3", "master,nodes=200"];
        for name in names.into_iter().take(if WeightFile::has_champion(variant) { 3 } else { 1 }) {
            let [own, random] = [name, "random"].map(|name| player(name, variant));
            assert!(own.genomes().all(|genome| Genome::from_bytes(genome.as_bytes().into()).unwrap() == *genome));
            let pairings = (0..6).map(|seed| Pairing::new(variant, 200, own.clone(), random.clone(), seed));
            assert!(Abilities::all().cover(&Abilities::for_games(&Vec::from_iter(pairings.clone()))));
            let lead: i8 = pairings.map(|pairing| engine.play(&pairing).outcome.sign()).sum();
            assert!(lead >= 4, "{name} in {variant}: {lead}");
        }
    }
}
