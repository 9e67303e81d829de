//! The root: searches one ply deeper each time, until the budget is spent.

use std::iter::StepBy;
use std::ops::RangeInclusive;

use blondie_draughts::{Move, Position, Variant, with_family};

use super::line::LAST_PLY;
use super::score::{MAN, MOST_JUDGED, Score, WIN, Window};
use super::tree::Tree;
use crate::evaluation::Judge;
use crate::spec::Technique;

/// From this depth on, an iteration first looks only this near to the score of the one before.
const ASPIRATION_DEPTH: i32 = 4;
const ASPIRATION_MARGIN: Score = MAN / 8;

/// The best move so far.
#[derive(Clone, Copy)]
pub(super) struct Best {
    pub played: Move,
    pub score: Score,
    pub depth: i32,
    /// The nodes that the latest search of the move took.
    nodes: u64,
}

impl<J: Judge> Tree<'_, J> {
    fn position(&self, ply: usize) -> Position {
        self.line.position(ply)
    }

    /// The best of the legal `moves`, by a search at each of the `depths`. `report` is told of each that is
    /// finished.
    pub fn deepen(
        &mut self,
        moves: &mut [Move],
        depths: StepBy<RangeInclusive<i32>>,
        report: &mut dyn FnMut(&mut Self, Best),
    ) -> Best {
        self.judge.start(&self.position(0));
        let mut best = Best { played: moves[0], score: 0, depth: 0, nodes: 0 };
        for depth in depths {
            let nodes_before = self.budget.nodes;
            self.iterate(moves, depth, &mut best);
            if self.budget.is_spent {
                break;
            }
            report(self, best);
            self.budget.enforce();
            let part_of_nodes = best.nodes as f64 / (self.budget.nodes - nodes_before) as f64;
            let is_paced_out =
                self.budget.pace.as_mut().is_some_and(|pace| pace.has_had_enough(best.played, part_of_nodes));
            // Reductions can hide a shorter win for some plies.
            if self.budget.is_spent || is_paced_out || 2 * (WIN - best.score.abs()) <= depth {
                break;
            }
        }
        best
    }

    /// Widens the window until the score is inside it.
    fn iterate(&mut self, moves: &mut [Move], depth: i32, best: &mut Best) {
        let aspires = depth >= ASPIRATION_DEPTH && best.score.abs() <= MOST_JUDGED && self.uses(Technique::Aspiration);
        let mut margin = if aspires { ASPIRATION_MARGIN } else { 2 * WIN };
        let mut window = Window { alpha: (best.score - margin).max(-WIN), beta: (best.score + margin).min(WIN) };
        loop {
            let score = self.search_root(moves, depth, window, best);
            margin *= 2;
            match score {
                _ if self.budget.is_spent => break,
                _ if score <= window.alpha => window.alpha = (score - margin).max(-WIN),
                _ if score >= window.beta => window.beta = (score + margin).min(WIN),
                _ => break,
            }
        }
    }

    /// A move that beats alpha goes to the front and becomes the `best` at once, so an unfinished search still counts.
    fn search_root(&mut self, moves: &mut [Move], depth: i32, mut window: Window, best: &mut Best) -> Score {
        let mut best_score = -WIN;
        for place in 0..moves.len() {
            let reduced = i32::from(depth >= 3 && place >= 3 && self.uses(Technique::Reductions));
            let nodes_before = self.budget.nodes;
            let score = with_family!(self.line.variant, F => {
                self.score_move::<F>(0, moves[place], place, depth - 1, reduced, window)
            });
            if self.budget.is_spent {
                break;
            }
            best_score = best_score.max(score);
            if score > window.alpha {
                moves[..=place].rotate_right(1);
                *best = Best { played: moves[0], score, depth, nodes: self.budget.nodes - nodes_before };
                window.alpha = score;
            }
            if score >= window.beta {
                break;
            }
        }
        best_score
    }

    /// The judge's own score at the end of the expected line, if the `best` score is the bonus of an ending there.
    pub fn score_without_bonus(&mut self, best: Best) -> Option<Score> {
        if best.score == 0 || best.score.abs() > MOST_JUDGED {
            return None;
        }
        let mut moves = self.expected_line(best.played).into_iter();
        let mut last_with_bonus = None;
        for ply in 0..LAST_PLY {
            let position = self.position(ply);
            // The table has no moves for the captures at a leaf.
            let capture = || position.must_capture().then(|| position.legal_moves()[0]);
            let Some(played) = moves.next().or_else(capture) else { break };
            self.line.play::<Variant>(ply, played);
            let next = self.position(ply + 1);
            let is_judged = next.can_move() && !next.must_capture();
            if is_judged && self.ending_bonus(&next).is_some_and(|bonus| bonus.signum() == best.score.signum()) {
                last_with_bonus = Some(ply + 1);
            }
        }
        last_with_bonus.map(|ply| self.scale.score(self.line.judged::<Variant>(self.judge, ply)))
    }

    /// A move of the root, and the replies that the table has for it.
    pub fn expected_line(&mut self, played: Move) -> Vec<Move> {
        let mut line = vec![played];
        while let Some(&latest) = line.last().filter(|_| line.len() < LAST_PLY) {
            let ply = line.len();
            self.line.play::<Variant>(ply - 1, latest);
            if let Some(tables) = self.endgame.filter(|tables| tables.probe(&self.position(ply)).is_some()) {
                line.extend(tables.line(self.position(ply)));
                break;
            }
            let route = self.table.get(self.line.key(ply)).map(|known| known.route);
            let legal = self.position(ply).legal_moves();
            let is_expected = |reply: &&Move| Some(reply.route()) == route || legal.len() == 1;
            match legal.iter().find(is_expected).filter(|_| !self.line.is_drawn(ply)) {
                Some(&reply) => line.push(reply),
                None => break,
            }
        }
        line
    }
}
