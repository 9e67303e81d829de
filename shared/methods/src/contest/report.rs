//! Sums up the games of a match or a tournament.

use blondie_draughts::Outcome;
use blondie_ratings::{Evidence, Pairs, Rating, half_points, rate};

use super::Contest;
use crate::report::{Matchup, Report};

impl Contest {
    pub(super) fn report(&self, results: &[Vec<[Outcome; 2]>]) -> Report {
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
