//! An agent's Elo rating above the fixed opponent, with its uncertainty, and where further games are best spent.

use std::collections::BinaryHeap;

use blondie_ratings::{ELO_UNIT, Z_95};

use crate::round::Tally;

/// A normal distribution, in natural units of log odds. This is Glickman's Glicko against an opponent of known rating.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Belief {
    pub mean: f64,
    pub variance: f64,
}

impl Belief {
    /// About 0 ± 350 Elo.
    pub const UNKNOWN: Self = Self { mean: 0.0, variance: 4.0 };

    /// The belief about a child, who may differ from its parent by about `drift` Elo.
    pub fn inherited(self, drift: f64) -> Self {
        Self { variance: self.variance + (drift / ELO_UNIT) * (drift / ELO_UNIT), ..self }
    }

    pub fn elo(self) -> f64 {
        ELO_UNIT * self.mean
    }

    pub fn expected_score(self) -> f64 {
        1.0 / (1.0 + libm::exp(-self.mean))
    }

    fn variance_after(self, games: f64, score: f64) -> f64 {
        1.0 / (1.0 / self.variance + games * score * (1.0 - score))
    }

    /// The belief after some games: the posterior's peak, by Newton's method with short steps, and its width there.
    pub fn after(self, tally: Tally) -> Self {
        let games = f64::from(tally.games());
        let points = f64::from(tally.wins) + f64::from(tally.draws) / 2.0;
        (0..20).fold(self, |guess, _| {
            let score = guess.expected_score();
            let variance = self.variance_after(games, score);
            let slope = points - games * score - (guess.mean - self.mean) / self.variance;
            Self { mean: guess.mean + (variance * slope).clamp(-1.0, 1.0), variance }
        })
    }
}

/// How many of `games` each agent gets. One at a time, they go to the agent whose 95% interval reaches furthest across
/// the line between the `survivors` and the rest.
pub(super) fn allot(beliefs: &[Belief], survivors: usize, games: usize) -> Vec<usize> {
    let mut means: Vec<f64> = beliefs.iter().map(|belief| belief.mean).collect();
    means.sort_by(|a, b| b.total_cmp(a));
    let last = means.len() - 1;
    let line = (means[(survivors - 1).min(last)] + means[survivors.min(last)]) / 2.0;
    let overlap = |index: usize, given: usize| {
        let belief = beliefs[index];
        let reach = Z_95 * belief.variance_after(given as f64, belief.expected_score()).sqrt();
        (((reach - (belief.mean - line).abs()) * 1e12) as i64, index)
    };
    let mut shares = vec![0; beliefs.len()];
    let mut queue: BinaryHeap<_> = (0..beliefs.len()).map(|index| overlap(index, 0)).collect();
    for _ in 0..games {
        let Some(mut next) = queue.peek_mut() else { break };
        let index = next.1;
        shares[index] += 1;
        *next = overlap(index, shares[index]);
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_games_give_the_rating_of_their_score() {
        let belief = Belief::UNKNOWN.after(Tally { wins: 6000, draws: 3000, losses: 1000 });
        assert!((belief.elo() - blondie_ratings::elo(0.75)).abs() < 0.1, "{belief:?}");
        assert!((belief.variance * 10_000.0 * 0.75 * 0.25 - 1.0).abs() < 1e-3);
        assert_eq!(belief.after(Tally::default()).mean, belief.mean);
    }

    #[test]
    fn games_go_to_those_whose_side_of_the_line_is_in_doubt() {
        let beliefs = [(3.0, 0.1), (0.1, 0.1), (0.1, 0.001), (-0.1, 0.1), (-3.0, 0.1)];
        assert_eq!(allot(&beliefs.map(|(mean, variance)| Belief { mean, variance }), 3, 40), [0, 20, 0, 20, 0]);
    }
}
