//! The evaluation of the fixed opponent `material`: a man is 1 and a king 1.5.

use blondie_draughts::{Color, Move, Position, Variant};

use crate::search::{Judge, Score};

/// Counts pieces, in half men.
pub(crate) struct Material;

impl<V: Variant> Judge<V> for Material {
    const CACHED: bool = false;
    const UNIT: f64 = 2.0;

    fn start(&mut self, _: &Position<V>) {}

    fn descend(&mut self, _: usize, _: &Position<V>, _: Move) {}

    fn judge(&mut self, _: usize, position: &Position<V>, moves: &[Move], reply: Option<Move>, scores: &mut [Score]) {
        for (&played, score) in moves.iter().zip(scores) {
            let child = position.after(played);
            let leaf = reply.map_or(child, |reply| child.after(reply));
            let count = |color| (2 * leaf.pieces(color).size() + (leaf.pieces(color) & leaf.kings()).size()) as Score;
            *score = count(Color::White) - count(Color::Black);
        }
    }
}
