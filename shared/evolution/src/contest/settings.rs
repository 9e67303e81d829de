//! The keys of a match or a tournament.

use blondie_draughts::VariantName;
use serde::Deserialize;

use crate::arena::Game;
use crate::openings::Openings;
use crate::{ConfigError, Sprt};

#[derive(Deserialize)]
pub(crate) struct Keys {
    game: Game,
    r#match: Match,
}

#[derive(Deserialize)]
struct Match {
    openings: Openings,
    games: usize,
    rate: bool,
    sprt: bool,
    elo0: f64,
    elo1: f64,
    alpha: f64,
    beta: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(super) variant: VariantName,
    pub(super) move_limit: u32,
    pub(super) openings: Openings,
    /// The most pairs of games that two players get.
    pub(super) pairs: usize,
    /// Whether the players are rated, with the last as zero.
    pub(super) rate: bool,
    pub(super) sprt: Option<Sprt>,
}

impl Keys {
    pub fn check(self, variant: VariantName) -> Result<Settings, ConfigError> {
        let Match { openings, games, rate, sprt, elo0, elo1, alpha, beta } = self.r#match;
        openings.check("match.openings", variant)?;
        if elo0 >= elo1 {
            return Err(ConfigError::value(
                "match.elo0",
                format!("is {elo0}, which is not below `match.elo1`, {elo1}"),
            ));
        }
        let pairs = match openings {
            _ if games > 0 => games.div_ceil(2),
            _ if sprt => 10_000,
            Openings::TwoMove => 43,
            Openings::ThreeMove => 156,
            Openings::Start | Openings::Random => 150,
        };
        let sprt = sprt.then(|| Sprt::new(elo0, elo1, alpha, beta));
        Ok(Settings { variant, move_limit: self.game.move_limit, openings, pairs, rate, sprt })
    }
}
