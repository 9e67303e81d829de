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
}

/// Why a text or some settings are not a player.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlayerError {
    /// There is no such kind.
    #[error("unknown player {0:?}; the fixed opponents are random, heuristic and material")]
    Kind(String),
    /// The kind has no such option.
    #[error("{0:?} is not an option of this player; one that searches takes depth=N and captures=true|false")]
    Option(String),
    /// The depth is out of range.
    #[error("the depth must be from 1 to {}", SearchSettings::MAX_DEPTH)]
    Depth,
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
        }
    }

    /// The same player with some options changed, such as `depth=6,captures=true`. `captures` alone turns that on.
    pub fn with_options(mut self, options: &str) -> Result<Self, PlayerError> {
        for option in options.to_ascii_lowercase().split(',').map(str::trim).filter(|option| !option.is_empty()) {
            let unknown = || PlayerError::Option(option.into());
            let (Self::Material(search) | Self::Network(search)) = &mut self else { return Err(unknown()) };
            let (key, value) = option.split_once('=').unwrap_or((option, "true"));
            *search = match (key.trim(), value.trim()) {
                ("depth", depth) => {
                    SearchSettings::new(depth.parse().map_err(|_| PlayerError::Depth)?, search.captures)?
                }
                ("captures", "true" | "on" | "yes" | "1") => SearchSettings { captures: true, ..*search },
                ("captures", "false" | "off" | "no" | "0") => SearchSettings { captures: false, ..*search },
                _ => return Err(unknown()),
            };
        }
        Ok(self)
    }

    /// Whether the player's move depends on the position alone.
    pub(crate) fn is_deterministic(self) -> bool {
        matches!(self, Self::Network(_))
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random | Self::Heuristic => f.write_str(self.kind()),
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
