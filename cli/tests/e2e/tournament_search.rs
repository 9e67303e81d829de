//! The tournament search in the commands.

use serde_json::{Value, json};

use crate::support::process::Signal;
use crate::support::reference::assert_undisturbed;
use crate::support::site::{BLONDIE, Site};

#[test]
fn analyse_shows_each_depth_and_gives_its_best_when_it_is_stopped() {
    let site = Site::sqlite();
    let facts = site.json("analyse champion,nodes=20000");
    assert!(facts["depth"].as_u64() > Some(6) && facts["nodes_per_second"].as_u64() > Some(0), "{facts}");
    assert_eq!((&facts["move"], &facts["score"]), (&facts["line"][0], &facts["moves"][0]["score"]));
    assert!(site.run("analyse champion,nodes=9999 --fen B:WK10,K11:B2").succeeds().contains("loses in 2"));
    for player in ["champion,move-time=3600,threads=2", "champion,depth=20 --variant international"] {
        let mut analysis = site.spawn(&format!("analyse {player}"));
        analysis.wait_for_log("nodes/s");
        assert!(analysis.stop_with(Signal::SIGINT).success() && analysis.log().contains("best move  "));
    }
}

#[test]
fn a_person_can_play_it() {
    let said = Site::sqlite().type_in("play champion,clock=1+0.01", "11-15\nquit\n").succeeds();
    assert!(said.contains("champion,clock=1+0.01 plays "), "{said}");
}

#[test]
fn a_match_counts_cpu_time_for_each_side() {
    let site = Site::sqlite();
    let hub = format!("'hub:{BLONDIE} hub champion --variant english,nodes=20000'");
    for player in ["champion,nodes=20000", &hub] {
        let facts = site.json(&format!("match random {player} --games 2 --variant english"));
        let [idle, busy] = [0, 1].map(|side| facts["cpu_per_move"][side].as_f64().unwrap());
        assert!(0.0 < idle && idle < busy && facts["losses"] == 2 && facts["forfeits"] == json!([0, 0]), "{facts}");
    }
}

#[test]
fn a_run_can_evolve_with_it() {
    let site = Site::sqlite();
    let flags =
        "--generations 3 --set search.nodes=100 --set game.rules=tournament --set curve.opponent=material,nodes=50";
    site.run(&format!("evolve blondie-1999 {flags}")).succeeds();
    assert_undisturbed(&site, "blondie-1999");
    assert_eq!(site.json("run verify blondie-1999")["replayed"], 3);
    assert_ne!(site.json("analyse run:blondie-1999")["depth"], Value::Null);
    site.run("evolve linear --set curve.opponent=material,move-time=1").fails(2, "no time limit");
}
