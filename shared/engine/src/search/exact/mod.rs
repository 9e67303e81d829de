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

use blondie_draughts::Move;

use crate::evaluation::Score;
use crate::search::MoveValue;
use cache::Cache;
use ordering::Ordering;

pub use analysis::Analysis;

/// A move's score, or a bound above it, and the move's index. The greater of two is the better move.
type Standing = (Score, Reverse<usize>);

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
}
