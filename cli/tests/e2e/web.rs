//! The routes behind the pages, and their guards.

use std::collections::HashMap;
use std::io::Write;
use std::net::TcpStream;

use blondie_draughts::{GameRecord, Position, Variant};
use blondie_engine::{Engine, Kernel};
use blondie_methods::{Config, Evolution};
use serde_json::{Value, json};

use crate::support::cluster::Coordinator;
use crate::support::games::read_games;
use crate::support::http::{Pages, ask, play_request};
use crate::support::site::Site;
use crate::support::{free_port, until};

#[test]
fn both_databases_give_the_right_answers_and_no_run_changes() {
    for site in Site::both() {
        site.run("evolve --name '=a<b>' --generations 6 --set search.depth=2 --set rating.every=3").succeeds();
        let before = site.rows("SELECT * FROM run_summary");
        let pages = Pages::start(&site);
        let get = |route: &str| pages.text(&format!("/api/{route}"), "");
        let name = "%3Da%3Cb%3E";
        assert!(get("runs").contains("\"=a<b>\"") && get("workers").contains("kernel"));
        assert!(get(&format!("csv?name={name}&table=curves")).contains("\n'=a<b>,"));
        pages.json("/api/play", &play_request(json!({ "run": "=a<b>", "generation": 2 })));
        assert_eq!(ask(pages.port, "/api/heat?run=other&generation=1", "", "").0, 404);
        assert_generation(&site, |path| get(&format!("{path}run={name}&generation=6")));
        assert_eq!(site.rows("SELECT * FROM run_summary"), before);
    }
}

/// Holds the routes of generation 6 against that generation as it is played here, with no database.
fn assert_generation(site: &Site, get: impl Fn(&str) -> String) {
    let json = |path: &str| serde_json::from_str::<Value>(&get(path)).unwrap();
    let mut evolution = Evolution::new(&Config::from_json(&site.show("'=a<b>'")["config"].to_string()).unwrap());
    let mut engine = Engine::new(Kernel::best());
    let mut records = Vec::new();
    let mut parents = HashMap::new();
    let mut play = || {
        records.clear();
        let generation = evolution.play_generation(|game| records.push_mut(engine.play(&game.pairing)).clone());
        parents
            .extend(generation.standings.iter().map(|one| (one.individual.id.0, one.individual.parent.map(|id| id.0))));
        generation
    };
    let champion = std::iter::repeat_with(&mut play).nth(5).unwrap().champion.unwrap();

    let games = json("games?");
    for (listed, record) in games["games"].as_array().unwrap().iter().zip(&records) {
        assert_eq!((&listed["outcome"], &listed["plies"]), (&json!(record.outcome.sign()), &json!(record.plies)));
    }
    // With 30 games for the parents' curve and 200 for the champion's, a page is full.
    assert_eq!((games["games"].as_array().unwrap().len(), &games["more"]), (200, &json!(true)));
    let ancestors = json("ancestry?individual=100&")["ancestors"].as_array().unwrap().clone();
    assert!(
        ancestors
            .iter()
            .map(|one| one["individual"].as_u64().unwrap())
            .eq(std::iter::successors(Some(100), |id| parents[id]))
    );

    let start = Position::start(Variant::english());
    let moves = |record: &GameRecord| start.decode(&record.moves).unwrap();
    let end = moves(&records[4]).into_iter().fold(start, |position, played| position.after(played));
    assert_eq!(json("replay?game=5&")["steps"][records[4].plies as usize]["fen"], end.to_string());
    let written: Vec<_> = read_games(&get("pdn?")).into_iter().map(|game| game.moves).collect();
    assert!(written.len() == 380 && written.into_iter().take(150).eq(records.iter().map(moves)));

    // No man of White stands on its crowning row, and elsewhere a man is worth about what this network gives one.
    let men = json("heat?")["maps"][0]["values"].as_array().unwrap().clone();
    assert!(men.len() == 32 && men[..4].iter().all(Value::is_null) && men[4..].iter().all(Value::is_f64));
    let difference = f64::from(champion.genome.weights().last().unwrap());
    assert!(
        (men[4..].iter().filter_map(Value::as_f64).sum::<f64>() / 28.0 - difference).abs() < 0.05,
        "{men:?}, {difference}"
    );
}

#[test]
fn a_game_names_no_file_or_command_and_its_search_ends() {
    let site = Site::sqlite();
    site.run("export champion -o mine.safetensors").succeeds();
    let coordinator = Coordinator::start(&site, "");
    let play = |changes| ask(coordinator.port, "/api/play", "", &play_request(changes));
    for player in
        ["file:mine.safetensors", "policy:mine.safetensors", "hub:/bin/true", "mcts,value=file:mine.safetensors"]
    {
        assert_eq!(play(json!({ "player": player })).0, 400, "{player}");
    }
    assert_eq!(play(json!({ "player": "mcts", "options": "value=file:mine.safetensors" })).0, 400);
    assert_eq!(play(json!({ "moves": ["11-19"] })).0, 400);
    assert_eq!(play(json!({ "fen": "W".repeat(140_000) })).0, 413);
    // Without its bound this search would outlast any test.
    let (status, answer) = play(json!({ "variant": "international", "white": false, "options": "depth=20" }));
    assert!(status == 200 && answer.contains("\"turn\":\"black\""), "{answer}");
    let kings = "W:WK1,K3,K4,K6,K8,K9,K17,K18,K20,K25,K30,K34,K35,K42,K45,K48:BK5,K7,K11,K13,K15,K16,K21,K22,K24,K26,K28,K32,K38,K43,K47,K50";
    let branching =
        json!({ "variant": "international", "white": false, "fen": kings, "options": "depth=1,captures=true" });
    assert_eq!(play(branching).0, 200);
    assert_eq!(ask(coordinator.port, "/api/runs", "host: checkers.example\r\n", "").0, 403);
}

#[test]
fn a_search_stops_when_its_browser_has_left() {
    let site = Site::sqlite();
    let server = Coordinator::start(&site, "");
    let body = play_request(json!({ "variant": "international", "white": false, "options": "depth=20" }));
    let head = format!(
        "POST /api/play HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\ncontent-length: {}",
        body.len()
    );
    let mut browser = TcpStream::connect(("127.0.0.1", server.port)).unwrap();
    let idle = server.process.cpu_seconds();
    write!(browser, "{head}\r\n\r\n{body}").unwrap();
    until("the search is under way", || server.process.cpu_seconds() > idle + 0.15);
    drop(browser);
    let left = server.process.cpu_seconds();
    // Searches take turns, so this one's answer comes after the other has ended.
    let quick = play_request(json!({ "white": false, "options": "depth=1" }));
    assert_eq!(ask(server.port, "/api/play", "", &quick).0, 200);
    assert!(server.process.cpu_seconds() < left + 0.5, "it went on computing");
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
        let status = |host| ask(port, "/api/play", &format!("host: {host}\r\n"), &play_request(json!({}))).0;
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
    assert_eq!(ask(port, "/api/play", "", &play_request(json!({}))).0, 401);
    assert_eq!(
        ask(port, "/api/play", "authorization: Bearer correct-horse-battery\r\n", &play_request(json!({}))).0,
        200
    );
}
