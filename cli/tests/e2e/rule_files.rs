//! A game from a user's file: its rules travel with all that is stored, and one command trains a player of it.

use serde_json::{Value, json};

use crate::support::games::read_games;
use crate::support::http::{Pages, ask};
use crate::support::site::Site;

const SMALL: &str = "name = 'mine'\nbase = 'russian'\n[board]\nsize = 6\n";
const GIVE_AWAY: &str = "[game]\ngoal = 'give-away'\n";
const SHORT: &str = "self-play --set play.games=16 --set rating.every=0 --workers 1";

#[test]
fn a_printed_variant_plays_the_games_of_its_name_under_any_other_name() {
    let site = Site::sqlite();
    assert!(site.run("variants").succeeds().contains("killer         10x10  White  to be trained"));
    site.write("copy.toml", site.run("variants italian").succeeds().replace("\"italian\"", "\"copy\""));
    for (run, variant) in [("named", "italian"), ("copied", "copy.toml")] {
        site.run(&format!("evolve {SHORT} --name {run} --set variant={variant} --generations 2")).succeeds();
    }
    assert_eq!(site.digests("named"), site.digests("copied"));
    assert_eq!(site.json("match master,nodes=50 run:copied --variant copy.toml --games 2")["games"], 2);
}

#[test]
fn a_run_its_files_and_its_games_keep_their_rules_when_the_file_changes_or_goes() {
    let site = Site::sqlite();
    site.write("mine.toml", format!("{SMALL}{GIVE_AWAY}"));
    site.run(&format!("evolve {SHORT} --name whole --set variant=mine.toml --generations 4")).succeeds();
    site.run(&format!("evolve {SHORT} --name half --set variant=mine.toml --generations 2")).succeeds();
    site.run("tables build 2 --variant mine.toml").succeeds();

    site.write("mine.toml", SMALL);
    site.run(&format!("evolve {SHORT} --name half --set variant=mine.toml")).fails(2, "give-away");
    site.run("match run:half random --variant mine.toml").fails(2, r#"mine (game.goal = "give-away") draughts"#);
    site.run("tables probe --variant mine.toml --fen W:Wa1:Bf6")
        .fails(1, "`blondie tables build 2 --variant mine.toml`");

    std::fs::remove_file(site.path("mine.toml")).unwrap();
    site.run("run export half -o half.blondie").succeeds();
    site.run("export half -o half.safetensors").succeeds();
    let other = Site::postgres();
    other.run(&format!("run import {}", site.path("half.blondie").display())).succeeds();
    other.run("evolve --name half --generations 4 --workers 2").succeeds();
    assert_eq!(other.digests("half"), site.digests("whole"));
    assert_eq!(other.rows("SELECT variant FROM run_summary"), [json!({ "variant": "mine" })]);

    let games = site.run("match file:half.safetensors material,nodes=9,tables=3 --games 6 --pdn -").succeeds();
    for game in read_games(&games) {
        assert_eq!(
            (game.variant().to_string(), &game.variant().values()["game.goal"]),
            ("mine".into(), &json!("give-away"))
        );
    }
}

#[test]
fn rules_are_told_apart_by_their_content_over_hub_and_at_the_start_of_a_run() {
    let site = Site::sqlite();
    site.write("mine.toml", SMALL);
    site.write("namesake.toml", format!("{SMALL}{GIVE_AWAY}"));
    site.write("twin.toml", SMALL.replace("mine", "twin"));
    let against = |file: &str| {
        let engine = format!("hub:{} hub material --variant {file},depth=1", crate::support::site::BLONDIE);
        site.run(&format!("match '{engine}' random --variant mine.toml --games 2"))
    };
    against("twin.toml").succeeds();
    against("namesake.toml").fails(2, "it plays on another board");

    site.run("evolve mine.toml").fails(2, "mine.toml is a file of rules");
    site.run(&format!("evolve {SHORT} --name first --set variant=mine.toml --generations 1")).succeeds();
    site.run(&format!("evolve {SHORT} --from run:first --set variant=namesake.toml --generations 1"))
        .fails(2, "`variant`");
}

#[test]
fn neither_a_page_nor_a_game_has_a_file_read() {
    let site = Site::sqlite();
    site.write("mine.toml", SMALL);
    let pages = Pages::start(&site);
    let (status, answer) = ask(pages.port, "/api/variant", "", &json!({ "variant": "mine.toml" }).to_string());
    assert!(status == 400 && answer.contains("unknown variant"), "{answer}");
    site.write("game.pdn", "[Variant \"mine.toml\"] 1. a1-b2 *");
    assert!(!site.run("pdn check game.pdn").out.contains("\tok"));
    site.write("wrong.toml", format!("{SMALL}colour = 'red'"));
    site.run("perft 1 --variant wrong.toml").fails(2, "wrong.toml: line 5: unknown key `board.colour`");
    site.run("evolve --set variant=wrong.toml").fails(2, "wrong.toml: line 5: unknown key `board.colour`");
}

#[test]
fn one_command_trains_a_player_that_then_judges_in_the_masters_place() {
    let site = Site::sqlite();
    site.write("mine.toml", format!("{SMALL}{GIVE_AWAY}"));
    let command = "evolve self-play --name mine --set variant=mine.toml";
    site.run("play master --variant mine.toml").fails(2, &format!("`blondie {command}`"));
    let untrained = site.run("analyse --variant mine.toml");
    assert!(untrained.err.contains("`material` stands in") && untrained.succeeds().contains("lead in men"));

    site.run(&format!("{command} --set learn.generations=30")).succeeds();
    let facts = site.json("match run:mine,nodes=50 material,nodes=50 --games 200");
    assert!(facts["score"].as_f64().unwrap() > 0.55, "{facts}");
    site.run("match level:5 random --variant mine.toml").fails(2, "so write run:mine");
    assert!(site.run("analyse --variant mine.toml").err.contains("run:mine judges"));
    let judged = site.json("analyse --variant mine.toml");
    assert!(judged["moves"][0]["verdict"].is_string() && judged["moves"] == site.json("analyse run:mine")["moves"]);
    assert!(
        site.type_in("play heuristic --variant mine.toml", "hint\n").succeeds().contains("By run:mine, your outlook")
    );
    site.run("match random random --variant mine.toml --games 4 --pdn games.pdn").succeeds();
    let review = site.json("annotate games.pdn -o out.pdn");
    assert!(
        review == site.json("annotate games.pdn -o out.pdn --player run:mine") && site.read("out.pdn").contains("??")
    );
    for (game, review) in read_games(&site.read("games.pdn")).iter().zip(review.as_array().unwrap()) {
        let for_white = f64::from(1 + game.outcome.unwrap().sign()) / 2.0;
        assert_eq!(review["scores"].as_array().unwrap().last().unwrap(), for_white, "{game}");
    }
}

#[test]
fn a_game_that_ends_at_once_hangs_nothing() {
    let site = Site::sqlite();
    site.write("short.toml", "name = 'short'\nboard.start = 'B:W14:B9'");
    site.run(&format!("evolve {SHORT} --name short --set variant=short.toml --generations 2")).succeeds();
    assert_eq!(site.json("match material run:short --games 10")["first_mover_score"], 1.0);
    Pages::start(&site).get("heat?run=short&generation=2");
}

#[test]
fn a_match_and_a_study_say_what_the_game_is_like() {
    let site = Site::sqlite();
    let facts = site.json("match champion,depth=2 champion,depth=2 --variant russian --games 40 --pdn games.pdn");
    let games = read_games(&site.read("games.pdn"));
    assert_eq!(std::collections::HashSet::<_>::from_iter(games.iter().map(|game| &game.moves)).len(), 40);
    let mean = |of: fn(i8, usize) -> f64| {
        games.iter().map(|game| of(game.outcome.unwrap().sign(), game.moves.len())).sum::<f64>() / 40.0
    };
    let means =
        [mean(|sign, _| f64::from(1 + sign) / 2.0), mean(|sign, _| (sign == 0).into()), mean(|_, plies| plies as f64)];
    let figures =
        |facts: &Value, name: &str| ["_low", "", "_high"].map(|end| facts[format!("{name}{end}")].as_f64().unwrap());
    for (name, mean) in ["first_mover_score", "draw_rate", "plies"].into_iter().zip(means) {
        let [low, found, high] = figures(&facts, name);
        assert!((found - mean).abs() < 1e-9 && low <= found && found < high, "{name}: {facts}");
    }

    let study = concat!(env!("CARGO_MANIFEST_DIR"), "/../studies/rules.toml");
    let changes = "--set learn.generations=2 --set rating.games=2 --set self_match.games=20 --set self_match.nodes=20";
    let arms = site.json(&format!("study {study} {changes}"));
    assert_eq!(arms.as_array().unwrap().len(), 6);
    assert!(arms.as_array().unwrap().iter().all(|arm| figures(arm, "plies").is_sorted()), "{arms}");
    assert!(site.run(&format!("study {study} {changes}")).succeeds().contains("first mover's score"));
}
