//! The tournament search's scores. They count in the judge's own men, so that one set of margins fits every network.

use blondie_draughts::{Color, Position, Square, Variant};

use crate::evaluation::OwnJudge;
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
    /// Finds what the judge takes a man to be worth, by lifting each from the start position.
    pub fn of<J: OwnJudge>(judge: &mut J, variant: Variant) -> Self {
        if let Some(unit) = J::TRAINED_UNIT {
            return Self::with_man(unit.into());
        }
        let start = Position::start(variant);
        let mut total_without = |owner| {
            let score = |square: Square| {
                judge.start(&start.without_piece(square));
                i64::from(judge.root_score())
            };
            start.pieces(owner).map(score).sum::<i64>()
        };
        let difference = total_without(Color::Black) - total_without(Color::White);
        let man = difference.abs() / i64::from(2 * start.pieces(Color::White).size());
        // An untrained network hardly sees a man at all.
        Self::with_man(man.max(ONE as i64 / 32))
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
