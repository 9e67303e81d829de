//! The kinds of player, and their notation: `KIND[,key=value]…`.

use std::fmt;
use std::str::FromStr;

/// How far a player searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SearchSettings {
    depth: u32,
    captures: bool,
}

impl SearchSettings {
    /// The deepest search, in plies.
    pub const MAX_DEPTH: u32 = 20;

    /// Searches `depth` plies and, with `captures`, goes on while a capture is pending.
    pub fn new(depth: u32, captures: bool) -> Result<Self, PlayerError> {
        if !(1..=Self::MAX_DEPTH).contains(&depth) {
            return Err(PlayerError::Depth);
        }
        Ok(Self { depth, captures })
    }

    /// Plies searched. A multiple jump is one ply.
    pub fn depth(self) -> u32 {
        self.depth
    }

    /// Whether the search goes past its depth while a capture is pending.
    pub fn captures(self) -> bool {
        self.captures
    }
}

/// A setting that is no whole number, in millionths, so that players can be compared and hashed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Millionths(u32);

impl Millionths {
    fn read(text: &str, key: &'static str, most: u32) -> Result<Self, PlayerError> {
        let number = text.parse::<f64>().ok().filter(|number| (0.0..=most.into()).contains(number));
        number.map(|number| Self((number * 1e6).round() as u32)).ok_or(PlayerError::Range(key, 0, most))
    }

    fn value(self) -> f64 {
        f64::from(self.0) / 1e6
    }
}

/// How a policy picks a move. The default is greedy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    epsilon: Millionths,
    temperature: Millionths,
}

impl Sampling {
    /// The chance of any legal move in place of the policy's.
    pub fn epsilon(self) -> f64 {
        self.epsilon.value()
    }

    /// At 0 it takes the likeliest hop, and at 1 it draws each by its chance.
    pub fn temperature(self) -> f64 {
        self.temperature.value()
    }
}

/// How long and how widely a tree search looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MctsSettings {
    simulations: u32,
    exploration: Millionths,
}

impl MctsSettings {
    /// The most simulations. Their tree takes some hundreds of megabytes.
    pub const MAX_SIMULATIONS: u32 = 1_000_000;

    /// Descents of the tree for each move.
    pub fn simulations(self) -> u32 {
        self.simulations
    }

    /// The weight of the prior against the values found.
    pub fn exploration(self) -> f64 {
        self.exploration.value()
    }
}

impl Default for MctsSettings {
    fn default() -> Self {
        Self { simulations: 400, exploration: Millionths(1_000_000) }
    }
}

/// A way of choosing moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Player {
    /// Any legal move.
    Random,
    /// Judges only the board after its own move.
    Heuristic,
    /// Minimax on the piece count, with seeded ties.
    Material(SearchSettings),
    /// Minimax on a genome's evaluation.
    Network(SearchSettings),
    /// The move that a genome scores highest.
    Scorer,
    /// A move that a policy network predicts.
    Policy(Sampling),
    /// Monte Carlo tree search, with a policy network and an evaluator.
    Mcts(MctsSettings),
    /// Another program, with any number that tells it from others. A [`crate::Table`] cannot ask it, and has it forfeit.
    Outside(u64),
}

/// Why a text or some settings are not a player.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlayerError {
    /// There is no such kind.
    #[error("unknown player {0:?}; the fixed opponents are random, heuristic and material")]
    Kind(String),
    /// The kind has no such option.
    #[error(
        "{0:?} is not an option of this player; one that searches takes depth=N and captures=true|false, policy takes epsilon=P and temperature=T, and mcts takes simulations=N and exploration=C"
    )]
    Option(String),
    /// The depth is out of range.
    #[error("the depth must be from 1 to {}", SearchSettings::MAX_DEPTH)]
    Depth,
    /// Another option is out of range.
    #[error("{0} must be a number from {1} to {2}")]
    Range(&'static str, u32, u32),
    /// A network has no genome, or another kind has one.
    #[error("a network needs a genome, and no other player takes one")]
    Genome,
}

impl Player {
    /// The kind's name, such as `material`.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Heuristic => "heuristic",
            Self::Material(_) => "material",
            Self::Network(_) => "network",
            Self::Scorer => "scorer",
            Self::Policy(_) => "policy",
            Self::Mcts(_) => "mcts",
            Self::Outside(_) => "outside",
        }
    }

    /// The same player with some options changed, such as `depth=6,captures=true`. `captures` alone turns that on.
    pub fn with_options(mut self, options: &str) -> Result<Self, PlayerError> {
        for option in options.to_ascii_lowercase().split(',').map(str::trim).filter(|option| !option.is_empty()) {
            let (key, value) = option.split_once('=').unwrap_or((option, "true"));
            match (&mut self, key.trim(), value.trim()) {
                (Self::Material(search) | Self::Network(search), "depth", depth) => {
                    *search = SearchSettings::new(depth.parse().map_err(|_| PlayerError::Depth)?, search.captures)?;
                }
                (Self::Material(search) | Self::Network(search), "captures", "true" | "on" | "yes" | "1") => {
                    search.captures = true
                }
                (Self::Material(search) | Self::Network(search), "captures", "false" | "off" | "no" | "0") => {
                    search.captures = false
                }
                (Self::Policy(sampling), "epsilon", chance) => {
                    sampling.epsilon = Millionths::read(chance, "epsilon", 1)?
                }
                (Self::Policy(sampling), "temperature", heat) => {
                    sampling.temperature = Millionths::read(heat, "temperature", 100)?
                }
                (Self::Policy(sampling), "sample", "true") => sampling.temperature = Millionths(1_000_000),
                (Self::Policy(sampling), "greedy", "true") => *sampling = Sampling::default(),
                (Self::Mcts(tree), "simulations" | "sims", count) => {
                    let count = count.parse().ok().filter(|count| (1..=MctsSettings::MAX_SIMULATIONS).contains(count));
                    tree.simulations =
                        count.ok_or(PlayerError::Range("simulations", 1, MctsSettings::MAX_SIMULATIONS))?;
                }
                (Self::Mcts(tree), "exploration", weight) => {
                    tree.exploration = Millionths::read(weight, "exploration", 100)?
                }
                _ => return Err(PlayerError::Option(option.into())),
            }
        }
        Ok(self)
    }

    /// How it searches, if by minimax.
    pub fn search(self) -> Option<SearchSettings> {
        if let Self::Material(search) | Self::Network(search) = self { Some(search) } else { None }
    }

    /// Whether its move depends on the position alone.
    pub(crate) fn is_memoryless(self) -> bool {
        matches!(self, Self::Network(_)) || self == Self::Policy(Sampling::default())
    }

    /// Whether its move depends on the game so far alone.
    pub fn is_deterministic(self) -> bool {
        self.is_memoryless() || matches!(self, Self::Scorer | Self::Mcts(_))
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random | Self::Heuristic | Self::Scorer | Self::Outside(_) => f.write_str(self.kind()),
            Self::Policy(sampling) => {
                write!(f, "policy,epsilon={},temperature={}", sampling.epsilon(), sampling.temperature())
            }
            Self::Mcts(tree) => write!(f, "mcts,simulations={},exploration={}", tree.simulations, tree.exploration()),
            Self::Material(search) | Self::Network(search) => {
                write!(f, "{},depth={},captures={}", self.kind(), search.depth, search.captures)
            }
        }
    }
}

impl FromStr for Player {
    type Err = PlayerError;

    fn from_str(text: &str) -> Result<Self, PlayerError> {
        let (kind, options) = text.split_once(',').unwrap_or((text, ""));
        let player = match &*kind.trim().to_ascii_lowercase() {
            "random" => Self::Random,
            "heuristic" => Self::Heuristic,
            "material" => Self::Material(SearchSettings { depth: 4, captures: true }),
            "network" => Self::Network(SearchSettings { depth: 4, captures: false }),
            "scorer" => Self::Scorer,
            "policy" => Self::Policy(Sampling::default()),
            "mcts" => Self::Mcts(MctsSettings::default()),
            other => return Err(PlayerError::Kind(other.into())),
        };
        player.with_options(options)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notation_round_trips_and_errors_name_the_cause() {
        let player: Player = " Material, depth = 6,".parse().unwrap();
        assert_eq!(player.to_string(), "material,depth=6,captures=true");
        assert_eq!(player.to_string().parse(), Ok(player));
        assert_eq!("materal".parse::<Player>(), Err(PlayerError::Kind("materal".into())));
        assert_eq!("random,depth=2".parse::<Player>(), Err(PlayerError::Option("depth=2".into())));
        assert_eq!("material,depth=0".parse::<Player>(), Err(PlayerError::Depth));
    }
}
