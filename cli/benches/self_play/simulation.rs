//! Simulated workers. Each is the real worker, but sleeps for as long as its games and shards take on this machine.

use std::thread::sleep;
use std::time::{Duration, Instant};

use blondie_draughts::GameRecord;
use blondie_engine::{Engine, Kernel, Pairing};
use blondie_methods::{Config, Evolution, Setting};
use blondie_training::Shard;
use bytes::Bytes;
use cpu_time::ThreadTime;

use crate::support::cluster::Coordinator;
use crate::support::site::Site;
use crate::support::workers::{InProcessWorker, trained_honestly};

/// What the jobs of a recipe take here.
#[derive(Clone)]
pub struct Simulation {
    pub game: Duration,
    pub shard: Duration,
    pub shards: usize,
    /// The examples of that shard, and its result. The result changes the weights, so every generation has a new genome to send.
    examples: usize,
    result: Bytes,
}

impl Simulation {
    /// Times the sixth generation of the run `main` at its full size, in this process.
    pub fn of(site: &Site) -> Self {
        let config = Config::from_json(&site.show("main")["config"].to_string()).unwrap();
        let mut evolution = Evolution::new(&config.with(&[Setting::new("play.growth", 100_000)]).unwrap());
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
            assert!(
                evolution.take_training(&results).is_some(),
                "the benchmark takes one round of training a generation"
            );
            let without_loss = [&[0; 8], &results[0][8..]].concat();
            Self { game, shard, shards: shards.len(), examples: shards[0].size(), result: without_loss.into() }
        };
        (0..6).map(next).reduce(|_, later| later).unwrap()
    }

    /// Starts so many workers, and waits until all have joined.
    pub fn workers(&self, count: usize, coordinator: &Coordinator) -> Vec<InProcessWorker> {
        let worker = |number| {
            let Self { game, shard: time, examples, result, .. } = self.clone();
            let play = move |pairings: &[Pairing]| {
                let end = Instant::now() + game * pairings.len() as u32;
                let records = pairings.iter().map(quiet_game).collect();
                sleep(end.saturating_duration_since(Instant::now()));
                records
            };
            let train = move |shard: &Shard| {
                sleep(time.mul_f64(shard.size() as f64 / examples as f64));
                result.slice(..shard.result_bytes())
            };
            InProcessWorker::training(&coordinator.url(), &format!("simulated-{number}"), play, train)
        };
        let workers = (0..count).map(worker).collect();
        coordinator.wait_for_workers(count);
        workers
    }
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
