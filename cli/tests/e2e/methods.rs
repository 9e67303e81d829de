//! What any method may do on a coordinator: be a new pair, report figures, plan ahead, and wait for input.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use blondie_draughts::Variant;
use blondie_engine::{Architecture, Contestant, Genome, Pairing};
use blondie_methods::{Config, Entrant, Match, Setting};
use blondie_store::Database;
use serde_json::json;

use crate::support::cluster::Coordinator;
use crate::support::process::Signal;
use crate::support::reference::assert_undisturbed;
use crate::support::site::Site;
use crate::support::until;
use crate::support::workers::{InProcessWorker, RUNTIME, honestly};

#[test]
fn crossed_pairs_are_stored_resumed_and_verified() {
    let site = Site::sqlite();
    site.run("evolve blondie-1999 --name swiss --set fitness.opponents=swiss --set search.depth=1 --generations 2")
        .succeeds();
    site.run("evolve --name swiss --generations 4").succeeds();
    assert_undisturbed(&site, "swiss");
    site.run("run fork swiss --name other --generations 9 --set fitness.opponents=random")
        .fails(2, "`fitness.opponents` cannot change");

    // The closing round comes with the optimiser, whatever the network, the board and the scheme.
    let facts =
        site.json("evolve blondie-1999 --name bred --set optimiser.kind=genetic --set search.depth=1 --generations 5");
    assert!(site.path(facts["champion"].as_str().unwrap()).exists());
    let finalists = site.number("SELECT COUNT(*) FROM championship_history");
    assert!(
        finalists > 1.0
            && site.number("SELECT COUNT(*) FROM game_history WHERE purpose = 'championship'")
                == finalists * (finalists - 1.0)
    );
    assert_eq!(["swiss", "bred"].map(|run| site.json(&format!("run verify {run}"))["replayed"].clone()), [4, 5]);
}

#[test]
fn a_methods_figures_are_in_metric_history_and_follow_a_fork() {
    for site in Site::both() {
        site.run("evolve linear-svm --generations 3 --set fitness.games=1 --set search.depth=1 --set surrogate.c=0.5")
            .succeeds();
        site.run("run fork linear-svm --at 2 --name fork").succeeds();
        let figures = |name: &str| {
            site.rows(&format!("SELECT run, generation, value FROM metric_history WHERE name = '{name}' ORDER BY 1, 2"))
        };
        let row =
            |run: &str, generation: u32, value: f64| json!({ "run": run, "generation": generation, "value": value });
        assert_eq!(
            figures("surrogate.samples"),
            [row("fork", 2, 100.0), row("linear-svm", 2, 100.0), row("linear-svm", 3, 200.0)]
        );
        assert_eq!(site.number("SELECT SUM(c * samples) FROM surrogate_history"), 200.0);
    }
}

#[test]
fn the_next_round_is_in_play_while_a_game_of_this_one_is_held_up() {
    let site = Site::sqlite();
    let coordinator = Coordinator::leading(&site, "--audit-share 0");
    let entrant = |name: &str| Entrant {
        label: name.into(),
        contestant: Contestant::built_in(name, Variant::english()).unwrap(),
    };
    let config = Config::for_match(&[Setting::new("match.games", 20_100), Setting::new("game.move_limit", 3)]).unwrap();
    let contest =
        Match::new(config.match_settings().unwrap(), vec![entrant("random"), entrant("heuristic")], Vec::new())
            .unwrap();
    let later: Arc<HashSet<u64>> =
        Arc::new(contest.plan_ahead(2).unwrap().games.iter().map(|game| game.pairing.seed).collect());
    let held = contest.plan().games[0].pairing.seed;

    // Whoever gets the first game keeps it until another worker has been given a game of the second round.
    let seen = Arc::new(AtomicBool::new(false));
    let worker = |number: u32| {
        let seen = Arc::clone(&seen);
        let later = Arc::clone(&later);
        InProcessWorker::start(&coordinator.url(), &format!("worker-{number}"), move |pairings: &[Pairing]| {
            seen.fetch_or(pairings.iter().any(|pairing| later.contains(&pairing.seed)), Ordering::SeqCst);
            if pairings.iter().any(|pairing| pairing.seed == held) {
                until("the second round is in play", || seen.load(Ordering::SeqCst));
            }
            honestly(pairings)
        })
    };
    let _workers: Vec<InProcessWorker> = (0..8).map(worker).collect();
    let line = "match random heuristic --games 20100 --move-limit 3";
    let mut stored = site.json(&format!("{line} --cluster --name long"));
    assert_eq!(stored["run"].take(), "long");
    assert_eq!(stored["pairs"], site.json(line)["pairs"]);
    assert_eq!(site.json("run verify long")["games"], 20_100);
}

#[test]
fn a_run_waits_for_candidates_from_outside_and_holds_up_no_other() {
    let candidate = |piece: f32| {
        Genome::new(&Architecture::linear(Variant::english()), 1.5, &[&[0.0; 32][..], &[piece]].concat()).unwrap()
    };
    let candidates = [-1.0, 1.0, -0.5, -2.0].map(candidate);
    for site in Site::both() {
        let settings = "linear --name fed --generations 2 --set optimiser.kind=outside --set population.size=4 --set search.depth=2";
        let mut coordinator = Coordinator::start(&site, settings);
        let _worker = coordinator.worker(&site);
        let give = |generation, candidates: &[Genome]| {
            RUNTIME.block_on(async {
                let mut database = Database::open(&site.location()).await.unwrap();
                let run = database.run(&"fed".parse().unwrap()).await.unwrap();
                let input = blondie_methods::Input { candidates: candidates.to_vec(), ..Default::default() }.to_bytes();
                blondie_runs::outside::give(&mut database, &run, generation, &input)
                    .await
                    .map_err(|error| error.to_string())
            })
        };
        site.wait_for("fed", "waiting", "its next candidates have not been given");
        site.run("run start blondie-1999 --name other --generations 2 --set search.depth=1").succeeds();
        site.wait_for("other", "state", "done");

        assert!(give(1, &candidates[..3]).unwrap_err().contains("there are 3 candidates"));
        assert!(give(2, &candidates).unwrap_err().contains("no generation 2 yet"));
        give(1, &candidates).unwrap();
        site.wait_for("fed", "generations", 1);
        coordinator.process.stop_with(Signal::SIGKILL);
        let _coordinator = Coordinator::start_on(&site, coordinator.port, "");
        give(1, &candidates).unwrap();
        assert!(give(1, &[1.0; 4].map(candidate)).unwrap_err().contains("has other candidates"));
        give(2, &candidates).unwrap();
        site.wait_for("fed", "state", "done");
        let champions = site.rows("SELECT champion FROM generation_history WHERE run = 'fed' ORDER BY generation");
        assert_eq!(champions, [json!({ "champion": 2 }), json!({ "champion": 6 })], "only it likes to have pieces");
        assert_eq!(site.json("run verify fed")["replayed"], 2);
    }
}
