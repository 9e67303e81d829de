//! One player against one opponent: the score, its interval, and the sequential test.
//!
//! A pair ends in one of five scores, so the results are a multinomial. Both the interval and the test compare its
//! likelihood with that of the best multinomial of a given mean. That one may give weight to scores that were never
//! seen, so a string of draws or of wins does not pass for certainty.

use blondie_draughts::Outcome;

use crate::scale::{Z_95, expected_score};

/// The results of some openings, each played with both colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pairs {
    /// Games won.
    pub wins: u32,
    /// Games drawn.
    pub draws: u32,
    /// Games lost.
    pub losses: u32,
    /// How many pairs gave 0, ½, 1, 1½ and 2 points.
    pub by_points: [u32; 5],
}

impl std::ops::AddAssign for Pairs {
    fn add_assign(&mut self, other: Self) {
        self.wins += other.wins;
        self.draws += other.draws;
        self.losses += other.losses;
        self.by_points = std::array::from_fn(|points| self.by_points[points] + other.by_points[points]);
    }
}

/// A score, where a draw counts a half, with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The mean over the games.
    pub score: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

/// Where `is_below` turns false, between two bounds.
fn bisect(mut low: f64, mut high: f64, is_below: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..44 {
        let middle = (low + high) / 2.0;
        *(if is_below(middle) { &mut low } else { &mut high }) = middle;
    }
    (low + high) / 2.0
}

/// What a pair's outcomes are worth, from 0 to 4.
pub fn half_points([one, other]: [Outcome; 2]) -> u8 {
    (2 + one.sign() + other.sign()) as u8
}

impl Pairs {
    /// Counts the player's outcomes with each colour of some openings.
    pub fn of(results: &[[Outcome; 2]]) -> Self {
        let mut pairs = Self::default();
        results.iter().for_each(|&outcomes| pairs.add(outcomes));
        pairs
    }

    /// Counts the player's outcomes with each colour of one opening.
    pub fn add(&mut self, outcomes: [Outcome; 2]) {
        for outcome in outcomes {
            *match outcome {
                Outcome::Win => &mut self.wins,
                Outcome::Draw => &mut self.draws,
                Outcome::Loss => &mut self.losses,
            } += 1;
        }
        self.by_points[usize::from(half_points(outcomes))] += 1;
    }

    /// Games played.
    pub fn games(&self) -> u32 {
        self.wins + self.draws + self.losses
    }

    /// These games, for the opponent.
    #[must_use]
    pub fn reversed(mut self) -> Self {
        self.by_points.reverse();
        Self { wins: self.losses, losses: self.wins, ..self }
    }

    /// How much less likely, in log units, the results are under the best distribution whose mean is `score`.
    fn divergence(&self, score: f64) -> f64 {
        let seen = || {
            let counted = self.by_points.iter().zip([0.0, 0.25, 0.5, 0.75, 1.0]).filter(|(count, _)| **count > 0);
            counted.map(|(&count, value)| (f64::from(count), value - score))
        };
        // The dual problem: a concave function of one multiplier, which must keep every probability positive.
        let slope = |tilt: f64| seen().map(|(count, gap)| count * gap / (1.0 + tilt * gap)).sum::<f64>();
        let tilt = bisect(-1.0 / (1.0 - score), 1.0 / score, |tilt| slope(tilt) > 0.0);
        seen().map(|(count, gap)| count * libm::log1p(tilt * gap)).sum()
    }

    /// The score and its profile-likelihood interval. Without games, that is everything.
    pub fn estimate(&self) -> Estimate {
        if self.games() == 0 {
            return Estimate { score: 0.5, low: 0.0, high: 1.0 };
        }
        let score = (f64::from(self.wins) + f64::from(self.draws) / 2.0) / f64::from(self.games());
        // The second factor widens the intervals of short matches, in the manner of a Bartlett correction.
        let limit = Z_95 * Z_95 / 2.0 * (1.0 + 3.0 / f64::from(self.games()));
        let low = if score > 0.0 { bisect(0.0, score, |mean| self.divergence(mean) > limit) } else { 0.0 };
        let high = if score < 1.0 { bisect(score, 1.0, |mean| self.divergence(mean) < limit) } else { 1.0 };
        Estimate { score, low, high }
    }
}

/// A sequential probability ratio test between two differences in Elo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprt {
    /// The difference under H0.
    pub elo0: f64,
    /// The greater difference under H1.
    pub elo1: f64,
    /// The most that it may accept H1 when H0 holds.
    pub alpha: f64,
    /// The most that it may accept H0 when H1 holds.
    pub beta: f64,
}

/// The hypothesis that an [`Sprt`] has accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SprtDecision {
    /// The difference is nearer `elo0` or below.
    H0,
    /// The difference is nearer `elo1` or above.
    H1,
}

impl Sprt {
    /// The log of how much likelier the results are under H1 than under H0.
    pub fn log_likelihood_ratio(&self, pairs: &Pairs) -> f64 {
        pairs.divergence(expected_score(self.elo0)) - pairs.divergence(expected_score(self.elo1))
    }

    /// Wald's bounds on that ratio, at which H0 and H1 are accepted.
    pub fn bounds(&self) -> [f64; 2] {
        [libm::log(self.beta / (1.0 - self.alpha)), libm::log((1.0 - self.beta) / self.alpha)]
    }

    /// The verdict, once the results allow one.
    pub fn verdict(&self, pairs: &Pairs) -> Option<SprtDecision> {
        let ratio = self.log_likelihood_ratio(pairs);
        let [low, high] = self.bounds();
        (ratio <= low).then_some(SprtDecision::H0).or((ratio >= high).then_some(SprtDecision::H1))
    }
}
