//! What the tests of the methods share.

use blondie_draughts::GameRecord;
use blondie_engine::{Engine, Kernel};
use blondie_methods::{Config, CurvePoint, Evolution, Generation, Match, Round, Setting};

pub fn parsed(settings: &[&str]) -> Vec<Setting> {
    settings.iter().map(|setting| setting.parse().unwrap()).collect()
}

pub fn config(preset: &str, settings: &[&str]) -> Config {
    Config::preset(preset).unwrap().with(&parsed(settings)).unwrap()
}

pub fn generations(evolution: &mut Evolution) -> impl Iterator<Item = Generation> {
    let mut engine = Engine::new(Kernel::best());
    std::iter::repeat_with(move || evolution.play_generation(|game| engine.play(&game.pairing)))
}

/// The generation of a new run that has this number.
pub fn generation(config: &Config, number: usize) -> Generation {
    generations(&mut Evolution::new(config)).nth(number - 1).unwrap()
}

/// The start of a generation's digest.
pub fn digest(generation: &Generation) -> String {
    generation.digest.to_string()[..16].into()
}

pub fn metric(generation: &Generation, name: &str) -> Option<f64> {
    generation.metrics.iter().find(|(own, _)| *own == name).map(|(_, value)| *value)
}

pub fn play(round: &Round) -> Vec<GameRecord> {
    let mut engine = Engine::new(Kernel::best());
    round.games.iter().map(|game| engine.play(&game.pairing)).collect()
}

pub fn play_block(contest: &mut Match) {
    let round = contest.plan();
    contest.learn(&round, &play(&round));
}

/// Plays a generation's first curve.
pub fn point(generation: &Generation) -> CurvePoint {
    generation.curves[0].point(&play(&generation.curves[0].round))
}
