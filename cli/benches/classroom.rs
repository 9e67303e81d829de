//! How long a class waits for the pages' moves, beside a run. Run it with `cargo bench --bench classroom`.
#![allow(clippy::unwrap_used)]

#[path = "../tests/support/mod.rs"]
mod support;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use serde_json::{Value, json};
use support::cluster::Coordinator;
use support::http::{ask, play_request};
use support::site::Site;

const PUPILS: usize = 30;
const ROUNDS: usize = 10;

/// Has all pupils ask for a move at once, again and again, and gives each answer's seconds. A refusal has none.
fn lesson(port: u16) -> Vec<Option<f64>> {
    let mut games = vec![Vec::<Value>::new(); PUPILS];
    let mut seconds = Vec::new();
    for _ in 0..ROUNDS {
        let make_a_move = |(pupil, moves): (usize, &mut Vec<Value>)| {
            let request = play_request(json!({ "moves": moves, "player": "level:club", "seed": pupil }));
            let began = Instant::now();
            let (status, answer) = ask(port, "/api/play", "", &request);
            let waited = (status == 200).then(|| began.elapsed().as_secs_f64())?;
            let state: Value = serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap();
            let legal = state["legal"].as_array().unwrap();
            let played = state["moves"].as_array().unwrap().iter().chain(legal.get(pupil % legal.len().max(1)));
            *moves = played.map(|own| own["written"].clone()).collect();
            Some(waited)
        };
        std::thread::scope(|scope| {
            let pupils: Vec<_> =
                games.iter_mut().enumerate().map(|own| scope.spawn(move || make_a_move(own))).collect();
            seconds.extend(pupils.into_iter().map(|pupil| pupil.join().unwrap()));
        });
    }
    seconds
}

fn main() {
    let site = Site::sqlite();
    let server = Coordinator::start(&site, "blondie-2001 --generations 100000");
    let _worker = server.worker(&site);
    let pace = || {
        let began = Instant::now();
        site.advance("blondie-2001", 10);
        1.0 / began.elapsed().as_secs_f64()
    };
    site.advance("blondie-2001", 2);
    let alone = pace();
    let analysis = json!({ "variant": "english", "fen": "", "moves": [], "nodes": 4_000_000 });
    let slow_game = play_request(json!({ "player": "master", "options": "move-time=1" }));
    let others = [
        ("nobody else", "", String::new()),
        ("30 who analyse", "/api/best-lines", analysis.to_string()),
        ("30 who play at a second a move", "/api/play", slow_game),
    ];
    for (who, path, request) in others {
        let is_over = AtomicBool::new(path.is_empty());
        std::thread::scope(|scope| {
            for _ in 0..PUPILS {
                scope.spawn(|| {
                    while !is_over.load(Ordering::Relaxed) {
                        ask(server.port, path, "", &request);
                    }
                });
            }
            let (mut seconds, share): (Vec<f64>, _) =
                (lesson(server.port).into_iter().flatten().collect(), pace() / alone);
            is_over.store(true, Ordering::Relaxed);
            seconds.sort_by(f64::total_cmp);
            let refused = PUPILS * ROUNDS - seconds.len();
            let slow = seconds[seconds.len() * 95 / 100];
            println!(
                "beside {who}: {refused} refused, 95% within {slow:.2} s, and the run keeps {share:.2} of its pace"
            );
        });
    }
}
