//! The tables against the published counts, against a plain solver, and in their files.

#![allow(clippy::unwrap_used)]

use std::collections::HashMap;

use blondie_draughts::{Color, Countdown, DrawRules, Game, Position, Square, Variant};
use blondie_endgame::{Library, Tables, TablesError, Value};

/// Every position with so many pieces and Black to move, those with a bare side among them.
fn each_position(variant: Variant, pieces: u32, visit: &mut impl FnMut(Position)) {
    fn add(position: Position, from: u32, left: u32, visit: &mut impl FnMut(Position)) {
        if left == 0 {
            return visit(position);
        }
        for number in from..=position.board().squares {
            let square = Square::from_number(position.board(), number).unwrap();
            for owner in [Color::Black, Color::White] {
                let with_one_more = [false, true].map(|is_king| position.with_piece(square, owner, is_king));
                with_one_more.into_iter().flatten().for_each(|more| add(more, number + 1, left - 1, visit));
            }
        }
    }
    add(Position::without_pieces(variant).with_turn(Color::Black), 1, pieces, visit);
}

/// Round N finds the positions that end in N plies, by looking forwards from all that are still open.
fn solve_plainly(variant: Variant, pieces: u32) -> Vec<(Position, Value)> {
    let mut positions = Vec::new();
    (1..=pieces).for_each(|count| each_position(variant, count, &mut |position| positions.push(position)));
    let numbers: HashMap<_, _> = positions.iter().copied().zip(0..).collect();
    let after = |position: &Position| -> Vec<usize> {
        position.legal_moves().into_iter().map(|played| numbers[&position.after(played).turned()]).collect()
    };
    let mut open: Vec<(usize, Vec<usize>)> = positions.iter().map(after).enumerate().collect();
    let mut values = vec![Value::Draw; positions.len()];
    loop {
        let mut found = Vec::new();
        open.retain(|(number, next)| {
            let is_won = positions[*number].winner() == Color::Black;
            let best = next.iter().map(|&next| values[next].before()).max_by_key(|value| value.merit());
            let value = best.unwrap_or(if is_won { Value::Win(0) } else { Value::Loss(0) });
            found.extend((value != Value::Draw).then_some((*number, value)));
            value == Value::Draw
        });
        if found.is_empty() {
            break;
        }
        found.into_iter().for_each(|(number, value)| values[number] = value);
    }
    positions.into_iter().zip(values).collect()
}

/// The plain solver knows no streaks of kings.
#[test]
fn every_position_of_three_pieces_is_as_the_plain_solver_has_it() {
    for variant in Variant::shipped().into_iter().filter(|variant| variant.kings.most_steps == 0) {
        let tables = Tables::in_memory(variant, 3).unwrap();
        for (position, value) in solve_plainly(variant, 3) {
            let found = [tables.probe(&position), tables.probe(&position.turned())];
            assert_eq!(found, [Some(value); 2], "{position} in {variant}");
        }
        assert_eq!(tables.probe(&Position::start(variant)), None);
    }
}

/// Four pieces are the fewest with a streak on each side, or with two kings that take turns beside a man.
#[test]
fn under_a_limit_on_a_kings_moves_each_value_follows_from_those_of_its_moves() {
    for rules in
        ["base = 'frisian'", "draws.one_king_moves = 1", "draws.one_king_moves = 2, captures.compulsory = false"]
    {
        let variant: Variant = format!("{{ board.size = 6, {rules} }}").parse().unwrap();
        let counts = Tables::in_memory(variant, 4).unwrap().verify(&|_| {}).unwrap();
        assert!(counts[2].won > 0 && counts[2].lost > 0, "{rules}: {counts:?}");
    }
}

#[test]
fn english_checkers_has_the_published_counts() {
    let counts = Tables::in_memory(Variant::english(), 4).unwrap().verify(&|_| {}).unwrap();
    let rows: Vec<_> = counts.iter().map(|own| (own.positions(), own.won, own.drawn, own.lost, own.longest)).collect();
    let published = [
        (6_972, 716, 2_370, 402, 13),
        (261_224, 100_250, 8_477, 87_305, 62),
        (7_092_774, 2_574_304, 1_717_922, 1_917_090, 109),
    ];
    assert_eq!(rows, published);
}

#[test]
fn the_international_tables_have_every_position() {
    let counts = Tables::in_memory(Variant::international(), 4).unwrap().verify(&|_| {}).unwrap();
    for (pieces, own) in (2..).zip(counts) {
        let mut positions = 0;
        each_position(Variant::international(), pieces, &mut |_| positions += 1);
        assert_eq!(own.positions(), positions);
    }
}

/// Plays the tables' line from some positions under some draw rules, and counts the wins that those cut short.
fn wins_cut_short(variant: Variant, rules: DrawRules) -> usize {
    let tables = Tables::in_memory(variant, 3).unwrap();
    let mut state = 1_u64;
    let mut cut_short = 0;
    let below = |count: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 32) as usize % count
    };
    for position in tables.positions(below).take(3000) {
        let value = tables.probe(&position).unwrap();
        let line = tables.line(position);
        assert_eq!(line.len() as u32, value.plies().unwrap_or(0));
        let mut game = Game::from_position(rules, position);
        line.iter().for_each(|&played| _ = game.ending().is_none().then(|| game.play_move(played)));
        let is_won = game.ending().is_some_and(|ending| !ending.is_draw());
        let in_game = tables.value_in_game(&position, Countdown::new(rules, &position), 0, &mut || {});
        assert_eq!(in_game, Some(if is_won { value } else { Value::Draw }), "{position}");
        cut_short += usize::from(in_game != Some(value));
    }
    cut_short
}

#[test]
fn a_win_counts_in_a_game_only_if_the_rules_let_it_be_played_out() {
    assert_eq!(wins_cut_short(Variant::english(), DrawRules::tournament(1000)), 0);
    assert!(wins_cut_short(Variant::english(), DrawRules::tournament(12)) > 100);
    assert!(wins_cut_short(Variant::english(), DrawRules::with_limits(1000, 2, 6)) > 100);
    assert!(wins_cut_short(Variant::international(), DrawRules::tournament(2)) > 100);
}

#[test]
fn a_damaged_file_is_named_and_made_again_and_the_others_stay() {
    let folder = tempfile::tempdir().unwrap();
    let english = Variant::english();
    let build = || {
        let library = Library::at(folder.path());
        let plan = library.plan(english, 3, || panic!("no other build is at work")).unwrap();
        let found = (plan.slice_counts(), plan.damaged.len());
        plan.build(&|_| {}).map(|()| found).unwrap()
    };
    assert!(matches!(Library::at(folder.path()).tables(english, 3), Err(TablesError::Missing(_, 3, _))));
    assert_eq!([build(), build()], [((16, 16), 0), ((0, 16), 0)]);

    let path = folder.path().join("english-0m2k-0m1k.table");
    let sound = std::fs::read(&path).unwrap();
    let flipped = |place: usize| [&sound[..place], &[sound[place] ^ 2], &sound[place + 1..]].concat();
    let another = std::fs::read(folder.path().join("english-0m1k-0m2k.table")).unwrap();
    for bytes in [flipped(0), flipped(10), flipped(20), flipped(5000), sound[..9000].into(), Vec::new(), another] {
        std::fs::write(&path, bytes).unwrap();
        let library = Library::at(folder.path());
        let errors = [
            library.tables(english, 3).err(),
            library.probe(&Position::from_fen(english, "B:WK1:BK18,K19").unwrap()).err(),
        ];
        assert!(errors.iter().all(|error| error.as_ref().unwrap().to_string().contains("english-0m2k-0m1k.table")));
        assert_eq!((library.available(english), build()), (2, ((2, 16), 1)));
        assert_eq!(std::fs::read(&path).unwrap(), sound);
    }
}

#[test]
fn where_no_folder_can_be_made_small_tables_are_solved_in_memory() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let library = Library::at(file.path().join("tables"));
    assert_eq!(library.available(Variant::english()), 4);
    assert_eq!(library.tables(Variant::english(), 3).unwrap().verify(&|_| {}).unwrap()[1].won, 100_250);
    assert!(matches!(library.tables(Variant::english(), 5), Err(TablesError::Missing(_, 5, _))));
}
