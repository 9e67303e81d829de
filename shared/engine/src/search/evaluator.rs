//! The networks that judge positions, as one type.

use blondie_draughts::{Color, Position};

use crate::evaluation::{IncrementalJudge, Layered, NTupleJudge, OwnJudge};
use crate::search::LinearSearch;

/// What judges a search's leaves.
pub(crate) enum Evaluator {
    Layered(Box<Layered>),
    Linear(Box<LinearSearch>),
    NTuple(Box<NTupleJudge>),
    Incremental(Box<IncrementalJudge>),
}

/// Evaluates one expression for whichever judge this is, so that the search is compiled for each.
macro_rules! with_judge {
    ($evaluator:expr, $judge:ident => $body:expr) => {
        match $evaluator {
            Evaluator::Layered(boxed) => {
                let $judge = &mut **boxed;
                $body
            }
            Evaluator::NTuple(boxed) => {
                let $judge = &mut **boxed;
                $body
            }
            Evaluator::Incremental(boxed) => {
                let $judge = &mut **boxed;
                $body
            }
            Evaluator::Linear(boxed) => {
                let $judge = &mut boxed.sum;
                $body
            }
        }
    };
}

pub(crate) use with_judge;

impl Evaluator {
    /// What the position is worth to `player`, before the output's tanh.
    pub fn value(&mut self, position: &Position, player: Color) -> f64 {
        with_judge!(self, judge => judge.value(position, player))
    }
}
