//! The tournament search.

use std::sync::atomic::AtomicBool;

use blondie_draughts::{Color, Countdown, DrawRules, GameRecord, Opening, Outcome, Position, Square, Variant};
use blondie_engine::{Abilities, Choice, Engine, Kernel, MoveValue, Pairing, Random, WeightFile};

use crate::support::{engine, english, player, ties};

fn opening(variant: Variant, plies: usize, seed: u64) -> Opening {
    let mut random = Random::new(seed, 0, "test", 0);
    std::iter::repeat_with(|| Opening::choose(variant, plies, |legal| random.below(legal))).flatten().next().unwrap()
}

fn pairing(variant: Variant, [first, second]: [&str; 2], seed: u64) -> Pairing {
    let mut pairing = Pairing::new(variant, 1000, player(first, variant), player(second, variant), seed);
    pairing.scored = true;
    pairing.with_opening(opening(variant, 4, seed)).with_draw_rules(DrawRules::tournament(1000))
}

fn think(name: &str, rules: DrawRules, line: &[Position]) -> Choice {
    let variant = line[0].variant();
    let mut engine = engine();
    engine.new_game(rules);
    engine.think_aloud(&player(name, variant), line, &mut ties(1), &AtomicBool::new(false), &mut |_, _| {}).unwrap()
}

fn line(fen: &str, moves: &str) -> Vec<Position> {
    let mut line = vec![english(fen)];
    for written in moves.split_whitespace() {
        let position = line[line.len() - 1];
        line.push(position.after(position.read_move(written).unwrap()));
    }
    line
}

/// Stored games are played again with this search, so the digest may change only with the engine version.
#[test]
fn a_limit_of_nodes_gives_the_same_bits_everywhere_and_after_any_game() {
    let pairings = [
        pairing(Variant::english(), ["champion,nodes=600", "material,nodes=300"], 1),
        pairing(Variant::english(), ["champion,nodes=100", "champion,nodes=600"], 2),
        pairing(Variant::international(), ["material,nodes=200,hash=1", "champion,nodes=300,depth=3"], 3),
    ];
    for kernel in Kernel::available() {
        let mut engine = Engine::new(kernel);
        let records: Vec<GameRecord> = pairings.iter().map(|pairing| engine.play(pairing)).collect();
        assert!(pairings.iter().zip(&records).rev().all(|(pairing, record)| engine.play(pairing) == *record));
        let bytes: Vec<u8> =
            records.iter().flat_map(|record| [record.moves.clone(), record.score_bytes()]).flatten().collect();
        assert_eq!(&blake3::hash(&bytes).to_hex()[..16], "66a39d8ef9e9276b", "{kernel}");
    }
    assert!(Abilities::for_games(&pairings[..1]).names().any(|need| need == "search:tournament"));
}

#[test]
fn a_table_that_has_run_out_of_stamps_plays_as_a_new_one() {
    let game = pairing(Variant::english(), ["champion,nodes=60"; 2], 5);
    let mut engine = engine();
    let first = engine.play(&game);
    assert!((0..10_000 / first.plies * 2).all(|_| engine.play(&game) == first));
}

#[test]
fn without_its_guesses_it_finds_what_the_exact_search_does() {
    let unpruned = "material,nodes=1e9,depth=4,without=table+reductions+futility+probcut+endings";
    for variant in [Variant::english(), Variant::international()] {
        for seed in 0..60 {
            let position = opening(variant, 6 + seed as usize % 20, seed).position(variant);
            let exact = engine().analyse(&player("material,depth=4", variant), &position).unwrap();
            let choice = think(unpruned, DrawRules::tournament(1000), &[position]);
            assert_eq!(choice.search.unwrap().1, exact.moves[0].1, "{position}");
            assert!(exact.moves.contains(&(choice.played, exact.moves[0].1)), "{position}");
        }
    }
}

#[test]
fn it_knows_the_game_so_far_and_its_rules() {
    let name = "material,nodes=20000";
    let rules = DrawRules::tournament(1000);
    let value = |rules, line: &[Position]| think(name, rules, line).search.unwrap().1;
    // Black is a king behind, and takes the repetition that White has allowed.
    let repeated = line("B:WK31,K32:BK1", "1-5 31-26 5-1 26-31");
    assert_eq!(value(rules, &repeated), MoveValue::Value(0.0));
    assert_eq!(repeated[4].written(think(name, rules, &repeated).played), "1-5");
    assert_ne!(value(rules, &repeated[4..]), MoveValue::Value(0.0));

    let ahead = line("W:WK31,K32:BK1", "");
    assert_ne!(value(rules, &ahead), MoveValue::Value(0.0));
    assert_eq!(value(DrawRules::with_limits(1000, 2, 2), &ahead), MoveValue::Value(0.0));
    assert_eq!(value(DrawRules::tournament(2), &ahead), MoveValue::Value(0.0));
    // A win on the last allowed move is a win.
    assert_eq!(value(DrawRules::tournament(1), &line("B:WK10,K11:B2", "")), MoveValue::Loss(2));
    let quiet =
        |at: &Position| at.legal_moves().into_iter().map(|own| at.after(own)).rfind(|next| !next.must_capture());
    let lone_king = std::iter::successors(Position::from_fen(Variant::international(), "W:WK46,K47:BK15").ok(), quiet);
    // Six of the ten plies that two kings get against one are gone.
    let lone_king: Vec<_> = lone_king.take(7).collect();
    assert_eq!(think(name, rules, &lone_king[6..]).search.unwrap().1, MoveValue::Value(3.0));
    assert_eq!(think(name, rules, &lone_king).search.unwrap().1, MoveValue::Value(0.0));
}

#[test]
fn it_wins_endings_that_the_exact_search_draws() {
    for fen in ["B:WK28:BK1,K2", "B:WK5,K32:BK13,K15,K21", "B:WK1,K5:BK29,K30,K31"] {
        let outcome = |name| {
            let start = Opening::from_position(english(fen), &[]).unwrap();
            engine().play(&pairing(Variant::english(), [name; 2], 0).with_opening(start)).outcome
        };
        assert_eq!(["champion,nodes=30000", "champion,depth=4"].map(outcome), [Outcome::Win, Outcome::Draw], "{fen}");
    }
}

#[test]
fn it_keeps_to_its_limits() {
    let rules = DrawRules::tournament(1000);
    let start = [Position::start(Variant::english())];
    assert!((5000..5100).contains(&think("champion,nodes=5000", rules, &start).nodes));
    assert_eq!(think("champion,nodes=1", rules, &start).search.unwrap().0, 1);
    assert_eq!(think("champion,move-time=3600,depth=7", rules, &start).search.unwrap().0, 7);
    assert_eq!(think("champion,clock=3600,depth=9,threads=3", rules, &start).search.unwrap().0, 9);
    let mut engine = engine();
    let endless = player("champion,move-time=3600", Variant::english());
    let stop = AtomicBool::new(false);
    let mut stop_at_six = |choice: Choice, expected: &[_]| {
        assert!(expected[0] == choice.played && start[0].written_line(expected).len() == expected.len());
        stop.store(choice.search.unwrap().0 == 6, std::sync::atomic::Ordering::Relaxed);
    };
    assert_eq!(
        engine.think_aloud(&endless, &start, &mut ties(1), &stop, &mut stop_at_six).unwrap().search.unwrap().0,
        6
    );
}

#[test]
fn a_weight_file_keeps_its_limits() {
    let mut file = WeightFile::champion();
    file.search = file.search.within_nodes(1234).within_depth(30);
    assert_eq!(WeightFile::from_bytes(&file.to_bytes()).unwrap(), file);
}

#[test]
fn a_search_stops_inside_captures_that_branch_into_millions_of_positions() {
    let kings = "W:WK1,K3,K4,K6,K8,K9,K17,K18,K20,K25,K30,K34,K35,K42,K45,K48:BK5,K7,K11,K13,K15,K16,K21,K22,K24,K26,K28,K32,K38,K43,K47,K50";
    let line = [Position::from_fen(Variant::international(), kings).unwrap()];
    for name in
        ["champion,depth=1", "champion,depth=3", "material,captures=true", "champion,nodes=1", "master,move-time=9"]
    {
        let mut engine = engine();
        let choice =
            engine.think(&player(name, Variant::international()), &line, &mut ties(1), &AtomicBool::new(true), |_| {});
        assert!(line[0].legal_moves().contains(&choice.unwrap().played));
        assert!((1000..30_000).contains(&engine.evaluations()), "{name}: {}", engine.evaluations());
    }
}

/// Runs of self-play store its games too.
#[test]
fn the_selective_search_gives_the_same_bits_everywhere_and_needs_a_worker_that_has_it() {
    let names = ["champion,nodes=2000,selective=true", "material,nodes=2000,selective=true"];
    let pairings = [Variant::english(), Variant::international()].map(|variant| pairing(variant, names, 1));
    for kernel in Kernel::available() {
        let records = pairings.each_ref().map(|pairing| Engine::new(kernel).play(pairing));
        let bytes: Vec<u8> = records.iter().flat_map(GameRecord::score_bytes).collect();
        assert_eq!(&blake3::hash(&bytes).to_hex()[..16], "316e53f3c126592b", "{kernel}");
    }
    let needs_it = |name| {
        let side = player(name, Variant::english());
        let pairing = Pairing::new(Variant::english(), 100, side.clone(), side, 0);
        Abilities::for_games([&pairing]).names().any(|need| need == "search:selective")
    };
    assert_eq!(["master", "master:1", "champion,nodes=9"].map(needs_it), [true, false, false]);
}

/// Two kings walk about at random, and each move is asked of `master`, from some plies before a count runs out.
fn keeps_its_king_around_a_draw_by_counting(variant: Variant) {
    let rules = DrawRules::tournament(u32::MAX);
    let mut random = Random::new(1, 0, "test", 0);
    let empty = Position::without_pieces(variant);
    let with_king = |position: Position, (number, owner)| {
        position.with_piece(Square::from_number(variant.board, number).unwrap(), owner, true).unwrap()
    };
    let mut line =
        vec![[(2, Color::Black), (variant.board.squares - 2, Color::White)].into_iter().fold(empty, with_king)];
    let mut engine = engine();
    engine.new_game(rules);
    let master = player("master,nodes=300", variant);
    let mut asked_after_the_draw = 0;
    while asked_after_the_draw < 30 {
        let position = line[line.len() - 1];
        let is_safe = |next: &Position| !next.must_capture();
        let plies_left = Countdown::along(rules, &line).plies_left();
        if plies_left <= 4 {
            let choice = engine.think(&master, &line, &mut ties(1), &AtomicBool::new(false), |_| {}).unwrap();
            assert!(is_safe(&position.after(choice.played)), "{variant} {position}, {plies_left} plies left");
            asked_after_the_draw += u32::from(plies_left == 0);
        }
        let successors = |from: &Position| from.legal_moves().into_iter().map(|own| from.after(own)).collect();
        let mut next: Vec<Position> = successors(&position);
        next.retain(|own| is_safe(own) && successors(own).iter().any(is_safe));
        line.push(next[random.below(next.len())]);
    }
}

#[test]
fn it_plays_on_where_a_game_goes_on_after_a_draw_by_counting() {
    Variant::shipped()
        .into_iter()
        .filter(|&own| WeightFile::has_champion(own))
        .for_each(keeps_its_king_around_a_draw_by_counting);
}
