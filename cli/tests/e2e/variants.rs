//! Every variant, in every command that takes one.

use blondie_draughts::Variant;
use blondie_engine::Abilities;

use crate::support::cluster::Coordinator;
use crate::support::peers::data;
use crate::support::site::{Site, finish};
use crate::support::workers::{InProcessWorker, honestly};

fn later_variants() -> impl Iterator<Item = Variant> {
    Variant::ALL.into_iter().skip(2)
}

#[test]
fn the_public_games_replay() {
    let (site, Some(data)) = (Site::sqlite(), data()) else { return };
    for variant in later_variants() {
        let folder = data.join(format!("variants/games/{variant}"));
        for row in std::fs::read_to_string(folder.join("index.tsv")).unwrap().lines().skip(1) {
            let [file, games, ..] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
            let out = finish(site.command("pdn check").arg(folder.join(file)), b"").out;
            assert_eq!(out.lines().count().to_string(), games);
            // Two different captures fit the last move of one game.
            let failed: Vec<_> = out.lines().filter(|line| !line.contains("\tok\t")).collect();
            assert_eq!(failed.len(), usize::from(file == "assoluto-2005.pdn"), "{failed:?}");
            assert!(failed.iter().all(|line| line.starts_with("31\t") && line.contains("3x26")), "{failed:?}");
        }
    }
}

#[test]
fn each_has_built_in_players_whose_games_are_saved_and_reviewed_in_its_own_notation() {
    for (variant, game_type) in later_variants().zip(["25", "26", "22", "40"]) {
        let site = Site::sqlite();
        for (player, least) in [("master,nodes=1000", 0.85), ("champion,depth=3", 0.7)] {
            let result =
                site.json(&format!("match {player} material,depth=2 --variant {variant} --games 30 --pdn a.pdn"));
            assert!(result["score"].as_f64().unwrap() > least, "{variant} {player}: {result}");
        }
        assert!(site.read("a.pdn").contains(&format!("[GameType \"{game_type}")), "{variant}");
        assert_eq!(site.run("pdn check a.pdn").succeeds().matches("\tok\t").count(), 30);
        site.run(&format!("match random random --variant {variant} --games 2 --pdn b.pdn")).succeeds();
        site.run("annotate b.pdn -o c.pdn --player master,nodes=200").succeeds();
        assert_eq!(site.run("pdn check c.pdn").succeeds(), site.run("pdn check b.pdn").succeeds());
    }
}

#[test]
fn each_is_played_over_hub_and_from_its_tables() {
    for variant in later_variants() {
        let site = Site::sqlite();
        site.run(&format!("tables build 3 --variant {variant}")).succeeds();
        site.run(&format!("tables verify --variant {variant}")).succeeds();
        let engine = format!("hub:{} hub master --variant {variant},nodes=300", env!("CARGO_BIN_EXE_blondie"));
        let result = site.json(&format!("match '{engine}' material,nodes=5,tables=3 --variant {variant} --games 4"));
        assert!(result["forfeits"] == serde_json::json!([0, 0]) && result["losses"] == 0, "{result}");
    }
}

#[test]
fn every_method_learns_each() {
    let site = Site::sqlite();
    for variant in later_variants() {
        for (preset, flags) in [
            ("blondie-2001", "--set search.depth=1"),
            ("strong", "--set population.pairs=4 --set rating.games=2"),
            ("linear-svm", "--set search.depth=1"),
            ("genetic-10x10", "--set network.hidden=8"),
            ("self-play", "--set play.games=8 --set search.nodes=20 --set rating.games=2"),
        ] {
            let name = format!("{preset}-{variant}");
            site.run(&format!("evolve {preset} --name {name} --set variant={variant} --generations 2 {flags}"))
                .succeeds();
            assert_eq!(site.json(&format!("run verify {name} --from 2"))["replayed"], 1);
        }
    }
}

#[test]
fn a_worker_that_knows_two_variants_gets_no_game_of_a_third() {
    let site = Site::sqlite();
    let coordinator = Coordinator::start(&site, "strong --name new --generations 1 --set variant=russian");
    coordinator.wait_for_lead();
    let known = Abilities::all().names().filter(|name| !name.contains("russian")).collect();
    let _old = InProcessWorker::with_abilities(&coordinator.url(), "old", known, honestly);
    site.wait_for("new", "waiting", "no connected worker can play its games; start one of the coordinator's release");
    let _worker = site.spawn(&format!("worker --coordinator {}", coordinator.url()));
    site.wait_for("new", "state", "done");
    assert_eq!(site.number("SELECT COUNT(*) FROM game_history WHERE worker = 'old'"), 0.0);
}
