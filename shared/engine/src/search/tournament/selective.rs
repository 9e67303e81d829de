//! The selective search: it drops more of the moves that are unlikely to matter, and follows captures and sacrifices further.
//!
//! This search trusts the evaluation more than the usual one does, so it suits the networks of self-play. The numbers were
//! tuned together, in games between such networks from random openings.

use blondie_draughts::{Family, Position};

use super::score::{MAN, Score, Window};

/// Up to this depth, a position that is far below alpha is not searched. The margin is this, and as much again for each ply.
pub(super) const RAZOR_DEPTH: i32 = 2;
pub(super) const RAZOR_MARGIN: Score = 100;

/// Up to this depth, a position that is above beta by so much a ply is not searched, and by more if a capture is threatened.
pub(super) const FUTILE_DEPTH: i32 = 5;
pub(super) const FUTILITY_MARGIN: Score = 24;
pub(super) const THREAT_MARGIN: Score = 70;

/// From this depth on, a shallower search stands for the full one, if the evaluation and then its score are so far above beta.
pub(super) const PROBCUT_DEPTH: i32 = 4;
pub(super) const PROBCUT_MARGINS: [Score; 2] = [20, 32];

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

    /// How many plies less a quiet move gets, by its `place` in the order and by whether it `offers` a piece.
    #[inline(always)]
    pub fn reduction(self, depth: i32, place: usize, offers: bool) -> i32 {
        let lateness = LOGARITHMS[depth.clamp(0, 31) as usize] * LOGARITHMS[(place + 1).min(31)];
        let tactics = 150 * i32::from(offers) + 50 * i32::from(self.is_threatened);
        ((10 + 55 * lateness / 4096 + 220 * self.deficit / MAN - tactics) / 100).clamp(0, depth - 1)
    }
}
