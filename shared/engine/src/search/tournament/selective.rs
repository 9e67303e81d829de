//! The selective search: it drops more of the moves that are unlikely to matter, and follows captures and sacrifices further.
//!
//! It trusts the evaluation more than the usual search does, so it suits the networks of self-play. Its numbers were tuned
//! together, in games between such networks from random openings.

use blondie_draughts::{Family, Position};

use super::score::{MAN, Score};
use super::tree::{Pruning, Tree, Window};
use crate::evaluation::Judge;
use crate::spec::Technique;

/// Up to this depth, a position that is far below alpha is not searched. The margin is this, and as much again for each ply.
const RAZOR_DEPTH: i32 = 2;
const RAZOR_MARGIN: Score = 100;

/// Up to this depth, one that is above beta by so much a ply is not searched, and by more if a capture is threatened.
const FUTILE_DEPTH: i32 = 5;
const FUTILITY_MARGIN: Score = 24;
const THREAT_MARGIN: Score = 70;

/// From this depth on, a shallower search decides the same, if the evaluation and then its score are so far above beta.
const PROBCUT_DEPTH: i32 = 4;
const PROBCUT_MARGINS: [Score; 2] = [20, 32];

/// Up to this depth, late quiet moves are dropped.
const DROPPING_DEPTH: i32 = 3;

/// 64 times the natural logarithm.
const LOGARITHMS: [i32; 32] = [
    0, 0, 44, 70, 89, 103, 115, 125, 133, 141, 147, 153, 159, 164, 169, 173, 177, 181, 185, 188, 192, 195, 198, 201,
    203, 206, 209, 211, 213, 216, 218, 220,
];

/// What a node knows of itself when it decides how far to search a quiet move.
#[derive(Clone, Copy)]
pub(super) struct Prospects {
    is_narrow: bool,
    is_threatened: bool,
    /// How far the evaluation is below alpha.
    deficit: Score,
}

impl Prospects {
    #[inline(always)]
    pub fn new<F: Family>(position: &Position<F>, window: Window, evaluation: Option<Score>) -> Self {
        Self {
            is_narrow: window.is_narrow(),
            is_threatened: position.is_threatened(),
            deficit: evaluation.map_or(0, |evaluation| (window.alpha - evaluation).clamp(-MAN / 2, MAN)),
        }
    }

    /// Whether a move that has this `place` in the order, and offers no piece, is not worth a search.
    #[inline(always)]
    pub fn drops(self, depth: i32, place: usize) -> bool {
        let is_late = place as i32 >= 4 * depth || self.deficit >= 50 * depth - 10;
        self.is_narrow && !self.is_threatened && depth <= DROPPING_DEPTH && is_late
    }

    /// How many plies less such a move gets, or one that `offers` a piece.
    #[inline(always)]
    pub fn reduction(self, depth: i32, place: usize, offers: bool) -> i32 {
        let lateness = LOGARITHMS[depth.clamp(0, 31) as usize] * LOGARITHMS[(place + 1).min(31)];
        let tactics = 150 * i32::from(offers) + 50 * i32::from(self.is_threatened);
        ((10 + 55 * lateness / 4096 + 220 * self.deficit / MAN - tactics) / 100).clamp(0, depth - 1)
    }
}

impl<J: Judge> Tree<'_, J> {
    /// What can stand for the search of a quiet position.
    #[inline(always)]
    pub(super) fn prune_selectively<F: Family>(
        &self,
        ply: usize,
        depth: i32,
        window: Window,
        evaluation: Score,
    ) -> Pruning {
        if self.uses(Technique::Futility) {
            if depth <= RAZOR_DEPTH && evaluation + RAZOR_MARGIN * (1 + depth) <= window.alpha {
                return Pruning::Score(evaluation + RAZOR_MARGIN);
            }
            let of_threat = || Score::from(self.line.position::<F>(ply).is_threatened()) * THREAT_MARGIN;
            let least = (depth <= FUTILE_DEPTH).then(|| evaluation - depth * FUTILITY_MARGIN - of_threat());
            if let Some(least) = least.filter(|&least| least >= window.beta) {
                return Pruning::Score(least);
            }
        }
        if depth < PROBCUT_DEPTH || evaluation < window.beta + PROBCUT_MARGINS[0] {
            return Pruning::None;
        }
        Pruning::Probcut { depth: depth - 2 - 3 * depth / 16, margin: PROBCUT_MARGINS[1] }
    }
}
