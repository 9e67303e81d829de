//! The keys of self-play.

use std::sync::Arc;

use blondie_draughts::Variant;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::ConfigError;
use crate::settings::{RunKeys, RunSettings};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    #[serde(flatten)]
    run: RunKeys,
    #[serde(flatten)]
    play: PlayKeys,
    #[serde(flatten)]
    learn: LearnKeys,
}

/// The games of a generation.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct PlayKeys {
    #[serde(rename = "play.games")]
    #[schemars(range(min = 1, max = 100_000))]
    games: usize,
    #[serde(rename = "play.growth")]
    #[schemars(range(min = 1, max = 100_000))]
    growth: usize,
    #[serde(rename = "play.lag")]
    #[schemars(range(max = 16))]
    pub lag: u32,
    #[serde(rename = "play.random_plies")]
    #[schemars(range(min = 2, max = 30))]
    pub random_plies: usize,
    #[serde(rename = "play.branches")]
    #[schemars(range(min = 0, max = 1))]
    pub branches: f64,
    #[serde(rename = "play.balance")]
    #[schemars(extend("ignored_when" = ["play.branches = 0"]))]
    #[schemars(range(min = 0, max = 1))]
    pub balance: f64,
    #[serde(rename = "play.moves")]
    #[schemars(range(min = 16, max = 1000))]
    moves: u32,
    #[serde(rename = "play.played_out")]
    #[schemars(range(min = 0, max = 1), extend("before" = 0.0))]
    played_out: f64,
    #[serde(rename = "play.king_moves")]
    #[schemars(extend("ignored_when" = ["variant != english and draws.king_moves >= 0"]))]
    #[schemars(range(min = 1, max = 1000))]
    pub king_moves: u32,
}

/// The training on a generation's games.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct LearnKeys {
    #[serde(rename = "learn.generations")]
    #[schemars(range(min = 1, max = 100_000_000), extend("leads" = "stop.generations"))]
    generations: u32,
    #[serde(rename = "learn.rate")]
    #[schemars(range(min = 0, max = 0.1))]
    rate: f64,
    #[serde(rename = "learn.final_rate")]
    #[schemars(range(min = 0, max = 0.1))]
    final_rate: f64,
    #[serde(rename = "learn.decay")]
    #[schemars(range(min = 0, max = 1))]
    pub decay: f64,
    #[serde(rename = "learn.lambda")]
    #[schemars(range(min = 0, max = 1))]
    pub lambda: f64,
    #[serde(rename = "learn.discount")]
    #[schemars(range(min = 0.5, max = 1))]
    pub discount: f64,
    #[serde(rename = "learn.samples")]
    #[schemars(range(min = 1, max = 256), extend("before" = 5))]
    pub samples: usize,
    #[serde(rename = "learn.batch")]
    #[schemars(range(min = 16, max = 16_384))]
    pub batch: usize,
    #[serde(rename = "learn.window")]
    #[schemars(range(min = 0, max = 1))]
    pub window: f64,
    #[serde(rename = "learn.memory")]
    #[schemars(extend("ignored_when" = ["learn.window = 0"]))]
    #[schemars(range(min = 1000, max = 16_000_000))]
    pub memory: usize,
    #[serde(rename = "learn.pieces")]
    #[schemars(range(min = 1, max = 64), extend("before" = 1))]
    pub shards: usize,
    #[serde(rename = "learn.outer_rate")]
    #[schemars(range(min = 0, max = 2), extend("before" = 1.0, "ignored_when" = ["learn.pieces = 1"]))]
    pub outer_rate: f64,
    #[serde(rename = "learn.outer_momentum")]
    #[schemars(range(min = 0, max = 0.95), extend("before" = 0.0, "ignored_when" = ["learn.pieces = 1"]))]
    pub outer_momentum: f64,
    #[serde(rename = "learn.deal")]
    #[schemars(extend("before" = "positions"))]
    pub deal: Deal,
}

/// What the coordinator draws at random for the shards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Deal {
    // The shards replay the games, and pick the starts of later ones.
    Games,
    // The coordinator replays every game.
    Positions,
}

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(super) run: Arc<RunSettings>,
    pub(super) play: PlayKeys,
    pub(super) learn: LearnKeys,
}

impl Keys {
    pub fn check(self, variant: Variant, seed: u64) -> Result<Settings, ConfigError> {
        let run = self.run.check(variant, seed)?;
        if !run.search.is_tournament() {
            return Err(ConfigError::value("search.nodes", "must be above 0: self-play uses the tournament search"));
        }
        if self.learn.shards > self.learn.batch {
            return Err(ConfigError::value("learn.pieces", "cannot be above learn.batch, which the pieces share"));
        }
        Ok(Settings { run: Arc::new(run), play: self.play, learn: self.learn })
    }
}

/// Even a game that is played out is adjourned after so many moves each, unless `play.moves` is higher.
const PLAYED_OUT_MOVES: u32 = 200;

impl PlayKeys {
    /// The moves after which a generation's game is adjourned. The games that are played out are spread evenly.
    pub fn moves_in_game(&self, index: usize) -> u32 {
        let played_out_before = |index: usize| (index as f64 * self.played_out) as usize;
        let is_played_out = played_out_before(index + 1) > played_out_before(index);
        if is_played_out { self.moves.max(PLAYED_OUT_MOVES) } else { self.moves }
    }

    /// Early networks change fast, and so get few games each.
    pub fn games_in(&self, generation: u32) -> usize {
        self.games.min(self.growth.saturating_mul(generation as usize + 3))
    }
}

impl LearnKeys {
    /// Adam's rate falls in a straight line, and then stays.
    pub fn rate_in(&self, generation: u32) -> f64 {
        let left = f64::from(self.generations.saturating_sub(generation)) / f64::from(self.generations);
        self.final_rate + left * (self.rate - self.final_rate)
    }

    #[cfg(test)]
    pub fn for_test(shards: usize, deal: Deal) -> Self {
        Self {
            generations: 1,
            rate: 0.0,
            final_rate: 0.0,
            decay: 0.1,
            window: 1.0,
            lambda: 0.5,
            discount: 1.0,
            samples: 1,
            batch: 64,
            memory: 1000,
            shards,
            outer_rate: 1.0,
            outer_momentum: 0.3,
            deal,
        }
    }
}
