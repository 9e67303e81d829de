//! An incremental network (NNUE) as the judge of a search. It does as little of the network's arithmetic as it can.

use blondie_draughts::{Color, Family, Move, Position};

use crate::evaluation::{Batch, Judge, OwnJudge, Score};
use crate::kernel::{IntegerLayers, Kernel, Pieces, prefetch};
use crate::network::{Genome, ONE};

/// The judge remembers the scores of two to the power of so many positions. More would not fit in a core's own cache.
const REMEMBERED_BITS: u32 = 13;

/// A position with its score for White. The whole position is kept, so that no other can be taken for it.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Judged {
    pieces: Pieces,
    /// 1 if White is to move, 2 if Black is, and 0 in an empty slot.
    turn: u32,
    score: Score,
}

/// A genome, ready to evaluate.
///
/// The first layer's sums are made only when a score needs them. A position within an exchange gets none. The position after
/// the exchange starts from the sums before it, so a piece that has moved and was taken costs one row in place of three.
#[derive(Clone)]
pub(crate) struct IncrementalJudge {
    layers: IntegerLayers,
    /// The line's boards, at the plies from which a quiet move is played.
    boards: Box<[Pieces; IntegerLayers::PLIES]>,
    /// For each ply, the earlier ply whose sums it starts from.
    bases: [u8; IntegerLayers::PLIES],
    root_turn: Color,
    remembered: Box<[Judged; 1 << REMEMBERED_BITS]>,
}

#[inline(always)]
fn pieces<F: Family>(position: &Position<F>) -> Pieces {
    let [white, black] = [Color::White, Color::Black].map(|side| position.pieces(side).bits());
    Pieces { white, black, kings: position.kings().bits() }
}

/// Where a board's score is remembered.
#[inline(always)]
fn slot(pieces: &Pieces) -> usize {
    let mixed = pieces.white.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ pieces.black.wrapping_mul(0xd1b5_4a32_d192_ed03);
    (mixed >> (64 - REMEMBERED_BITS)) as usize
}

impl IncrementalJudge {
    pub fn new(kernel: Kernel, genome: &Genome) -> Self {
        Self {
            layers: IntegerLayers::new(kernel, genome),
            boards: Box::new([Pieces::default(); _]),
            bases: [0; _],
            root_turn: Color::White,
            remembered: vec![Judged::default(); 1 << REMEMBERED_BITS].try_into().ok().expect("the length is right"),
        }
    }

    /// Makes the sums of the line's board at a ply, and before them those that they start from.
    fn make_sums(&mut self, ply: usize) {
        let base = self.bases[ply].into();
        if !self.layers.holds(base, &self.boards[base]) {
            self.make_sums(base);
        }
        self.layers.update([base, ply], &self.boards[ply]);
    }

    /// The score for White of a position at `ply`.
    #[inline(always)]
    fn score(&mut self, ply: usize, pieces: Pieces, turn: Color) -> Score {
        let view = u32::from(turn == Color::Black);
        let slot = slot(&pieces);
        let known = &self.remembered[slot];
        if known.pieces.differences(&pieces) | u64::from(known.turn ^ (1 + view)) == 0 {
            return known.score;
        }
        let base = self.bases[ply].into();
        if !self.layers.holds(base, &self.boards[base]) {
            self.make_sums(base);
        }
        let score = (1 - 2 * view as Score) * self.layers.evaluate([base, ply], &pieces, view as usize);
        self.remembered[slot] = Judged { pieces, turn: 1 + view, score };
        score
    }
}

impl OwnJudge for IncrementalJudge {
    fn root_score(&mut self) -> Score {
        self.score(0, self.boards[0], self.root_turn)
    }
}

impl Judge for IncrementalJudge {
    const CACHED: bool = false;
    const TRAINED_UNIT: Option<Score> = Some(ONE as Score);

    /// The sums are made from those of the root before, which in a game is only two moves away.
    fn start(&mut self, position: &Position) {
        self.boards[0] = pieces(position);
        self.root_turn = position.turn();
        self.layers.update([0, 0], &self.boards[0]);
    }

    #[inline(always)]
    fn descend<F: Family>(&mut self, ply: usize, position: &Position<F>, played: Move) {
        self.boards[ply] = pieces(position);
        self.bases[ply + 1] = if played.is_capture() { self.bases[ply] } else { ply as u8 };
    }

    #[inline(always)]
    fn expect<F: Family>(&self, position: &Position<F>) {
        prefetch(&self.remembered[slot(&pieces(position))]);
    }

    #[inline(always)]
    fn judge<F: Family>(&mut self, ply: usize, position: &Position<F>, batch: Batch<'_>, scores: &mut [Score]) {
        for (&played, score) in batch.moves.iter().zip(scores) {
            self.descend(ply, position, played);
            let next = position.after(played);
            let leaf = batch.reply.map_or(next, |reply| next.after(reply));
            *score = self.score(ply + 1, pieces(&leaf), leaf.turn());
        }
    }
}
