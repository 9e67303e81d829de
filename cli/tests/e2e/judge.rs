//! The one judge behind hints, `analyse` and `annotate`, and opponents that vary their play.

use std::collections::HashSet;

use blondie_draughts::pdn::PdnGame;
use blondie_draughts::{Outcome, Position, Variant};
use blondie_endgame::{Tables, Value};
use blondie_engine::Random;
use serde_json::json;

use crate::support::games::{read_games, with_built_in_networks};
use crate::support::http::{Pages, play_request};
use crate::support::site::{Site, finish};

/// Games of one random move, from positions of every result, in a site that has no tables.
fn marks_exactly_the_moves_that_change_the_result(variant: Variant, pieces: u32) {
    let tables = Tables::in_memory(variant, pieces).unwrap();
    let mut random = Random::new(1, 0, "test", 0);
    let positions = tables.positions(|bound| random.below(bound));
    // On 10x10 the rules draw some longer wins.
    let is_short = |value: Value| variant.board.side == 8 || value.plies().is_none_or(|plies| plies < 9);
    let judged = |(number, position): (usize, Position)| {
        let moves = tables
            .moves(&position)
            .filter(|moves| moves.len() > 1 && moves.iter().all(|(_, value)| is_short(*value)))?;
        let (played, value) = moves[number % moves.len()];
        Some((PdnGame::new(position, vec![played], None).with_tag("Event", number), value.sign() < moves[0].1.sign()))
    };
    let games: Vec<_> = positions.enumerate().filter_map(judged).take(200).collect();
    let site = Site::sqlite();
    site.write("endings.pdn", games.iter().map(|(game, _)| format!("{game}\n")).collect::<String>());
    // Many threads want the tables while one solves them.
    let mut annotate = site.command("annotate endings.pdn -o out.pdn --player master,nodes=500 --json");
    let reviews = finish(annotate.env("RAYON_NUM_THREADS", "16"), b"").json();
    for (place, (game, is_mistake)) in games.iter().enumerate() {
        assert_eq!(reviews[place]["faults"][0].is_object(), *is_mistake, "{game}");
    }
    assert!(games.iter().filter(|(_, is_mistake)| *is_mistake).count() > 5);
}

#[test]
fn with_few_pieces_and_no_set_up_only_a_change_of_the_result_is_a_mistake() {
    marks_exactly_the_moves_that_change_the_result(Variant::english(), 4);
    marks_exactly_the_moves_that_change_the_result(Variant::international(), 3);
}

#[test]
fn hints_win_a_won_ending_and_all_say_the_same_of_it() {
    let site = Site::sqlite();
    let fen = "B:WK1,K5:BK18,K19";
    let won = "B:WK1:BK18,K19";
    let Some(Value::Win(plies)) =
        Tables::in_memory(Variant::english(), 3).unwrap().probe(&Position::from_fen(Variant::english(), won).unwrap())
    else {
        panic!("two kings beat one");
    };
    let facts = site.json(&format!("analyse --fen {won}"));
    assert_eq!(
        (&facts["moves"][0]["win_in"], facts["line"].as_array().unwrap().len()),
        (&json!(plies), plies as usize)
    );
    let said = site.type_in(&format!("play --fen {won}"), "hint\n").succeeds();
    assert!(said.contains(&format!("wins in {plies}.")), "{said}");
    let drawn = &site.json(&format!("analyse --fen {fen}"))["moves"][0];
    assert_eq!(
        (&drawn["verdict"], &drawn["expected_score"], &drawn["score"]),
        (&json!("draw"), &json!(0.5), &json!(0.0))
    );
    assert!(site.type_in(&format!("play --fen {fen}"), "draw\n").succeeds().contains("drawn"));
    assert!(site.json(&format!("analyse champion,nodes=100 --fen {won}"))["moves"][0]["win_in"].is_null());
}

#[test]
fn an_opponent_varies_its_play_by_the_seed_that_the_game_records() {
    let site = Site::sqlite();
    for opponent in ["level:club", "level:strong"] {
        let opening = |seed: &str| {
            let said = site
                .type_in(&format!("play {opponent} --second {seed} --pdn games.pdn"), "22-18\n24-19\n23-19\n")
                .succeeds();
            said.lines().filter(|line| line.contains(" plays ")).collect::<String>()
        };
        let openings: HashSet<_> = (0..12).map(|seed| opening(&format!("--seed {seed}"))).collect();
        assert!(openings.len() > 1, "{opponent}");
        let unseeded = opening("");
        let games = site.read("games.pdn");
        let seed = games.rsplit_once("[Seed \"").unwrap().1.split_once('"').unwrap().0;
        assert_eq!(opening(&format!("--seed {seed}")), unseeded);
    }
}

/// Start positions in which the side that opens is a man up.
fn a_man_up(variant: Variant) -> Vec<String> {
    let start = Position::start(variant);
    start.pieces(!variant.first).map(|man| start.without_piece(man).to_string()).collect()
}

#[test]
fn the_expected_score_of_a_man_more_is_what_games_from_there_give() {
    let site = Site::sqlite();
    for variant in with_built_in_networks() {
        let fens = a_man_up(variant);
        let expected = |fen: &String| {
            let facts = site.json(&format!("analyse master,nodes=5000 --variant {variant} --fen {fen}"));
            facts["moves"][0]["expected_score"].as_f64().unwrap()
        };
        let expected = fens.iter().map(expected).sum::<f64>() / fens.len() as f64;
        site.write("men.fen", fens.join("\n"));
        let players = "master,nodes=2000 master,nodes=2500";
        site.run(&format!("match {players} --variant {variant} --openings men.fen --pdn {variant}.pdn")).succeeds();
        let games = site.read(&format!("{variant}.pdn"));
        let outcomes: Vec<Outcome> = read_games(&games).iter().map(|game| game.outcome.unwrap()).collect();
        let scored = outcomes.iter().map(|own| f64::from(own.sign() + 1) / 2.0).sum::<f64>() / outcomes.len() as f64;
        assert!((expected - scored).abs() < 0.08, "{variant}: {expected} is expected, and games give {scored}");
    }
}

#[test]
fn the_greater_of_two_winning_leads_scores_more() {
    let facts = Site::sqlite().json("analyse --fen B:W26,27,29,30,31,32:B1,2,3,4,5,6,7,8,9,10,11,12");
    let moves = facts["moves"].as_array().unwrap().iter().filter(|own| own["win_in"].is_null());
    let values: HashSet<String> = moves.map(|own| own["value"].as_f64().unwrap().to_string()).collect();
    assert!(values.len() > 1, "{facts}");
}

#[test]
fn the_bonus_that_steers_through_an_ending_is_in_no_score() {
    let site = Site::sqlite();
    for (fen, lead) in
        [("B:WK1:BK18,K19", 1.5), ("W:WK1:BK18,K19", -1.5), ("B:WK1:BK18,27", 1.5), ("B:WK1:BK18,K19,K20", 3.0)]
    {
        assert_eq!(site.json(&format!("analyse material,nodes=300 --fen {fen}"))["score"], lead, "{fen}");
    }
}

#[test]
fn analyse_says_what_its_scores_are_and_for_whom() {
    let site = Site::sqlite();
    for (line, heading) in [
        ("master,nodes=100", "expected score (0 to 1) for Black"),
        ("champion,depth=1 --variant russian", "network's value (-1 to 1) for White"),
        ("material,nodes=100", "lead in men for Black"),
        ("policy", "chance of the move for Black"),
    ] {
        let said = site.run(&format!("analyse {line}")).succeeds();
        assert!(said.contains(heading), "{said}");
    }
}

#[test]
fn a_frisian_position_is_shown_with_its_counts_of_king_moves() {
    let site = Site::sqlite();
    let fen = "W:WK42,45:BK1,10:+0+342";
    assert_eq!(site.json(&format!("analyse material --variant frisian --fen {fen}"))["fen"], fen);
    site.write("games.pdn", format!("[FEN \"{fen}\"] *\n[GameType \"40\"] [FEN \"W:WK42,45:BK1,10\"] 1. 42-47 *\n"));
    assert_eq!(site.run("pdn check games.pdn").succeeds(), format!("1\tok\t{fen}\n2\tok\tB:W45,K47:BK1,10\n"));
}

#[test]
fn a_search_tells_its_depth() {
    let site = Site::sqlite();
    assert_eq!(site.json("analyse material,depth=3")["depth"], 3);
    for player in ["master", "master,nodes=1", "champion,move-time=0.00001", "champion,depth=1"] {
        for position in ["--fen B:W14,23:B9", "--fen B:WK1:BK18,K19", "--variant frisian --fen W:WK46:BK4"] {
            let facts = site.json(&format!("analyse {player} {position}"));
            assert!(facts["depth"].as_u64() >= Some(1), "{player}: {facts}");
        }
    }
}

#[test]
fn solved_tables_are_saved_once_by_several_processes_and_a_folder_that_takes_none_does_no_harm() {
    let site = Site::sqlite();
    let analyse = "analyse --fen B:WK1:BK18,K19";
    for mut process in [analyse; 4].map(|line| site.spawn(line)) {
        assert!(process.wait().success() && process.log().contains("wins in 21"), "{}", process.log());
    }
    assert_eq!(site.json("tables verify")[1]["positions"], 261_224);
    let path = site.path("tables/english-0m2k-0m1k.table");
    let written = || path.metadata().unwrap().modified().unwrap();
    let first_written = written();
    assert!(site.run(analyse).succeeds().contains("wins in 21") && written() == first_written);

    let sound = std::fs::read(&path).unwrap();
    std::fs::write(&path, &sound[..100]).unwrap();
    assert!(site.run(analyse).succeeds().contains("wins in 21") && std::fs::read(&path).unwrap() == sound);

    let mut elsewhere = site.command(analyse);
    assert!(finish(elsewhere.env("BLONDIE_TABLES", path.join("tables")), b"").succeeds().contains("wins in 21"));
}

/// Keeps every solver in the site from finishing, for as long as it lives.
fn hold_up_solving(site: &Site) -> std::fs::File {
    std::fs::create_dir(site.path("tables")).unwrap();
    let lock = std::fs::File::create(site.path("tables/save.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

/// An ending of 10x10 whose win a search sees without tables.
const SHORT_WIN: &str = "W:W26,29,K14:B30,35";

#[test]
fn a_hint_in_the_terminal_is_searched_and_does_not_wait_for_the_tables() {
    let site = Site::sqlite();
    let _lock = hold_up_solving(&site);
    let said = site.type_in(&format!("play --variant international --seconds 4 --fen {SHORT_WIN}"), "hint\n");
    assert!(said.out.contains("wins in"), "{said:?}");
}

#[test]
fn solving_takes_no_time_from_a_hint_and_holds_up_no_other_page() {
    let site = Site::sqlite();
    let lock = hold_up_solving(&site);
    let pages = Pages::start(&site);
    let lines = |fen: &str| {
        let line = json!({ "variant": "english", "fen": fen, "moves": [], "nodes": 30_000 });
        pages.post("best-lines", line)["lines"][0].clone()
    };
    std::thread::scope(|scope| {
        let waiting = [(); 8].map(|()| scope.spawn(|| lines("B:WK1:BK18,K19")));
        let hint = json!({ "wish": "hint", "variant": "international", "fen": SHORT_WIN, "player": "master" });
        let extra = &pages.json("/api/play", &play_request(hint))["extra"];
        assert!(extra["outlook"].as_str().unwrap().starts_with("wins in"), "{extra}");
        assert!(lines("")["depth"].as_u64() > Some(3));
        assert!(waiting.iter().all(|request| !request.is_finished()));
        drop(lock);
        waiting.into_iter().for_each(|request| assert_eq!(request.join().unwrap()["win_in"], 21));
    });
}

#[test]
fn a_hash_table_that_does_not_fit_is_an_error_in_every_command() {
    let site = Site::sqlite();
    site.write("game.pdn", "1. 11-15 *");
    site.run("tables build 3").succeeds();
    for (line, megabytes) in [
        ("analyse master,hash=16384", 16_384),
        ("play master,hash=16384 --second", 16_384),
        ("hub master,hash=16384", 16_384),
        ("annotate game.pdn -o out.pdn --player master,hash=3000", 12_000),
        ("match master,hash=3000 master:1,hash=3000 --threads 2", 12_000),
        ("tables accuracy master,hash=3000 --pieces 3 --positions 9 --threads 2", 12_000),
    ] {
        let mut limited = site.limited("-v 8000000", line);
        let ending = finish(limited.env("RAYON_NUM_THREADS", "4"), b"").fails(2, "not enough free memory for");
        // On a small machine, one table is too much already.
        assert!([megabytes, 3000].iter().any(|own| ending.err.contains(&format!(" {own} MB"))), "{ending:?}");
    }
}
