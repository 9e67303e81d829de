//! `match`, `tournament` and `analyse`.

use blondie_matches::MatchRequest;
use blondie_players::Lineup;
use serde_json::{Value, json};

use crate::support::cluster::Coordinator;
use crate::support::process::Signal;
use crate::support::site::Site;
use crate::support::workers::RUNTIME;

fn number(facts: &Value, key: &str) -> f64 {
    facts[key].as_f64().unwrap()
}

/// What is the same wherever and whenever the games are played.
fn results(mut facts: Value) -> Value {
    facts["run"] = Value::Null;
    facts["cpu_per_move"] = Value::Null;
    facts["matches"].as_array_mut().into_iter().flatten().for_each(|facts| facts["cpu_per_move"] = Value::Null);
    facts
}

#[test]
fn a_match_needs_no_database_and_repeats_on_any_number_of_threads() {
    let site = Site::sqlite();
    let facts = site.json("match champion material,depth=2");
    let [wins, draws, losses, score, elo] = ["wins", "draws", "losses", "score", "elo"].map(|key| number(&facts, key));
    assert_eq!((wins + draws + losses, score), (312.0, (wins + draws / 2.0) / 312.0));
    assert!((elo - 400.0 * (score / (1.0 - score)).log10()).abs() < 1e-9);
    assert!(0.0 < number(&facts, "elo_low") && number(&facts, "elo_low") < elo && elo < number(&facts, "elo_high"));
    assert_eq!(results(site.json("match champion material,depth=2 --threads 1")), results(facts.clone()));
    assert_ne!(site.json("match champion material,depth=2 --seed 2")["pairs"], facts["pairs"]);
    assert!(site.run("match Champion ' MATERIAL, depth = 2'").succeeds().contains(&format!("{wins} won")));

    let sweep = site.json("match champion random --games 19 --openings random");
    assert_eq!((&sweep["wins"], &sweep["elo"], &sweep["elo_high"]), (&json!(20), &json!(1200.0), &json!(1200.0)));
    assert!(number(&sweep, "elo_low") < 400.0);
    assert_eq!(std::fs::read_dir(site.folder.path()).unwrap().count(), 0);
}

#[test]
fn deterministic_players_never_repeat_a_game() {
    let site = Site::sqlite();
    for (openings, games) in [("start", 2), ("two-move", 86), ("three-move", 312), ("random", 1000)] {
        let ending =
            site.run(&format!("match champion,depth=2 champion,depth=1 --games 1000 --openings {openings} --json"));
        assert_eq!(ending.err.contains("deterministic"), games < 1000);
        assert_eq!(ending.json()["games"], games);
    }
    assert_eq!(site.json("match champion,depth=1 heuristic --games 1000 --openings start")["games"], 1000);
    site.run("match champion,depth=1 champion,depth=1 --games 20 --pdn games.pdn").succeeds();
    let games =
        crate::support::games::read_games(&std::fs::read_to_string(site.folder.path().join("games.pdn")).unwrap());
    assert_eq!(std::collections::HashSet::<_>::from_iter(games.iter().map(|game| &game.moves)).len(), 20);
    assert_eq!(site.json("match champion,depth=1 built-in:champion,depth=1")["score"], 0.5);
    assert_eq!(
        site.json("match champion,depth=3 champion,depth=1 --openings start --sprt 0,20")["sprt"]["accepted"],
        Value::Null
    );
}

#[test]
fn a_sequential_test_stops_early_either_way() {
    let site = Site::sqlite();
    for (players, accepted) in
        [("material,depth=3 material,depth=1", "H1"), ("material,depth=1 material,depth=3", "H0")]
    {
        let facts = site.json(&format!("match {players} --sprt -10,30 --alpha 0.01"));
        assert!(facts["sprt"]["accepted"] == accepted && number(&facts, "games") < 312.0, "{facts}");
        assert!((number(&facts["sprt"], "upper") - 95f64.ln()).abs() < 1e-9);
    }
}

#[test]
fn a_tournament_rates_players_against_material() {
    let site = Site::sqlite();
    let facts = site.json("tournament heuristic champion material random material,depth=2 --games 60");
    let ratings = facts["ratings"].as_array().unwrap();
    let order: Vec<_> = ratings.iter().map(|rating| rating["player"].as_str().unwrap()).collect();
    assert_eq!(order, ["champion", "material,depth=4", "material,depth=2", "heuristic", "random"]);
    assert!(ratings[1]["elo"] == 0.0 && number(&ratings[0], "elo_low") > 0.0 && number(&ratings[2], "elo_high") < 0.0);
    assert_eq!(facts["matches"].as_array().unwrap().len(), 10);
}

#[test]
fn the_cluster_plays_the_same_games_and_stores_them_through_a_crash() {
    for site in Site::both() {
        let mut coordinator = Coordinator::leading(&site, "");
        let line = "match champion,depth=2 material,depth=2 --games 6000 --openings random";
        let mut waiting = site.spawn(&format!("{line} --cluster --name trial"));
        waiting.wait_for_log("no workers are connected");
        let _workers = [(); 2].map(|()| coordinator.worker(&site));
        crate::support::until("games are stored", || site.number("SELECT COUNT(*) FROM game_history") > 0.0);
        coordinator.process.stop_with(Signal::SIGKILL);
        let _coordinator = Coordinator::start_on(&site, coordinator.port, "");
        assert!(waiting.wait().success());

        let stored = site.json(&format!("{line} --cluster --name trial"));
        let local = site.json(line);
        assert_eq!(stored["run"], "trial");
        assert_eq!(results(stored), results(local.clone()));
        let row = &site.rows("SELECT * FROM match_history WHERE entrant = 1")[0];
        for key in ["player", "opponent", "games", "wins", "draws", "losses", "score", "elo", "elo_low", "elo_high"] {
            assert_eq!(row[key], local[key], "{key}");
        }
        let wins = "SELECT COUNT(*) FROM game_history WHERE purpose = 'match'
                    AND outcome = CASE first_player WHEN 'champion,depth=2' THEN 1 ELSE -1 END";
        assert_eq!(site.number(wins), number(&local, "wins"));
        site.run("match champion material --cluster --name trial").fails(2, "other players or settings");
        site.run("run extend trial --by 1").fails(2, "is a match");
        site.run("match run:trial random").fails(2, "has no champion");

        for line in
            ["match material,depth=2 material,depth=1 --sprt 0,20", "tournament heuristic champion,depth=1 --games 20"]
        {
            let stored = site.json(&format!("{line} --cluster"));
            site.run(&format!("run verify {}", stored["run"])).succeeds();
            assert_eq!(results(stored), results(site.json(line)));
        }
        assert_eq!(site.number("SELECT COUNT(*) FROM tournament_history WHERE run = 'match-3' AND elo < 0"), 2.0);
    }
}

/// Stores a match of two games against `random`, as a release did in which `label` meant `player`.
async fn store_with_another_meaning(site: &Site, run: &str, label: &str, player: &str) {
    let location = site.location();
    let found = Lineup::named(&[player, "random"], None, &location).await.unwrap();
    let mut entrants = found.entrants().to_vec();
    entrants[0].label = label.into();
    let lineup = Lineup::new(found.variant, entrants);
    let prepared = MatchRequest { games: Some(2), ..Default::default() }.prepare(&lineup).unwrap();
    blondie_matches::store(&prepared, &lineup, Some(run.parse().unwrap()), &location).await.unwrap();
}

#[test]
fn a_stored_match_keeps_the_master_that_it_began_with() {
    let site = Site::sqlite();
    let coordinator = Coordinator::leading(&site, "");
    let _worker = coordinator.worker(&site);
    let on_cluster = |player: &str, run: &str| format!("match {player} random --games 2 --cluster --name {run}");
    let moves = |run: &str| {
        site.rows(&format!("SELECT moves FROM games JOIN runs ON id = run_id WHERE name = '{run}' ORDER BY game"))
    };
    for (run, label, player) in [
        ("plain", "master,nodes=50", "master:1,nodes=50"),
        ("level", "level:5", "master:1,nodes=1000"),
        ("tree", "mcts,simulations=50,value=master", "mcts:1,simulations=50,value=master:1"),
    ] {
        RUNTIME.block_on(store_with_another_meaning(&site, run, label, player));
        assert_eq!(site.json(&on_cluster(label, run))["games"], 2);
        let [first, latest] = ["first", "latest"].map(|edition| format!("{run}-{edition}"));
        site.run(&on_cluster(player, &first)).succeeds();
        site.run(&on_cluster(label, &latest)).succeeds();
        assert!(moves(run) == moves(&first) && moves(run) != moves(&latest), "{label}");
    }
    for other in ["master:2,nodes=50", "master,nodes=51"] {
        site.run(&on_cluster(other, "plain")).fails(2, "other players or settings");
    }
}

#[test]
fn analyse_sees_the_end_of_a_game() {
    let site = Site::sqlite();
    let facts = site.json("analyse champion --fen W:W18:B14");
    assert_eq!(
        (&facts["line"], &facts["moves"][0]["win_in"], &facts["score"]),
        (&json!(["18x9"]), &json!(1), &json!(1.0))
    );
    assert!(site.run("analyse --fen W:W18:B14").succeeds().contains("wins in 1"));
    assert_eq!(site.json("analyse heuristic --fen B:W17:B10")["move"], "10-15");
    site.run("analyse --fen W:W:B14").fails(1, "the game is over");
}

#[test]
fn senseless_matches_are_refused_by_name() {
    let site = Site::sqlite();
    for (line, cause) in [
        ("match champ random", "unknown player \"champ\""),
        ("match network random", "unknown player"),
        ("match champion,dept=6 random", "\"dept=6\" is not an option"),
        ("match material,depth=99 random", "from 1 to 20"),
        ("match file:missing.safetensors random", "cannot read missing.safetensors"),
        ("match random random --sprt 20,0", "`match.elo0`"),
        ("match random random --sprt 20", "two differences"),
        ("match random random --games 0", "--games"),
        ("tournament material,depth=3 material,depth=3,captures", "the same player"),
        ("tournament material", "2 to 100 players"),
        ("tournament random heuristic champion material,depth=1 material,depth=2 --games 1000000", "over the limit"),
        ("evolve match", "unknown preset"),
    ] {
        site.run(line).fails(2, cause);
    }
    site.run("match run:strong random").fails(1, "there is no database");
    assert_eq!(std::fs::read_dir(site.folder.path()).unwrap().count(), 0);
}
