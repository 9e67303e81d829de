//! The keys of the curves, and what a result is worth on them.

use blondie_draughts::VariantName;
use blondie_engine::{Contestant, Player};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::ConfigError;
use crate::openings::Openings;
use crate::round::Tally;

/// What a win, a draw and a loss are worth.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
pub(crate) struct Payoffs {
    #[serde(rename = "fitness.win")]
    #[schemars(range(min = -1000, max = 1000))]
    win: f64,
    #[serde(rename = "fitness.draw")]
    #[schemars(range(min = -1000, max = 1000))]
    draw: f64,
    #[serde(rename = "fitness.loss")]
    #[schemars(range(min = -1000, max = 1000))]
    loss: f64,
}

impl Default for Payoffs {
    fn default() -> Self {
        Self { win: 1.0, draw: 0.0, loss: -1.0 }
    }
}

impl Payoffs {
    /// The total for some outcomes. It is made from their counts, so equal results tie exactly in any order.
    pub fn total(self, tally: Tally) -> f64 {
        f64::from(tally.wins) * self.win
            + f64::from(tally.draws) * self.draw
            + f64::from(tally.losses) * self.loss
            + 0.0
    }
}

/// A player that needs no genome.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", extend("format" = "fixed-opponent"))]
pub(crate) struct FixedOpponent(pub Contestant);

impl TryFrom<String> for FixedOpponent {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let player = name.parse().and_then(|player: Player| player.check_storable().map(|()| player));
        let player = player.map_err(|error| format!("is not a fixed opponent: {error}"))?;
        Contestant::new(player, None).map(Self).map_err(|_| "must be random, heuristic or material".into())
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct CurveKeys {
    #[serde(rename = "curve.opponent")]
    parents_opponent: FixedOpponent,
    #[serde(rename = "curve.games")]
    #[schemars(range(max = 10_000))]
    parents_games: usize,
    #[serde(rename = "curve.every")]
    #[schemars(range(min = 1, max = 1_000_000))]
    parents_every: u32,
    #[serde(rename = "rating.opponent")]
    champion_opponent: FixedOpponent,
    #[serde(rename = "rating.openings")]
    champion_openings: Openings,
    #[serde(rename = "rating.games")]
    #[schemars(range(max = 10_000))]
    champion_games: usize,
    #[serde(rename = "rating.every")]
    #[schemars(range(max = 1_000_000))]
    champion_every: u32,
}

/// Games against a fixed opponent, now and then.
#[derive(Clone, Debug)]
pub(crate) struct CurveSettings {
    pub opponent: Contestant,
    pub openings: Openings,
    pub games: usize,
    every: u32,
}

impl CurveSettings {
    /// `None` if the curve is turned off.
    fn new(FixedOpponent(opponent): FixedOpponent, openings: Openings, games: usize, every: u32) -> Option<Self> {
        (games > 0 && every > 0).then_some(Self { opponent, openings, games, every })
    }

    pub fn is_due(&self, generation: u32) -> bool {
        generation == 1 || generation.is_multiple_of(self.every)
    }
}

impl CurveKeys {
    /// The parents' curve and the champion's.
    pub fn check(self, variant: VariantName) -> Result<[Option<CurveSettings>; 2], ConfigError> {
        self.champion_openings.check("rating.openings", variant)?;
        if self.champion_openings == Openings::Listed {
            return Err(ConfigError::value(
                "rating.openings",
                "cannot be listed: only a match takes a file of openings",
            ));
        }
        if self.champion_games % 2 == 1 {
            return Err(ConfigError::value("rating.games", "must be even: each opening is played with both colours"));
        }
        Ok([
            CurveSettings::new(self.parents_opponent, Openings::Start, self.parents_games, self.parents_every),
            CurveSettings::new(
                self.champion_opponent,
                self.champion_openings,
                self.champion_games,
                self.champion_every,
            ),
        ])
    }
}
