//! A search's values as people read them: in men, or as an expected score. No move depends on these.

use blondie_draughts::{Color, Position, Variant};

use super::{Contestant, Engine, ScoreCurve};
use crate::evaluation::worth_of_a_man;

/// Turns one player's values into scores.
#[derive(Clone, Copy, Debug)]
pub struct ScoreScale {
    /// The player's value for a lead of one man in the start position.
    man: f64,
}

impl Engine {
    /// The scale of a contestant's values. A player without a network counts in men already.
    pub fn score_scale(&mut self, contestant: &Contestant, variant: Variant) -> ScoreScale {
        let has_a_network = contestant.player().search().is_some() && contestant.model().is_none();
        let Some(genome) = contestant.genome().filter(|_| has_a_network) else { return ScoreScale { man: 1.0 } };
        ScoreScale { man: worth_of_a_man(variant, |position| self.value(genome, position, Color::White)) }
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
