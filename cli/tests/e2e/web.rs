//! The routes behind the pages, and their guards.

use serde_json::{Value, json};

use crate::support::cluster::Coordinator;
use crate::support::free_port;
use crate::support::http::ask;
use crate::support::site::Site;

fn get(port: u16, path: &str) -> String {
    let (status, answer) = ask(port, &format!("/api/{path}"), "", "");
    assert_eq!(status, 200, "{path}: {answer}");
    answer.split_once("\r\n\r\n").unwrap().1.into()
}

fn game(changes: &[(&str, Value)]) -> String {
    let mut game = json!({
        "wish": "reply", "variant": "english", "fen": "", "moves": [], "white": true, "player": "champion", "options": "", "seed": 1
    });
    changes.iter().for_each(|(key, value)| game[key] = value.clone());
    game.to_string()
}

#[test]
fn both_databases_give_the_same_answers_and_no_run_changes() {
    let answers = |site: Site| {
        site.run("evolve --name '=a<b>' --generations 6 --set search.depth=2 --set rating.every=3").succeeds();
        let (port, before) = (free_port(), site.rows("SELECT * FROM run_summary"));
        let server = site.spawn(&format!("ui --listen {port}"));
        server.wait_for_log(&format!("http://127.0.0.1:{port}"));
        let name = "%3Da%3Cb%3E";
        assert!(get(port, "runs").contains("\"=a<b>\"") && get(port, "workers").contains("kernel"));
        assert!(get(port, &format!("csv?name={name}&table=curves")).contains("\n'=a<b>,"));
        assert_eq!(ask(port, "/api/play", "", &game(&[("run", "=a<b>".into()), ("generation", 2.into())])).0, 200);
        assert_eq!(ask(port, "/api/heat?run=other&generation=1", "", "").0, 404);
        let paths = ["games?", "ancestry?individual=100&", "heat?", "replay?game=5&", "pdn?"];
        let answers = paths.map(|path| get(port, &format!("{path}run={name}&generation=6")));
        assert_eq!(site.rows("SELECT * FROM run_summary"), before);
        assert!(answers.iter().all(|answer| answer.len() > 100), "{answers:?}");
        answers
    };
    assert_eq!(answers(Site::sqlite()), answers(Site::postgres()));
}

#[test]
fn a_game_names_no_file_or_command_and_its_search_ends() {
    let site = Site::sqlite();
    site.run("export champion -o mine.safetensors").succeeds();
    let coordinator = Coordinator::start(&site, "");
    let play = |changes: &[(&str, Value)]| ask(coordinator.port, "/api/play", "", &game(changes));
    for player in
        ["file:mine.safetensors", "policy:mine.safetensors", "hub:/bin/true", "mcts,value=file:mine.safetensors"]
    {
        assert_eq!(play(&[("player", player.into())]).0, 400, "{player}");
    }
    assert_eq!(play(&[("player", "mcts".into()), ("options", "value=file:mine.safetensors".into())]).0, 400);
    assert_eq!(play(&[("moves", json!(["11-19"]))]).0, 400);
    assert_eq!(play(&[("fen", "W".repeat(140_000).into())]).0, 413);
    // Without its bound this search would outlast any test.
    let (status, answer) =
        play(&[("variant", "international".into()), ("white", false.into()), ("options", "depth=20".into())]);
    assert!(status == 200 && answer.contains("\"turn\":\"black\""), "{answer}");
    assert_eq!(ask(coordinator.port, "/api/runs", "host: checkers.example\r\n", "").0, 403);
}

#[test]
fn without_a_token_the_pages_answer_only_to_the_names_that_they_are_known_by() {
    let site = Site::sqlite();
    for (flags, expected) in [
        ("--listen 127.0.0.1:PORT", [200, 200, 403, 403]),
        ("--listen 127.0.0.1:PORT --page-url https://club.example/", [200, 200, 200, 403]),
        // As in Compose, which publishes the port on loopback.
        ("--listen 0.0.0.0:PORT --allow-no-token --page-url http://127.0.0.1:7424/", [200, 200, 403, 403]),
        ("--listen 0.0.0.0:PORT --allow-no-token", [200; 4]),
    ] {
        let port = free_port();
        let server = site.spawn(&format!("coordinator {}", flags.replace("PORT", &port.to_string())));
        server.wait_for_log("listening");
        let status = |host| ask(port, "/api/play", &format!("host: {host}\r\n"), &game(&[])).0;
        assert_eq!(["localhost:80", "[::1]", "Club.example", "other.example"].map(status), expected, "{flags}");
    }
}

#[test]
fn the_token_guards_every_route_but_the_static_files() {
    let site = Site::sqlite();
    let coordinator = Coordinator::start(&site, "--token correct-horse-battery");
    let port = coordinator.port;
    let (status, page) = ask(port, "/", "", "");
    assert!(status == 200 && page.contains("default-src 'self'"), "{page}");
    for route in [
        "runs",
        "curves",
        "study",
        "workers",
        "generation",
        "games",
        "ancestry",
        "heat",
        "replay",
        "weights",
        "pdn",
        "csv",
    ] {
        assert_eq!(ask(port, &format!("/api/{route}"), "authorization: Bearer wrong\r\n", "").0, 401, "{route}");
    }
    assert_eq!(ask(port, "/api/play", "", &game(&[])).0, 401);
    assert_eq!(ask(port, "/api/play", "authorization: Bearer correct-horse-battery\r\n", &game(&[])).0, 200);
}
