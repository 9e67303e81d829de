//! The kinds of player, and the options that each takes.

use std::fmt;

use super::error::PlayerError;
use super::option::PlayerOption;
use super::search::SearchSettings;
use super::settings::{MctsSettings, Millionths, Sampling};

/// The largest hash table, in megabytes, that somebody else's machine is asked for.
const MAX_SHARED_HASH: u32 = 64;

/// A way of choosing moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    External(u64),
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
            Self::External(_) => "external",
        }
    }

    /// This player with some options changed, such as `depth=6,captures=true`. `captures` alone turns that on.
    pub fn with_options(mut self, options: &str) -> Result<Self, PlayerError> {
        let options = options.to_ascii_lowercase();
        if let Some(search) = self.search() {
            return Ok(self.with_search(search.with_options(&options)?));
        }
        for PlayerOption { text, key, value } in PlayerOption::all(&options) {
            match (&mut self, &*key, value) {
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

    /// How the player searches, if by minimax.
    pub fn search(self) -> Option<SearchSettings> {
        if let Self::Material(search) | Self::Network(search) = self { Some(search) } else { None }
    }

    /// This player with another search, if it is one that searches by minimax.
    #[must_use]
    pub fn with_search(self, search: SearchSettings) -> Self {
        match self {
            Self::Material(_) => Self::Material(search),
            Self::Network(_) => Self::Network(search),
            Self::Random | Self::Heuristic | Self::Scorer | Self::Policy(_) | Self::Mcts(_) | Self::External(_) => self,
        }
    }

    /// Refuses a player that would take more of a shared machine than one game may.
    pub fn check_resources(self) -> Result<(), PlayerError> {
        let is_greedy =
            |search: SearchSettings| search.threads() > 1 || search.hash_megabytes() > Some(MAX_SHARED_HASH);
        if self.search().is_some_and(is_greedy) { Err(PlayerError::Resources(MAX_SHARED_HASH)) } else { Ok(()) }
    }

    /// Refuses a player whose games workers may not play, or could not play again.
    pub fn check_storable(self) -> Result<(), PlayerError> {
        if self.search().is_some_and(SearchSettings::is_timed) {
            Err(PlayerError::Timed)
        } else {
            self.check_resources()
        }
    }

    /// Whether the player's move depends on the position alone.
    pub(crate) fn is_memoryless(self) -> bool {
        matches!(self, Self::Network(search) if !search.is_tournament()) || self == Self::Policy(Sampling::default())
    }

    /// Whether the player's move depends on the game so far alone.
    pub fn is_deterministic(self) -> bool {
        match self {
            Self::Network(search) => !search.is_timed() && search.threads() == 1,
            Self::Policy(_) => self.is_memoryless(),
            Self::Scorer | Self::Mcts(_) => true,
            Self::Random | Self::Heuristic | Self::Material(_) | Self::External(_) => false,
        }
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random | Self::Heuristic | Self::Scorer | Self::External(_) => f.write_str(self.kind()),
            Self::Policy(sampling) => {
                write!(f, "policy,epsilon={},temperature={}", sampling.epsilon(), sampling.temperature())
            }
            Self::Mcts(tree) => write!(f, "mcts,simulations={},exploration={}", tree.simulations, tree.exploration()),
            Self::Material(search) | Self::Network(search) => write!(f, "{},{search}", self.kind()),
        }
    }
}
