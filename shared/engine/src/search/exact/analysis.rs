//! What the search makes of a position: every move's exact score, and the line that it expects.

use std::cmp::Reverse;
use std::sync::atomic::AtomicBool;

use blondie_draughts::{Color, Move, Position, Variant};

use super::ExactSearch;
use super::tree::Tree;
use crate::evaluation::{Judge, Score};
use crate::search::MoveValue;
use crate::spec::SearchSettings;

/// A player's view of a position.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    /// Every legal move, best first. Equal ones are in the fixed order.
    pub moves: Vec<(Move, MoveValue)>,
    /// The best move and the best replies, up to the leaf that gives it its value.
    pub line: Vec<Move>,
}

impl ExactSearch {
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

        let mut position = *position;
        let mut analysis = Analysis { moves: Vec::new(), line: Vec::new() };
        for ply in 0.. {
            if ply >= settings.depth() as usize && !(settings.captures() && position.must_capture()) {
                break;
            }
            let score = |played| (played, tree.score_exactly(&seen(&position), seen_move(played), ply));
            let mut scored: Vec<(Move, Score)> = position.legal_moves().into_iter().map(score).collect();
            scored.sort_by_key(|&(_, score)| Reverse(score));
            let Some(&(best, _)) = scored.first() else { break };
            if ply == 0 {
                analysis.moves = scored.into_iter().map(|(played, score)| (played, MoveValue::of(score))).collect();
            }
            tree.judge.descend(ply, &seen(&position), seen_move(best));
            analysis.line.push(best);
            position = position.after(best);
        }
        analysis
    }
}
