//! How self-play scales. Run it with `cargo bench --bench self_play -- share|busy|time WORKERS PRESET|FILE [FLAG]…`.
//!
//! `share` runs real worker processes, and gives the coordinator's share of all CPU. `busy` runs simulated workers, and gives
//! the share of their time that goes into work that is kept. `time` draws how long the whole run takes on 1, 2, 4 and up to so
//! many simulated workers.
#![allow(clippy::unwrap_used)]

mod plot;
mod simulation;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::thread::sleep;
use std::time::{Duration, Instant};

use simulation::Simulation;
use support::cluster::Coordinator;
use support::site::Site;

/// A run whose generations have their full size from the first.
const FULL_SIZE: &str = "--set play.growth=100000 --set rating.games=0 --generations 100000";

fn wait_until_done(site: &Site) {
    let looks = std::iter::repeat_with(|| sleep(Duration::from_secs(2))).take(10_000);
    assert!(looks.into_iter().any(|()| site.show("main")["state"] == "done"), "the benchmark has stalled");
}

fn share(workers: usize, recipe: &str) {
    let site = Site::postgres();
    site.run(&format!("run start {recipe} --name main")).succeeds();
    let coordinator = Coordinator::start(&site, "");
    let worker = format!("worker --coordinator {} --threads 1", coordinator.url());
    let workers: Vec<_> = (0..workers).map(|_| site.spawn(&worker)).collect();
    wait_until_done(&site);
    let own = coordinator.process.cpu_seconds();
    let of_postgres = site.server().server().cpu_seconds();
    let all = own + of_postgres + workers.iter().map(|worker| worker.cpu_seconds()).sum::<f64>();
    let size = site.server().psql("SELECT pg_size_pretty(pg_database_size('postgres'))");
    println!(
        "{recipe}: {all:.0} s of CPU, {:.1}% in the coordinator and {:.1}% in Postgres",
        100.0 * own / all,
        100.0 * of_postgres / all
    );
    let peaks = [&coordinator.process, &workers[0]].map(|process| process.peak_megabytes());
    println!("  {size} stored; the coordinator peaks at {:.0} MB, and a worker at {:.0} MB", peaks[0], peaks[1]);
}

fn busy(workers: usize, recipe: &str) {
    let site = Site::postgres();
    site.run(&format!("run start {recipe} --name main {FULL_SIZE}")).succeeds();
    let times = Simulation::of(&site);
    // This process needs a file for each worker too. The coordinator starts under the usual limit.
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let coordinator =
        Coordinator::under_limit(&site, "-Sn 1024", &format!("coordinator --database '{}'", site.server().url()));
    let _workers = times.workers(workers, &coordinator);

    // Only the generations that are committed count.
    let read = || {
        let row = &site.rows("SELECT generations, games FROM run_summary")[0];
        let at = Instant::now();
        let cpu = [coordinator.process.cpu_seconds(), coordinator.process.thread_seconds("driver")];
        let link = coordinator.metric("piece_bytes_total") + coordinator.metric("genome_bytes_total");
        let stored = site.server().psql("SELECT pg_database_size('postgres')").parse().unwrap();
        let [generations, games] = ["generations", "games"].map(|key| row[key].as_f64().unwrap());
        (at, [generations, games, link, stored, cpu[0], cpu[1]])
    };
    sleep(Duration::from_secs(3));
    let (began, before) = read();
    sleep(Duration::from_secs(20));
    let (ended, after) = read();
    let [generations, games, link, stored, cores, driver] =
        std::array::from_fn(|at| (after[at] - before[at]) / (ended - began).as_secs_f64());
    let kept = games * times.game.as_secs_f64() + generations * times.shards as f64 * times.shard.as_secs_f64();
    let examples = site.number("SELECT AVG(value) FROM metric_history WHERE name = 'positions'") * generations / games;
    println!("{recipe}: a game takes {:.2?}, and each of {} shards {:.1?}", times.game, times.shards, times.shard);
    println!("  {workers} workers spend {:.1}% of their time on work that is kept", 100.0 * kept / workers as f64);
    println!("  a second has {games:.0} games of {examples:.0} examples, and {:.1} MB are stored", stored / 1e6);
    let [all, driver, link] = [1e6 * cores, 1e6 * driver, link / 1e3].map(|figure| figure / games);
    println!(
        "  a game takes {all:.1} µs of the coordinator, {driver:.1} µs of that on its driver, and {link:.1} KB of its link"
    );
    let (joined, peak) = (coordinator.metric("workers"), coordinator.process.peak_megabytes());
    let lost = coordinator.process.log().matches("lost a worker").count();
    println!("  it has {joined} workers, has lost {lost}, and peaks at {peak:.0} MB");
}

/// A run has one history on any workers, so the time to its end is the time to a fixed strength.
fn time(most_workers: usize, recipe: &str) {
    let mut simulation = None;
    let seconds_on = |workers: usize| {
        let site = Site::postgres();
        site.run(&format!("run start {recipe} --name main --set rating.games=0")).succeeds();
        site.run("run pause main").succeeds();
        let times = simulation.get_or_insert_with(|| Simulation::of(&site));
        // The coordinator would audit an only worker by really playing, and find its games wrong.
        let coordinator = Coordinator::leading(&site, if workers == 1 { "--audit-share 0" } else { "" });
        let _workers = times.workers(workers, &coordinator);
        site.run("run resume main").succeeds();
        wait_until_done(&site);
        let seconds = site.show("main")["seconds"].as_f64().unwrap();
        println!("{recipe}: {seconds:.1} s on {workers} workers");
        (workers as f64, seconds)
    };
    let mut points: Vec<_> = (0..=most_workers.ilog2()).rev().map(|power| 1 << power).map(seconds_on).collect();
    points.reverse();
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/workers.svg");
    plot::draw(path, "The time to one fixed strength", &points);
    println!("{path}");
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    match &words[..] {
        [what, workers, recipe @ ..] if what == "share" => share(workers.parse().unwrap(), &recipe.join(" ")),
        [what, workers, recipe @ ..] if what == "busy" => busy(workers.parse().unwrap(), &recipe.join(" ")),
        [what, workers, recipe @ ..] if what == "time" => time(workers.parse().unwrap(), &recipe.join(" ")),
        _ => ["self-play", "self-play-10x10"].into_iter().for_each(|preset| busy(16, preset)),
    }
}
