//! The keys that the methods of evolution share: the network, its search, the games, and how progress is measured.

use blondie_draughts::{Opening, VariantName};
use blondie_engine::{
    Activation, Architecture, ArchitectureError, Contestant, Genome, Inputs, Pairing, Random, SearchSettings,
};
use serde::Deserialize;

use crate::method::Payoffs;
use crate::openings::Openings;
use crate::{ConfigError, IndividualId, PlannedGame};

/// Each takes six bytes of the coordinator's memory, and the parents' share has to fit in one database value.
const MAX_WEIGHTS: usize = 200_000_000;
const MAX_GAMES: usize = 2_000_000;

#[derive(Deserialize)]
pub(crate) struct Keys {
    start: Start,
    game: Game,
    search: Option<Search>,
    network: Network,
    #[serde(default)]
    fitness: Payoffs,
    curve: Measurement,
    rating: Rating,
}

#[derive(Deserialize)]
struct Start {
    from: String,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Game {
    pub move_limit: u32,
}

#[derive(Deserialize)]
struct Search {
    depth: u32,
    captures: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Network {
    Evaluator { inputs: String, subsquares: Vec<u32>, hidden: Vec<u32> },
    Scorer { history: u32, hidden: Vec<u32>, activation: String },
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Population {
    pub parents: usize,
    pub children: usize,
}

/// The keys of a random founder, in a method whose K stays as it is.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Founders {
    weights: Initial,
    king: Initial,
}

#[derive(Clone, Debug, Deserialize)]
struct Initial {
    initial: f32,
}

impl Founders {
    pub fn draw(&self, arena: &Arena, seed: u64, id: IndividualId) -> Genome {
        arena.genome(self.king.initial, &arena.founder_weights(self.weights.initial, seed, id))
    }
}

/// The keys of a curve.
#[derive(Deserialize)]
struct Measurement {
    opponent: String,
    games: usize,
    every: u32,
}

#[derive(Deserialize)]
struct Rating {
    #[serde(flatten)]
    measurement: Measurement,
    openings: Openings,
}

/// Games against a fixed opponent, now and then.
#[derive(Clone, Debug)]
pub(crate) struct Gauge {
    pub opponent: Contestant,
    pub games: usize,
    every: u32,
}

pub(crate) fn fixed_opponent(key: &str, name: &str) -> Result<Contestant, ConfigError> {
    name.parse().and_then(|player| Contestant::new(player, None)).map_err(|error| ConfigError::value(key, error))
}

impl Measurement {
    /// `None` if it is turned off.
    fn check(self, key: &str) -> Result<Option<Gauge>, ConfigError> {
        let opponent = fixed_opponent(key, &self.opponent)?;
        Ok((self.games > 0 && self.every > 0).then_some(Gauge { opponent, games: self.games, every: self.every }))
    }
}

impl Gauge {
    pub fn is_due(&self, generation: u32) -> bool {
        generation == 1 || generation.is_multiple_of(self.every)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Arena {
    /// The player that the run starts from, as the user named it.
    pub start: Option<String>,
    pub architecture: Architecture,
    pub search: SearchSettings,
    pub payoffs: Payoffs,
    pub curve: Option<Gauge>,
    pub rating: Option<Gauge>,
    pub rating_openings: Openings,
    move_limit: u32,
}

impl Keys {
    /// `build` makes the method's kind of evaluator from `network.subsquares` and `network.hidden`.
    pub fn check(
        self,
        variant: VariantName,
        build: impl FnOnce(VariantName, &[u32], &[u32]) -> Result<Architecture, ArchitectureError>,
    ) -> Result<Arena, ConfigError> {
        let unknown = |key| ConfigError::value(key, "is unknown");
        let architecture = match &self.network {
            Network::Evaluator { inputs, subsquares, hidden } => {
                let inputs = Inputs::from_name(inputs).ok_or_else(|| unknown("network.inputs"))?;
                build(variant, subsquares, hidden).map(|layers| layers.with_inputs(inputs))
            }
            Network::Scorer { history, hidden, activation } => {
                let activation = Activation::from_name(activation).ok_or_else(|| unknown("network.activation"))?;
                Architecture::scorer(variant, *history, hidden, activation)
            }
        };
        let architecture = architecture.map_err(|error| {
            let key =
                if matches!(error, ArchitectureError::Subsquares(_)) { "network.subsquares" } else { "network.hidden" };
            ConfigError::value(key, format!("is out of range: {error}"))
        })?;
        // A network that scores moves looks one ply ahead, in a way.
        let search = self.search.unwrap_or(Search { depth: 1, captures: false });
        self.rating.openings.check("rating.openings", variant)?;
        if self.rating.measurement.games % 2 == 1 {
            return Err(ConfigError::value("rating.games", "must be even: each opening is played with both colours"));
        }
        Ok(Arena {
            start: Some(self.start.from).filter(|from| !from.is_empty()),
            architecture,
            search: SearchSettings::new(search.depth, search.captures)
                .map_err(|error| ConfigError::value("search.depth", error))?,
            payoffs: self.fitness,
            curve: self.curve.check("curve.opponent")?,
            rating: self.rating.measurement.check("rating.opponent")?,
            rating_openings: self.rating.openings,
            move_limit: self.game.move_limit,
        })
    }
}

/// One side of a game, with its number if it is a member of the population.
pub(crate) type Side<'a> = (Option<IndividualId>, &'a Contestant);

impl Arena {
    pub fn genome(&self, king_value: f32, weights: &[f32]) -> Genome {
        Genome::new(&self.architecture, king_value, weights)
            .expect("the settings keep weights and K within a genome's bounds")
    }

    /// A founder's weights, uniform within ±`bound`.
    pub fn founder_weights(&self, bound: f32, seed: u64, id: IndividualId) -> Vec<f32> {
        let mut random = Random::new(seed, 1, "founder", id.0);
        (0..self.architecture.weight_count()).map(|_| (2.0 * random.uniform() - 1.0) as f32 * bound).collect()
    }

    pub fn contestant(&self, genome: &Genome) -> Contestant {
        Contestant::network(genome.clone(), self.search)
    }

    pub fn game(&self, [first, second]: [Side<'_>; 2], opening: Opening, seed: u64) -> PlannedGame {
        let pairing =
            Pairing::new(self.architecture.variant(), self.move_limit, first.1.clone(), second.1.clone(), seed);
        PlannedGame { pairing: pairing.with_opening(opening), individuals: [first.0, second.0], labels: None }
    }

    /// Refuses a generation that is too large. Each count comes with the key to blame.
    pub fn check_size(
        &self,
        (population_key, individuals): (&str, usize),
        games_each: usize,
        parents: usize,
    ) -> Result<(), ConfigError> {
        for (key, count, each, what, limit) in [
            (population_key, individuals, self.architecture.weight_count(), "weights", MAX_WEIGHTS),
            ("fitness.games", individuals, games_each, "games", MAX_GAMES),
            ("curve.games", parents, self.curve.as_ref().map_or(0, |curve| curve.games), "games", MAX_GAMES),
        ] {
            if count.saturating_mul(each) > limit {
                let problem = format!(
                    "is too large: {count} individuals with {each} {what} each are over the limit of {limit} {what} a generation"
                );
                return Err(ConfigError::value(key, problem));
            }
        }
        Ok(())
    }
}
