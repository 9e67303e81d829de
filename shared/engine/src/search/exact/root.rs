//! The root: finds the first best move while it works out as few exact scores as it can.
//!
//! An exact score costs several times as much as a bound. So each move is first only refuted against a guess, and then those with
//! the highest bounds are searched, until one's score is above all other bounds. That is the idea of Stockman's SSS*.

use std::cmp::Reverse;

use blondie_draughts::{Move, Position};

use super::tree::Tree;
use super::{ExactSearch, Standing};
use crate::evaluation::{Judge, Score, WIN};
use crate::network::ONE;
use crate::search::{LinearSearch, Turn};
use crate::spec::SearchSettings;

/// The guess is this far above the previous move's score, and a second look goes this far below the next bound.
const MARGIN: Score = ONE as Score / 50;

/// In a deeper search, going over a move's tree again costs more than the guess saves.
const DEEPEST_GUESS: usize = 4;

impl ExactSearch {
    /// [`Self::choose`], by the quicker search of a sum over the pieces where that applies.
    pub fn choose_by_sum(&mut self, linear: &mut LinearSearch, settings: SearchSettings, turn: Turn<'_>) -> usize {
        if settings.captures() || !LinearSearch::suits(turn.position().variant()) {
            return self.choose(&mut linear.sum, settings, turn);
        }
        let (index, score, leaves) = linear.choose(settings.depth(), turn);
        (self.score, self.evaluations) = (score, self.evaluations + leaves);
        index
    }

    /// The index of the first best move. Once the turn is stopped, the index soon comes and may be any.
    pub fn choose<J: Judge>(&mut self, judge: &mut J, settings: SearchSettings, turn: Turn<'_>) -> usize {
        let Turn { moves, stop, .. } = turn;
        let side = turn.position().turn();
        let position = turn.position().seen_by(side);
        self.stack.clear();
        self.stack.extend(moves.iter().map(|legal| legal.seen_by(side, position.board())));
        // The first copy keeps the order for the tie-break, and the second is reordered.
        self.stack.extend_from_within(..);
        self.ordering.next_move();
        judge.start(&position);

        let (score, Reverse(index)) = Tree::new(self, judge, settings, stop).best_move(&position, moves.len());
        self.score = score;
        index.min(moves.len() - 1)
    }
}

impl<J: Judge> Tree<'_, J> {
    /// The best of White's moves, of which the stack holds two copies: the first in the order of the tie-break.
    fn best_move(&mut self, position: &Position, count: usize) -> Standing {
        // The cache makes a second look cheap.
        let guesses = J::CACHED && (2..=DEEPEST_GUESS).contains(&self.depth);
        let guess = if guesses { self.search.score.saturating_add(MARGIN).min(WIN - 1) } else { -WIN };
        let mut best = (-WIN, Reverse(usize::MAX));
        self.search.bounds.clear();
        for next in count..2 * count {
            let played = self.search.ordering.bring_forward(true, 0, &mut self.search.stack[next..]);
            let index = self.search.stack.iter().take_while(|&&listed| listed != played).count();
            self.look_at(position, (played, index), [guess, WIN], &mut best);
        }
        loop {
            self.search.bounds.sort_unstable();
            let Some((bound, Reverse(index))) = self.search.bounds.pop().filter(|&highest| highest > best) else {
                return best;
            };
            let floor = self.search.bounds.last().map_or(-WIN, |(next, _)| (next - MARGIN).max(-WIN));
            self.look_at(position, (self.search.stack[index], index), [floor, bound], &mut best);
        }
    }

    /// Makes a move the `best` if its score is above that and above the floor, and else notes a bound for it.
    #[inline(never)]
    fn look_at(
        &mut self,
        position: &Position,
        (played, index): (Move, usize),
        [floor, bound]: [Score; 2],
        best: &mut Standing,
    ) {
        // An earlier move only has to equal the best.
        let alpha = floor.max(best.0 - Score::from(index < best.1.0));
        let standing = (self.score_within(position, played, 0, [alpha, bound]), Reverse(index));
        if standing.0 > alpha { *best = standing } else { self.search.bounds.push(standing) }
    }
}
