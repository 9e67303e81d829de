//! A position with the value that the network should give it, in the form in which it is kept and sent.

use blondie_draughts::{Board, Color, Position, SquareSet, Variant};
use blondie_engine::Random;

/// A target of 1 is this.
pub const TARGET_SCALE: f64 = 32_767.0;

/// The pieces of the side to move, its opponent's and all kings, seen with that side as White. Then the target for that
/// side. All four are little-endian.
#[derive(Clone, Copy)]
pub struct Example(pub [u8; Self::BYTES]);

impl Example {
    /// The length of an example.
    pub const BYTES: usize = 3 * 8 + 2;

    /// An empty board, which no game can start from.
    pub const EMPTY: Self = Self([0; Self::BYTES]);

    /// A position with its target for the side to move.
    pub fn new(position: &Position, target: i16) -> Self {
        let position = position.seen_by(position.turn());
        let sets = [position.pieces(Color::White), position.pieces(Color::Black), position.kings()];
        let mut bytes = [0; Self::BYTES];
        bytes[..24].copy_from_slice(sets.map(|set| set.bits().to_le_bytes()).as_flattened());
        bytes[24..].copy_from_slice(&target.to_le_bytes());
        Self(bytes)
    }

    #[inline(always)]
    pub(crate) fn sets(&self, board: &Board) -> [SquareSet; 3] {
        std::array::from_fn(|place| SquareSet::from_bits(board, u64::from_le_bytes(self.0.as_chunks().0[place])))
    }

    /// How many pieces are on the board.
    pub fn pieces(&self, variant: Variant) -> u32 {
        let [own, other, _] = self.sets(variant.board);
        (own | other).size()
    }

    /// The position, if the sets make one.
    pub fn position(&self, variant: Variant) -> Option<Position> {
        let [own, other, kings] = self.sets(variant.board);
        Position::from_sets(variant, [other - kings, own - kings], [other & kings, own & kings], Color::White)
    }

    /// Whether a new game should start here. The target has to be within `balance` of a draw. Positions with more pieces
    /// are taken more often, since games get to those with fewer anyway.
    pub fn suits_a_start(&self, variant: Variant, balance: f64, random: &mut Random) -> bool {
        let at_the_start = Position::start(variant).piece_count() as usize;
        f64::from(self.target().abs()) <= balance && random.below(at_the_start) < self.pieces(variant) as usize
    }

    /// The target, from −1 to 1.
    #[inline(always)]
    pub fn target(&self) -> f32 {
        (f64::from(i16::from_le_bytes([self.0[24], self.0[25]])) / TARGET_SCALE) as f32
    }
}
