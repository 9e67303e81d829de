//! The boards that the variants are played on, as the bits of their squares. `square.rs` explains the layout.

use crate::{Color, Position, SquareSet};

/// A board's size, and where its squares are among the bits.
#[derive(Debug, PartialEq, Eq)]
pub struct Board {
    /// Squares along one edge.
    pub side: u32,
    /// Playable squares.
    pub squares: u32,
    /// Whether square 1 is in the corner. Otherwise it is beside the corner, and the other two corners are playable.
    pub is_mirrored: bool,
    pub(crate) playable: u64,
    /// Where White's men are crowned.
    pub(crate) top_row: u64,
    /// Where Black's men are crowned.
    pub(crate) bottom_row: u64,
    /// The first square of each row, and the last.
    pub(crate) row_ends: [u64; 2],
    /// The diagonal between the two playable corners.
    pub(crate) long_diagonal: u64,
    /// The row before the top one, and the row before the bottom one.
    rows_before_crowning: [u64; 2],
    /// The squares that a [`crate::Move`] has among its victims as they are.
    pub(crate) victims: u64,
    /// A bit that is no square. Among a move's victims, it says that the man is crowned in passing.
    pub(crate) crowning_flag: u64,
    /// Where a victim can stand on bit 53, the unused bit that a move has for it. Elsewhere 0.
    pub(crate) overflow: u64,
    /// [`crate::Family::diagonals`].
    pub(crate) diagonals: [i8; 4],
    /// The number, row and column of the square at each bit.
    pub(crate) places: [[u8; 3]; 64],
    /// The bit of the square with each number.
    pub(crate) bits: [u8; 64],
}

impl Board {
    /// A board with the diagonals of 10x10, whatever its side: 6, 8 or 10.
    pub(crate) fn wide(side: u32, is_mirrored: bool) -> &'static Self {
        const fn both(side: u32) -> [Board; 2] {
            [Board::new(side, false, 10), Board::new(side, true, 10)]
        }
        static WIDE: [[Board; 2]; 3] = [both(6), both(8), both(10)];
        &WIDE[side as usize / 2 - 3][usize::from(is_mirrored)]
    }

    /// A board whose squares have the bits that they would have on a board of this `width`.
    pub(crate) const fn new(side: u32, is_mirrored: bool, width: u32) -> Self {
        let half = side / 2;
        let step = width as i8 / 2;
        let mut board = Self {
            side,
            squares: side * half,
            is_mirrored,
            playable: 0,
            top_row: 0,
            bottom_row: 0,
            row_ends: [0; 2],
            long_diagonal: 0,
            rows_before_crowning: [0; 2],
            victims: 0,
            crowning_flag: 0,
            overflow: 0,
            diagonals: [-1 - step, -step, step, 1 + step],
            places: [[0; 3]; 64],
            bits: [0; 64],
        };
        let mut index = 0;
        while index < board.squares {
            let row = index / half;
            let column = index % half * 2 + (row + !is_mirrored as u32) % 2;
            let bit = ((width + 1) * row + column) / 2;
            board.places[bit as usize] = [index as u8 + 1, row as u8, column as u8];
            board.bits[index as usize + 1] = bit as u8;
            board.playable |= 1 << bit;
            board.top_row |= ((row == 0) as u64) << bit;
            board.bottom_row |= ((row == side - 1) as u64) << bit;
            board.rows_before_crowning[0] |= ((row == 1) as u64) << bit;
            board.rows_before_crowning[1] |= ((row == side - 2) as u64) << bit;
            board.row_ends[0] |= ((column < 2) as u64) << bit;
            board.row_ends[1] |= ((column >= side - 2) as u64) << bit;
            board.long_diagonal |= ((column == if is_mirrored { row } else { side - 1 - row }) as u64) << bit;
            index += 1;
        }
        board.victims = board.playable & ((1 << 53) - 1);
        board.crowning_flag = 1 << board.playable.trailing_ones();
        if board.playable >> 54 != 0 {
            board.overflow = 1 << (board.playable | board.crowning_flag).trailing_ones();
        }
        board
    }

    /// So many rows of men on each side.
    pub(crate) fn with_rows(&self, rows: u32, turn: Color) -> Position<()> {
        let first_empty = self.bits[(rows * self.side / 2 + 1) as usize];
        let black = SquareSet(self.playable & ((1 << first_empty) - 1));
        Position::new((), black.0, black.turned(self).0, 0, turn)
    }

    /// The bit after the last square's.
    #[inline(always)]
    pub fn unused_from(&self) -> u32 {
        self.playable.ilog2() + 1
    }

    /// The row on which a side's men are crowned.
    #[inline(always)]
    pub(crate) fn crowning_row(&self, color: Color) -> u64 {
        if color == Color::Black { self.bottom_row } else { self.top_row }
    }

    #[inline(always)]
    pub(crate) fn row_before_crowning(&self, color: Color) -> u64 {
        self.rows_before_crowning[usize::from(color == Color::Black)]
    }
}
