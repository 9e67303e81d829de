//! Evaluations that are a sum over the pieces: a linear genome's, and the piece count of the fixed opponent `material`.
//!
//! The sum is an integer that follows the search, so a leaf costs two look-ups and one more for each victim.

use blondie_draughts::{Color, Family, Move, Position, Square, Variant};

use super::layered::{row, travel};
use crate::evaluation::{Batch, Judge, OwnJudge, Score};
use crate::kernel::PLIES;
use crate::network::{Genome, Inputs, ONE};

#[derive(Clone)]
pub(crate) struct Linear {
    /// What each kind of piece on each square is worth to White, by [`row`].
    pub terms: [Score; 256],
    pub sums: [Score; PLIES],
    /// In a piece count, what crowning gains. No other quiet move changes the count.
    pub crowning: Option<Score>,
}

impl Linear {
    /// `worth` gives the terms of a square, from 0: for an own man, an own king, and the opponent's man and king.
    fn with_terms(variant: Variant, worth: impl Fn(usize) -> [Score; 4]) -> Self {
        let mut terms = [0; 256];
        for (number, square) in Square::all(variant.board).enumerate() {
            terms[4 * square.index()..][..4].copy_from_slice(&worth(number));
        }
        Self { terms, sums: [0; PLIES], crowning: None }
    }

    /// A man is 1, or −1 in a game of give-away. A king is worth more by what sets it apart from a man.
    pub fn material(variant: Variant) -> Self {
        let halves_of_a_king = match (variant.kings.fly, variant.captures.straight) {
            (true, false) => 6,
            (true, true) => 4,
            (false, _) if variant.men.take_kings => 3,
            (false, _) => 5,
        };
        let man = variant.goal.sign() * ONE as Score;
        let king = halves_of_a_king * man / 2;
        Self { crowning: Some(king - man), ..Self::with_terms(variant, |_| [man, king, -man, -king]) }
    }

    pub fn new(genome: &Genome) -> Self {
        let by_piece = |[man, king]: [Score; 2]| [man, king, -man, -king];
        let architecture = genome.architecture();
        let difference = by_piece(genome.piece_difference_terms());
        Self::with_terms(architecture.variant(), |square| {
            std::array::from_fn(|piece| {
                difference[piece]
                    + match architecture.inputs() {
                        Inputs::Signed => by_piece(genome.signed_terms(square))[piece],
                        Inputs::Pieces => genome.signed_terms(4 * square + piece)[0],
                    }
            })
        })
    }

    #[inline(always)]
    pub fn gain<F: Family>(&self, position: &Position<F>, played: Move) -> Score {
        let [arrival, departure] = travel(position, played).map(|row| self.terms[usize::from(row)]);
        let victim = |square| self.terms[usize::from(row(position, !position.turn(), square))];
        position.victims(played).fold(arrival - departure, |gain, square| gain - victim(square))
    }
}

impl OwnJudge for Linear {
    fn root_score(&mut self) -> Score {
        self.sums[0]
    }
}

impl Judge for Linear {
    const CACHED: bool = false;

    fn start(&mut self, position: &Position) {
        let rows = |owner| position.pieces(owner).map(move |square| row(position, owner, square));
        self.sums[0] = rows(Color::White).chain(rows(Color::Black)).map(|row| self.terms[usize::from(row)]).sum();
    }

    #[inline(always)]
    fn descend<F: Family>(&mut self, ply: usize, position: &Position<F>, played: Move) {
        self.sums[ply + 1] = self.sums[ply] + self.gain(position, played);
    }

    #[inline(always)]
    fn judge<F: Family>(&mut self, ply: usize, position: &Position<F>, batch: Batch<'_>, scores: &mut [Score]) {
        let Batch { moves, reply } = batch;
        for (&played, score) in moves.iter().zip(scores) {
            let answer = reply.map_or(0, |reply| self.gain(&position.after(played), reply));
            *score = self.sums[ply] + self.gain(position, played) + answer;
        }
    }
}
