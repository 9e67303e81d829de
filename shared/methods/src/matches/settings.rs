//! The keys of a match or a tournament.

use blondie_draughts::{DrawRules, Variant};
use blondie_ratings::Sprt;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::ConfigError;
use crate::openings::Openings;
use crate::settings::GameKeys;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Keys {
    #[serde(flatten)]
    game: GameKeys,
    #[serde(rename = "match.openings")]
    openings: Openings,
    #[serde(rename = "match.games")]
    #[schemars(range(max = 1_000_000))]
    games: usize,
    #[serde(rename = "match.repeats")]
    #[schemars(extend("before" = true))]
    repeats: bool,
    #[serde(rename = "match.rate")]
    rate: bool,
    #[serde(rename = "match.sprt")]
    sprt: bool,
    #[serde(rename = "match.elo0")]
    #[schemars(extend("ignored_when" = ["match.sprt = false"]))]
    #[schemars(range(min = -1000, max = 1000))]
    elo0: f64,
    #[serde(rename = "match.elo1")]
    #[schemars(extend("ignored_when" = ["match.sprt = false"]))]
    #[schemars(range(min = -1000, max = 1000))]
    elo1: f64,
    #[serde(rename = "match.alpha")]
    #[schemars(extend("ignored_when" = ["match.sprt = false"]))]
    #[schemars(range(min = 1e-6, max = 0.49))]
    alpha: f64,
    #[serde(rename = "match.beta")]
    #[schemars(extend("ignored_when" = ["match.sprt = false"]))]
    #[schemars(range(min = 1e-6, max = 0.49))]
    beta: f64,
}

/// The checked settings of a match or a tournament.
#[derive(Clone, Debug)]
pub struct MatchSettings {
    /// The game that is played.
    pub variant: Variant,
    /// The rules by which any two players' game is drawn.
    pub draw_rules: DrawRules,
    pub(super) seed: u64,
    pub(super) game: GameKeys,
    pub(super) openings: Openings,
    /// The most pairs of games that two players get. Zero is one for each ballot, or each listed opening.
    pub(super) pairs: usize,
    /// Whether a player against itself plays each game twice. The checkpoints of such a match lack the games' lengths.
    pub(super) repeats: bool,
    /// Whether the players are rated, with the last as zero.
    pub(super) rate: bool,
    pub(super) sprt: Option<Sprt>,
}

impl Keys {
    pub fn check(self, variant: Variant, seed: u64) -> Result<MatchSettings, ConfigError> {
        let Self { game, openings, games, repeats, rate, sprt, elo0, elo1, alpha, beta } = self;
        if elo0 >= elo1 {
            let problem = format!("is {elo0}, which is not below `match.elo1`, {elo1}");
            return Err(ConfigError::value("match.elo0", problem));
        }
        let pairs = match openings {
            _ if games > 0 => games.div_ceil(2),
            _ if sprt => 10_000,
            Openings::Start | Openings::Random => 150,
            Openings::TwoMove | Openings::ThreeMove | Openings::Listed => 0,
        };
        let sprt = sprt.then_some(Sprt { elo0, elo1, alpha, beta });
        Ok(MatchSettings { variant, draw_rules: game.draw_rules(), seed, game, openings, pairs, repeats, rate, sprt })
    }
}
