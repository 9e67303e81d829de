//! The history of an undisturbed run, worked out in this process with no coordinator, worker or database.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use blondie_engine::{Engine, Kernel};
use blondie_methods::{Config, Evolution};
use serde_json::{Value, json};

use super::site::Site;

struct History {
    evolution: Evolution,
    rows: Vec<Value>,
}

/// The histories by configuration. Most tests use the same one, and so share the work.
static HISTORIES: LazyLock<Mutex<HashMap<String, Arc<Mutex<History>>>>> = LazyLock::new(Mutex::default);

fn expected(config: &Config, generations: usize) -> Vec<Value> {
    let key: String =
        config.entries().filter(|(key, _)| !key.starts_with("stop.")).map(|(_, value)| value + ";").collect();
    let fresh = || Arc::new(Mutex::new(History { evolution: Evolution::new(config), rows: Vec::new() }));
    let history = Arc::clone(HISTORIES.lock().unwrap().entry(key).or_insert_with(fresh));
    let mut history = history.lock().unwrap();
    let mut engine = Engine::new(Kernel::best());
    while history.rows.len() < generations {
        let generation = history.evolution.play_generation(|game| engine.play(&game.pairing));
        let curve = &generation.curves[0];
        let point = curve.point(&curve.round.games.iter().map(|game| engine.play(&game.pairing)).collect::<Vec<_>>());
        history.rows.push(json!({
            "generation": generation.number,
            "digest": generation.digest.to_string(),
            "champion": generation.champion.as_ref().unwrap().id.0,
            "wins": point.wins,
            "losses": point.losses,
            "games": generation.games as usize + curve.round.games.len(),
            "individuals": generation.standings.len(),
        }));
    }
    history.rows[..generations].into()
}

/// Asserts that a run is done, with the undisturbed digests and curve and with no row missing or repeated.
#[track_caller]
pub fn assert_undisturbed(site: &Site, run: &str) {
    let facts = site.show(run);
    assert_eq!(facts["state"], "done", "{facts}");
    let stored = site.rows(&format!(
        "SELECT h.generation, digest, champion, wins, losses,
         (SELECT COUNT(*) FROM game_history g WHERE g.run = h.run AND g.generation = h.generation) AS games,
         (SELECT COUNT(*) FROM individual_history i WHERE i.run = h.run AND i.generation = h.generation) AS individuals
         FROM generation_history h JOIN performance_curve c ON c.run = h.run AND c.generation = h.generation
         WHERE h.run = '{run}' ORDER BY h.generation"
    ));
    let expected = expected(
        &Config::from_json(&facts["config"].to_string()).unwrap(),
        facts["generations"].as_u64().unwrap() as usize,
    );
    assert!(
        !expected.is_empty() && stored.len() == expected.len(),
        "{} of {} generations are stored",
        stored.len(),
        expected.len()
    );
    stored.iter().zip(&expected).for_each(|(stored, expected)| assert_eq!(stored, expected));
}

/// Asserts that a run has the undisturbed digests. Unlike [`assert_undisturbed`], this needs no curve of the parents.
#[track_caller]
pub fn assert_undisturbed_digests(site: &Site, run: &str) {
    let mut evolution = Evolution::new(&Config::from_json(&site.show(run)["config"].to_string()).unwrap());
    let mut engine = Engine::new(Kernel::best());
    let next = |_| json!({ "digest": evolution.play_generation(|game| engine.play(&game.pairing)).digest.to_string() });
    assert_eq!(site.digests(run), Vec::from_iter((0..site.generations(run)).map(next)));
}
