//! Boards and moves as numbers, for programs that learn. Both are seen from the side to move, as if it were White.

use crate::{Board, Color, Family, Move, Position, Square, SquareSet, Variant};

/// The actions beyond those of the pairs of squares. They are for captures that share their ends with another.
const SPARE_ACTIONS: usize = 32;

/// For five bits, a byte of 1 or 0 for each.
const ONES: [u64; 32] = {
    let mut ones = [0; 32];
    let mut bits = 1;
    while bits < ones.len() {
        ones[bits] = ones[bits / 2] << 8 | bits as u64 & 1;
        bits += 1;
    }
    ones
};

impl Board {
    /// How many actions there are.
    pub fn actions(&self) -> usize {
        (self.squares * self.squares) as usize + SPARE_ACTIONS
    }
}

impl<F: Family> Position<F> {
    /// The place of a square among [`Self::append_cells`].
    #[inline]
    fn place(&self, square: Square) -> usize {
        let number = square.number(self.board());
        (if self.turn == Color::White { number - 1 } else { self.board().squares - number }) as usize
    }

    /// Appends a number for each square: 1 for an own man, 2 for an own king, and the negatives for the opponent's.
    #[inline]
    pub fn append_cells(&self, cells: &mut Vec<i8>) {
        let board = self.board();
        let seen = self.seen_by(self.turn);
        let [own, other] = [Color::White, Color::Black].map(|side| seen.pieces(side).bits());
        let kings = seen.kings().bits();
        let row_length = board.side as usize / 2;
        // A row's squares are neighbouring bits, so a row becomes its bytes at once. The next row overwrites what is left over.
        let start = cells.len();
        cells.extend([0; 56]);
        for first in (0..board.squares as usize).step_by(row_length) {
            let spread = |set: u64| ONES[(set >> board.bits[first + 1]) as usize % ONES.len()];
            let row = spread(own) + spread(own & kings) + 0xff * spread(other) - spread(other & kings);
            cells[start + first..][..8].copy_from_slice(&row.to_le_bytes().map(u8::cast_signed));
        }
        cells.truncate(start + board.squares as usize);
    }
}

impl Position {
    /// The position with White to move that has these [`Self::append_cells`], if there is one.
    pub fn from_cells(variant: Variant, cells: &[i8]) -> Option<Self> {
        let mut sets = [0; 5];
        for (square, &cell) in Square::all(variant.board).zip(cells) {
            *sets.get_mut(usize::from(cell.wrapping_add(2).cast_unsigned()))? |= 1 << square.index();
        }
        let [black_kings, black_men, _, men, kings] = sets.map(|bits| SquareSet::from_bits(variant.board, bits));
        let position = Self::from_sets(variant, [black_men, men], [black_kings, kings], Color::White);
        position.filter(|_| cells.len() == variant.board.squares as usize)
    }

    /// Fills in an action of its own for each of the `legal` moves, in their order.
    ///
    /// An action is the place of the move's start times the squares, plus the place of its end. Of captures with the same
    /// ends, the one whose victims have the lowest places gets that action, and the others the next that are free.
    pub fn actions(&self, legal: &[Move], actions: &mut Vec<u16>) {
        let squares = self.board().squares as usize;
        actions.clear();
        actions
            .extend(legal.iter().map(|played| (self.place(played.from()) * squares + self.place(played.to())) as u16));
        // The fixed order has captures with the same ends next to each other. A step may have their ends too.
        let may_share_ends =
            |[one, next]: &[Move; 2]| one.route() == next.route() || one.is_capture() != next.is_capture();
        if legal.array_windows().any(may_share_ends) {
            let seen = |played: Move| played.seen_by(self.turn, self.board());
            let mut order = Vec::from_iter(0..legal.len());
            order.sort_by_key(|&index| seen(legal[index]));
            let mut free = (squares * squares..self.board().actions()).chain(0..).map(|action| action as u16);
            for pair in order.windows(2).filter(|pair| legal[pair[0]].route() == legal[pair[1]].route()) {
                actions[pair[1]] = free.find(|action| !actions.contains(action)).unwrap_or_default();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Position, Variant};

    #[test]
    fn captures_with_the_same_ends_have_their_own_actions_and_both_colours_see_the_same() {
        let position = Position::from_fen(Variant::english(), "W:W26:B14,15,22,23").unwrap();
        let seen = |position: Position| {
            let mut cells = Vec::new();
            let mut actions = Vec::new();
            position.append_cells(&mut cells);
            position.actions(&position.legal_moves(), &mut actions);
            (cells, actions)
        };
        let (cells, actions) = seen(position);
        assert_eq!((cells[25], cells[13], cells.iter().sum::<i8>()), (1, -1, -3));
        assert_eq!(Position::from_cells(Variant::english(), &cells), Some(position));
        assert_eq!(actions, [25 * 32 + 9, 1024]);
        assert_eq!(seen(position.turned()), (cells, vec![1024, 25 * 32 + 9]));
    }
}
