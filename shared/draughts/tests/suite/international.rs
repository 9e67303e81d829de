//! The rules of 10x10: published leaf counts, and the FMJD's draws.

use blondie_draughts::{Counting, DrawRules, Ending, Game, Move, Outcome, Position, Variant};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{perft, played, position, rows};

fn assert_perft(duplicates: &str, count: usize) {
    let mut rows = rows(include_str!("../data/international-perft.tsv"));
    rows.retain(|row| row[2] == duplicates);
    assert_eq!(rows.len(), count);
    for row in rows {
        assert_eq!(perft(position(Variant::international(), row[3]), row[0], row[2]), row[1], "{row:?}");
    }
}

#[test]
fn perft_matches_every_merged_row_below_500_million() {
    assert_perft("merged", 29);
}

#[test]
fn perft_matches_every_row_of_all_paths_below_500_million() {
    assert_perft("kept", 24);
}

#[test]
fn hundreds_of_captures_are_listed_played_and_stored() {
    let position = position(Variant::international(), "W:WK3,K13,K25:B7,8,9,10,17,20,23,27,30,37,38,39,40,41,45");
    let paths = position.paths();
    let legal = position.legal_moves();
    assert!(paths.len() == 848 && position.perft(1, Counting::AllPaths) == paths.len() as u64, "{}", paths.len());
    assert!(paths.iter().all(|(path, played)| position.find_move(path) == Ok(*played) && legal.contains(played)));
    let mut game = Game::from_position(DrawRules::threefold(100), position);
    game.play(legal.len() - 1);
    assert_eq!(position.decode(&game.record().moves).unwrap(), legal[legal.len() - 1..]);
}

/// Plays on with no capture and no repetition, and with kings alone, until the game ends.
fn drift(fen: &str) -> (u32, Ending) {
    let mut game = Game::from_position(DrawRules::new(1000, false), position(Variant::international(), fen));
    while game.ending().is_none() {
        let is_calm = |&played: &Move| {
            let next = game.position().after(played);
            let is_quiet = !next.must_capture() && !next.is_threatened();
            is_quiet && game.position().kings().contains(played.from()) && !game.line().contains(&next)
        };
        game.play_move(game.legal().iter().copied().find(is_calm).unwrap());
    }
    let record = game.record();
    assert_eq!(record.outcome, Outcome::Draw);
    (record.plies, record.ending)
}

#[test]
fn the_federations_draws_come_on_their_move() {
    assert_eq!(drift("W:WK47,K48:BK2,K3"), (50, Ending::KingMoves));
    assert_eq!(drift("W:WK47,45,50,49:BK4"), (50, Ending::KingMoves));
    for three in ["W:WK47,K48,K49:BK1", "W:WK47,K48,50:BK2", "B:WK47:BK2,5,15"] {
        assert_eq!(drift(three), (32, Ending::LoneKing), "{three}");
    }
    for fewer in ["W:WK47,K48:BK1", "W:WK47,50:BK2", "W:WK47:BK2"] {
        assert_eq!(drift(fewer), (10, Ending::LoneKing), "{fewer}");
    }

    let start = position(Variant::international(), "W:WK47,45:BK4,6");
    let game = played(DrawRules::new(1000, true), start, &"47-42 4-9 42-47 9-4 ".repeat(2));
    assert_eq!(game.ending(), Some(Ending::Repetition));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_short_cuts_agree_with_the_list_of_moves(picks in prop::collection::vec(any::<u16>(), 200)) {
        let mut position = Position::start(Variant::international());
        let mut earlier = vec![Move::default()];
        for pick in picks {
            let legal = position.legal_moves();
            prop_assert_eq!(position.can_move(), !legal.is_empty());
            let Some(&played) = legal.get(usize::from(pick) % legal.len().max(1)) else { break };
            prop_assert_eq!(position.must_capture(), played.is_capture());
            let mut by_path: Vec<Move> = position.paths().into_iter().map(|(_, legal)| legal).collect();
            by_path.retain(|listed| !legal.contains(listed));
            prop_assert!(by_path.is_empty());
            for &other in earlier.iter().rev().take(60) {
                prop_assert_eq!(position.allows_quiet(other), legal.contains(&other) && !other.is_capture());
            }
            prop_assert_eq!(position.turned().after(played.turned(Variant::international().board)), position.after(played).turned());
            earlier.extend(legal);
            position = position.after(played);
        }
    }
}
