//! A search's values as people read them: in men, or as an expected score. No move depends on these.

use blondie_draughts::{Color, Position, Variant};

use super::{Contestant, Engine, ScoreCurve};
use crate::evaluation::worth_of_a_man;
use crate::network::Kind;
use crate::search::MoveValue;

/// Under some rules a man is worth next to nothing at the start. A score in men is then in units of this value.
const LEAST_TRAINED_MAN: f64 = 0.125;

/// Turns one player's values into scores.
#[derive(Clone, Copy, Debug)]
pub struct ScoreScale {
    /// The player's value for a lead of one man in the start position.
    man: f64,
    /// Without a curve, the value is that of a network which was trained to give the expected result.
    curve: Option<ScoreCurve>,
}

impl Engine {
    /// The scale of a contestant's values. A player without a network counts in men already.
    pub fn score_scale(&mut self, contestant: &Contestant, variant: Variant) -> ScoreScale {
        let has_a_network = contestant.player().search().is_some() && contestant.model().is_none();
        let genome = contestant.genome().filter(|_| has_a_network);
        let man = genome.map_or(1.0, |own| worth_of_a_man(variant, |position| self.value(own, position, Color::White)));
        let is_trained = genome.is_some_and(|own| own.architecture().kind() == Kind::Incremental);
        let curve = if is_trained { ScoreCurve::fitted(variant) } else { Some(ScoreCurve::of(variant)) };
        ScoreScale { man: if curve.is_none() { man.max(LEAST_TRAINED_MAN) } else { man }, curve }
    }
}

impl ScoreScale {
    /// A value in men, whatever the position.
    pub fn lead(self, value: f64) -> f64 {
        value / self.man
    }

    /// A position's value in men, less what a king's defence takes from it. Three kings against one on 10x10 are no lead.
    pub fn men(self, value: f64, position: &Position) -> f64 {
        self.curve.map_or(self.lead(value), |curve| curve.real_lead(self.lead(value), position))
    }

    /// A search's result as engines tell it: in men, and a win is 100 less a hundredth for each ply.
    pub fn engine_score(self, value: MoveValue, position: &Position) -> f64 {
        match value {
            MoveValue::Win(plies) => 100.0 - f64::from(plies) / 100.0,
            MoveValue::Value(value) => self.men(value, position).clamp(-80.0, 80.0),
            MoveValue::Loss(plies) => f64::from(plies) / 100.0 - 100.0,
        }
    }

    /// What the side to move can expect to score in a position of this value, between 0 and 1.
    pub fn expected_score(self, value: f64, position: &Position) -> f64 {
        self.curve.map_or((1.0 + libm::tanh(value)) / 2.0, |curve| curve.expected_score(self.lead(value), position))
    }
}
