//! Endings, and the replay of stored moves.

use blondie_draughts::{DrawRules, Ending, Game, GameRecord, Move, Outcome, Position, ReplayError, Variant};

use crate::{played, position};

/// A game whose every move depends on the position and `salt` alone, with the positions it went through.
fn scripted(salt: u64, rules: DrawRules) -> (GameRecord, Vec<Position>) {
    let mut game = Game::new(Variant::english(), rules);
    while game.ending().is_none() {
        let mixed = (game.position().pieces(game.position().turn()).bits() ^ salt).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        game.play((mixed >> 40) as usize % game.legal().len());
    }
    let positions = game.line().to_vec();
    (game.record(), positions)
}

#[test]
fn each_ending_is_what_it_says_and_replays() {
    let rules = DrawRules::new(45, true);
    let mut seen = std::collections::HashSet::new();
    for salt in 0..2000 {
        let (record, positions) = scripted(salt, rules);
        let (last, earlier) = positions.split_last().unwrap();
        assert_eq!(record.plies as usize, earlier.len());
        assert_eq!(record.ending == Ending::Repetition, earlier.contains(last));
        assert_eq!(record.ending == Ending::NoPieces, last.pieces(last.turn()).is_empty());
        assert_eq!(record.outcome == Outcome::Draw, last.can_move());
        assert_eq!(record.outcome == Outcome::Loss, !last.can_move() && last.turn() == Variant::english().first);
        assert!(record.ending != Ending::MoveLimit || record.plies == 90);
        seen.insert(record.ending);
        assert_eq!(Game::new(Variant::english(), rules).replay(&record.moves), Ok(record));
    }
    assert_eq!(seen.len(), 4);
}

#[test]
fn stopping_at_a_repetition_changes_no_outcome() {
    for salt in 0..500 {
        let outcome = |stop| scripted(salt, DrawRules::new(100, stop)).0.outcome;
        assert_eq!(outcome(true), outcome(false));
    }
}

#[test]
fn replay_refuses_what_is_not_a_whole_game() {
    let rules = DrawRules::new(100, true);
    let replay = |moves: &[u8]| Game::new(Variant::english(), rules).replay(moves);
    let (record, _) = scripted(1, rules);
    assert_eq!(replay(&[]), Err(ReplayError::Unfinished(0)));
    assert_eq!(replay(&record.moves[..9]), Err(ReplayError::Unfinished(9)));
    assert_eq!(replay(&[0, 7]), Err(ReplayError::IllegalMove(2)));
    assert_eq!(replay(&[0x80, 0]), Err(ReplayError::IllegalMove(1)));
    assert_eq!(replay(&[&record.moves[..], &[0]].concat()), Err(ReplayError::PlayedOn(record.plies)));
}

#[test]
fn the_order_of_moves_is_the_stored_one() {
    let board = Variant::english().board;
    let ends = |legal: Move| (legal.from().number(board), legal.to().number(board));
    let order = |fen| Vec::from_iter(position(Variant::english(), fen).legal_moves().into_iter().map(ends));
    assert_eq!(order("B:W32:B5,K14"), [(14, 9), (14, 10), (14, 17), (5, 9), (14, 18)]);
    assert_eq!(order("W:WK18,24:B14,20,19,22"), [(18, 9), (18, 25), (24, 15)]);
}

#[test]
fn tournament_rules_draw_a_third_repetition_and_forty_moves_of_kings() {
    let start = position(Variant::english(), "B:WK29,K30:BK3,K4");
    // Each side keeps to its own two rows, and goes where the game has been least often.
    let wander = |rules| {
        let mut game = Game::from_position(rules, start);
        while game.ending().is_none() {
            let after = |played: &&Move| game.position().after(**played);
            let stays = |played: &&Move| !(9..=24).contains(&played.to().number(Variant::english().board));
            let visits = |played: &&Move| game.line().iter().filter(|earlier| **earlier == after(played)).count();
            game.play_move(*game.legal().iter().filter(stays).min_by_key(visits).unwrap());
        }
        (game.ending().unwrap(), game.plies())
    };
    assert_eq!(wander(DrawRules::tournament(100)), (Ending::KingMoves, 80));
    assert_eq!(wander(DrawRules::with_limits(100, 0, 0)), (Ending::MoveLimit, 200));

    let game = played(DrawRules::tournament(100), start, &"3-7 29-25 7-3 25-29 ".repeat(2));
    assert_eq!(game.ending(), Some(Ending::Repetition));
}
