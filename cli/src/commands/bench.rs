//! `blondie bench`.

use std::time::Duration;

use anyhow::Result;
use blondie_engine::{Engine, Kernel, Kind, Pairing};
use blondie_methods::{Config, Evolution, PlannedGame, Setting};
use cpu_time::ThreadTime;
use serde_json::{Map, Value, json};

use crate::output;

/// Networks made between two looks at the clock. Making them is not timed.
const NETWORKS_A_TURN: usize = 40;

/// Measure the engine's speed on one thread, and print it as JSON
///
/// Each game is between two fresh random networks, from the start position. The time is the thread's CPU time, and
/// only moves that are really played count.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  blondie bench\n  BLONDIE_KERNEL=scalar blondie bench blondie-1999 --seconds 10")]
pub struct Arguments {
    /// The presets to measure [default: all]
    #[arg(value_name = "PRESET")]
    presets: Vec<String>,

    /// Change a setting of each preset, such as network.kind=ntuple. May be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,

    /// CPU seconds for each preset
    #[arg(long, default_value = "3", value_parser = crate::seconds::parse)]
    seconds: Duration,

    /// Also measure the kernel alone, beside this CPU's limit of multiply-adds
    #[arg(long)]
    kernel: bool,

    /// Print nothing but the JSON
    #[arg(long)]
    json: bool,
}

pub fn execute(mut arguments: Arguments) -> Result<()> {
    let kernel = Kernel::from_env()?;
    if arguments.presets.is_empty() {
        arguments.presets.extend(Config::preset_names().map(String::from));
    }
    let mut report = Map::new();
    let settings = arguments.settings.iter().map(|text| Setting::typed(text)).collect::<Result<Vec<_>, _>>()?;
    for config in
        arguments.presets.iter().map(|name| Config::preset(name)?.with(&settings)).collect::<Result<Vec<_>, _>>()?
    {
        let mut figures = play(&config, kernel, arguments.seconds)?;
        if !arguments.json {
            let pace = &figures["moves_per_second"];
            output::note(format_args!("{}: {pace} moves a second on the {kernel} kernel", config.preset_name()));
        }
        if arguments.kernel {
            figures["kernel_alone"] = kernel_alone(&fresh_pairings(&config, 0)?[0], kernel, arguments.seconds / 4);
        }
        report.insert(config.preset_name().into(), figures);
    }
    output::json(&report.into())
}

/// Games between the first individuals of a run, each of whom plays once, with the preset's full search.
fn fresh_pairings(config: &Config, seed: u64) -> Result<Vec<Pairing>> {
    let wanted = [("population.parents", NETWORKS_A_TURN), ("fitness.games", 1), ("search.early_generations", 0)];
    let known = wanted.into_iter().filter(|(key, _)| config.entries().any(|(known, _)| known == *key));
    let settings: Vec<_> =
        known.map(|(key, value)| Setting::new(key, value)).chain([Setting::new("seed", seed)]).collect();
    let round = Evolution::new(&config.with(&settings)?).plan();
    let pair = |[PlannedGame { pairing: one, .. }, other]: &[PlannedGame; 2]| {
        Pairing::new(one.variant, one.move_limit, one.first.clone(), other.pairing.first.clone(), 0)
    };
    Ok(round.games.as_chunks().0.iter().take(NETWORKS_A_TURN / 2).map(pair).collect())
}

fn play(config: &Config, kernel: Kernel, budget: Duration) -> Result<Value> {
    let mut engine = Engine::new(kernel);
    let mut spent = Duration::ZERO;
    let mut games = 0;
    let mut moves = 0;
    while spent < budget {
        let pairings = fresh_pairings(config, games)?;
        let began = ThreadTime::now();
        moves += pairings.iter().map(|pairing| u64::from(engine.play(pairing).plies)).sum::<u64>();
        spent += began.elapsed();
        games += pairings.len() as u64;
    }
    let rate = |count: u64| (count as f64 / spent.as_secs_f64()).round() as u64;
    Ok(json!({
        "kernel": kernel.name(),
        "moves_per_second": rate(moves),
        "games_per_second": rate(games),
        "evaluations_per_second": rate(engine.evaluations()),
        "games": games,
        "moves": moves,
        "cpu_seconds": spent.as_secs_f64(),
    }))
}

/// Repeats some work, which says how many multiply-adds it did, and gives them a second.
fn multiply_adds_per_second(budget: Duration, mut work: impl FnMut() -> u64) -> f64 {
    let began = ThreadTime::now();
    let mut count = 0;
    while began.elapsed() < budget {
        count += work();
    }
    count as f64 / began.elapsed().as_secs_f64()
}

fn kernel_alone(pairing: &Pairing, kernel: Kernel, budget: Duration) -> Value {
    let Some(genome) = pairing.first.genome().filter(|genome| genome.architecture().kind() == Kind::Layered) else {
        return Value::Null;
    };
    let reached = multiply_adds_per_second(budget, || kernel.exercise(genome));
    let limit = multiply_adds_per_second(budget, || kernel.saturate());
    json!({ "multiply_adds_per_second": reached as u64, "limit_per_second": limit as u64, "share_of_limit": reached / limit })
}
