//! How far one coordinator scales. Simulated workers, which are the real worker with a sleep in place of the engine,
//! speak to a real coordinator on a real Postgres. Run it with `cargo bench --bench scaling [-- busy|throughput|history]`.
#![allow(clippy::unwrap_used)]

#[path = "../tests/support/mod.rs"]
mod support;

use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use blondie_draughts::GameRecord;
use blondie_engine::{Engine, Kernel, Pairing};
use blondie_methods::{Config, Evolution};

use support::cluster::Coordinator;
use support::site::Site;
use support::workers::InProcessWorker;

const GAME: Duration = Duration::from_micros(2500);

/// Real games of the tenth generation, to answer with: for selection, and for the curve, where repetitions go on.
struct Recordings([Vec<GameRecord>; 2]);

impl Recordings {
    fn make() -> Arc<Self> {
        let mut evolution = Evolution::new(&Config::preset("blondie-1999").unwrap());
        let mut engine = Engine::new(Kernel::best());
        let mut selection = Vec::new();
        let generations = std::iter::repeat_with(|| {
            selection.clear();
            evolution.play_generation(|game| selection.push_mut(engine.play(&game.pairing)).clone())
        });
        let last = generations.take(10).last().unwrap();
        let curve = last.curves[0].round.games.iter().map(|game| engine.play(&game.pairing)).collect();
        Arc::new(Self([selection, curve]))
    }

    /// A pairing always gets the same record, as an audit expects.
    fn answer(&self, pairing: &Pairing) -> GameRecord {
        let hashes = [&pairing.first, &pairing.second].map(|side| side.genome().map(|genome| genome.hash().0[0]));
        let recordings = &self.0[usize::from(hashes.contains(&None))];
        recordings[hashes.iter().flatten().map(|&byte| usize::from(byte)).sum::<usize>() % recordings.len()].clone()
    }
}

struct Rig {
    _workers: Vec<InProcessWorker>,
    coordinator: Coordinator,
    site: Site,
}

/// The state of things at one moment.
struct Reading {
    at: Instant,
    games: f64,
    coordinator_cpu: f64,
    postgres_cpu: f64,
    genome_bytes: f64,
}

impl Rig {
    fn start(runs: &[&str], workers: usize, game: Duration, recordings: &Arc<Recordings>) -> Self {
        let site = Site::postgres();
        for (seed, settings) in runs.iter().enumerate() {
            site.run(&format!(
                "run start blondie-1999 --name run{seed} --seed {seed} --generations 1000000 {settings}"
            ))
            .succeeds();
        }
        let coordinator = Coordinator::start(&site, "");
        let worker = |number| {
            let recordings = Arc::clone(recordings);
            InProcessWorker::start(&coordinator.url(), &format!("simulated-{number}"), move |pairings| {
                sleep(game * pairings.len() as u32);
                pairings.iter().map(|pairing| recordings.answer(pairing)).collect()
            })
        };
        let _workers = (0..workers).map(worker).collect();
        coordinator.wait_for_workers(workers);
        Self { _workers, coordinator, site }
    }

    /// Games are counted from the database, so only those that were validated and committed count.
    fn read(&self) -> Reading {
        let games = self.site.number("SELECT COALESCE(SUM(games), 0) FROM worker_activity");
        let at = Instant::now();
        let genome_bytes = self.coordinator.metric("genome_bytes_total");
        let coordinator_cpu = self.coordinator.process.cpu_seconds();
        let postgres_cpu = self.site.server().server().cpu_seconds();
        Reading { at, games, coordinator_cpu, postgres_cpu, genome_bytes }
    }

    /// Prints the costs since an earlier reading, and gives the games a second.
    fn report(&self, label: &str, before: &Reading) -> f64 {
        let after = self.read();
        let games = after.games - before.games;
        let rate = games / (after.at - before.at).as_secs_f64();
        println!(
            "{label}: {rate:.0} games/s stored; a game costs {:.1} µs of the coordinator, {:.1} µs of Postgres and {:.0} bytes of genomes; coordinator at most {:.0} MB",
            1e6 * (after.coordinator_cpu - before.coordinator_cpu) / games,
            1e6 * (after.postgres_cpu - before.postgres_cpu) / games,
            (after.genome_bytes - before.genome_bytes) / games,
            self.coordinator.process.peak_megabytes(),
        );
        rate
    }

    fn measure(&self, label: &str) -> f64 {
        sleep(Duration::from_secs(3));
        let before = self.read();
        sleep(Duration::from_secs(20));
        self.report(label, &before)
    }

    /// Waits for something that takes minutes, for at most an hour.
    fn wait(&self, reached: impl Fn(&Self) -> bool) {
        let looks = std::iter::repeat_with(|| sleep(Duration::from_millis(200))).take(18_000);
        assert!(looks.into_iter().any(|()| reached(self)), "the benchmark has stalled");
    }
}

fn busy(recordings: &Arc<Recordings>) {
    for (label, runs) in
        [("one run", &[""][..]), ("one run, no curve", &["--set curve.games=0"]), ("four runs", &[""; 4])]
    {
        let rate = Rig::start(runs, 16, GAME, recordings).measure(&format!("{label}, 16 workers"));
        println!("  the workers are {:.1}% busy with games that get stored", 100.0 * rate * GAME.as_secs_f64() / 16.0);
    }
}

fn throughput<const PARENTS: usize, const GAMES: usize>(recordings: &Arc<Recordings>) {
    let settings = format!("--set population.parents={PARENTS} --set fitness.games={GAMES}");
    Rig::start(&[&settings], 256, GAME, recordings)
        .measure(&format!("{PARENTS} parents, {GAMES} games each, 256 workers"));
}

fn history(recordings: &Arc<Recordings>) {
    let rig = Rig::start(&[""], 4, Duration::ZERO, recordings);
    for first in [100.0, 10_000.0] {
        rig.wait(|rig| rig.coordinator.metric("generations_total") >= first);
        let before = rig.read();
        rig.wait(|rig| rig.coordinator.metric("generations_total") >= first + 2000.0);
        rig.report(&format!("2000 generations from generation {first}, instant games"), &before);
    }
    rig.site.run("run start blondie-1999 --name filler --generations 1000000 --set fitness.games=1000").succeeds();
    rig.wait(|rig| rig.read().games >= 5e6);
    for run in ["run0", "filler"] {
        rig.site.run(&format!("run pause {run}")).succeeds();
    }
    sleep(Duration::from_secs(2));
    let postgres = rig.site.server();
    let games = postgres.psql("SELECT COUNT(*) FROM game_history");
    let size = postgres.psql("SELECT pg_size_pretty(pg_database_size('postgres'))");
    let plan =
        postgres.psql("EXPLAIN ANALYZE SELECT * FROM generation_history WHERE run = 'run0' AND generation = 7777");
    let times: Vec<_> = plan.lines().filter(|line| line.contains(" Time: ")).collect();
    println!("one row of generation_history among {games} games ({size}): {}", times.join(", "));
}

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let recordings = Recordings::make();
    let scenarios = [
        ("busy", busy as fn(&_)),
        ("throughput-small", throughput::<750, 5>),
        ("throughput-large", throughput::<1500, 20>),
        ("history", history),
    ];
    for (name, scenario) in scenarios {
        if wanted.is_empty() || wanted.iter().any(|word| name.starts_with(word)) {
            scenario(&recordings);
        }
    }
}
