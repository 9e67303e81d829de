//! The bitboard rules against a plain move generator, and round trips, on arbitrary positions.

use blondie_draughts::{Color, Counting, Position, Square, Variant};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn positions() -> impl Strategy<Value = Position> {
    (any::<bool>(), 5..16u8).prop_flat_map(|(black_moves, kinds)| {
        prop::collection::vec(0..kinds, 32).prop_map(move |cells| {
            let list = |man: u8, crowned: std::ops::RangeInclusive<usize>| -> String {
                let entry = |(number, &cell): (usize, &u8)| match cell {
                    _ if cell == man && !crowned.contains(&number) => format!("{number},"),
                    _ if cell == man + 1 => format!("K{number},"),
                    _ => String::new(),
                };
                (1..).zip(&cells).map(entry).collect()
            };
            let fen = format!("{}:W{}:B{}", if black_moves { 'B' } else { 'W' }, list(0, 1..=4), list(2, 29..=32));
            Position::from_fen(Variant::english(), &fen).unwrap()
        })
    })
}

fn neighbour(square: Square, (down, right): (i32, i32)) -> Option<Square> {
    let (row, column) = square.coordinates(Variant::english().board);
    let wanted = (row.checked_add_signed(down)?, column.checked_add_signed(right)?);
    Square::all(Variant::english().board).find(|other| other.coordinates(Variant::english().board) == wanted)
}

/// Every path, found by walking rows and columns.
fn plain_moves(position: &Position) -> Vec<String> {
    let mut steps = Vec::new();
    let mut jumps = Vec::new();
    let number = |square: Square| square.number(Variant::english().board).to_string();
    let occupied = position.pieces(Color::Black) | position.pieces(Color::White);
    for from in position.pieces(position.turn()) {
        let forwards = if position.turn() == Color::Black { 1 } else { -1 };
        let mut directions = vec![(forwards, -1), (forwards, 1)];
        if position.kings().contains(from) {
            directions.extend([(-forwards, -1), (-forwards, 1)]);
        }
        let free = |square: &Square| !occupied.contains(*square) || *square == from;
        for to in directions.iter().filter_map(|&direction| neighbour(from, direction)).filter(free) {
            steps.push(format!("{}-{}", number(from), number(to)));
        }
        let mut open = vec![(from, number(from), Vec::new())];
        while let Some((at, path, taken)) = open.pop() {
            let before = open.len();
            for &direction in &directions {
                let Some(victim) = neighbour(at, direction) else { continue };
                let Some(to) = neighbour(victim, direction).filter(free) else { continue };
                if position.pieces(!position.turn()).contains(victim) && !taken.contains(&victim) {
                    open.push((to, format!("{path}x{}", number(to)), [&taken[..], &[victim]].concat()));
                }
            }
            if open.len() == before && !taken.is_empty() {
                jumps.push(path);
            }
        }
    }
    if jumps.is_empty() { steps } else { jumps }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn bitboards_agree_with_the_plain_generator(position in positions()) {
        let plain = sorted(plain_moves(&position));
        prop_assert_eq!(position.can_move(), !plain.is_empty());
        prop_assert_eq!(position.legal_moves().len(), position.written_moves(Counting::Merged).len());
        prop_assert_eq!(sorted(position.written_moves(Counting::AllPaths)), plain);
    }

    #[test]
    fn a_move_from_elsewhere_is_allowed_only_if_legal_and_quiet(position in positions(), other in positions()) {
        for candidate in [position.legal_moves(), other.legal_moves()].concat() {
            let expected = !candidate.is_capture() && position.legal_moves().contains(&candidate);
            prop_assert_eq!(position.allows_quiet(candidate), expected);
        }
    }

    #[test]
    fn turning_the_board_turns_the_moves(position in positions()) {
        for legal in position.legal_moves() {
            prop_assert!(position.turned().legal_moves().contains(&legal.turned(Variant::english().board)));
            prop_assert_eq!(position.turned().after(legal.turned(Variant::english().board)), position.after(legal).turned());
        }
    }

    #[test]
    fn fen_round_trips(position in positions()) {
        prop_assert_eq!(Position::from_fen(Variant::english(), &position.to_string()), Ok(position));
    }

    #[test]
    fn any_text_is_refused_or_round_trips(text in "[BWbé]?:[WB]?[K0-9, é-]{0,8}:[WB]?[K0-9,.-]{0,8}") {
        if let Ok(position) = Position::from_fen(Variant::english(), &text) {
            prop_assert_eq!(Position::from_fen(Variant::english(), &position.to_string()), Ok(position));
        }
    }
}
