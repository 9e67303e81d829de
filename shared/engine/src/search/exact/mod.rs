//! Alpha-beta search that picks the move of [`crate::plain::minimax`].
//!
//! The board is turned so that the searcher is White. Move ordering, batches and the cache decide only how soon the
//! answer is found, never what it is. Nothing is allocated once the move stack has its size.

mod analysis;
mod cache;
mod ordering;
mod root;
mod tree;

use std::cmp::Reverse;
use std::sync::atomic::AtomicBool;

use blondie_draughts::{Move, Position};

use crate::evaluation::{Judge, Score};
use crate::search::{LinearSearch, MoveValue};
use crate::spec::SearchSettings;
use cache::Cache;
use ordering::Ordering;
use root::Standing;
use tree::Tree;

pub use analysis::Analysis;

/// One player's search, with what it keeps between moves.
pub(crate) struct ExactSearch {
    cache: Cache,
    ordering: Ordering,
    /// The move lists of the line being searched, one after another.
    stack: Vec<Move>,
    /// The root's moves that have no exact score.
    bounds: Vec<Standing>,
    /// Leaves handed to a judge so far.
    pub evaluations: u64,
    /// The score of the move that was chosen last.
    score: Score,
    /// Whether the latest search was given up among the captures past its depth.
    pub was_cut_short: bool,
}

impl ExactSearch {
    pub fn new() -> Self {
        Self {
            cache: Cache::new(),
            ordering: Ordering::new(),
            stack: Vec::with_capacity(4096),
            bounds: Vec::with_capacity(256),
            evaluations: 0,
            score: 0,
            was_cut_short: false,
        }
    }

    /// What the move that was chosen last leads to.
    pub fn value(&self) -> MoveValue {
        MoveValue::of(self.score)
    }

    /// Drops the cached scores. Required whenever the judge changes.
    pub fn forget(&mut self) {
        self.cache.forget();
    }

    /// [`Self::choose`], by the quicker search of a sum over the pieces where that applies.
    pub fn choose_by_sum(
        &mut self,
        linear: &mut LinearSearch,
        settings: SearchSettings,
        position: &Position,
        moves: &[Move],
        abandoned: &AtomicBool,
    ) -> usize {
        if settings.captures() {
            return self.choose(&mut linear.sum, settings, position, moves, abandoned);
        }
        let (index, score, leaves) = linear.choose(settings.depth(), position, moves, abandoned);
        (self.score, self.evaluations) = (score, self.evaluations + leaves);
        index
    }

    /// The index of the first best of `moves`, which are the legal ones in any order. Once `abandoned` is set, it
    /// soon gives any index.
    pub fn choose<J: Judge>(
        &mut self,
        judge: &mut J,
        settings: SearchSettings,
        position: &Position,
        moves: &[Move],
        abandoned: &AtomicBool,
    ) -> usize {
        let side = position.turn();
        let position = position.seen_by(side);
        self.stack.clear();
        self.stack.extend(moves.iter().map(|legal| legal.seen_by(side, position.board())));
        // The first copy keeps the order for the tie-break, and the second is reordered.
        self.stack.extend_from_within(..);
        self.ordering.next_move();
        judge.start(&position);

        let (score, Reverse(index)) = Tree::new(self, judge, settings, abandoned).best_move(&position, moves.len());
        self.score = score;
        index.min(moves.len() - 1)
    }
}
