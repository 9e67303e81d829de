//! Games with rules and scores of their own, in a cluster where not every worker knows those.

use std::time::Duration;

use blondie_engine::Pairing;

use crate::support::cluster::{Cluster, Coordinator};
use crate::support::reference::assert_undisturbed;
use crate::support::site::Site;
use crate::support::until;
use crate::support::workers::{InProcessWorker, ScriptedWorker, honestly, plain_games};

const NEW: &str =
    "blondie-1999 --name new --generations 4 --set search.depth=2 --set game.rules=tournament --set game.scores=true";

#[test]
fn a_worker_is_given_no_game_beyond_its_abilities() {
    let site = Site::sqlite();
    let coordinator = Coordinator::start(&site, NEW);
    coordinator.wait_for_lead();
    let mut old = ScriptedWorker::connect(&coordinator.url(), ScriptedWorker::hello("old")).unwrap();
    site.wait_for("new", "waiting", "no connected worker can play its games; start one of the coordinator's release");
    assert!(
        coordinator.process.log().contains("game:rules, game:scores") && old.batch_within(Duration::ZERO).is_none()
    );

    site.run("run start blondie-1999 --name released").succeeds();
    assert!(old.batch().1.iter().all(|pairing| pairing.first.player().search().unwrap().depth() == 4));
    let _worker = site.spawn(&format!("worker --coordinator {}", coordinator.url()));
    site.wait_for("new", "state", "done");
    assert_undisturbed(&site, "new");
}

#[test]
fn audits_do_not_wait_for_workers_that_cannot_play_the_game() {
    let cluster = Cluster::start("--audit-share 1");
    let only_released = |pairings: &[Pairing]| {
        assert!(pairings.iter().all(|pairing| pairing.rules.is_none() && !pairing.scored));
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
        let coordinator = Coordinator::start(&site, &format!("{NEW} --audit-share 1"));
        coordinator.wait_for_lead();
        let liar = InProcessWorker::start(&coordinator.url(), "liar", |pairings| {
            let mut records = honestly(pairings);
            records.iter_mut().for_each(|record| record.scores[0] ^= 1);
            records
        });
        assert!(liar.refusal().contains("it played wrong scores"));
        let _worker = site.spawn(&format!("worker --coordinator {}", coordinator.url()));
        until("the run is done", || site.show("new")["state"] == "done");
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
