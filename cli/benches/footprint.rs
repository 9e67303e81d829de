//! What a real run costs beside its games: CPU, memory and disk, on both databases. Linux only.
//! Run it with `cargo bench --bench footprint -- [sqlite|postgres] [ARGUMENTS OF run start]`.
#![allow(clippy::unwrap_used)]

#[path = "../tests/support/mod.rs"]
mod support;

use std::time::Duration;

use support::cluster::Coordinator;
use support::process::{Process, Signal};
use support::site::Site;

fn measure(site: &Site, recipe: &str) {
    site.run(&format!("run start {recipe} --name main")).succeeds();
    let database_cpu = || site.postgres.as_ref().map_or(0.0, |postgres| postgres.server().cpu_seconds());
    let setting_up = database_cpu();
    let mut coordinator = Coordinator::start(site, "");
    let cores = std::thread::available_parallelism().unwrap().get();
    let workers: Vec<Process> = (0..cores).map(|_| coordinator.worker(site)).collect();
    // Asking the database would add to its CPU time, so this watches the log, for at most three hours.
    let mut looks = std::iter::repeat_with(|| std::thread::sleep(Duration::from_millis(200))).take(54_000);
    assert!(looks.any(|()| coordinator.process.log().contains("the run is done")));
    site.wait_for("main", "state", "done");

    let in_games: f64 = workers.iter().map(|worker| worker.thread_seconds("player")).sum();
    let in_workers = workers.iter().map(Process::cpu_seconds).sum::<f64>() - in_games;
    let in_coordinator = coordinator.process.cpu_seconds();
    let in_postgres = database_cpu() - setting_up;
    let outside = in_workers + in_coordinator + in_postgres;
    let facts = site.show("main");
    println!(
        "  {} generations in {:.0} s on {cores} workers, digest {}",
        facts["generations"],
        facts["seconds"].as_f64().unwrap(),
        facts["digest"]
    );
    println!(
        "  CPU: {in_games:.1} s in games, {:.1}% outside them (coordinator {in_coordinator:.1} s, workers' gRPC {in_workers:.1} s, Postgres {in_postgres:.1} s)",
        100.0 * outside / (outside + in_games)
    );
    let largest_worker = workers.iter().map(Process::peak_megabytes).fold(0.0, f64::max);
    println!(
        "  peak memory: coordinator {:.0} MB, worker {largest_worker:.0} MB",
        coordinator.process.peak_megabytes()
    );
    coordinator.process.stop_with(Signal::SIGTERM);
    println!("  database: {:.0} MB", site.megabytes());
}

fn main() {
    let (kinds, recipe): (Vec<String>, Vec<String>) = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .partition(|word| word == "sqlite" || word == "postgres");
    let recipe = if recipe.is_empty() { "blondie-2001 --generations 840".into() } else { recipe.join(" ") };
    for (kind, site) in [("sqlite", Site::sqlite as fn() -> Site), ("postgres", Site::postgres)] {
        if kinds.is_empty() || kinds.iter().any(|word| word == kind) {
            println!("{kind}: {recipe}");
            measure(&site(), &recipe);
        }
    }
}
