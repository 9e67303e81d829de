//! The keys of the curves, and what a result is worth on them.

use blondie_draughts::Variant;
use blondie_engine::{Contestant, Edition, Player, PlayerSource, PlayerSpec};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::ConfigError;
use crate::openings::Openings;
use crate::round::Tally;

/// The schemes that select by something else.
const WITHOUT_PAYOFFS: [&str; 3] = ["fitness.opponents = swiss", "fitness.opponents = given", "fitness.measure = elo"];

/// What a win, a draw and a loss are worth.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
pub(crate) struct Payoffs {
    /// The payoff of a win.
    #[serde(rename = "fitness.win")]
    #[schemars(extend("only_for_curves_when" = WITHOUT_PAYOFFS))]
    #[schemars(range(min = -1000, max = 1000))]
    win: f64,
    /// The payoff of a draw.
    #[serde(rename = "fitness.draw")]
    #[schemars(extend("only_for_curves_when" = WITHOUT_PAYOFFS))]
    #[schemars(range(min = -1000, max = 1000))]
    draw: f64,
    /// The payoff of a loss.
    #[serde(rename = "fitness.loss")]
    #[schemars(extend("only_for_curves_when" = WITHOUT_PAYOFFS))]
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

/// A player that needs no file: `random`, `heuristic`, `material`, or a built-in network.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", extend("format" = "fixed-opponent"))]
pub(crate) struct FixedOpponent {
    /// The name of its built-in network, if it has one.
    #[serde(skip)]
    network: Option<&'static str>,
    player: Player,
}

impl TryFrom<String> for FixedOpponent {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let spec = PlayerSpec::parse(&name).map_err(|error| format!("is not a fixed opponent: {error}"))?;
        let network = spec.source.built_in_network();
        if network.is_none() && !matches!(spec.source, PlayerSource::Fixed(_)) {
            return Err("must be random, heuristic, material, champion, master or a level, which a run can store by \
                        name; `blondie measure` adds a curve against any other player"
                .into());
        }
        // The options that are stored add to those of whichever edition plays, and the first has the fewest.
        let player = Contestant::built_in_as(&spec.with_edition(Edition::First), Variant::english());
        let player = player.map(|built_in| built_in.player());
        let checked = player.and_then(|player| player.check_storable().map(|()| Self { network, player }));
        checked.map_err(|error| format!("is not a fixed opponent: {error}"))
    }
}

impl FixedOpponent {
    fn kind(&self) -> &'static str {
        self.network.unwrap_or(self.player.kind())
    }

    /// The opponent's name in full.
    pub fn name(&self) -> String {
        self.player.to_string().replacen(self.player.kind(), self.kind(), 1)
    }

    /// `master` plays in this `edition`, unless its name has one.
    pub fn contestant(&self, variant: Variant, edition: Edition) -> Result<Contestant, ConfigError> {
        let name = PlayerSpec::parse(&self.name()).map(|spec| spec.with_edition(edition));
        let contestant = name.and_then(|name| Contestant::built_in_as(&name, variant));
        contestant.map_err(|error| ConfigError::Syntax(error.to_string()))
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct CurveKeys {
    /// The player that the parents meet for their curve, from the start position.
    #[serde(rename = "curve.opponent")]
    #[schemars(extend("ignored_when" = ["curve.games = 0"]))]
    parents_opponent: FixedOpponent,
    /// The games of each parent for that curve. 0 turns the curve off.
    #[serde(rename = "curve.games")]
    #[schemars(range(max = 10_000))]
    parents_games: usize,
    /// The generations from one point of the parents' curve to the next.
    #[serde(rename = "curve.every")]
    #[schemars(extend("ignored_when" = ["curve.games = 0"]))]
    #[schemars(range(min = 1, max = 1_000_000))]
    parents_every: u32,
    /// The player that the champion meets for its curve.
    #[serde(rename = "rating.opponent")]
    #[schemars(extend("ignored_when" = ["rating.every = 0", "rating.games = 0"]))]
    champion_opponent: FixedOpponent,
    /// The openings of the champion's curve, as in a match. `listed` is only for stored matches.
    #[serde(rename = "rating.openings")]
    #[schemars(extend("ignored_when" = ["rating.every = 0", "rating.games = 0"]))]
    champion_openings: Openings,
    /// The games of each point of the champion's curve, which have to be an even number.
    #[serde(rename = "rating.games")]
    #[schemars(extend("ignored_when" = ["rating.every = 0"]))]
    #[schemars(range(max = 10_000))]
    champion_games: usize,
    /// The generations from one point of the champion's curve to the next. 0 turns the curve off.
    #[serde(rename = "rating.every")]
    #[schemars(extend("ignored_when" = ["rating.games = 0 and rating.every != 0"]))]
    #[schemars(range(max = 1_000_000))]
    champion_every: u32,
}

/// Games against a fixed opponent, now and then.
#[derive(Clone, Debug)]
pub(crate) struct CurveSettings {
    pub opponent: Contestant,
    /// Such as `heuristic` or `champion`.
    pub opponent_kind: &'static str,
    pub openings: Openings,
    pub games: usize,
    every: u32,
}

impl CurveSettings {
    pub fn is_due(&self, generation: u32) -> bool {
        generation == 1 || generation.is_multiple_of(self.every)
    }
}

impl CurveKeys {
    /// The parents' curve and the champion's, each unless it is turned off.
    pub fn check(self, variant: Variant, edition: Edition) -> Result<[Option<CurveSettings>; 2], ConfigError> {
        if self.champion_openings == Openings::Listed {
            let problem = "cannot be listed: only a match takes a file of openings";
            return Err(ConfigError::value("rating.openings", problem));
        }
        if self.champion_games % 2 == 1 {
            return Err(ConfigError::value("rating.games", "must be even: each opening is played with both colours"));
        }
        let curve = |named: &FixedOpponent, openings, games, every| {
            let opponent = (games > 0 && every > 0).then(|| named.contestant(variant, edition)).transpose()?;
            Ok(opponent.map(|opponent| CurveSettings { opponent, opponent_kind: named.kind(), openings, games, every }))
        };
        Ok([
            curve(&self.parents_opponent, Openings::Start, self.parents_games, self.parents_every)?,
            curve(&self.champion_opponent, self.champion_openings, self.champion_games, self.champion_every)?,
        ])
    }
}
