//! The variants beyond English and international draughts: their public games, their strength and their workers.

use blondie_draughts::Variant;
use blondie_engine::Abilities;

use crate::support::cluster::{Coordinator, NO_ABLE_WORKER};
use crate::support::games::with_built_in_networks;
use crate::support::peers::data;
use crate::support::site::{Site, finish};
use crate::support::workers::{InProcessWorker, honestly};

fn later_variants() -> impl Iterator<Item = Variant> {
    with_built_in_networks().skip(2)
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
fn each_has_strong_built_in_players_and_its_own_game_type() {
    let site = Site::sqlite();
    for (variant, game_type) in later_variants().zip(["25", "26", "22", "40"]) {
        for (player, least) in [("master,nodes=1000", 0.85), ("champion,depth=3", 0.7)] {
            let result =
                site.json(&format!("match {player} material,depth=2 --variant {variant} --games 30 --pdn a.pdn"));
            assert!(result["score"].as_f64().unwrap() > least, "{variant} {player}: {result}");
        }
        assert!(site.read("a.pdn").contains(&format!("[GameType \"{game_type}")), "{variant}");
    }
}

#[test]
fn a_worker_that_knows_two_variants_gets_no_game_of_a_third() {
    let site = Site::sqlite();
    let coordinator = Coordinator::leading(&site, "strong --name new --generations 1 --set variant=russian");
    let known = Abilities::all().names().filter(|name| !name.contains("russian")).collect();
    let _old = InProcessWorker::with_abilities(&coordinator.url(), "old", known, honestly);
    site.wait_for("new", "waiting", NO_ABLE_WORKER);
    let _worker = coordinator.worker(&site);
    site.wait_for("new", "state", "done");
    assert_eq!(site.number("SELECT COUNT(*) FROM game_history WHERE worker = 'old'"), 0.0);
}
