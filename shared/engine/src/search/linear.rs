//! The search without `captures`, for a sum over the pieces. It picks the move of [`crate::plain::minimax`].
//!
//! Such a leaf costs less than making the move that leads to it. So the last ply makes no quiet move at all, and only
//! looks for the greatest gain. In a piece count, the last two plies are mostly settled by a bound.

use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicBool, Ordering};

use blondie_draughts::rules::Goal;
use blondie_draughts::{Color, Family, Move, Position, Variant, with_family};

use crate::evaluation::{Judge, Linear, Score, WIN, travel};
use crate::kernel::PLIES;
use crate::search::Turn;

/// What one search leaves for the next. It decides only how soon an answer is found.
struct Memory {
    /// The latest best quiet move at each ply.
    killers: [Move; PLIES],
    stack: Vec<Move>,
    leaves: u64,
}

impl Default for Memory {
    fn default() -> Self {
        Self { killers: [Move::default(); PLIES], stack: Vec::with_capacity(256), leaves: 0 }
    }
}

/// A node's place in the tree. Scores are for its side to move.
#[derive(Clone, Copy)]
struct Window {
    ply: usize,
    sum: Score,
    alpha: Score,
    beta: Score,
}

impl Window {
    #[inline(always)]
    fn after(self, gain: Score) -> Self {
        Self { ply: self.ply + 1, sum: -self.sum - gain, alpha: -self.beta, beta: -self.alpha }
    }

    #[inline(always)]
    fn loss(self) -> Score {
        self.ply as Score - WIN
    }
}

/// Whether the side that waits can still move after any quiet move, which fills only one square.
#[inline(always)]
fn keeps_a_move<F: Family>(position: &Position<F>) -> bool {
    let targets = position.with_turn(!position.turn()).neighbouring_targets().bits();
    targets & targets.wrapping_sub(1) != 0
}

/// A sum over the pieces, with the search that is made for it.
pub(crate) struct LinearSearch {
    pub sum: Linear,
    memory: Memory,
}

impl LinearSearch {
    pub fn new(sum: Linear) -> Self {
        Self { sum, memory: Memory::default() }
    }

    /// Whether the search's bounds hold in a variant. They need compulsory captures, and a loss for the side without a move.
    pub fn suits(variant: Variant) -> bool {
        variant.goal == Goal::LastMove && variant.captures.compulsory
    }

    /// The index of the first best move, its score, and how many leaves were judged on the way.
    pub fn choose(&mut self, depth: u32, turn: Turn<'_>) -> (usize, Score, u64) {
        with_family!(turn.position().variant(), F => self.root::<F>(depth, turn))
    }

    fn root<F: Family>(&mut self, depth: u32, turn: Turn<'_>) -> (usize, Score, u64) {
        let Turn { moves, stop: abandoned, .. } = turn;
        let side = turn.position().turn();
        let position = &turn.position().in_family::<F>().seen_by(side);
        let seen = |index: usize| moves[index].seen_by(side, position.board());
        self.sum.start(&position.with_rules(turn.position().variant()));
        self.memory.stack.clear();
        self.memory.killers.copy_within(2..6, 0);
        // Most moves tie in a piece count, so the first is the best guess there.
        let promise = |&index: &usize| match self.sum.crowning {
            Some(_) => -(index as Score),
            None if seen(index) == self.memory.killers[0] => WIN,
            None => self.sum.gain(position, seen(index)),
        };
        let guess = (0..moves.len()).max_by_key(promise).unwrap_or(0);
        let mut best_score = -WIN;
        let mut best_index = usize::MAX;
        for index in [guess].into_iter().chain((0..moves.len()).filter(|&index| index != guess)) {
            // An earlier move only has to equal the best.
            let window = Window {
                ply: 0,
                sum: self.sum.sums[0],
                alpha: best_score - Score::from(index < best_index),
                beta: WIN,
            };
            let score = self.score::<F, true>(position, seen(index), depth, window, abandoned);
            if score > window.alpha {
                (best_score, best_index) = (score, index);
            }
        }
        (best_index, best_score, std::mem::take(&mut self.memory.leaves))
    }

    /// What a move gains for the side that makes it.
    #[inline(always)]
    fn own_gain<F: Family, const WHITE: bool>(&self, position: &Position<F>, played: Move) -> Score {
        if WHITE { self.sum.gain(position, played) } else { -self.sum.gain(position, played) }
    }

    /// The score of a move `left` plies from the leaves: exact inside the window, and at or beyond the bound it passes.
    #[inline(always)]
    fn score<F: Family, const WHITE: bool>(
        &mut self,
        position: &Position<F>,
        played: Move,
        left: u32,
        window: Window,
        abandoned: &AtomicBool,
    ) -> Score {
        let child = position.after(played);
        let window = window.after(self.own_gain::<F, WHITE>(position, played));
        -match (left, WHITE) {
            (1, _) if child.can_move() => window.sum,
            (1, _) => window.loss(),
            (2, true) => self.last::<F, false>(&child, window),
            (2, false) => self.last::<F, true>(&child, window),
            (3, true) => self.node::<F, false, true>(&child, 2, window, abandoned),
            (3, false) => self.node::<F, true, true>(&child, 2, window, abandoned),
            (_, true) => self.node::<F, false, false>(&child, left - 1, window, abandoned),
            (_, false) => self.node::<F, true, false>(&child, left - 1, window, abandoned),
        }
    }

    /// A node that is `NEAR`, two plies from the leaves, or further.
    #[inline(never)]
    fn node<F: Family, const WHITE: bool, const NEAR: bool>(
        &mut self,
        position: &Position<F>,
        left: u32,
        mut window: Window,
        abandoned: &AtomicBool,
    ) -> Score {
        let position = &position.with_turn(if WHITE { Color::White } else { Color::Black });
        let left = if NEAR { 2 } else { left };
        let quiet = !position.must_capture();
        let is_futile = |crowning| {
            window.sum + crowning * Score::from(position.can_step_to_crown()) <= window.alpha && keeps_a_move(position)
        };
        if if NEAR { quiet && self.sum.crowning.is_some_and(is_futile) } else { abandoned.load(Ordering::Relaxed) } {
            return window.alpha;
        }
        let mut tried = self.memory.killers[window.ply];
        if position.allows_quiet(tried) {
            window.alpha = window.alpha.max(self.score::<F, WHITE>(position, tried, left, window, abandoned));
            if window.alpha >= window.beta {
                return window.alpha;
            }
        } else {
            tried = Move::default();
        }
        let first = self.memory.stack.len();
        position.append_legal_moves(&mut self.memory.stack);
        let end = self.memory.stack.len();
        for next in first..end {
            if !NEAR && self.sum.crowning.is_none() {
                self.bring_forward::<F, WHITE>(position, next);
            }
            let played = self.memory.stack[next];
            if played == tried {
                continue;
            }
            let score = self.score::<F, WHITE>(position, played, left, window, abandoned);
            if score > window.alpha {
                window.alpha = score;
                if quiet {
                    self.memory.killers[window.ply] = played;
                }
                if score >= window.beta {
                    break;
                }
            }
        }
        self.memory.stack.truncate(first);
        if first == end { window.loss() } else { window.alpha }
    }

    /// Swaps the move that gains most, of those from `next` on, to that place.
    #[inline(always)]
    fn bring_forward<F: Family, const WHITE: bool>(&mut self, position: &Position<F>, next: usize) {
        let ranked = (next..).zip(&self.memory.stack[next..]);
        let best = ranked
            .map(|(index, &played)| i64::from(self.own_gain::<F, WHITE>(position, played)) << 32 | index as i64)
            .fold(i64::MIN, i64::max);
        self.memory.stack.swap(next, best as u32 as usize);
    }

    /// A node whose moves lead to leaves. A move that leaves the other side stuck is worth more than its gain, so
    /// that needs no look where the gain is enough.
    #[inline(always)]
    fn last<F: Family, const WHITE: bool>(&mut self, position: &Position<F>, window: Window) -> Score {
        let position = &position.with_turn(if WHITE { Color::White } else { Color::Black });
        self.memory.leaves += 1;
        let killer = self.memory.killers[window.ply];
        let score = window.sum + self.step_gain::<F, WHITE>(position, killer);
        if position.allows_quiet(killer) & (score >= window.beta) {
            score
        } else {
            self.best_leaf::<F, WHITE>(position, window)
        }
    }

    #[inline(always)]
    fn step_gain<F: Family, const WHITE: bool>(&self, position: &Position<F>, step: Move) -> Score {
        let [arrival, departure] = travel(position, step).map(|row| self.sum.terms[usize::from(row)]);
        if WHITE { arrival - departure } else { departure - arrival }
    }

    #[inline(never)]
    fn best_leaf<F: Family, const WHITE: bool>(&mut self, position: &Position<F>, window: Window) -> Score {
        let position = &position.with_turn(if WHITE { Color::White } else { Color::Black });
        let first = self.memory.stack.len();
        if position.must_capture() || !keeps_a_move(position) || !position.can_move() {
            position.append_legal_moves(&mut self.memory.stack);
            let leaf = |&played: &Move| match position.after(played).can_move() {
                true => window.sum + self.own_gain::<F, WHITE>(position, played),
                false => -window.after(0).loss(),
            };
            let best = self.memory.stack[first..].iter().map(leaf).fold(window.loss(), Score::max);
            self.memory.stack.truncate(first);
            return best;
        }
        if let Some(crowning) = self.sum.crowning {
            return window.sum + crowning * Score::from(position.can_step_to_crown());
        }
        let mut best = (Score::MIN, Move::default());
        position.for_each_step(|step| {
            let gain = self.step_gain::<F, WHITE>(position, step);
            best = select_unpredictable(gain > best.0, (gain, step), best);
        });
        self.memory.killers[window.ply] = best.1;
        window.sum + best.0
    }
}
