//! Sums up the games of a match or a tournament.

use std::sync::Arc;

use blondie_draughts::{GameRecord, Outcome};
use blondie_ratings::{Character, Evidence, Pairs, Rating, Sprt, half_points, rate};

use super::Match;

/// The results of a match or a tournament.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// What the entrants are called.
    pub labels: Vec<Arc<str>>,
    /// The games of every two entrants.
    pub matchups: Vec<Matchup>,
    /// In a tournament, each entrant's rating above the last one's. Empty in a match.
    pub ratings: Vec<Rating>,
    /// The sequential test of a match that had one.
    pub sprt: Option<Sprt>,
}

/// The games between two entrants.
#[derive(Clone, Debug, PartialEq)]
pub struct Matchup {
    /// The entrants' places among the labels.
    pub players: [usize; 2],
    /// The results, for the first.
    pub pairs: Pairs,
    /// The first's outcomes in each pair of games.
    pub outcomes: Vec<[Outcome; 2]>,
    /// The plies of each pair of games, as far as they are known.
    pub plies: Vec<u32>,
    /// Whether the two ran out of openings: they are deterministic, so further games would have been repeats.
    pub exhausted: bool,
}

impl Matchup {
    /// What the games were like, whoever won them.
    pub fn character(&self) -> Character {
        Character::of(&self.outcomes, &self.plies)
    }
}

impl Match {
    /// The results, once the match is over.
    pub fn report(&self) -> Option<Report> {
        self.conclusion().map(|_| self.report_of(&self.results, &self.plies))
    }

    /// The results of a match that is stopped inside its planned block, with a record for each game that has ended. An
    /// opening counts once both its games have. There are none before every two players have such a pair.
    pub fn report_so_far(&self, records: &[Option<GameRecord>]) -> Option<Report> {
        let mut results = self.results.clone();
        let mut plies = self.plies.clone();
        for ((matchup, _), pair) in self.block(self.played()).into_iter().zip(records.as_chunks().0) {
            if let [Some(one), Some(other)] = pair {
                results[matchup].push([one.outcome, other.outcome.reversed()]);
                plies[matchup].push(one.plies + other.plies);
            }
        }
        results.iter().all(|pairs| !pairs.is_empty()).then(|| self.report_of(&results, &plies))
    }

    fn report_of(&self, results: &[Vec<[Outcome; 2]>], plies: &[Vec<u32>]) -> Report {
        let matchup = |(index, (&players, results)): (usize, (_, &Vec<_>))| Matchup {
            players,
            pairs: Pairs::of(results),
            outcomes: results.clone(),
            plies: plies[index].clone(),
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
        let matchups = self.matchups.iter().zip(&results);
        let evidence: Vec<_> = matchups.map(|(&players, half_points)| Evidence { players, half_points }).collect();
        rate(self.entrants.len(), self.entrants.len() - 1, &evidence)
    }
}
