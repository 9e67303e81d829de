//! Sums up the games of a match or a tournament.

use std::sync::Arc;

use blondie_draughts::Outcome;
use blondie_ratings::{Evidence, Pairs, Rating, Sprt, half_points, rate};

use super::Match;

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

impl Match {
    pub(super) fn report_of(&self, results: &[Vec<[Outcome; 2]>]) -> Report {
        let matchup = |(index, (&players, results)): (usize, (_, &Vec<_>))| Matchup {
            players,
            pairs: Pairs::of(results),
            exhausted: results.len() == self.pairs(index) && results.len() < self.settings.pairs,
        };
        Report {
            labels: self.entrants.iter().map(|entrant| entrant.label.clone()).collect(),
            matchups: self.matchups.iter().zip(results).enumerate().map(matchup).collect(),
            ratings: if self.settings.rate { self.ratings(results) } else { Vec::new() },
            sprt: self.settings.sprt,
        }
    }

    fn ratings(&self, results: &[Vec<[Outcome; 2]>]) -> Vec<Rating> {
        let results: Vec<Vec<u8>> =
            results.iter().map(|pairs| pairs.iter().copied().map(half_points).collect()).collect();
        let evidence: Vec<_> = self
            .matchups
            .iter()
            .zip(&results)
            .map(|(&players, half_points)| Evidence { players, half_points })
            .collect();
        rate(self.entrants.len(), self.entrants.len() - 1, &evidence)
    }
}
