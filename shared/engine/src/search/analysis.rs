//! What the search makes of a position: every move's exact score, and the line that it expects.

use std::cmp::Reverse;
use std::sync::atomic::AtomicBool;

use blondie_draughts::{Color, Move, Position, Variant};

use super::tree::Tree;
use super::{Judge, Score, Search, WIN};
use crate::SearchSettings;
use crate::kernel::{ONE, PLIES};

/// What a move leads to with best play, for the side that makes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Worth {
    /// A win, this many plies from now.
    Win(u32),
    /// A leaf of this value: a network's before the output's tanh, or a lead in men. For a network that uses no minimax
    /// it is the move's score, its chance, or its share of a tree search's visits.
    Value(f64),
    /// A loss, this many plies from now.
    Loss(u32),
}

impl Worth {
    pub(super) fn of(score: Score) -> Self {
        match (WIN - score.abs()) as u32 {
            plies if plies > PLIES as u32 => Self::Value(f64::from(score) / f64::from(ONE)),
            plies if score > 0 => Self::Win(plies),
            plies => Self::Loss(plies),
        }
    }
}

/// A player's view of a position.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Analysis {
    /// Every legal move, best first. Equal ones are in the fixed order.
    pub moves: Vec<(Move, Worth)>,
    /// The best move and the best replies, up to the leaf that gives it its worth.
    pub line: Vec<Move>,
}

impl Search {
    pub fn analyse<V: Variant, J: Judge<V>>(
        &mut self,
        judge: &mut J,
        settings: SearchSettings,
        position: &Position<V>,
    ) -> Analysis {
        let turn = position.turn() == Color::Black;
        let seen = |position: &Position<V>| if turn { position.turned() } else { *position };
        let seen_move = |played: Move| if turn { played.turned::<V>() } else { played };
        self.stack.clear();
        judge.start(&seen(position));
        let never = AtomicBool::new(false);
        let mut tree = Tree::new(self, judge, settings, &never);

        let (mut position, mut analysis) = (*position, Analysis { moves: Vec::new(), line: Vec::new() });
        for ply in 0.. {
            if ply >= settings.depth() as usize && !(settings.captures() && position.must_capture()) {
                break;
            }
            let score = |played| (played, tree.score_exactly(&seen(&position), seen_move(played), ply));
            let mut scored: Vec<(Move, Score)> = position.legal_moves().into_iter().map(score).collect();
            scored.sort_by_key(|&(_, score)| Reverse(score));
            let Some(&(best, _)) = scored.first() else { break };
            if ply == 0 {
                analysis.moves = scored.into_iter().map(|(played, score)| (played, Worth::of(score))).collect();
            }
            tree.judge.descend(ply, &seen(&position), seen_move(best));
            analysis.line.push(best);
            position = position.after(best);
        }
        analysis
    }
}
