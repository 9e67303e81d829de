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
    /// The most games in a generation of self-play.
    #[serde(rename = "play.games")]
    #[schemars(range(min = 1, max = 100_000))]
    games: usize,
    /// Until it has `play.games`, generation g has this many games times g + 3.
    #[serde(rename = "play.growth")]
    #[schemars(range(min = 1, max = 100_000))]
    growth: usize,
    /// How many generations the workers may play ahead of the training. With 0 they wait for the training.
    #[serde(rename = "play.lag")]
    #[schemars(range(max = 16))]
    pub lag: u32,
    /// A game from the start position begins with 2 to this many random plies.
    #[serde(rename = "play.random_plies")]
    #[schemars(range(min = 2, max = 30))]
    pub random_plies: usize,
    /// The share of games that branch off an earlier game, with one random ply.
    #[serde(rename = "play.branches")]
    #[schemars(range(min = 0, max = 1))]
    pub branches: f64,
    /// A game branches off only where the target was within this distance of a draw.
    #[serde(rename = "play.balance")]
    #[schemars(extend("ignored_when" = ["play.branches = 0"]))]
    #[schemars(range(min = 0, max = 1))]
    pub balance: f64,
    /// A game is adjourned after this many moves by each side.
    #[serde(rename = "play.moves")]
    #[schemars(range(min = 16, max = 1000))]
    moves: u32,
    /// The share of games that are not adjourned before 200 moves by each side.
    #[serde(rename = "play.played_out")]
    #[schemars(range(min = 0, max = 1), extend("before" = 0.0))]
    played_out: f64,
    /// In English checkers, a game of self-play is drawn after this many moves by each side's kings alone.
    #[serde(rename = "play.king_moves")]
    #[schemars(extend("ignored_when" = ["variant != english and draws.king_moves >= 0"]))]
    #[schemars(range(min = 1, max = 1000))]
    pub king_moves: u32,
}

/// The training on a generation's games.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct LearnKeys {
    /// The length of the schedule. Setting it sets `stop.generations` too, so it is the one key for a shorter or longer
    /// run.
    #[serde(rename = "learn.generations")]
    #[schemars(range(min = 1, max = 100_000_000), extend("leads" = "stop.generations"))]
    generations: u32,
    /// Adam's learning rate at the start. It falls in a line over the schedule.
    #[serde(rename = "learn.rate")]
    #[schemars(range(min = 0, max = 0.1))]
    rate: f64,
    /// Adam's learning rate at the end of the schedule, and after it.
    #[serde(rename = "learn.final_rate")]
    #[schemars(range(min = 0, max = 0.1))]
    final_rate: f64,
    /// In each step, the first layer and the regions lose this share of their weights, times the rate.
    #[serde(rename = "learn.decay")]
    #[schemars(range(min = 0, max = 1))]
    pub decay: f64,
    /// How much of a position's target comes from the next position's target. The rest comes from its own score.
    #[serde(rename = "learn.lambda")]
    #[schemars(range(min = 0, max = 1))]
    pub lambda: f64,
    /// What a target is multiplied by with each ply back.
    #[serde(rename = "learn.discount")]
    #[schemars(range(min = 0.5, max = 1))]
    pub discount: f64,
    /// The examples to train on, for each new position.
    #[serde(rename = "learn.samples")]
    #[schemars(range(min = 1, max = 256), extend("before" = 5))]
    pub samples: usize,
    /// The examples in one step.
    #[serde(rename = "learn.batch")]
    #[schemars(range(min = 16, max = 16_384))]
    pub batch: usize,
    /// Examples are drawn from the latest positions, which are this share of all so far.
    #[serde(rename = "learn.window")]
    #[schemars(range(min = 0, max = 1))]
    pub window: f64,
    /// The most positions that examples are drawn from. Each takes about 7 bytes in a checkpoint and in the
    /// coordinator's memory.
    #[serde(rename = "learn.memory")]
    #[schemars(extend("ignored_when" = ["learn.window = 0"]))]
    #[schemars(range(min = 1000, max = 16_000_000))]
    pub memory: usize,
    /// The shards that a generation's training is cut into. This number is part of the history, and the number of
    /// workers is not.
    #[serde(rename = "learn.pieces")]
    #[schemars(range(min = 1, max = 64), extend("before" = 1))]
    pub shards: usize,
    /// What the mean change of the shards is multiplied by. Well above 1, training can become unstable.
    #[serde(rename = "learn.outer_rate")]
    #[schemars(range(min = 0, max = 2), extend("before" = 1.0, "ignored_when" = ["learn.pieces = 1"]))]
    pub outer_rate: f64,
    /// The share of the shards' earlier changes that is kept. More shards want more.
    #[serde(rename = "learn.outer_momentum")]
    #[schemars(range(min = 0, max = 0.95), extend("before" = 0.0, "ignored_when" = ["learn.pieces = 1"]))]
    pub outer_momentum: f64,
    /// Whether the coordinator deals whole games to the shards, or single positions. Positions cost it more CPU, memory
    /// and traffic.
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
