//! The kinds of player, and the options that each takes.

use std::fmt;

use super::error::PlayerError;
use super::option::PlayerOption;
use super::settings::{MctsSettings, Millionths, Sampling, SearchSettings};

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
    /// Another program, with any number that tells it from others. An [`crate::Engine`] cannot ask it, and has it forfeit.
    Outside(u64),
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
        for PlayerOption { text, key, value } in PlayerOption::all(&options.to_ascii_lowercase()) {
            match (&mut self, &*key, value) {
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
                _ => return Err(PlayerError::Option(text.into())),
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
