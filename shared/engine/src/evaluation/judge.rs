//! What a search asks of an evaluation.

use blondie_draughts::{Color, Family, Move, Position, Variant};

use crate::network::ONE;

/// In units of [`ONE`].
pub(crate) type Score = i32;

/// Beyond any evaluation, even after the plies that lead to the win are taken off.
pub(crate) const WIN: Score = 2_000_000_000;

/// The positions after each of some moves, and then after one reply. With a reply, no move captures.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    pub moves: &'a [Move],
    pub reply: Option<Move>,
}

/// An evaluation that follows the search down its line.
pub(crate) trait Judge {
    /// Whether looking up a score is cheaper than working it out again.
    const CACHED: bool;

    /// Whether a score takes so long that the search gains nothing from being compiled for each family.
    const IS_SLOW: bool = false;

    /// For a network that was trained on the tournament search's scores, what that search takes as a man. It then has to
    /// tell the network nothing about endings either.
    const TRAINED_UNIT: Option<Score> = None;

    /// Makes `position` the one at ply 0.
    fn start(&mut self, position: &Position);

    /// Makes the position after a move from the one at `ply` the one at `ply + 1`.
    fn descend<F: Family>(&mut self, ply: usize, position: &Position<F>, played: Move);

    /// Is told that a position may soon be judged.
    #[inline(always)]
    fn expect<F: Family>(&self, _: &Position<F>) {}

    /// Scores for White a batch whose moves are from the position at `ply`.
    fn judge<F: Family>(&mut self, ply: usize, position: &Position<F>, batch: Batch<'_>, scores: &mut [Score]);
}

/// A judge whose arithmetic is the engine's own, so that it answers at once and on any thread.
pub(crate) trait OwnJudge: Judge + Clone + Send {
    /// The score for White of the position at ply 0.
    fn root_score(&mut self) -> Score;

    /// What a position is worth to `player`, before the output's tanh.
    fn value(&mut self, position: &Position, player: Color) -> f64 {
        self.start(&position.seen_by(player));
        f64::from(self.root_score()) / f64::from(ONE)
    }
}

/// What a man is worth to a network, found by lifting each from the start position. `value` is a position's worth to White.
pub(crate) fn worth_of_a_man(variant: Variant, mut value: impl FnMut(&Position) -> f64) -> f64 {
    let start = Position::start(variant);
    let mut total_without = |owner| start.pieces(owner).map(|man| value(&start.without_piece(man))).sum::<f64>();
    let difference = total_without(Color::Black) - total_without(Color::White);
    // An untrained network hardly sees a man at all.
    (difference.abs() / f64::from(start.piece_count())).max(1.0 / 32.0)
}
