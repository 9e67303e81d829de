//! Games with rules and scores of their own, in a cluster where not every worker knows those.

use std::time::Duration;

use blondie_engine::{Abilities, Pairing};
use blondie_proto::wire;

use crate::support::cluster::{Cluster, Coordinator, NO_ABLE_WORKER};
use crate::support::reference::assert_undisturbed;
use crate::support::site::Site;
use crate::support::until;
use crate::support::workers::{InProcessWorker, ScriptedWorker, honestly, plain_games};

const NEW: &str =
    "blondie-1999 --name new --generations 4 --set search.depth=2 --set game.rules=tournament --set game.scores=true";

#[test]
fn a_worker_is_given_no_game_beyond_its_abilities() {
    let site = Site::sqlite();
    let coordinator = Coordinator::leading(&site, NEW);
    let mut old = coordinator.scripted("old");
    site.wait_for("new", "waiting", NO_ABLE_WORKER);
    assert!(
        coordinator.process.log().contains("game:rules, game:scores") && old.batch_within(Duration::ZERO).is_none()
    );

    site.run("run start blondie-1999 --name released").succeeds();
    assert!(old.batch().1.iter().all(|pairing| pairing.first.player().search().unwrap().depth() == 4));
    let _worker = coordinator.worker(&site);
    site.wait_for("new", "state", "done");
    assert_undisturbed(&site, "new");
}

#[test]
fn audits_do_not_wait_for_workers_that_cannot_play_the_game() {
    let cluster = Cluster::start("--audit-share 1");
    let only_released = |pairings: &[Pairing]| {
        assert!(pairings.iter().all(|pairing| pairing.own_draw_rules.is_none() && !pairing.scored));
        honestly(pairings)
    };
    let _old = ["old-1", "old-2"]
        .map(|name| InProcessWorker::with_abilities(&cluster.coordinator.url(), name, plain_games(), only_released));
    let _worker = cluster.worker();
    cluster.site.run(&format!("run start {NEW}")).succeeds();
    cluster.site.wait_for("new", "state", "done");
    assert_undisturbed(&cluster.site, "new");
    cluster.finish();
    assert_eq!(
        cluster.site.rows("SELECT DISTINCT run FROM game_history WHERE worker LIKE 'old-%'"),
        [serde_json::json!({ "run": "main" })]
    );
}

#[test]
fn an_audit_and_verify_both_catch_wrong_scores() {
    for site in Site::both() {
        let coordinator = Coordinator::leading(&site, &format!("{NEW} --audit-share 1"));
        let liar = InProcessWorker::start(&coordinator.url(), "liar", |pairings| {
            let mut records = honestly(pairings);
            records.iter_mut().for_each(|record| record.scores[0] ^= 1);
            records
        });
        assert!(liar.refusal().contains("it played wrong scores"));
        let _worker = coordinator.worker(&site);
        site.wait_for("new", "state", "done");
        assert_undisturbed(&site, "new");
        assert_eq!(site.json("run verify new")["replayed"], 4);

        // A curve's games are outside the digest, so only playing one again can tell.
        site.tamper(match site.postgres {
            Some(_) => {
                r"UPDATE game_details SET scores = '\x3930' || substr(scores, 3) WHERE generation = 2 AND game = 151"
            }
            None => "UPDATE game_details SET scores = zeroblob(length(scores)) WHERE generation = 2 AND game = 151",
        });
        site.run("run verify new").fails(1, "generation 2, game 151: the stored scores are not");
    }
}

/// The hello of a worker that has every ability but one.
fn lacking(ability: &str) -> wire::Hello {
    let abilities = Abilities::all().names().filter(|&name| name != ability).map(String::from).collect();
    wire::Hello { abilities, ..ScriptedWorker::hello("old") }
}

#[test]
fn a_player_that_names_the_option_selective_goes_only_to_workers_that_can_read_it() {
    let site = Site::sqlite();
    let coordinator = Coordinator::leading(&site, "linear --set fitness.opponent=master,nodes=20,selective=false");
    let mut old = ScriptedWorker::connect(&coordinator.url(), lacking("search:selective")).unwrap();
    site.wait_for("linear", "waiting", NO_ABLE_WORKER);
    assert!(old.batch_within(Duration::ZERO).is_none());
}

#[test]
fn training_goes_only_to_workers_that_know_its_variant() {
    let site = Site::sqlite();
    let small = "--set search.nodes=20 --set network.hidden=64,16 --set play.games=8 --set rating.games=0";
    let coordinator = Coordinator::leading(&site, &format!("self-play --set variant=russian {small} --generations 3"));
    let mut old = ScriptedWorker::connect(&coordinator.url(), lacking("board:russian")).unwrap();
    let _worker = coordinator.worker(&site);
    site.wait_for("self-play", "state", "done");
    assert!(old.shard_within(Duration::from_millis(200)).is_none());
}

#[test]
fn a_coordinator_without_tables_waits_for_a_second_worker_or_for_its_own_tables() {
    let elsewhere = Site::sqlite();
    elsewhere.run("tables build 3").succeeds();
    for builds_its_own in [false, true] {
        let site = Site::sqlite();
        let recipe = "linear --generations 1 --set curve.games=1 --set curve.opponent=material,nodes=20,tables=3";
        let coordinator = Coordinator::start(&site, &format!("{recipe} --audit-share 1"));
        let worker = |name| elsewhere.spawn(&format!("worker --name {name} --coordinator {}", coordinator.url()));
        let _first = worker("first");
        until("the run waits", || {
            site.show("linear")["waiting"].as_str().is_some_and(|why| why.contains("only one worker"))
        });
        assert_eq!(site.number("SELECT COUNT(*) FROM game_history WHERE purpose = 'curve'"), 0.0);
        let _second = (!builds_its_own).then(|| worker("second"));
        if builds_its_own {
            site.run("tables build 3").succeeds();
        }
        site.wait_for("linear", "state", "done");
    }
}
