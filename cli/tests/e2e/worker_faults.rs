//! Workers that die, freeze, crawl, lie and crash.

use std::time::Duration;

use blondie_draughts::{DrawRules, Game, Variant};
use blondie_engine::{Pairing, Random};
use blondie_proto::wire;
use blondie_proto::wire::from_worker::Message;

use crate::support::cluster::{Cluster, QUICK};
use crate::support::process::Signal;
use crate::support::until;
use crate::support::workers::{InProcessWorker, honestly};

#[test]
fn fifty_random_kills_and_a_time_with_no_workers() {
    let cluster = Cluster::start("");
    let mut workers = cluster.workers(3);
    let mut random = Random::new(1, 0, "kills", 0);
    for _ in 0..50 {
        std::thread::sleep(Duration::from_millis(random.below(120) as u64));
        let victim = random.below(workers.len());
        workers[victim].stop_with(Signal::SIGKILL);
        workers[victim] = cluster.worker();
    }
    assert!(cluster.coordinator.metric("returned_games_total") > 0.0);
    drop(workers);
    cluster.site.wait_for("main", "waiting", "no workers are connected");
    assert!(cluster.site.run("run show main").succeeds().contains("waiting      no workers are connected"));
    let _workers = cluster.workers(2);
    cluster.finish();
}

#[test]
fn a_dead_workers_batch_is_handed_on_without_waiting_for_a_timeout() {
    let cluster = Cluster::start("--audit-share 0");
    let mut first = cluster.coordinator.scripted("first");
    let (_, pairings) = first.batch();
    drop(first);
    cluster.coordinator.wait_for_workers(0);
    assert_eq!(cluster.coordinator.scripted("second").batch().1, pairings);
    let _worker = cluster.worker();
    cluster.finish();
}

#[test]
fn a_run_goes_on_past_a_frozen_worker_and_its_late_results_are_harmless() {
    let cluster = Cluster::start("");
    let workers = cluster.workers(2);
    cluster.coordinator.wait_for_workers(2);
    cluster.site.advance("main", 3);
    workers[0].signal(Signal::SIGSTOP);
    until("its games are reissued", || cluster.coordinator.metric("reissued_games_total") > 0.0);
    cluster.site.advance("main", 5);

    workers[1].signal(Signal::SIGSTOP);
    cluster.site.wait_for("main", "waiting", "the workers are overdue with their games");
    workers.iter().for_each(|worker| worker.signal(Signal::SIGCONT));
    cluster.finish();
}

#[test]
fn a_worker_a_hundred_times_slower_gets_few_games_even_of_the_audited_ones() {
    let cluster = Cluster::start("--audit-share 0.5");
    let _worker = cluster.worker();
    cluster.site.advance("main", 3);
    let before = cluster.coordinator.metric("games_total");
    let _snail = InProcessWorker::snail(&cluster.coordinator.url());
    cluster.site.advance("main", 10);
    let played = || cluster.site.number("SELECT COALESCE(MAX(played), 0) FROM worker_activity WHERE worker = 'snail'");
    until("the slow one has played", || played() > 0.0);
    // If audits waited for it, it would play half of all games.
    assert!(played() < 0.25 * (cluster.coordinator.metric("games_total") - before));
    cluster.finish();
}

#[test]
fn sixteen_workers_on_few_cores_cause_no_storm_of_reissues() {
    let cluster = Cluster::start("");
    let _workers = cluster.workers(16);
    cluster.coordinator.wait_for_workers(16);
    cluster.site.advance("main", 40);
    assert!(cluster.coordinator.metric("reissued_games_total") < 0.02 * cluster.coordinator.metric("games_total"));
    cluster.finish();
}

#[test]
fn sigterm_stops_a_worker_in_a_long_game_and_hands_it_back() {
    let cluster = Cluster::start("");
    cluster.site.run("run pause main").succeeds();
    cluster.site.run("run start --name deep --set search.depth=20").succeeds();
    let mut worker = cluster.worker();
    until("it is playing the deep game", || {
        cluster.coordinator.process.log().contains("deep") && worker.cpu_seconds() > 1.0
    });
    assert!(worker.stop_with(Signal::SIGTERM).success());
    cluster.coordinator.process.wait_for_log("handed its batches back");
    assert!(cluster.coordinator.metric("returned_games_total") > 0.0);

    // The next worker gives that game up when its run is deleted, or it would never get to the other run.
    let worker = cluster.worker();
    until("it is playing the deep game", || worker.cpu_seconds() > 0.5);
    cluster.site.run("run delete deep --yes").succeeds();
    cluster.site.run("run resume main").succeeds();
    cluster.finish();
}

#[test]
fn a_worker_that_plays_wrong_moves_is_overruled_and_shut_out() {
    let mut cluster = Cluster::start("--audit-share 1");
    let url = cluster.coordinator.url();
    let liar = |name| {
        let first_move_always = |pairing: &Pairing| {
            let between_networks = pairing.first.genome().is_some() && pairing.second.genome().is_some();
            let mut game = Game::new(Variant::english(), DrawRules::new(pairing.move_limit, between_networks));
            while game.ending().is_none() {
                game.play(0);
            }
            game.record()
        };
        InProcessWorker::start(&url, name, move |pairings| pairings.iter().map(first_move_always).collect()).refusal()
    };
    assert!(liar("alone").contains("shut out: it played wrong moves"));
    let _workers = cluster.workers(2);
    cluster.site.advance("main", 1);
    assert!(liar("in company").contains("shut out"));
    cluster.site.advance("main", 3);

    let site = &cluster.site;
    assert_eq!(site.number("SELECT COUNT(DISTINCT worker) FROM dispute_history"), 2.0);
    assert_eq!(site.number("SELECT COUNT(*) FROM worker_activity WHERE shut_out IS NOT NULL"), 2.0);
    assert_eq!(site.number("SELECT COUNT(*) FROM game_history WHERE worker IN ('alone', 'in company')"), 0.0);

    cluster.coordinator.process.stop_with(Signal::SIGTERM);
    cluster.coordinator = crate::support::cluster::Coordinator::start_on(site, cluster.coordinator.port, "");
    cluster.site.run(&format!("worker --name alone --coordinator {url}")).fails(1, "shut out");
    cluster.finish();
}

/// The run `poisoned` is the only one with this limit.
fn is_poisoned(pairing: &Pairing) -> bool {
    pairing.move_limit == 66
}

#[test]
fn a_worker_that_always_panics_fails_no_run_that_another_can_finish() {
    let cluster = Cluster::start("--audit-share 0.2");
    let _faulty = InProcessWorker::start(&cluster.coordinator.url(), "faulty", |_| panic!("its memory is bad"));
    cluster.coordinator.process.wait_for_log("faulty panicked: its memory is bad");
    let _worker = cluster.worker();
    cluster.finish();
}

#[test]
fn a_panic_of_the_only_worker_fails_its_run_and_no_other() {
    let cluster = Cluster::start("");
    cluster.site.run(&format!("run start {QUICK} --name poisoned --set game.move_limit=66 --generations 2")).succeeds();
    let guest = InProcessWorker::start(&cluster.coordinator.url(), "delicate", move |pairings| {
        assert!(!pairings.iter().any(is_poisoned), "the engine has a bug");
        honestly(pairings)
    });
    cluster.site.wait_for("poisoned", "state", "failed");
    assert!(
        cluster.site.show("poisoned")["reason"].as_str().unwrap().contains("delicate panicked: the engine has a bug")
    );
    cluster.finish();

    drop(guest);
    cluster.coordinator.wait_for_workers(0);
    let _mended = cluster.worker();
    cluster.site.run("run resume poisoned").succeeds();
    cluster.site.wait_for("poisoned", "state", "done");
}

#[test]
fn a_game_that_kills_every_worker_fails_its_run_and_no_other() {
    let cluster = Cluster::start("");
    cluster.site.run(&format!("run start {QUICK} --name poisoned --set game.move_limit=66")).succeeds();
    let mut lives = 0;
    let mut deadly = Vec::new();
    while cluster.site.show("poisoned")["state"] != "failed" {
        lives += 1;
        assert!(lives < 100);
        let mut scripted = cluster.coordinator.scripted(&format!("life {lives}"));
        // Each life ends on the deadly game, or with a goodbye after this many batches.
        let survived = (0..200).all(|_| {
            let (batch, pairings) = scripted.batch();
            deadly.extend(pairings.iter().find(|pairing| deadly.is_empty() && is_poisoned(pairing)).cloned());
            if batch.announce {
                scripted.send(Message::Started(wire::Started { batch: batch.id }));
            }
            let harmless = !pairings.iter().any(|pairing| deadly.contains(pairing));
            if harmless {
                scripted.send(Message::Results(wire::Results::from_records(
                    batch.id,
                    honestly(&pairings),
                    Duration::from_millis(2),
                )));
            }
            harmless
        });
        if survived {
            scripted.send(Message::Goodbye(wire::Goodbye {}));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(
        cluster.site.show("poisoned")["reason"].as_str().unwrap().contains("workers died while each played that game")
    );
    let _worker = cluster.worker();
    cluster.finish();
}

/// No game at this depth ends while the test lasts.
#[test]
fn a_run_of_endless_games_holds_up_no_other() {
    let cluster = Cluster::start("");
    let site = &cluster.site;
    site.run("run pause main").succeeds();
    site.run("run start blondie-2001 --name deep --set search.depth=20").succeeds();
    let workers = cluster.workers(2);
    until("both workers are deep in a game", || workers.iter().all(|worker| worker.cpu_seconds() > 0.5));
    site.run("run resume main").succeeds();
    cluster.finish();
    let deep = site.show("deep");
    assert_eq!((deep["state"].as_str(), deep["generations"].as_u64()), (Some("running"), Some(0)));
}

#[test]
fn a_worker_exits_when_idle_but_not_while_it_has_work() {
    let cluster = Cluster::start("");
    let line = format!("worker --coordinator {} --exit-when-idle 3", cluster.coordinator.url());
    let mut worker = cluster.site.spawn(&line);
    let began = std::time::Instant::now();
    until("it has worked for longer than its limit", || began.elapsed().as_secs() > 4);
    assert!(worker.is_running());
    cluster.finish();
    assert_eq!(worker.wait().code(), Some(0));

    let Cluster { coordinator, site } = cluster;
    drop(coordinator);
    site.run(&line.replace("idle 3", "idle 0.2")).succeeds();
    site.run("worker --exit-when-idle 0").fails(2, "a number of seconds");
}
