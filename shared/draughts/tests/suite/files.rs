//! Files of rules: what they mean, what is refused, and how rules are known again.

use blondie_draughts::family::FamilyName;
use blondie_draughts::{Color, DrawRules, Ending, Outcome, Position, Variant};

use crate::{perft, played, position, read, rows};

fn rules(text: &str) -> Variant {
    Variant::from_toml(&format!("name = 'mine'\n{text}"), "mine.toml").unwrap()
}

#[test]
fn the_published_counts_hold() {
    let most: u64 = std::env::var("BLONDIE_TEST_LEAVES").map_or(30_000_000, |most| most.parse().unwrap());
    let mut rows = rows(include_str!("../data/files-perft.tsv"));
    rows.retain(|row| row[3].parse::<u64>().unwrap() <= most);
    assert!(rows.len() >= 70, "{}", rows.len());
    for row in rows {
        let variant = row[0].parse().unwrap_or_else(|_| rules("base = 'international'\nboard.size = 6"));
        assert_eq!(perft(position(variant, row[1]), row[2], row[4]), row[3], "{row:?}");
    }
}

/// Genomes and tables know a shipped variant by its code alone, and any other by its content.
#[test]
fn the_shipped_rules_and_their_one_line_never_change() {
    let all = Vec::from_iter(Variant::shipped().map(|variant| format!("{variant} {}", variant.content()))).join("\n");
    assert_eq!(&blake3::hash(all.as_bytes()).to_hex()[..16], "e714529ddd820540", "{all}");
}

#[test]
fn rules_get_the_fastest_family_that_plays_them() {
    use FamilyName::*;
    let closed = [Stepping8, Flying10, Passing8, Flying8, MirroredStepping8, Straight10];
    assert_eq!(Variant::shipped().map(Variant::family)[..6], closed);
    let changes = ["board.rows = 2", "board.size = 6", "kings.fly = true", "captures.straight = true"];
    assert_eq!(changes.map(|change| rules(change).family()), [Stepping8, AnyStepping, AnyDiagonal, General]);
}

#[test]
fn a_printed_variant_is_read_as_itself() {
    let own = rules("board.start = 'B:WK5,30:B1-4'\ndraws.repetitions = 2\nboard.notation = 'algebraic'");
    let named = Variant::from_toml("name = \"Ann's {game} \\\\ é\"", "a.toml").unwrap();
    for variant in Variant::shipped().into_iter().chain([own, named]) {
        let again =
            [Variant::from_toml(&variant.to_toml(), "again.toml").unwrap(), variant.portable().parse().unwrap()];
        assert!(again.iter().all(|again| *again == variant && again.to_string() == variant.to_string()), "{variant:?}");
        let mut bytes = Vec::new();
        variant.write(&mut bytes);
        assert_eq!(Variant::take(&mut &bytes[..]), Some(variant));
        assert_eq!(Variant::take(&mut &bytes[..bytes.len() - 1]), None);
    }
}

#[test]
fn rules_are_known_by_their_content_and_not_by_their_name() {
    let give_away = rules("game.goal = 'give-away'");
    assert_eq!(give_away.portable(), "{ name = 'mine', game.goal = 'give-away' }");
    assert_eq!(give_away, "{ name = 'yours', game.goal = 'give-away' }".parse().unwrap());
    assert!(give_away != rules("") && give_away.key() != rules("board.rows = 2").key());
    assert_eq!(rules("board.rows = 2").told_from(give_away), "mine (board.rows = 2)");
    assert_eq!((rules("base = 'russian'"), rules("base = 'russian'").code()), (Variant::russian(), Some(2)));
    assert_eq!(rules("board.start = 'W:W25-32:B1-8'"), rules("board = { rows = 2, first = 'white' }"));
    let namesake = Variant::from_toml("name = 'russian'", "a.toml").unwrap();
    assert!(namesake == Variant::english() && namesake.to_string().starts_with("russian-"));
    assert!("Cargo.toml".parse::<Variant>().unwrap_err().to_string().starts_with("unknown variant"));
}

#[test]
fn the_rows_follow_the_board() {
    let men = |text| Position::start(rules(text)).piece_count() / 2;
    assert_eq!(["board.size = 6", "board.size = 10", "base = 'thai'\nboard.size = 8"].map(men), [6, 20, 8]);
    assert_eq!(["base = 'frysk'", "base = 'frysk'\nboard.size = 8"].map(men), [5, 12]);
}

#[test]
fn a_file_as_people_save_it_reads_as_a_clean_one() {
    let clean = rules("base = 'russian'\n[captures]\npriority = ['most', 'by-king']\n[game]\ngoal = 'give-away'");
    let saved = "\u{feff}# Mine\r\n\r\nNAME = “mine”\r\nBase = Russian\r\n[Captures]\r\npriority = [\"Most\", \"by_king\"]\r\n\
                 compulsory = True\r\n[GAME]\r\n  goal = Give-Away  # mine\r\n";
    assert_eq!(Variant::from_toml(saved, "mine.toml"), Ok(clean));
}

#[test]
fn a_wrong_file_is_refused_with_its_line() {
    for (text, expected) in [
        ("[kings]\nflying = true", "line 3: unknown key `kings.flying`; did you mean `kings.fly`?"),
        ("[game]\n\ngoal = 'win'", "line 4: `game.goal` must be last-move or give-away or first-king, not \"win\""),
        ("board.size = 12", "line 2: `board.size` is 12, and boards beyond 10x10 are not supported"),
        ("board.size = 7", "line 2: `board.size` must be 6, 8 or 10, not 7"),
        ("board.size = 6\nboard.rows = 3", "line 3: `board.rows` can be at most 2 on 6x6"),
        ("base = 'other.toml'", "line 2: `base` must be a variant that ships"),
        ("board.rows = 2\nboard.start = 'B:W32:B1'", "line 3: `board.start` contradicts `board.rows`"),
        (
            "board.first = 'white'\nboard.start = 'B:W32:B1'",
            "line 3: `board.start` has Black to move, which contradicts",
        ),
        ("board.start = 'B:W33:B1'", "line 2: `board.start` is not a position: square 33 is not on the board"),
        ("board.start = 'B:W1:B5'", "line 2: `board.start` is not a position: the man on square 1"),
        ("board.start = 'B:W:B5'", "line 2: `board.start` is illegal: White has no piece"),
        ("board.start = 'B:W32:B28'", "line 2: `board.start` is illegal: the game is over there"),
        ("game.goal = 'first-king'\nboard.start = 'B:WK20:B1'", "line 3: `board.start` is illegal: the game is over"),
        ("captures.priority = ['most', 'most']", "line 2: `captures.priority` has \"most\" twice"),
        ("draws.no_progress = [{ pieces = [5, 4], moves = 9 }]", "line 2: `draws.no_progress` has an entry that no"),
        ("draws.lone_king = [{ moves = 9 }]", "line 2: `draws.lone_king` must be a list of up to 8 tables"),
        ("draws.repetitions = 1", "line 2: `draws.repetitions` cannot be 1"),
        ("Kings.fly = true\nkings.FLY = true", "line 3: `kings.fly` is set twice"),
        ("My game", "line 2, \"My game\": "),
    ] {
        let error = Variant::from_toml(&format!("name = 'mine'\n{text}"), "mine.toml").unwrap_err().to_string();
        assert!(error.starts_with(&format!("mine.toml: {expected}")), "{error}");
    }
    assert!(Variant::from_toml("base = 'pool'", "a").unwrap_err().to_string().contains("the key `name` is missing"));
    assert!(Variant::from_toml(&"#".repeat(70_000), "a").unwrap_err().to_string().contains("at most 65536 bytes"));
}

#[test]
fn the_goal_decides_who_has_won() {
    let end = |goal: &str, fen, moves| {
        let game = played(DrawRules::threefold(9), position(rules(&format!("game.goal = '{goal}'")), fen), moves);
        (game.ending(), game.winner(), game.record().outcome)
    };
    assert_eq!(end("last-move", "B:W14:B9", "9x18"), (Some(Ending::NoPieces), Some(Color::Black), Outcome::Win));
    assert_eq!(end("give-away", "B:W14:B9", "9x18"), (Some(Ending::NoPieces), Some(Color::White), Outcome::Loss));
    assert_eq!(end("give-away", "B:W32:B28", ""), (Some(Ending::Blocked), Some(Color::Black), Outcome::Win));
    assert_eq!(end("first-king", "W:W5:B9", "5-1"), (Some(Ending::FirstKing), Some(Color::White), Outcome::Loss));
    assert_eq!(end("first-king", "W:WK5:B9", ""), (Some(Ending::FirstKing), Some(Color::White), Outcome::Loss));
}

#[test]
fn a_files_own_draws_come_before_those_of_the_match() {
    let ending = |text, moves| played(DrawRules::tournament(99), position(rules(text), "B:WK32:BK1"), moves).ending();
    assert_eq!(ending("", "1-5 32-28 5-1 28-32"), None);
    assert_eq!(ending("draws.repetitions = 2", "1-5 32-28 5-1 28-32"), Some(Ending::Repetition));
    assert_eq!(ending("draws.king_moves = 1", "1-5 32-28"), Some(Ending::KingMoves));
    assert_eq!(
        ending("draws.lone_king = [{ pieces = [1, 1], kings = 1, moves = 1 }]", "1-5 32-28"),
        Some(Ending::LoneKing)
    );
}

#[test]
fn pdn_names_each_variant_and_reads_the_standards_numbers() {
    let first = |text: &str| {
        read(text).remove(0).map(|game| (game.variant().to_string(), game.start.written_line(&game.moves)))
    };
    let game = |variant: &str, written: &str| Ok((variant.to_owned(), vec![written.to_owned()]));
    assert_eq!(first("[GameType \"24,W,8,8,N1,1\"] 1. 10-14 *"), game("spanish", "23-19"));
    assert_eq!(first("[GameType \"24\"] 1. 23-19 *"), game("spanish", "23-19"));
    assert_eq!(first("[GameType \"31\"] 1. 25-21 *"), game("thai", "8-12"));
    assert_eq!(first("[GameType \"23,W,8,8,A0,0\"] 1. c3-d4 *"), game("pool", "11-15"));
    assert_eq!(first("[GameType \"98\"] 1. 32-28 *"), game("antidraughts", "32-28"));
    assert_eq!(first("[GameType \"20\"][Variant \"Killer\"] 1. 32-28 *"), game("killer", "32-28"));
    assert!(first("[Rules \"{ kings.fly = 7 }\"] 1. 9-13 *").unwrap_err().to_string().contains("`kings.fly` must be"));
}
