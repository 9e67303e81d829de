//! Coordinators that die, freeze and compete.

use crate::support::cluster::{Cluster, Coordinator, QUICK};
use crate::support::process::Signal;
use crate::support::reference::assert_undisturbed;
use crate::support::site::Site;
use crate::support::{free_port, until};

#[test]
fn workers_wait_for_a_coordinator_that_is_killed_inside_a_commit() {
    let site = Site::postgres();
    let port = free_port();
    let workers = [0, 1].map(|_| site.spawn(&format!("worker --coordinator 127.0.0.1:{port}")));
    workers.iter().for_each(|worker| worker.wait_for_log("trying again"));
    let coordinator = Coordinator::start_on(&site, port, &format!("{QUICK} --name main --generations 100000"));
    let mut cluster = Cluster { coordinator, site };
    cluster.site.advance("main", 2);

    let blockade = cluster.site.server().block_a_commit();
    let committed = cluster.site.number("SELECT COUNT(*) FROM game_history");
    cluster.coordinator.process.stop_with(Signal::SIGKILL);
    drop(blockade);
    cluster.site.wait_for("main", "waiting", "no coordinator is serving the database");
    assert_eq!(cluster.site.number("SELECT COUNT(*) FROM game_history"), committed);
    cluster.coordinator = Coordinator::start_on(&cluster.site, port, "");
    cluster.finish();
}

#[test]
fn a_standby_takes_over_from_a_frozen_leader_which_then_writes_nothing() {
    let mut cluster = Cluster::start("");
    let mut standby = Coordinator::start(&cluster.site, "");
    standby.process.wait_for_log("standing by");
    let addresses = format!("{},{}", standby.url(), cluster.coordinator.url());
    let _workers = [0, 1].map(|_| cluster.site.spawn(&format!("worker --coordinator {addresses}")));
    for inside_a_commit in [false, true] {
        cluster.site.advance("main", 2);
        assert_eq!(standby.metric("leader"), 0.0);
        let blockade = inside_a_commit.then(|| cluster.site.server().block_a_commit());
        let commits = cluster.coordinator.metric("commits_total");
        cluster.coordinator.process.signal(Signal::SIGSTOP);
        drop(blockade);
        standby.wait_for_lead();
        cluster.site.advance("main", 2);

        cluster.coordinator.process.signal(Signal::SIGCONT);
        std::mem::swap(&mut cluster.coordinator, &mut standby);
        until("the stale one steps down", || standby.metric("leader") == 0.0);
        // One commit may have been under way when it was counted.
        assert!(standby.metric("commits_total") <= commits + f64::from(!inside_a_commit));
    }
    cluster.finish();
}

#[test]
fn sigterm_stops_a_coordinator_even_inside_a_stuck_commit() {
    let mut cluster = Cluster::start("");
    let _worker = cluster.worker();
    for stuck in [false, true] {
        cluster.site.advance("main", 1);
        let blockade = stuck.then(|| cluster.site.server().block_a_commit());
        assert!(cluster.coordinator.process.stop_with(Signal::SIGTERM).success());
        assert!(!cluster.coordinator.process.log().contains("does not answer"), "it sat out the commit's deadline");
        assert!(stuck || cluster.site.show("main")["waiting"] == "no coordinator is serving the database");
        drop(blockade);
        cluster.coordinator = Coordinator::start_on(&cluster.site, cluster.coordinator.port, "");
    }
    cluster.finish();
}

#[test]
fn a_second_evolve_hands_its_run_over_and_takes_over_when_the_first_goes() {
    for (site, signal) in Site::both().zip([Signal::SIGKILL, Signal::SIGKILL]).chain([(Site::sqlite(), Signal::SIGINT)])
    {
        let mut first = site.spawn(&format!("evolve {QUICK} --name first --generations 100000 --workers 1"));
        site.advance("first", 1);
        site.run(&format!("evolve {QUICK} --name brief --generations 2 --workers 0 --listen 127.0.0.1:0")).succeeds();
        assert_undisturbed(&site, "brief");

        let port = free_port();
        let process =
            site.spawn(&format!("evolve {QUICK} --name main --generations 100000 --workers 1 --listen {port}"));
        let mut cluster = Cluster { coordinator: Coordinator { process, port }, site };
        cluster.site.advance("main", 2);
        cluster.site.wait_for("main", "workers", 2);
        assert_eq!(cluster.coordinator.metric("leader"), 0.0);

        first.stop_with(signal);
        cluster.coordinator.wait_for_workers(1);
        cluster.finish();
        assert!(cluster.coordinator.process.wait().success());
    }
}
