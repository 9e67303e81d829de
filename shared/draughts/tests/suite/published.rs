//! The rules against published leaf counts and reported cases.

use blondie_draughts::{Ballots, Counting, Opening, Position, Variant};

use crate::{perft, position, rows};

#[test]
fn perft_matches_to_depth_12_in_both_countings() {
    let rows = rows(include_str!("../data/english-perft.tsv"));
    assert_eq!(rows.len(), 24);
    for row in rows {
        assert_eq!(perft(Position::start(Variant::english()), row[0], row[2]), row[1], "{row:?}");
    }
}

#[test]
fn reported_cases_have_the_expected_moves() {
    for (variant, table, count) in [
        (Variant::english(), include_str!("../data/english-moves.tsv"), 13),
        (Variant::international(), include_str!("../data/international-moves.tsv"), 9),
    ] {
        assert_eq!(rows(table).len(), count);
        for row in rows(table) {
            let mut moves = position(variant, row[2]).written_moves(Counting::AllPaths);
            moves.sort();
            assert_eq!(moves.join(" "), row[3], "{}: {}", row[0], row[4]);
        }
    }
}

#[test]
fn two_paths_round_the_same_victims_are_one_move() {
    let position = position(Variant::english(), "W:WK10:B14,15,22,23");
    assert_eq!(position.written_moves(Counting::Merged), ["10x17x26x19x10"]);
    assert_eq!(position.after(position.legal_moves()[0]).to_string(), "B:WK10:B");
}

#[test]
fn the_ballots_are_legal_and_written_as_listed() {
    for (ballots, list, count) in [
        (Ballots::TwoMove, include_str!("../../ballots/two-move.txt"), 43),
        (Ballots::ThreeMove, include_str!("../../ballots/three-move.txt"), 156),
    ] {
        let written: Vec<String> =
            ballots.openings().iter().map(|opening| opening.written(Variant::english())).collect();
        assert_eq!(written, list.lines().skip(1).collect::<Vec<_>>());
        assert_eq!(written.len(), count);
    }
    let first = Ballots::ThreeMove.openings()[0].position(Variant::english()).to_string();
    assert_eq!(first, "W:W17,22,23,24,25,26,27,28,29,30,31,32:B1,2,3,4,6,7,8,9,10,11,12,13");
    assert!(Opening::new(Variant::english(), &[0, 7]).is_err() && Opening::new(Variant::english(), &[0; 41]).is_err());
}
