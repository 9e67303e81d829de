//! A position, and what a move does to it.

use crate::rules::{Crowning, Movement};
use crate::streaks::Streaks;
use crate::{Board, Color, Family, Move, Square, SquareSet, Variant};

/// The pieces, the side to move and the rules. A position displays as FEN.
///
/// Only move generation, search and solving have positions whose rules are a [`Family`] other than [`Variant`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position<F = Variant> {
    pub(crate) mover: u64,
    pub(crate) waiter: u64,
    pub(crate) kings: u64,
    pub(crate) turn: Color,
    /// FEN has the streaks only in the form `{:#}`.
    pub(crate) streaks: Streaks,
    pub(crate) rules: F,
}

impl Position {
    /// The position that a game starts from.
    pub fn start(variant: Variant) -> Self {
        variant.start.with_rules(variant)
    }

    /// A position without any pieces, in which the side that opens is to move.
    pub fn without_pieces(variant: Variant) -> Self {
        Self::new(variant, 0, 0, 0, variant.first)
    }

    /// Whether this is the position that a game starts from.
    pub fn is_start(&self) -> bool {
        *self == Self::start(self.variant())
    }

    /// This position with one more piece, unless the square is taken or would crown the piece.
    pub fn with_piece(&self, square: Square, owner: Color, is_king: bool) -> Option<Self> {
        let bit = square.bit() & self.empty() & if is_king { u64::MAX } else { !self.board().crowning_row(owner) };
        let [black, white] =
            [Color::Black, Color::White].map(|side| self.pieces(side).0 | if side == owner { bit } else { 0 });
        let kings = self.kings | if is_king { bit } else { 0 };
        (bit != 0).then(|| Self::new(self.variant(), black, white, kings, self.turn))
    }

    /// This position with one square emptied.
    #[must_use]
    pub fn without_piece(&self, square: Square) -> Self {
        let kept = !square.bit();
        Self { mover: self.mover & kept, waiter: self.waiter & kept, kings: self.kings & kept, ..*self }
    }

    /// This position, and then the position after each of some legal moves in turn.
    pub fn along(mut self, moves: &[Move]) -> impl Iterator<Item = Self> {
        std::iter::once(self).chain(moves.iter().map(move |&played| {
            self = self.after(played);
            self
        }))
    }

    /// The game that is played.
    #[inline(always)]
    pub fn variant(&self) -> Variant {
        self.rules
    }

    /// This position for the code of its variant's family, which [`crate::with_family`] names.
    #[inline(always)]
    pub fn in_family<F: Family>(&self) -> Position<F> {
        self.with_rules(F::of(self.rules))
    }
}

impl<F: Copy> Position<F> {
    #[inline]
    pub(crate) fn new(rules: F, black: u64, white: u64, kings: u64, turn: Color) -> Self {
        let (mover, waiter) = if turn == Color::Black { (black, white) } else { (white, black) };
        Self { mover, waiter, kings, turn, streaks: Streaks::default(), rules }
    }

    /// This position with another form of its own rules: its variant, its family, or `()` for none.
    #[inline(always)]
    pub fn with_rules<G>(&self, rules: G) -> Position<G> {
        let Self { mover, waiter, kings, turn, streaks, .. } = *self;
        Position { mover, waiter, kings, turn, streaks, rules }
    }
}

impl<F: Family> Position<F> {
    /// The position with these men and kings, Black's first, unless two share a square or a man would be crowned on its own.
    #[inline]
    pub fn from_sets(rules: F, men: [SquareSet; 2], kings: [SquareSet; 2], turn: Color) -> Option<Self> {
        let board = rules.movement().board;
        let [black, white] = [0, 1].map(|side| men[side].0 | kings[side].0);
        let crowned = kings[0].0 | kings[1].0;
        let clashes = black & white | (men[0].0 | men[1].0) & crowned | (black | white) & !board.playable;
        let misplaced = men[0].0 & board.bottom_row | men[1].0 & board.top_row;
        (clashes | misplaced == 0).then(|| Self::new(rules, black, white, crowned, turn))
    }

    /// The rules of moving.
    #[inline(always)]
    pub fn movement(&self) -> Movement {
        self.rules.movement()
    }

    /// The variant's board.
    #[inline(always)]
    pub fn board(&self) -> &'static Board {
        self.movement().board
    }

    #[inline(always)]
    pub(crate) fn diagonals(&self) -> [i8; 4] {
        self.rules.diagonals()
    }

    /// These pieces with `turn` to move.
    #[inline]
    #[must_use]
    pub fn with_turn(&self, turn: Color) -> Self {
        Self { mover: self.pieces(turn).0, waiter: self.pieces(!turn).0, turn, ..*self }
    }

    /// The side to move.
    #[inline]
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// The men and kings of one side.
    #[inline]
    pub fn pieces(&self, color: Color) -> SquareSet {
        SquareSet(if color == self.turn { self.mover } else { self.waiter })
    }

    /// What stands on a square: `b` or `w` for a man, and the capital for a king.
    pub fn letter(&self, square: Square) -> Option<char> {
        let owner = [Color::White, Color::Black].into_iter().find(|&owner| self.pieces(owner).contains(square))?;
        let letter = if owner == Color::White { 'w' } else { 'b' };
        Some(if self.kings().contains(square) { letter.to_ascii_uppercase() } else { letter })
    }

    /// The kings of both sides.
    #[inline]
    pub fn kings(&self) -> SquareSet {
        SquareSet(self.kings)
    }

    /// The pieces of the side to move that may step in `direction`: its kings, and its men if that is forwards.
    #[inline(always)]
    pub(crate) fn able(&self, direction: i8) -> u64 {
        let forwards = (direction > 0) == (self.turn == Color::Black);
        (if forwards { self.mover } else { self.mover & self.kings }) & !self.resting_king()
    }

    #[inline]
    pub(crate) fn empty(&self) -> u64 {
        self.board().playable & !(self.mover | self.waiter)
    }

    /// How many pieces both sides have.
    #[inline]
    pub fn piece_count(&self) -> u32 {
        (self.mover | self.waiter).count_ones()
    }

    #[inline(always)]
    pub(crate) fn both_have_kings(&self) -> bool {
        self.mover & self.kings != 0 && self.waiter & self.kings != 0
    }

    /// If one side has only a king, and the other a king too: all that other side's pieces.
    #[inline(always)]
    pub(crate) fn against_lone_king(&self) -> Option<u64> {
        match (self.mover.is_power_of_two(), self.waiter.is_power_of_two()) {
            _ if !self.both_have_kings() => None,
            (true, _) => Some(self.waiter),
            (_, true) => Some(self.mover),
            _ => None,
        }
    }

    /// The pieces that a move takes.
    #[inline(always)]
    pub fn victims(&self, played: Move) -> SquareSet {
        played.victims(self.board())
    }

    /// The position after a move, which must be legal here.
    #[inline(always)]
    #[must_use]
    pub fn after(&self, played: Move) -> Self {
        let from = played.from().bit();
        let to = played.to().bit();
        let victims = self.victims(played).0;
        let has_passed = self.movement().men.crowning == Crowning::InPassing
            && match self.movement().captures.straight {
                true => played.has_flag(self.board().crowning_flag),
                // Along diagonals, only a capture that touches the far row can take a piece from the row before it.
                false => victims & self.board().row_before_crowning(self.turn) != 0,
            };
        let king = if self.kings & from != 0 || has_passed { to } else { to & self.board().crowning_row(self.turn) };
        Self {
            mover: self.waiter & !victims,
            waiter: self.mover & !from | to,
            kings: self.kings & !(from | victims) | king,
            turn: !self.turn,
            streaks: self.streaks_after(played),
            rules: self.rules,
        }
    }

    /// The position in the middle of a jump, in a variant whose men take from next door and whose victims leave at once:
    /// the piece has hopped to a square two steps away, and its side is still to move.
    #[must_use]
    pub fn after_hop(&self, from: Square, to: Square) -> Self {
        self.after(Move::new(from, to, Square((from.0 + to.0) / 2).bit() & self.waiter)).with_turn(self.turn)
    }

    /// The position seen from across the table: the board is turned half a circle, and the colours are swapped.
    #[inline]
    #[must_use]
    pub fn turned(&self) -> Self {
        let turn = |bits| SquareSet(bits).turned(self.board()).0;
        Self {
            mover: turn(self.mover),
            waiter: turn(self.waiter),
            kings: turn(self.kings),
            turn: !self.turn,
            streaks: self.streaks().turned(self.board()),
            rules: self.rules,
        }
    }

    /// The position as it looks to one side that plays up the board as White.
    #[inline]
    #[must_use]
    pub fn seen_by(&self, side: Color) -> Self {
        if side == Color::White { *self } else { self.turned() }
    }
}
