//! What an optimiser, a fitness scheme and the curves all need to know of their run.

use blondie_draughts::{Opening, Variant};
use blondie_engine::{Architecture, Contestant, Edition, Genome, Random, SearchSettings};
use schemars::JsonSchema;
use serde::Deserialize;

use super::measurement::CurveKeys;
use super::network::NetworkKeys;
use super::{CurveSettings, GameKeys, Payoffs};
use crate::error::ConfigError;
use crate::individual::IndividualId;
use crate::round::PlannedGame;

/// Each takes six bytes of the coordinator's memory, and the parents' share has to fit in one database value.
const MAX_WEIGHTS: usize = 200_000_000;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct RunKeys {
    /// A network that every founder is a copy of, such as `champion`, `file:PATH` or `run:NAME@100`. The run keeps a
    /// copy of it.
    #[serde(rename = "start.from")]
    #[schemars(title = "a player, on one line", length(max = 4096))]
    from: String,
    #[serde(flatten)]
    game: GameKeys,
    #[serde(flatten)]
    network: NetworkKeys,
    #[serde(flatten)]
    search: Option<SearchKeys>,
    /// Above 0, networks use the tournament search with this many nodes a move, in place of a fixed depth.
    #[serde(rename = "search.nodes", default)]
    #[schemars(range(max = SearchSettings::MAX_NODES), extend("before" = 0))]
    nodes: u32,
    /// Whether the tournament search prunes more.
    #[serde(rename = "search.selective", default)]
    #[schemars(extend("before" = false))]
    selective: bool,
    #[serde(flatten)]
    early: Option<EarlySearchKeys>,
    #[serde(flatten)]
    payoffs: Option<Payoffs>,
    #[serde(flatten)]
    curves: CurveKeys,
    #[serde(flatten)]
    rating: Option<RatingDepthKey>,
    /// Which edition of `master` or `policy` the run plays. So a stored run keeps its opponents through an upgrade.
    #[serde(rename = "master.edition")]
    #[schemars(range(min = 1, max = Edition::LATEST as u64), extend("before" = 1, "earlier_default" = 2))]
    edition: u64,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
struct SearchKeys {
    /// The plies that the networks search.
    #[serde(rename = "search.depth")]
    #[schemars(range(min = 1, max = SearchSettings::MAX_DEPTH), extend("ignored_when" = ["search.nodes != 0"]))]
    depth: u32,
    /// Whether the search goes on past its depth while a capture is pending.
    #[serde(rename = "search.captures")]
    #[schemars(extend("ignored_when" = ["search.nodes != 0"]))]
    captures: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct EarlySearchKeys {
    /// Selection games search no deeper than this at first. The champion still plays at `search.depth`.
    #[serde(rename = "search.early_depth")]
    #[schemars(range(min = 1, max = SearchSettings::MAX_DEPTH), extend("ignored_when" = ["search.early_generations = 0", "search.nodes != 0"]))]
    depth: u32,
    /// The generations for which `search.early_depth` holds. Raise it for a longer run.
    #[serde(rename = "search.early_generations")]
    #[schemars(extend("ignored_when" = ["search.nodes != 0", "search.early_depth >= search.depth"]))]
    #[schemars(range(max = 100_000_000))]
    generations: u32,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct RatingDepthKey {
    /// The fixed depth at which the champion plays for its curve, with captures searched on. With 0, or without this
    /// key, it plays with the run's own search.
    #[serde(rename = "rating.depth")]
    #[schemars(range(max = SearchSettings::MAX_DEPTH), extend("ignored_when" = ["rating.every = 0", "rating.games = 0"]))]
    rating_depth: u32,
}

#[derive(Debug)]
pub(crate) struct RunSettings {
    pub seed: u64,
    /// The player that the run starts from, as the user named it.
    pub start: Option<String>,
    pub architecture: Architecture,
    pub search: SearchSettings,
    /// What `master` stands for in this run.
    pub edition: Edition,
    pub payoffs: Payoffs,
    pub curve: Option<CurveSettings>,
    pub rating: Option<CurveSettings>,
    /// How the champion searches on its curve.
    pub rating_search: SearchSettings,
    /// Up to which generation the games of selection have a shallower search, and that search.
    early: (u32, SearchSettings),
    game: GameKeys,
}

impl RunKeys {
    pub fn check(self, variant: Variant, seed: u64) -> Result<RunSettings, ConfigError> {
        let architecture = self.network.check(variant)?;
        if architecture.model().is_some() && self.nodes > 0 {
            return Err(ConfigError::value("search.nodes", "must be 0: a model of your own has the exact search"));
        }
        let edition = Edition::numbered(self.edition).unwrap_or(Edition::LATEST);
        let [curve, rating] = self.curves.check(variant, edition)?;
        // A network that scores moves looks one ply ahead, in a way.
        let SearchKeys { depth, captures } = self.search.unwrap_or(SearchKeys { depth: 1, captures: false });
        let early = self.early.unwrap_or(EarlySearchKeys { depth, generations: 0 });
        let search = |depth| match SearchSettings::new(depth, captures) {
            Ok(exact) if self.nodes == 0 => Ok(exact),
            Ok(exact) if self.selective => Ok(exact.within_nodes(self.nodes).selectively()),
            Ok(exact) => Ok(exact.within_nodes(self.nodes)),
            Err(error) => Err(ConfigError::value("search.depth", error)),
        };
        // The tournament search plays captures out, so the fixed depth that stands in for it does too.
        let rating_search = match self.rating.map_or(0, |key| key.rating_depth) {
            0 => search(depth)?,
            depth => SearchSettings::new(depth, captures || self.nodes > 0)
                .map_err(|error| ConfigError::value("rating.depth", error))?,
        };
        Ok(RunSettings {
            seed,
            start: Some(self.from).filter(|from| !from.is_empty()),
            architecture,
            search: search(depth)?,
            payoffs: self.payoffs.unwrap_or_default(),
            edition,
            curve,
            rating,
            rating_search,
            early: (early.generations, search(early.depth.min(depth))?),
            game: self.game,
        })
    }
}

/// One side of a game, with its number if it is a member of the population.
pub(crate) type Side<'a> = (Option<IndividualId>, &'a Contestant);

impl RunSettings {
    /// The most games in one generation.
    pub const MAX_GAMES: usize = 2_000_000;

    /// The draws for the `index`th thing with this purpose in a generation.
    pub fn random(&self, generation: u32, purpose: &str, index: u64) -> Random {
        Random::new(self.seed, generation.into(), purpose, index)
    }

    pub fn genome(&self, king_value: f32, weights: &[f32]) -> Genome {
        Genome::new(&self.architecture, king_value, weights)
            .expect("the settings keep weights and K within a genome's bounds")
    }

    /// A genome with the run's full search.
    pub fn contestant(&self, genome: &Genome) -> Contestant {
        Contestant::network(genome.clone(), self.search)
    }

    /// A genome as it plays for selection in a generation.
    pub fn contestant_in(&self, generation: u32, genome: &Genome) -> Contestant {
        let (until, early) = self.early;
        Contestant::network(genome.clone(), if generation <= until { early } else { self.search })
    }

    pub fn game(&self, [first, second]: [Side<'_>; 2], opening: Opening, seed: u64) -> PlannedGame {
        let pairing = self.game.pairing(self.architecture.variant(), [first.1, second.1], opening, seed);
        PlannedGame { pairing, individuals: [first.0, second.0], labels: None }
    }

    /// Two games from the start position, one with each colour.
    pub fn both_colours(&self, [one, other]: [Side<'_>; 2]) -> [PlannedGame; 2] {
        [[one, other], [other, one]].map(|sides| self.game(sides, Opening::default(), 0))
    }

    /// Refuses so many networks in a generation as would not fit in memory, and blames `key`.
    pub fn check_weights(&self, key: &str, individuals: usize) -> Result<(), ConfigError> {
        check_size(key, individuals, self.architecture.weight_count(), "weights", MAX_WEIGHTS)
    }

    /// Refuses more games in a generation than [`Self::MAX_GAMES`], and blames `key`.
    pub fn check_games(key: &str, individuals: usize, each: usize) -> Result<(), ConfigError> {
        check_size(key, individuals, each, "games", Self::MAX_GAMES)
    }
}

fn check_size(key: &str, count: usize, each: usize, what: &str, limit: usize) -> Result<(), ConfigError> {
    if count.saturating_mul(each) <= limit {
        return Ok(());
    }
    let problem = format!(
        "is too large: {count} individuals with {each} {what} each are over the limit of {limit} {what} a generation"
    );
    Err(ConfigError::value(key, problem))
}
