//! Short notation, Cyrillic letters, a lone `x` and code pages, in PDN and in typed moves.

use blondie_draughts::pdn::Document;
use blondie_draughts::{Move, MoveError, Position, Variant};
use encoding_rs::{UTF_8, WINDOWS_1251, WINDOWS_1252};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::read;

fn cyrillic(text: &str) -> String {
    let letters = "aceABCEHKxX".chars().zip("асеАВСЕНКхХ".chars());
    text.chars().map(|c| letters.clone().find(|(latin, _)| *latin == c).map_or(c, |(_, other)| other)).collect()
}

/// Spells the moves of some games, and checks that each is read back, typed and in a file.
fn check_spelling(variant: Variant, spell: impl Fn(&Position, Move) -> String) {
    for seed in 0..20 {
        let mut position = Position::start(variant);
        let mut moves = Vec::new();
        let [mut numbered, mut bare] = [String::new(), String::new()];
        while moves.len() < 100 && position.can_move() {
            let legal = position.legal_moves();
            let played = legal[(seed * 31 + moves.len() * (seed + 7)) % legal.len()];
            let written = spell(&position, played);
            assert_eq!(position.read_move(&written), Ok(played), "{written} in {position}");
            numbered += &if moves.len() % 2 == 0 { format!("{}. ", moves.len() / 2 + 1) } else { String::new() };
            numbered += &format!("{written}{}", if moves.len() % 7 == 6 { "\n" } else { " " });
            bare += &format!("{written} ");
            moves.push(played);
            position = position.after(played);
        }
        for (body, encoding) in [(&numbered, UTF_8), (&numbered, WINDOWS_1251), (&bare, UTF_8)] {
            let text = format!("[Variant \"{variant}\"]\n[White \"Петров\"]\n{body}1-0");
            let games =
                read(encoding.encode(&text).0).into_iter().map(|game| game.map(|game| (game.moves, game.notes)));
            assert_eq!(Vec::from_iter(games), [Ok((moves.clone(), Vec::new()))], "{text}");
        }
    }
}

/// A move without its first rank, unless another move starts on the same file and has the same end.
fn short(position: &Position, played: Move) -> String {
    let variant = position.variant();
    let ends = |legal: &Move| (legal.from().coordinates(variant.board).1, legal.to());
    let mut written = position.written_briefly(played);
    if position.legal_moves().iter().filter(|legal| ends(legal) == ends(&played)).count() == 1 {
        written.remove(1);
    }
    written.replace('-', "")
}

#[test]
fn lettered_squares_are_read_short_in_either_case_and_in_cyrillic() {
    for variant in [Variant::russian(), Variant::brazilian()] {
        check_spelling(variant, short);
        check_spelling(variant, |position, played| short(position, played).to_uppercase());
        check_spelling(variant, |position, played| cyrillic(&short(position, played)));
        check_spelling(variant, |position, played| cyrillic(&position.written(played).to_uppercase()));
    }
    let fen = "B:Wa1,c3,Ke3:Bb6,Kh8";
    assert_eq!(Position::from_fen(Variant::russian(), &cyrillic(&fen.to_uppercase())).unwrap().to_string(), fen);
    for (full, other) in [
        ("1. c3-d4 f6-e5 2. d4:f6", "1. cd4 f-e5 2. d : f6"),
        ("1. c3-d4 f6-e5 2. d4:f6", "1. сЗ-d4 fб-е5 2. d4:f"),
        ("1. a3-b4 h6-g5 2. b4-c5 d6:b4", "1. ab hg 2. bc d:b"),
        ("[FEN \"W:Wa1:Bb2,d4,f6,h8\"] 1. a1:g7 h8:f6", "[FEN \"W:Wa1:Bb2,d4,f6,h8\"] 1. a:c:e:g7 h:f"),
    ] {
        let [full, other] = [full, other].map(|text| read(format!("[GameType \"25\"] {text}"))[0].clone().unwrap());
        assert_eq!(full, other);
    }
    let position = Position::from_fen(Variant::russian(), "W:Wa1:Bb2,d4,f6,h8").unwrap();
    assert_eq!(
        ["a:c:e:g", "ag", "a1c3e5g7"].map(|typed| position.read_move(typed)).to_vec(),
        vec![position.read_move("x"); 3]
    );
    assert!(position.read_move("x").is_ok() && position.read_move("a:b:e:g").is_err());
}

#[test]
fn a_lone_sign_is_the_only_capture() {
    for variant in Variant::shipped() {
        for sign in ["x", "X", "х"] {
            check_spelling(variant, |position, played| {
                let is_only = position.must_capture() && position.legal_moves().len() == 1;
                if is_only { sign.into() } else { position.written_briefly(played) }
            });
        }
    }
    assert_eq!(read("1 11-15 22-18 2 x 25x18 3 9-13")[0].as_ref().unwrap().moves.len(), 5);
    let spaced = read("[FEN \"B:W14,23,32:B9\"] 1. 9 x 18 x\n27 x *");
    assert_eq!(spaced[0].as_ref().unwrap().final_fen(), "B:W23:B");
    assert_eq!(read("1. 11-15 Smith x Jones 23-19 *")[0].as_ref().unwrap().moves.len(), 2);
}

#[test]
fn a_short_move_that_fits_several_or_none_is_refused() {
    let position = Position::from_fen(Variant::russian(), "W:Wc3,Kc5:Bh8").unwrap();
    assert!(matches!(position.read_move("cd4"), Err(MoveError::Ambiguous(moves)) if moves.len() == 2));
    assert!(matches!(position.read_move("ab2"), Err(MoveError::Illegal(_))));
    for (text, cause) in [
        ("1. 11-15 22-18 2. x x", "ambiguous move, ply 4: x in"),
        ("1. c3-d4 f6-г5", "\"г5\" is not a move; its г is not one of the Latin letters"),
        ("1. 11-15 x", "illegal move, ply 2: x in"),
        ("[GameType \"25\"] [FEN \"W:Wc3,Kc5:Bh8\"] 1. cd4", "ambiguous move, ply 1: c-d4 in"),
    ] {
        let error = read(text)[0].clone().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn names_and_signs_are_read_in_their_code_page() {
    for (encoding, white, black, moves) in [
        (WINDOWS_1251, "Цирик З.", "Ким А.", "1. с3-d4 f6-е5"),
        (WINDOWS_1251, "Petrov", "Kim", "1. с3-d4 f6-е5"),
        (WINDOWS_1252, "Hélène", "Ann", "1. c3-d4 f6-e5"),
        (WINDOWS_1252, "Šedý", "Wâlden", "1. c3-d4 f6-e5"),
        (WINDOWS_1252, "Ann", "Bob", "1. c3–d4 f6–e5 2. d4×f6 g7×e5 ½-½"),
    ] {
        // The first name comes long after the start, and the text goes on for several stretches.
        let filler = "% A line of remarks.\n".repeat(20_000);
        let text = format!("{filler}[White \"{white}\"]\n[Black \"{black}\"]\n[GameType \"25\"]\n{moves}\n").repeat(2);
        let games = read(encoding.encode(&text).0);
        assert_eq!((games.len(), &games), (2, &read(&text)));
        assert_eq!(games[1].as_ref().unwrap().tags[0].1, white);
    }
}

#[test]
fn a_second_move_1_starts_the_next_game() {
    for (text, plies) in [
        ("1. 11-15 23-19\n1. 9-13 22-18\n2. 10-14\n1.9-14\n1. 10-15", &[2, 3, 1, 1][..]),
        ("1. 11-15 23-19 1. 9-13", &[2, 1]),
        ("1. 11-15 {a}\n1... 23-19 2. 8-11", &[3]),
        ("1. 11-15\n1. ... 23-19 (\n1. 9-13)", &[2]),
        ("[Event \"a\"]\n1. 11-15\n1. 23-19", &[2]),
    ] {
        assert_eq!(Vec::from_iter(read(text).into_iter().map(|game| game.unwrap().moves.len())), plies, "{text}");
    }
}

const WORDS: [&[u8]; 18] = [
    b"1.",
    b"2",
    b"x",
    b":",
    b"-",
    b"\n",
    b"*",
    b"1-0",
    b"9",
    b"cd4",
    b"ab",
    b"{\xcf\xe5\xf2\xf0\xee\xe2}",
    b"{\xb0\xd7\xb7\xbd}",
    b"{\xc3\xa9}",
    b"[A\n\"\xe9\"]",
    b"11-15 22-18",
    b"[FEN \"B:W14,23:B9,32\"]",
    b"[FEN \"B:W14,22:B9\"] 9x18",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_words_are_split_into_games_with_all_their_bytes(words in prop::collection::vec(prop::sample::select(&WORDS[..]), 0..12)) {
        for text in [words.join(&b' '), [&b"[FEN \"B:W14,22:B9\"]\n9x18 x\n"[..], &words.join(&b' ')].concat()] {
            let mut document = Document::new(&text[..], None);
            let mut bytes = Vec::new();
            for passage in document.by_ref().map(Result::unwrap) {
                prop_assert_eq!(passage.commentary().len(), 1 + passage.game.map_or(0, |game| game.moves.len()));
                bytes.extend(passage.bytes);
            }
            prop_assert_eq!([bytes, document.rest()].concat(), text);
        }
    }
}
