//! What the search makes of a position: every move's exact score, and the line that it expects.

use std::cmp::Reverse;
use std::sync::atomic::AtomicBool;

use blondie_draughts::{Move, Position};

use super::ExactSearch;
use super::tree::Tree;
use crate::evaluation::{Judge, Score, WIN};
use crate::search::MoveValue;
use crate::spec::SearchSettings;

/// A player's view of a position.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    /// Every legal move, best first. Equal ones are in the fixed order.
    pub moves: Vec<(Move, MoveValue)>,
    /// For each of the `moves`, the move and the best replies, up to the leaf that gives it its value.
    pub lines: Vec<Vec<Move>>,
}

impl ExactSearch {
    /// Scores every move. Once `stop` is set, the search soon gives anything.
    pub fn analyse<J: Judge>(
        &mut self,
        judge: &mut J,
        settings: SearchSettings,
        position: &Position,
        stop: &AtomicBool,
    ) -> Analysis {
        let side = position.turn();
        let seen = |position: &Position| position.seen_by(side);
        let seen_move = |played: Move| played.seen_by(side, position.board());
        self.stack.clear();
        judge.start(&seen(position));
        let mut tree = Tree::new(self, judge, settings, stop);
        let score = |played| (played, tree.score_within(&seen(position), seen_move(played), 0, [-WIN, WIN]));
        let mut scored: Vec<(Move, Score)> = position.legal_moves().into_iter().map(score).collect();
        scored.sort_by_key(|&(_, score)| Reverse(score));

        // Each reply is the first that reaches the score that is known already.
        let follow = |&(mut played, mut score): &(Move, Score)| {
            let mut position = *position;
            let mut line = Vec::new();
            loop {
                tree.judge.descend(line.len(), &seen(&position), seen_move(played));
                line.push(played);
                position = position.after(played);
                score = -score;
                let is_best = |&reply: &Move| {
                    (line.len() < settings.depth() as usize || settings.captures() && reply.is_capture())
                        && tree.score_within(&seen(&position), seen_move(reply), line.len(), [score - 1, score])
                            >= score
                };
                let Some(reply) = position.legal_moves().into_iter().find(is_best) else { return line };
                played = reply;
            }
        };
        let lines = scored.iter().map(follow).collect();
        Analysis { moves: scored.into_iter().map(|(played, score)| (played, MoveValue::of(score))).collect(), lines }
    }
}
