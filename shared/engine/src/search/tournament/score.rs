//! The tournament search's scores. They count in the judge's own men, so that one set of margins fits every network.

use blondie_draughts::{Color, Variant};

use crate::evaluation::{OwnJudge, worth_of_a_man};
use crate::network::ONE;
use crate::search::MoveValue;

/// For the side to move. It fits in 16 bits.
pub(super) type Score = i32;

pub(super) const MAN: Score = 256;
/// A win in N plies is this less N.
pub(super) const WIN: Score = 32_000;
/// Scores beyond this are wins.
pub(super) const MOST_JUDGED: Score = 31_000;

/// Turns a judge's scores into the search's, and back.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// In units of 2⁻²⁴.
    factor: i64,
}

impl Scale {
    /// The scale on which the judge's man is [`MAN`].
    pub fn of<J: OwnJudge>(judge: &mut J, variant: Variant) -> Self {
        if let Some(unit) = J::TRAINED_UNIT {
            return Self::with_man(unit.into());
        }
        // The sums are exact, since scores are integers and `ONE` is a power of two.
        let man = worth_of_a_man(variant, |position| judge.value(position, Color::White));
        Self::with_man((man * f64::from(ONE)) as i64)
    }

    fn with_man(man: i64) -> Self {
        Self { factor: (i64::from(MAN) << 24) / man }
    }

    #[inline(always)]
    pub fn score(self, judged: i32) -> Score {
        ((i64::from(judged) * self.factor) >> 24).clamp((-MOST_JUDGED).into(), MOST_JUDGED.into()) as Score
    }

    pub fn value(self, score: Score) -> MoveValue {
        match (WIN - score.abs()) as u32 {
            _ if score.abs() <= MOST_JUDGED => {
                MoveValue::Value((i64::from(score) << 24) as f64 / self.factor as f64 / f64::from(ONE))
            }
            plies if score > 0 => MoveValue::Win(plies),
            plies => MoveValue::Loss(plies),
        }
    }
}

/// A win or loss as it is seen from some `plies` earlier. Any other score stays as it is.
#[inline(always)]
pub(super) fn seen_earlier(score: Score, plies: i32) -> Score {
    if score.abs() > MOST_JUDGED { score - score.signum() * plies } else { score }
}

/// The scores that matter at a node: those above `alpha` and below `beta`.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub alpha: Score,
    pub beta: Score,
}

impl Window {
    /// Only tells whether a score is above this one.
    pub fn above(alpha: Score) -> Self {
        Self { alpha, beta: alpha + 1 }
    }

    pub fn for_opponent(self) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha }
    }

    pub fn is_narrow(self) -> bool {
        self.beta == self.alpha + 1
    }
}
