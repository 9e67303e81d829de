//! What the tests of the methods share.

use blondie_engine::{Engine, Kernel};
use blondie_methods::{Config, Evolution, Generation, Match};

pub fn config(preset: &str, settings: &[&str]) -> Config {
    let settings: Vec<_> = settings.iter().map(|setting| setting.parse().unwrap()).collect();
    Config::preset(preset).unwrap().with(&settings).unwrap()
}

pub fn generations(evolution: &mut Evolution) -> impl Iterator<Item = Generation> {
    let mut engine = Engine::new(Kernel::best());
    std::iter::repeat_with(move || evolution.play_generation(|game| engine.play(&game.pairing)))
}

pub fn play_block(contest: &mut Match) {
    let mut engine = Engine::new(Kernel::best());
    let round = contest.plan();
    contest.learn(&round, &Vec::from_iter(round.games.iter().map(|game| engine.play(&game.pairing))));
}
