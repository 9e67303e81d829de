//! The ways to pick a move by looking ahead.

mod evaluator;
mod exact;
pub(crate) mod heuristic;
mod linear;
mod mcts;
pub mod plain;
mod tournament;
mod turn;
mod value;

use blondie_draughts::{Family, Position};

pub(crate) use evaluator::{Evaluator, with_judge};
pub use exact::Analysis;
pub(crate) use exact::ExactSearch;
pub(crate) use linear::LinearSearch;
pub(crate) use mcts::MctsTree;
pub(crate) use tournament::{Listener, TournamentSearch};
pub(crate) use turn::Turn;
pub use value::{Choice, MoveValue};

/// A search of one ply goes on for this many positions although it is told to stop. So it has a sound move to give,
/// unless its captures branch as they do in no game.
const GRACE: u64 = 10_000;

/// The score of a side that a move has left without one, so many plies from the root. `win` is that of a win at the root.
#[inline(always)]
fn score_without_move<F: Family>(position: &Position<F>, ply: usize, win: i32) -> i32 {
    position.movement().goal.sign() * (ply as i32 - win)
}
