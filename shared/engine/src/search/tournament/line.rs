//! The line that is being searched, after the game that led to it.

use blondie_draughts::{Countdown, Family, Move, Position, Variant};

use super::table;
use crate::evaluation::{Batch, Judge};
use crate::kernel::PLIES;

/// The search goes no further from its root.
pub(super) const LAST_PLY: usize = PLIES - 1;

#[derive(Clone, Copy)]
struct Step {
    /// Without its rules, a step fits in a cache line.
    position: Position<()>,
    countdown: Countdown,
    /// The move that led here.
    played: Move,
}

/// The board is turned so that the searcher is White. The judge follows the line only when it is asked for a score.
#[derive(Clone)]
pub(super) struct Line {
    pub variant: Variant,
    steps: [Step; PLIES],
    /// The keys of the game's positions that can come back, and then from `root` on those of the line.
    keys: Vec<u64>,
    root: usize,
    /// The last ply that the judge has followed.
    followed: usize,
}

impl Line {
    /// A line from the last position of a game.
    pub fn new(game: &[Position], countdown: Countdown) -> Self {
        let side = game[game.len() - 1].turn();
        let seen = |position: &Position| position.seen_by(side);
        let root = countdown.reversible();
        let mut keys = Vec::with_capacity(root + PLIES);
        keys.extend(game[game.len() - 1 - root..].iter().map(|position| table::key(&seen(position))));
        keys.resize(root + PLIES, 0);
        let step = Step { position: seen(&game[game.len() - 1]).with_rules(()), countdown, played: Move::default() };
        Self { variant: game[0].variant(), steps: [step; PLIES], keys, root, followed: 0 }
    }

    /// Drops the game's positions that have come up only once, so that coming back to one of them is no draw.
    pub fn forget_single_occurrences(&mut self) {
        let game = self.keys[..=self.root].to_vec();
        let is_single = |key: &&mut u64| game.iter().filter(|&other| other == *key).count() == 1;
        self.keys[..self.root].iter_mut().filter(is_single).for_each(|key| *key = 0);
    }

    #[inline(always)]
    pub fn position<F: Family>(&self, ply: usize) -> Position<F> {
        self.steps[ply].position.with_rules(F::of(self.variant))
    }

    #[inline(always)]
    pub fn key(&self, ply: usize) -> u64 {
        self.keys[self.root + ply]
    }

    /// The move that has led to the position at a ply after the root.
    #[inline(always)]
    pub fn played(&self, ply: usize) -> Move {
        self.steps[ply].played
    }

    /// Makes the position after a move from the one at `ply` the one at `ply + 1`.
    #[inline(always)]
    pub fn play<F: Family>(&mut self, ply: usize, played: Move) {
        let before = self.position::<F>(ply);
        let position = before.after(played);
        let countdown = self.steps[ply].countdown.after(self.variant, &before, &position);
        self.steps[ply + 1] = Step { position: position.with_rules(()), countdown, played };
        self.keys[self.root + ply + 1] = table::key(&position);
        self.followed = self.followed.min(ply);
    }

    #[inline(always)]
    pub fn countdown(&self, ply: usize) -> Countdown {
        self.steps[ply].countdown
    }

    /// The plies from there to a draw, if only kings move.
    #[inline(always)]
    pub fn plies_left(&self, ply: usize) -> u32 {
        self.steps[ply].countdown.plies_left()
    }

    /// Whether the draw rules have ended the game, or the position has been there before: what a side could not better then,
    /// it cannot better now.
    #[inline(always)]
    pub fn is_drawn(&self, ply: usize) -> bool {
        let here = self.root + ply;
        let reversible = self.steps[ply].countdown.reversible();
        self.plies_left(ply) == 0 || (2..reversible / 2 + 1).any(|moves| self.keys[here - 2 * moves] == self.keys[here])
    }

    /// The judge's score for White at a ply after the root.
    #[inline(always)]
    pub fn judged<F: Family>(&mut self, judge: &mut impl Judge, ply: usize) -> i32 {
        while self.followed + 1 < ply {
            judge.descend(self.followed, &self.position::<F>(self.followed), self.steps[self.followed + 1].played);
            self.followed += 1;
        }
        let mut score = [0];
        let batch = Batch { moves: &[self.steps[ply].played], reply: None };
        judge.judge(ply - 1, &self.position::<F>(ply - 1), batch, &mut score);
        score[0]
    }
}
