//! The recursion: fail-soft negamax, with leaves evaluated in batches where no cut-off is expected.
//!
//! The side to move and the distance to the leaves are const parameters. Each kind of node so has its own code, and
//! its own branches for the CPU to predict.

use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicBool, Ordering};

use blondie_draughts::{Color, Family, Move, Position, with_family};

use super::ExactSearch;
use crate::evaluation::{Batch, Judge, Score, WIN};
use crate::kernel::BATCH;
use crate::search::{GRACE, score_without_move};
use crate::spec::SearchSettings;

/// Stands for any distance to the leaves above two plies.
const FAR: u8 = 3;

pub(super) struct Tree<'a, J> {
    pub search: &'a mut ExactSearch,
    pub judge: &'a mut J,
    pub depth: usize,
    captures: bool,
    abandoned: &'a AtomicBool,
    /// Positions searched past the depth.
    extended: u64,
}

impl<'a, J: Judge> Tree<'a, J> {
    pub fn new(
        search: &'a mut ExactSearch,
        judge: &'a mut J,
        settings: SearchSettings,
        abandoned: &'a AtomicBool,
    ) -> Self {
        search.was_cut_short = false;
        Self { search, judge, depth: settings.depth() as usize, captures: settings.captures(), abandoned, extended: 0 }
    }

    /// The score of any move of the line being searched, for the side that makes it: exact inside the window, and a bound outside it.
    #[inline(always)]
    pub fn score_within(&mut self, position: &Position, played: Move, ply: usize, window: [Score; 2]) -> Score {
        if const { J::IS_SLOW } {
            return self.enter(position, played, ply, window);
        }
        with_family!(position.variant(), F => self.enter(&position.in_family::<F>(), played, ply, window))
    }

    /// Goes into the code for the side to move and for its distance to the leaves.
    #[inline(never)]
    fn enter<F: Family>(
        &mut self,
        position: &Position<F>,
        played: Move,
        ply: usize,
        [alpha, beta]: [Score; 2],
    ) -> Score {
        match (position.turn() == Color::White, self.depth.saturating_sub(ply)) {
            (true, ..=1) => self.score_move::<F, true, 1>(position, played, ply, alpha, beta),
            (true, 2) => self.score_move::<F, true, 2>(position, played, ply, alpha, beta),
            (true, _) => self.score_move::<F, true, FAR>(position, played, ply, alpha, beta),
            (false, ..=1) => self.score_move::<F, false, 1>(position, played, ply, alpha, beta),
            (false, 2) => self.score_move::<F, false, 2>(position, played, ply, alpha, beta),
            (false, _) => self.score_move::<F, false, FAR>(position, played, ply, alpha, beta),
        }
    }

    /// Whether the search ends at a position at or past its depth.
    #[inline(always)]
    fn stops_at<F: Family>(&self, position: &Position<F>) -> bool {
        !(self.captures && position.can_capture())
    }

    /// Counts a position past the depth, and says whether the search is to be given up. Captures can go on without end.
    #[inline(always)]
    fn is_cut_short(&mut self) -> bool {
        self.extended += 1;
        self.search.was_cut_short |= self.extended > GRACE && self.abandoned.load(Ordering::Relaxed);
        self.search.was_cut_short
    }

    /// The score of a move for the side that makes it, `LEFT` plies from the leaves.
    #[inline(always)]
    fn score_move<F: Family, const WHITE: bool, const LEFT: u8>(
        &mut self,
        position: &Position<F>,
        played: Move,
        ply: usize,
        alpha: Score,
        beta: Score,
    ) -> Score {
        let child = position.after(played);
        if LEFT == 1 && self.stops_at(&child) {
            let mut score = [0];
            self.score_leaves::<F, WHITE, 1>(position, ply, &[played], None, &mut score);
            return score[0];
        }
        if LEFT == 1 && self.is_cut_short() {
            return beta;
        }
        // Past the depth, a side that need not capture may let the position be judged as it stands.
        let mut ceiling = [WIN];
        if LEFT == 1 && !position.movement().captures.compulsory && child.can_step() {
            self.score_leaves::<F, WHITE, 1>(position, ply, &[played], None, &mut ceiling);
            if ceiling[0] <= alpha {
                return ceiling[0];
            }
        }
        let limited =
            |score: Score| if position.movement().captures.compulsory { score } else { score.min(ceiling[0]) };
        let beta = limited(beta);
        self.judge.descend(ply, position, played);
        let left = match LEFT {
            FAR if ply + 3 < self.depth => FAR,
            FAR => 2,
            _ => 1,
        };
        limited(-match (WHITE, left) {
            (true, 1) => self.node::<F, false, 1>(&child, ply + 1, -beta, -alpha),
            (true, 2) => self.node::<F, false, 2>(&child, ply + 1, -beta, -alpha),
            (true, _) => self.node::<F, false, FAR>(&child, ply + 1, -beta, -alpha),
            (false, 1) => self.node::<F, true, 1>(&child, ply + 1, -beta, -alpha),
            (false, 2) => self.node::<F, true, 2>(&child, ply + 1, -beta, -alpha),
            (false, _) => self.node::<F, true, FAR>(&child, ply + 1, -beta, -alpha),
        })
    }

    /// The score for the side to move: exact inside the window, and a bound outside it.
    #[inline(never)]
    fn node<F: Family, const WHITE: bool, const LEFT: u8>(
        &mut self,
        position: &Position<F>,
        ply: usize,
        mut alpha: Score,
        beta: Score,
    ) -> Score {
        if LEFT > 1 && self.abandoned.load(Ordering::Relaxed) {
            return alpha;
        }
        // This changes nothing, but lets the compiler drop the rules of the other side.
        let position = &position.with_turn(if WHITE { Color::White } else { Color::Black });
        let mut best = None;
        let mut most = -WIN;

        let only_captures = LEFT == 1 && !position.movement().captures.compulsory && ply >= self.depth;

        // Most nodes are cut off by the killer, before any list of moves is made.
        let killer = self.search.ordering.killer(ply);
        let killer_tried = !only_captures && position.allows_quiet(killer);
        if killer_tried {
            let score = self.score_move::<F, WHITE, LEFT>(position, killer, ply, alpha, beta);
            if score >= beta {
                return score;
            }
            most = score;
            alpha = alpha.max(score);
        }

        let first = self.search.stack.len();
        match only_captures {
            true => position.append_captures(&mut self.search.stack),
            false => position.append_legal_moves(&mut self.search.stack),
        }
        if self.search.stack.len() == first {
            return score_without_move(position, ply, WIN);
        }
        let mut next = first;
        if killer_tried {
            self.search.ordering.bring_forward(WHITE, ply, &mut self.search.stack[first..]);
            next += 1;
        }
        while next < self.search.stack.len() && alpha < beta {
            // Where the best guess has not cut the node off, the other moves will probably all be needed.
            if LEFT < FAR && next == first + 1 {
                match LEFT {
                    1 => self.take_leaves::<F, WHITE>(position, ply, next, &mut most, &mut best),
                    _ => most = most.max(self.drop_refuted::<F, WHITE>(position, ply, next, alpha)),
                }
                alpha = alpha.max(most);
                if next == self.search.stack.len() || alpha >= beta {
                    break;
                }
            }
            let played = self.search.ordering.bring_forward(WHITE, ply, &mut self.search.stack[next..]);
            next += 1;
            let score = self.score_move::<F, WHITE, LEFT>(position, played, ply, alpha, beta);
            most = most.max(score);
            if score > alpha {
                (alpha, best) = (score, Some(played));
            }
        }
        self.search.stack.truncate(first);
        if let Some(best) = best {
            self.search.ordering.note_best(WHITE, ply, best);
        }
        most
    }

    /// Scores in one batch the listed moves that lead to leaves, and takes them off the list.
    #[inline(always)]
    fn take_leaves<F: Family, const WHITE: bool>(
        &mut self,
        position: &Position<F>,
        ply: usize,
        next: usize,
        most: &mut Score,
        best: &mut Option<Move>,
    ) {
        let mut moves = [Move::default(); BATCH];
        let mut scores = [0; BATCH];
        let count = self.take_from_list(next, &mut moves, |tree, played| tree.stops_at(&position.after(played)));
        self.score_leaves::<F, WHITE, BATCH>(position, ply, &moves[..count], None, &mut scores);
        for (&played, score) in moves[..count].iter().zip(scores) {
            (*most, *best) = select_unpredictable(score > *most, (score, Some(played)), (*most, *best));
        }
    }

    /// Two plies from the leaves, one reply usually refutes most quiet moves. This tries it against all of them in
    /// one batch, and takes those that it holds to `alpha` off the list. It gives the highest of their bounds.
    #[inline(always)]
    fn drop_refuted<F: Family, const WHITE: bool>(
        &mut self,
        position: &Position<F>,
        ply: usize,
        next: usize,
        alpha: Score,
    ) -> Score {
        let is_compulsory = position.movement().captures.compulsory;
        if is_compulsory && self.search.stack[next].is_capture() {
            return -WIN;
        }
        let reply = self.search.ordering.killer(ply + 1);
        let mut moves = [Move::default(); BATCH];
        let mut scores = [0; BATCH];
        let count = self.take_from_list(next, &mut moves, |tree, played| {
            let child = position.after(played);
            (is_compulsory || !played.is_capture()) & child.allows_quiet(reply) & tree.stops_at(&child.after(reply))
        });
        self.score_leaves::<F, WHITE, BATCH>(position, ply, &moves[..count], Some(reply), &mut scores);
        let mut most = -WIN;
        for (&played, score) in moves[..count].iter().zip(scores) {
            if score > alpha {
                self.search.stack.push(played);
            } else {
                most = most.max(score);
            }
        }
        most
    }

    /// Moves up to a batch of the wanted moves from the list's tail into `taken`, and returns how many.
    #[inline(always)]
    fn take_from_list(
        &mut self,
        next: usize,
        taken: &mut [Move; BATCH],
        wanted: impl Fn(&Self, Move) -> bool,
    ) -> usize {
        let end = self.search.stack.len();
        let start = next.max(end.saturating_sub(BATCH));
        let mut count = 0;
        let mut kept = start;
        for index in start..end {
            // Writing to both places and advancing one avoids a branch that could not be predicted.
            let candidate = self.search.stack[index];
            let take = wanted(self, candidate);
            (taken[count % BATCH], self.search.stack[kept]) = (candidate, candidate);
            count += usize::from(take);
            kept += usize::from(!take);
        }
        self.search.stack.truncate(kept);
        count
    }

    /// The scores, for the side to move, of the leaves after each of at most `N` moves and then the reply.
    #[inline(always)]
    fn score_leaves<F: Family, const WHITE: bool, const N: usize>(
        &mut self,
        position: &Position<F>,
        ply: usize,
        moves: &[Move],
        reply: Option<Move>,
        scores: &mut [Score; N],
    ) {
        let sign = if WHITE { 1 } else { -1 };
        let leaf = |played| reply.map_or(position.after(played), |reply| position.after(played).after(reply));
        let stuck = match reply {
            None => -score_without_move(position, ply + 1, WIN),
            Some(_) => score_without_move(position, ply + 2, WIN),
        };
        let mut unknown = [Move::default(); N];
        let mut places = [0u8; N];
        let mut count = 0;
        for (place, (&played, score)) in moves.iter().zip(&mut *scores).enumerate() {
            let leaf = leaf(played);
            if !leaf.can_move() {
                *score = stuck;
                continue;
            }
            let (found, cached) = if J::CACHED { self.search.cache.get(&leaf) } else { (false, 0) };
            (*score, unknown[count % N], places[count % N]) = (sign * cached, played, place as u8);
            count += usize::from(!found);
        }
        if count == 0 {
            return;
        }
        let mut fresh = [0; N];
        self.judge.judge(ply, position, Batch { moves: &unknown[..count], reply }, &mut fresh[..count]);
        self.search.evaluations += count as u64;
        for index in 0..count {
            scores[usize::from(places[index]) % N] = sign * fresh[index];
            if J::CACHED {
                self.search.cache.put(&leaf(unknown[index]), fresh[index]);
            }
        }
    }
}
