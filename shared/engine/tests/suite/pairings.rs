//! Games with a position, draw rules or scores of their own.

use blondie_draughts::{DrawRules, Ending, GameRecord, Opening, Outcome, Position, ReplayError, Variant};
use blondie_engine::{Abilities, MoveValue, Pairing};

use crate::support::{engine, english, player};

fn pairing(first: &str, second: &str) -> Pairing {
    Pairing::new(Variant::english(), 100, player(first, Variant::english()), player(second, Variant::english()), 3)
}

fn from(fen: &str) -> Opening {
    Opening::from_position(english(fen), &[]).unwrap()
}

#[test]
fn the_first_player_has_black_also_where_white_is_to_move() {
    let opening = from("W:W27,31,32:B12,16,20");
    let game = pairing("random", "material,depth=4").with_opening(opening.clone());
    let record = engine().play(&game);
    let start = opening.start(Variant::english());
    let best = engine().analyse(&game.second, &start).unwrap().moves;
    let played = start.decode(&record.moves).unwrap()[0];
    assert!(best.iter().any(|&(candidate, value)| candidate == played && value == best[0].1));
    assert_eq!(game.replay(&record.moves).unwrap(), record);

    let record = engine().play(&pairing("random", "random").with_opening(from("W:W18:B14")));
    assert_eq!((record.plies, record.outcome), (1, Outcome::Loss));
    assert!(Opening::from_position(english("W:W:B14"), &[]).is_err());
    assert_eq!(Opening::from_position(Position::start(Variant::english()), &[]).unwrap(), Opening::default());
}

#[test]
fn a_games_own_rules_hold_whoever_plays() {
    let game = pairing("champion,depth=2", "champion,depth=2").with_opening(from("B:WK28:BK5"));
    let mut engine = engine();
    let first_return = engine.play(&game);
    let third_time = engine.play(&game.clone().with_draw_rules(DrawRules::tournament(100)));
    assert_eq!([first_return.ending, third_time.ending], [Ending::Repetition; 2]);
    assert!(third_time.plies > first_return.plies);
    let limited = engine.play(&game.with_draw_rules(DrawRules::new(30, false)));
    assert_eq!((limited.ending, limited.plies), (Ending::MoveLimit, 60));
}

#[test]
fn scores_are_those_of_the_search_and_change_no_move() {
    let plain =
        pairing("champion,depth=3", "heuristic").with_opening(Opening::new(Variant::english(), &[1, 2]).unwrap());
    let mut scored = plain.clone();
    scored.scored = true;
    let mut engine = engine();
    let record = engine.play(&scored);
    assert!(record.moves == engine.play(&plain).moves && record.outcome == Outcome::Win);
    let mut position = Position::start(Variant::english());
    for (ply, (played, &score)) in position.decode(&record.moves).unwrap().into_iter().zip(&record.scores).enumerate() {
        let values = engine.analyse(&scored.first, &position).unwrap().moves;
        let expected = match values[0].1 {
            _ if ply < 2 || ply % 2 == 1 || values.len() == 1 => GameRecord::NO_SCORE,
            MoveValue::Value(value) => (1024.0 * value) as i16,
            MoveValue::Win(plies) => 32_767 - plies as i16,
            MoveValue::Loss(_) => panic!("it wins"),
        };
        assert_eq!(score, expected, "ply {ply}");
        position = position.after(played);
    }
    let bytes = record.score_bytes();
    assert_eq!(scored.replay_with_scores(&record.moves, &bytes), Ok(record.clone()));
    assert_eq!(scored.replay_with_scores(&record.moves, &bytes[2..]), Err(ReplayError::Scores));
    assert_eq!(plain.replay_with_scores(&record.moves, &bytes), Err(ReplayError::Scores));
}

#[test]
fn a_start_rules_and_scores_each_need_an_ability() {
    let old = pairing("mcts", "material").with_opening(Opening::new(Variant::english(), &[1]).unwrap());
    let plain = Abilities::for_games([&old]);
    assert_eq!(plain.to_string(), "board:english, player:material, player:mcts, network:layered, network:afterstate");
    let mut scored = old.clone();
    scored.scored = true;
    for new in [scored, old.clone().with_draw_rules(DrawRules::tournament(100)), old.with_opening(from("B:WK28:BK5"))] {
        let needs = Abilities::for_games([&new]);
        assert!(!plain.cover(&needs) && Abilities::all().cover(&needs));
    }
    let mut many: Abilities = Abilities::all().names().chain(["of a later release"]).collect();
    (0..100).for_each(|number| many.add_model(&number.to_string()));
    assert!(many.cover(&Abilities::all()) && many.cover(&Abilities::from_iter(["model:0", "model:99"])));
}
