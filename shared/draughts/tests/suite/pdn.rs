//! PDN as people write it, and as Blondie does.

use blondie_draughts::pdn::{PdnGame, Reader};
use blondie_draughts::{Outcome, Position, Variant};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::read;

#[track_caller]
fn only(text: &str) -> PdnGame {
    let mut games = read(text);
    assert_eq!(games.len(), 1, "{text:?}: {games:?}");
    games.remove(0).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

const MOVES: &str = "1. 11-15 22-18 2. 15x22 25x18 3. 10-15 18x11 4. 8x15 29-25 5. 9-14 23-18 6. 14x23 26x19x10 1-0";

#[test]
fn spellings_of_one_game_agree() {
    let clean = format!("[Event \"A game\"]\n[Result \"1-0\"]\n\n{MOVES}\n");
    let expected = only(&clean);
    assert_eq!(expected.final_fen(), "B:W10,21,24,25,27,28,30,31,32:B1,2,3,4,5,6,7,12");
    for text in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        format!("My games of 2024\n=====\n\n{clean}\nThat was all, 1 game.\n"),
        format!("```pdn\n{clean}```\n"),
        clean.to_uppercase(),
        clean.to_lowercase().replace(". ", "."),
        clean.replace("\"A game\"", "“A \"fine\" game”"),
        clean.replace("x19x10", "x10"),
        clean.replace("x19x10", "x19 7. 19x10"),
        clean.replace('x', "-"),
        clean.replace("11-15", "11x15").replace("9-14", "09 - 14").replace("8x15", "8:\n15"),
        clean.replace('-', "–").replace('x', "×"),
        clean
            .replace("2. ", "{a (remark}\n% more\n2. (2. 9-13 {if} (2. 9-14) 18x11) $3 ")
            .replace("22-18", "22-18!? [%clk 0:10]"),
        clean.replace("25x18", "2... 25x18*").replace("3.", "3"),
        clean.replace('\n', "\\r\n"),
        clean.replace('\n', "\\r\\n"),
        format!("[Empty]\n[ empty ]\n{clean}\n[Empty \"\"]\n"),
        clean.replace('[', "[\n"),
        clean.replace(" \"", "\r\n\r\n\"").replace(']', "\n]").replace("A game", "A\ngame"),
        clean.replace(" 1-0\n", " -"),
        clean.replace(" 1-0\n", " 7. – 1-0"),
        clean.replace(" 1-0\n", "\n-- 2-0"),
        clean.replace("26x19x10 1-0", "26 - 19 - 10 - *"),
        clean.replace(" 1-0\n", " 2-0"),
        clean.replace(" 1-0\n", " *"),
        clean.replace(" 1-0\n", " White resigns"),
        "1. f6-e5 c3-d4 2. e5xc3 b2xd4 3. d6-e5 d4xf6 4. g7xe5 a1-b2 5. b6-c5 e3-d4 6. c5xe3 d2xf4xd6 1-0".into(),
        "1. c3d4 f6e5 2. d4:f6 g7:e5 3. e3-d4 e5xc3 4. b2xd4 h8-g7 5. g3-f4 d6-e5 6. f4xd6 e7xc5 c5xe3 1-0".into(),
    ] {
        let game = only(&text);
        assert_eq!((&game.moves, game.outcome), (&expected.moves, Some(Outcome::Win)), "{text:?}");
    }
    assert_eq!(read(b"[White \"Andr\xe9\"] 1. 11-15 *")[0].as_ref().unwrap().tags[0].1, "André");
}

#[test]
fn the_variant_is_worked_out_and_a_guess_is_noted() {
    for (text, variant, is_noted) in [
        ("1. 32-28 19-23", Variant::international(), false),
        ("[FEN \"W:W31-50:B1-20\"]", Variant::international(), false),
        ("[GameType \"99\"] [FEN \"W:W22:B1:H0:F1\"] 1. 22-17", Variant::international(), false),
        ("[FEN \"W:W28:B1\"] 1. 28-22", Variant::international(), false),
        ("[FEN \"W:W28:B1\"] 1. 28-24", Variant::english(), false),
        ("[FEN \"W:W26:B1\"] 1. 26-21 *", Variant::international(), false),
        ("[FEN \"W:W27:B1\"] *", Variant::english(), true),
        ("[FEN \"W:W22:B1\"] 1. 22-17", Variant::english(), true),
        ("[GameType \"21\"] [FEN \"W:W3:B9\"]", Variant::english(), true),
        ("[GameType \"21\"] [FEN \"?:W22:B1\"] 1-5", Variant::english(), false),
    ] {
        let game = only(text);
        assert_eq!((game.variant(), !game.notes.is_empty()), (variant, is_noted), "{text}");
    }
    let mut told = Reader::new(&b"[FEN \"W:W22:B1\"] 1. 22-17"[..]).with_variant(Some(Variant::international()));
    assert_eq!(
        told.next().unwrap().map(|game| (game.variant(), game.notes)),
        Ok((Variant::international(), Vec::new()))
    );
    assert_eq!(only("1. 11-15 /FEN \"W:W22:B1\"/ 22-18 1-5").final_fen(), "W:W18:B5");
}

#[test]
fn an_algebraic_set_up_is_drawn_the_same_way_up_as_its_moves() {
    for text in ["[FEN \"W:Wc3,a1:Bb6,Kh8\"] 1. c3-d4 b6-a5", "[FEN \"W:Wf6,h8:Bg3,Ka1\"] 1. f6-e5 g3-h4"] {
        assert_eq!(only(text).final_fen(), "W:W18,29:BK4,13", "{text}");
    }
}

#[test]
fn a_bad_game_names_its_line_and_cause_and_the_next_is_read() {
    for (bad, cause) in [
        ("1. 11-15\n24-21".into(), "line 3: illegal move, ply 2: 24-21 in W:"),
        (
            "[FEN \"W:WK4:B13,20,32,37\"]\n1. 4x15".into(),
            "line 3: ambiguous move, ply 1: 4x15 in W:WK4:B13,20,32,37; it could be 4x27x38x15 or 4x31x42x15",
        ),
        ("[GameType \"30\"]\n1. c3-d4".into(), "line 2: unsupported variant: Turkish"),
        ("[Variant \"Dameo\"]\n1. 32-28".into(), "line 2: unsupported variant: \"Dameo\""),
        ("[GameType \"99\"] [Variant \"Dameo\"] *".into(), "line 2: unsupported variant: \"Dameo\""),
        ("[GameType \"99,W,8,8,A0,0\"] *".into(), "line 2: unsupported variant: GameType"),
        ("1. 11-15 -\n2. 9-13".into(), "line 2: a move is missing"),
        ("[\nSite \"a\"]\n1. 11-17".into(), "line 4: illegal move"),
        ("[Site \"a\"\n1. 11-15 {[%clk 1]}".into(), "line 2: a tag is not closed"),
        ("[Site \"a\n[Round \"1\"] 1. 11-15".into(), "line 2: a tag is not closed"),
        ("[FEN \"W:W31,55:B4\"]".into(), "line 2: bad FEN: square 55"),
        ("1. 11-15 {open\n24-20".into(), "line 2: a comment is not closed"),
        ("1. 11-15 (9-13".into(), "line 2: a variation is not closed"),
        ("1. 11-15 { a { b } }".into(), "line 2: a } closes no comment"),
        ("1. l1-15".into(), "line 2: \"l1\" is not a move"),
        ("1. 11 15".into(), "line 2: 11 is neither a move"),
        ("1. 11-".into(), "line 2: the move that starts 11 is cut short"),
        ("1. 11 --15".into(), "line 2: the move that starts 11 is cut short"),
        (format!("1. {}x", "-".repeat(1_000_000)), "line 2: a move is missing"),
        ("(".repeat(100_000), "line 2: variations are nested over 256 deep"),
        (format!("1. {}", "9".repeat(100_000)), "line 2: a number has over five digits"),
        (format!("1. {}", "a".repeat(100_000)), "line 2: a word is over 256 bytes"),
        (format!("[Site \"{}\"]\n1. 11-15", "a".repeat(100_000)), "line 2: a tag is not closed, or is over"),
        (format!("{{{}}}", "a".repeat(2 << 20)), "line 2: a line is over"),
        ("11-15\n".repeat(30_000), "line 20002: a game has over 20000 plies"),
    ] {
        let games = read(format!("[Event \"Bad\"]\n{bad}\n\n[Event \"Good\"]\n{MOVES}"));
        let [Err(error), Ok(good)] = &games[..] else { panic!("{cause}: {games:?}") };
        assert!(error.to_string().starts_with(cause) && good.moves.len() == 12, "{error}");
    }
    let endless = Reader::new(std::io::BufReader::new(std::io::repeat(b'a')));
    assert!(matches!(&endless.collect::<Vec<_>>()[..], [Err(error)] if error.to_string().contains("cannot read on")));
}

#[test]
fn a_tag_that_is_renamed_for_the_standard_takes_no_others_place() {
    let written = only("[Site \"]\"]\n[Siteå \"b\"]\n[Resuålt \"1-0\"]\n1. 11-15 *").to_string();
    assert_eq!(written, "[Site \"]\"]\n[Result \"*\"]\n[GameType \"21\"]\n\n1. 11-15 *\n");
}

fn random_game(variant: Variant, picks: &[u16], skipped: usize) -> PdnGame {
    let mut line = vec![Position::start(variant)];
    let mut moves = Vec::new();
    for pick in picks {
        let legal = line[moves.len()].legal_moves();
        let Some(&played) = legal.get(usize::from(*pick) % legal.len().max(1)) else { break };
        line.push(line[moves.len()].after(played));
        moves.push(played);
    }
    let skipped = skipped.min(moves.len());
    PdnGame::new(line[skipped], moves.split_off(skipped), Outcome::from_sign(picks.len() as i64 % 4 - 1))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_is_written_is_read_back(
        picks in prop::collection::vec(any::<u16>(), 0..250),
        skipped in prop_oneof![Just(0), 0..80usize],
        name in r#"[a-zé "\\\[\]{}()%;*1-]{0,20}"#,
    ) {
        let games = [random_game(Variant::english(), &picks, skipped), random_game(Variant::international(), &picks, skipped)].map(|game| game.with_tag("Event", &name));
        let text = format!("{}\n{}", games[0], games[1]);
        prop_assert!(text.lines().all(|line| line.len() < 80 || line.starts_with('[')));
        let again = read(&text);
        prop_assert_eq!(again.len(), 2);
        for (game, again) in games.iter().zip(again) {
            let again = again.unwrap();
            prop_assert_eq!((&again.moves, again.outcome, again.final_fen(), &again.tags[0].1), (&game.moves, game.outcome, game.final_fen(), &name));
            prop_assert_eq!((again.to_string(), again.notes), (game.to_string(), Vec::new()));
        }
    }

    #[test]
    fn damaged_text_gives_errors_or_games_that_can_be_written(edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..8)) {
        let mut text = format!("[FEN \"B:W21-32:B1-12.\"]\n{{é}} (1. 9-13) {MOVES}\n1. c3-d4 ½-½").into_bytes();
        for (place, byte) in edits {
            *place.get_mut(&mut text) = byte;
        }
        for game in read(&text).into_iter().flatten() {
            prop_assert_eq!(only(&game.to_string()).final_fen(), game.final_fen());
        }
    }
}
