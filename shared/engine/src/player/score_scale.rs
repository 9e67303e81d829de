//! A search's values as people read them: in men, or as an expected score. No move depends on these.

use blondie_draughts::{Color, Position, Variant};

use super::{Contestant, Engine, ScoreCurve};

/// An untrained network hardly sees a man at all, and a man is then taken to be worth this.
const LEAST_MAN: f64 = 1.0 / 32.0;

/// Turns one player's values into scores.
#[derive(Clone, Copy, Debug)]
pub struct ScoreScale {
    /// The player's value for a lead of one man in the opening.
    man: f64,
}

impl Engine {
    /// The scale of a contestant's values. It finds what a network takes a man to be worth by lifting each from the start
    /// position. A player without a network counts in men already.
    pub fn score_scale(&mut self, contestant: &Contestant, variant: Variant) -> ScoreScale {
        let has_a_network = contestant.player().search().is_some() && contestant.model().is_none();
        let Some(genome) = contestant.genome().filter(|_| has_a_network) else { return ScoreScale { man: 1.0 } };
        let start = Position::start(variant);
        let mut total_without = |owner| -> f64 {
            start.pieces(owner).map(|man| self.value(genome, &start.without_piece(man), Color::White)).sum()
        };
        let difference = total_without(Color::Black) - total_without(Color::White);
        ScoreScale { man: (difference.abs() / f64::from(start.piece_count())).max(LEAST_MAN) }
    }
}

impl ScoreScale {
    /// A value in men, whatever the position.
    pub fn lead(self, value: f64) -> f64 {
        value / self.man
    }

    /// A position's value in men, less what a king's defence takes from it. Three kings against one on 10x10 are no lead.
    pub fn men(self, value: f64, position: &Position) -> f64 {
        ScoreCurve::of(position.variant()).real_lead(self.lead(value), position)
    }

    /// What the side to move can expect to score in a position of this value, between 0 and 1.
    pub fn expected_score(self, value: f64, position: &Position) -> f64 {
        ScoreCurve::of(position.variant()).expected_score(self.lead(value), position)
    }
}
