//! The searches, the fixed opponents and the tables under rules that a seed draws.

#[path = "../../../draughts/tests/suite/random_rules.rs"]
mod random_rules;

use blondie_draughts::rules::Goal;
use blondie_draughts::{Position, Variant};
use blondie_endgame::{Tables, Value};
use blondie_engine::{Architecture, Contestant, Genome, MoveValue, Pairing, SearchSettings, plain};

use crate::support::{engine, player, random_genome, ties};
use random_rules::Dice;

/// Random rules, each with some positions in which the game goes on.
fn cases(count: u64, most_pieces: usize) -> impl Iterator<Item = (Variant, Vec<Position>)> {
    (0..count).map(Dice).map(move |mut dice| {
        let variant = dice.variant();
        let positions = std::iter::repeat_with(|| dice.position(variant, most_pieces));
        (variant, positions.filter(Position::can_move).take(8).collect())
    })
}

fn networks(variant: Variant) -> [Genome; 3] {
    let layered = Architecture::new(variant, &[], &[4]).unwrap();
    let incremental = Architecture::incremental(variant, &[64, 16]).unwrap();
    [Architecture::linear(variant), layered, incremental].map(|layers| random_genome(&layers, 0.3, 1))
}

#[test]
fn the_exact_searches_pick_the_move_of_plain_minimax() {
    let [mut engine, mut judge] = [engine(), engine()];
    for (variant, positions) in cases(150, 6) {
        for (genome, (case, position)) in
            networks(variant).iter().flat_map(|own| positions.iter().enumerate().map(move |case| (own, case)))
        {
            let settings = SearchSettings::new(1 + case as u32 / 2, case % 2 == 0).unwrap();
            let expected = plain::minimax(position, settings, |leaf| judge.value(genome, leaf, position.turn()));
            let contestant = Contestant::network(genome.clone(), settings);
            let case = format!("{position} in {variant:?} with {settings:?} and {:?}", genome.architecture().kind());
            assert_eq!(engine.choose(&contestant, position, &mut ties(0)), expected, "{case}");
            assert_eq!(Some(engine.analyse(&contestant, position).unwrap().moves[0].0), expected, "{case}");
            let exact = plain::Network::new(genome).value(position, position.turn());
            assert!((judge.value(genome, position, position.turn()) - exact).abs() < 0.01, "{case}");
        }
    }
}

/// The exact search is held to plain minimax above. Within three plies no position comes back, so no draw rule applies.
#[test]
fn the_tournament_search_without_its_pruning_finds_the_value_of_minimax() {
    let mut engine = engine();
    for (variant, positions) in cases(200, 6) {
        for (depth, position) in [1, 2, 3].into_iter().cycle().zip(&positions) {
            let mut value = |name: String| {
                engine.new_game(blondie_draughts::DrawRules::new(1000, false));
                engine.analyse(&player(&name, variant), position).unwrap().moves[0].1
            };
            let unpruned = "without=futility,without=probcut,without=reductions,without=endings";
            let found = value(format!("material,nodes=10000000,depth={depth},{unpruned}"));
            assert_eq!(found, value(format!("material,depth={depth},captures=true")), "{position} in {variant:?}");
        }
    }
}

#[test]
fn the_tables_follow_from_their_moves_and_agree_with_a_search() {
    let mut engine = engine();
    let mut short_wins = 0;
    for (variant, _) in cases(60, 1).filter(|(variant, _)| variant.board.side < 10) {
        let tables = Tables::in_memory(variant, 3).unwrap();
        tables.verify(&|_| {}).unwrap_or_else(|error| panic!("{error} in {variant:?}"));
        let mut random = ties(1);
        for position in tables.positions(|places| random.below(places)).filter(Position::can_move).take(30) {
            let found =
                engine.analyse(&player("material,depth=5,captures=false", variant), &position).unwrap().moves[0].1;
            let expected = match tables.probe(&position).unwrap() {
                Value::Win(plies @ ..=5) => Some(MoveValue::Win(plies)),
                Value::Loss(plies @ ..=5) => Some(MoveValue::Loss(plies)),
                _ => None,
            };
            short_wins += usize::from(expected.is_some());
            assert_eq!((!matches!(found, MoveValue::Value(_))).then_some(found), expected, "{position} in {variant:?}");
        }
    }
    assert!(short_wins > 200, "{short_wins}");
}

#[test]
fn the_fixed_opponents_play_for_each_goal() {
    let mut engine = engine();
    for goal in [Goal::LastMove, Goal::GiveAway, Goal::FirstKing] {
        for name in ["heuristic", "material,depth=3", "material,nodes=200"] {
            let variants = cases(80, 1).map(|(variant, _)| variant).filter(|variant| variant.goal == goal);
            let outcomes =
                Vec::from_iter(variants.flat_map(|variant| [(variant, 1), (variant, 2)]).map(|(variant, seed)| {
                    let pairing = Pairing::new(variant, 150, player(name, variant), player("random", variant), seed);
                    engine.play(&pairing).outcome.sign()
                }));
            let count = |sign| outcomes.iter().filter(|&&own| own == sign).count();
            assert!(count(1) > 2 * count(-1), "{name} with {goal:?}: {outcomes:?}");
        }
    }
}
