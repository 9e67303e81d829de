//! What a finished match or tournament has shown.

use std::sync::Arc;

use blondie_ratings::{Pairs, Rating, Sprt};

/// The results of a match or a tournament.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// What the entrants are called.
    pub labels: Vec<Arc<str>>,
    /// The games of every two of them.
    pub matchups: Vec<Matchup>,
    /// In a tournament, each entrant's rating above the last one's. Empty in a match.
    pub ratings: Vec<Rating>,
    /// The sequential test of a match that had one.
    pub sprt: Option<Sprt>,
}

/// The games between two entrants.
#[derive(Clone, Debug, PartialEq)]
pub struct Matchup {
    /// Their places among the labels.
    pub players: [usize; 2],
    /// The results, for the first.
    pub pairs: Pairs,
    /// Whether they ran out of openings: they are deterministic, so further games would have been repeats.
    pub exhausted: bool,
}
