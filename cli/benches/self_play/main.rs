//! How self-play scales. Run it with `cargo bench --bench self_play -- share|busy WORKERS PRESET|FILE [FLAG]…`.
//!
//! `share` runs real worker processes, and gives the coordinator's share of all CPU. `busy` runs simulated workers, which
//! sleep for as long as each job takes on this machine, and gives the share of their time that goes into work that is kept.
#![allow(clippy::unwrap_used)]

#[path = "../tests/support/mod.rs"]
mod support;

use std::thread::sleep;
use std::time::{Duration, Instant};

use blondie_draughts::GameRecord;
use blondie_engine::{Engine, Kernel, Pairing};
use blondie_methods::{Config, Evolution};
use bytes::Bytes;
use cpu_time::ThreadTime;

use support::cluster::Coordinator;
use support::site::Site;
use support::workers::{InProcessWorker, trained_honestly};

/// A run whose generations have their full size from the first.
const FULL_SIZE: &str = "--set play.growth=100000 --set rating.games=0 --generations 100000";

fn share(workers: usize, recipe: &str) {
    let site = Site::postgres();
    site.run(&format!("run start {recipe} --name main")).succeeds();
    let coordinator = Coordinator::start(&site, "");
    let worker = format!("worker --coordinator {} --threads 1", coordinator.url());
    let workers: Vec<_> = (0..workers).map(|_| site.spawn(&worker)).collect();
    let looks = std::iter::repeat_with(|| sleep(Duration::from_secs(2))).take(10_000);
    assert!(looks.into_iter().any(|()| site.show("main")["state"] == "done"), "the benchmark has stalled");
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

/// What the jobs of a recipe take here.
#[derive(Clone, Copy)]
struct Times {
    game: Duration,
    shard: Duration,
    shards: f64,
}

/// Times the sixth generation of the recipe, in this process.
fn time_jobs(config: &Config) -> Times {
    let mut evolution = Evolution::new(config);
    let mut engine = Engine::new(Kernel::best());
    let next = |_| {
        let round = evolution.plan();
        let began = ThreadTime::now();
        let records: Vec<_> = round.games.iter().map(|game| engine.play(&game.pairing)).collect();
        let game = began.elapsed() / records.len() as u32;
        evolution.take_games(&round, &records);
        let shards = evolution.plan_training().unwrap();
        let began = ThreadTime::now();
        let results: Vec<_> = shards.iter().map(trained_honestly).collect();
        let shard = began.elapsed() / shards.len() as u32;
        assert!(evolution.take_training(&results).is_some(), "the benchmark takes one round of training a generation");
        Times { game, shard, shards: shards.len() as f64 }
    };
    (0..6).map(next).reduce(|_, later| later).unwrap()
}

/// A legal game with no search. It leaves no capture where it can, so it has about as many examples as a real one.
fn quiet_game(pairing: &Pairing) -> GameRecord {
    let mut game = pairing.game();
    let mut scores = Vec::new();
    while game.ending().is_none() {
        let legal = game.legal();
        let places = (0..legal.len()).map(|place| (place + 7 * scores.len()) % legal.len());
        let is_quiet = |&place: &usize| !game.position().after(legal[place]).must_capture();
        let set = pairing.opening.indices().get(scores.len()).map(|&index| index.into());
        let chosen = set.or_else(|| places.take(3).find(is_quiet)).unwrap_or(0);
        scores.push(if set.is_some() || legal.len() == 1 { GameRecord::NO_SCORE } else { 0 });
        game.play(chosen);
    }
    GameRecord { scores, ..game.record() }
}

fn busy(workers: usize, recipe: &str) {
    let site = Site::postgres();
    site.run(&format!("run start {recipe} --name main {FULL_SIZE}")).succeeds();
    let times = time_jobs(&Config::from_json(&site.show("main")["config"].to_string()).unwrap());
    let coordinator = Coordinator::start(&site, "");
    let play = move |pairings: &[Pairing]| {
        let end = Instant::now() + times.game * pairings.len() as u32;
        let records = pairings.iter().map(quiet_game).collect();
        sleep(end.saturating_duration_since(Instant::now()));
        records
    };
    let worker = |number| {
        let mut no_change = Bytes::new();
        InProcessWorker::training(&coordinator.url(), &format!("simulated-{number}"), play, move |shard| {
            sleep(times.shard);
            if no_change.is_empty() {
                no_change = vec![0; shard.result_bytes()].into();
            }
            no_change.clone()
        })
    };
    let _workers: Vec<_> = (0..workers).map(worker).collect();
    coordinator.wait_for_workers(workers);

    // Only the generations that are committed count.
    let read = || {
        let row = &site.rows("SELECT generations, games FROM run_summary")[0];
        let at = Instant::now();
        let link = coordinator.metric("piece_bytes_total") + coordinator.metric("genome_bytes_total");
        let stored = site.server().psql("SELECT pg_database_size('postgres')").parse().unwrap();
        let [generations, games] = ["generations", "games"].map(|key| row[key].as_f64().unwrap());
        (at, [generations, games, link, stored, coordinator.process.cpu_seconds()])
    };
    sleep(Duration::from_secs(3));
    let (began, before) = read();
    sleep(Duration::from_secs(20));
    let (ended, after) = read();
    let [generations, games, link, stored, cores] =
        std::array::from_fn(|at| (after[at] - before[at]) / (ended - began).as_secs_f64());
    let kept = games * times.game.as_secs_f64() + generations * times.shards * times.shard.as_secs_f64();
    let examples = site.number("SELECT AVG(value) FROM metric_history WHERE name = 'positions'") * generations / games;
    println!("{recipe}: a game takes {:.2?}, and each of {} shards {:.1?}", times.game, times.shards, times.shard);
    println!("  {workers} workers spend {:.1}% of their time on work that is kept", 100.0 * kept / workers as f64);
    println!(
        "  a second has {games:.0} games of {examples:.0} examples, {:.1} MB on the link and {:.1} MB stored",
        link / 1e6,
        stored / 1e6
    );
    println!("  the coordinator takes {cores:.2} cores");
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    match &words[..] {
        [what, workers, recipe @ ..] if what == "share" => share(workers.parse().unwrap(), &recipe.join(" ")),
        [what, workers, recipe @ ..] if what == "busy" => busy(workers.parse().unwrap(), &recipe.join(" ")),
        _ => ["self-play", "self-play-10x10"].into_iter().for_each(|preset| busy(16, preset)),
    }
}
