//! How much time a fault costs, with real processes and Postgres. Run it with `cargo bench --bench faults [-- slow]`.
#![allow(clippy::unwrap_used)]

#[path = "../tests/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use support::cluster::{Cluster, Coordinator, QUICK};
use support::free_port;
use support::postgres::Postgres;
use support::process::{Process, Signal};
use support::site::Site;
use support::wire::Wire;
use support::workers::InProcessWorker;

/// Enough to meet the rare generation with many audited games.
const GENERATIONS: u64 = 100;

/// The mean and the longest seconds of the generations after a fault. What `fault` gives is kept until the end.
fn seconds_after<T>(workers: usize, fault: impl FnOnce(&Cluster, &[Process]) -> T) -> [f64; 2] {
    let cluster = Cluster::start("");
    let site = &cluster.site;
    let workers = cluster.workers(workers);
    cluster.coordinator.wait_for_workers(workers.len());
    site.advance("main", 20);
    let before = site.generations("main");
    let _kept = fault(&cluster, &workers);
    (0..GENERATIONS / 20).for_each(|_| site.advance("main", 20));
    let generations = format!("generation BETWEEN {} AND {}", before + 1, before + GENERATIONS);
    ["AVG", "MAX"]
        .map(|figure| site.number(&format!("SELECT {figure}(seconds) FROM generation_history WHERE {generations}")))
}

/// Compares the generations after a fault with the same generations of an undisturbed run, since games grow longer as the players evolve.
fn generations_after<T>(what: &str, workers: usize, fault: impl FnOnce(&Cluster, &[Process]) -> T) {
    let [usual, _] = seconds_after(workers, |_, _| ());
    let [mean, longest] = seconds_after(workers, fault);
    println!(
        "{what}: generations of {usual:.3} s take {:.2} times as long, and the longest {longest:.2} s",
        mean / usual
    );
}

/// The pace of a light run on two workers, beside a run of deep searches that had the workers first.
fn beside_a_deep_run() {
    let cluster = Cluster::start("");
    let site = &cluster.site;
    let _workers = cluster.workers(2);
    let seconds_for_100 = || {
        let began = Instant::now();
        site.advance("main", 100);
        began.elapsed().as_secs_f64()
    };
    site.advance("main", 20);
    let alone = seconds_for_100();
    site.run("run pause main").succeeds();
    site.run("run start blondie-2001 --name deep --set search.depth=13").succeeds();
    std::thread::sleep(Duration::from_secs(3));
    site.run("run resume main").succeeds();
    println!("a light run beside one at depth 13 keeps {:.2} of its pace", alone / seconds_for_100());
}

/// A run with large checkpoints, over links of several speeds.
fn slow_links() {
    for (link, bytes_a_second) in [("loopback", f64::INFINITY), ("2 MB/s", 2e6), ("0.5 MB/s", 5e5)] {
        let site = Site::postgres();
        let wire = Wire::limited(site.server().port, bytes_a_second);
        let line = format!("evolve genetic-10x10 --generations 12 --database {}", Postgres::url_on(wire.port));
        timed(&format!("12 generations of genetic-10x10 over {link}"), || site.run(&line).succeeds());
    }
}

fn timed<T>(what: &str, work: impl FnOnce() -> T) {
    let began = Instant::now();
    work();
    println!("{what}: {:.2} s", began.elapsed().as_secs_f64());
}

fn exits() {
    let mut cluster = Cluster::start("");
    let mut workers = cluster.workers(2);
    cluster.site.advance("main", 3);
    timed("a worker exits on SIGTERM", || workers[0].stop_with(Signal::SIGTERM));
    let _blockade = cluster.site.server().block_a_commit();
    timed("a coordinator in a stuck commit exits on SIGTERM", || {
        cluster.coordinator.process.stop_with(Signal::SIGTERM)
    });
}

fn takeover() {
    let site = Site::postgres();
    let mut first = site.spawn(&format!("evolve {QUICK} --name first --generations 100000 --workers 1"));
    site.advance("first", 1);
    let port = free_port();
    let process = site.spawn(&format!("evolve {QUICK} --name main --generations 100000 --workers 1 --listen {port}"));
    let second = Coordinator { process, port };
    site.wait_for("first", "workers", 2);
    timed("a second evolve has its worker after the first is killed", || {
        first.stop_with(Signal::SIGKILL);
        second.wait_for_workers(1);
    });
}

fn main() {
    generations_after("a slow worker joins one other", 1, |cluster, _| {
        InProcessWorker::snail(&cluster.coordinator.url())
    });
    if std::env::args().any(|argument| argument == "slow") {
        return;
    }
    generations_after("one of two workers is killed", 2, |_, workers| workers[0].signal(Signal::SIGKILL));
    generations_after("one of two workers is frozen", 2, |_, workers| workers[0].signal(Signal::SIGSTOP));
    exits();
    takeover();
    beside_a_deep_run();
    slow_links();
}
