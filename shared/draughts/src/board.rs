//! The boards that the variants are played on, as the bits of their squares. `square.rs` explains the layout.

use crate::Color;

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
    /// The four diagonals as bit offsets: up-left, up-right, down-left, down-right. Stored games depend on this order.
    pub(crate) diagonals: [i8; 4],
    /// The number, row and column of the square at each bit.
    pub(crate) places: [[u8; 3]; 64],
    /// The bit of the square with each number.
    pub(crate) bits: [u8; 64],
}

impl Board {
    pub(crate) const EIGHT: &Self = &Self::new(8, false);
    pub(crate) const MIRRORED_EIGHT: &Self = &Self::new(8, true);
    pub(crate) const TEN: &Self = &Self::new(10, false);

    const fn new(side: u32, is_mirrored: bool) -> Self {
        let half = side / 2;
        let mut board = Self {
            side,
            squares: side * half,
            is_mirrored,
            playable: 0,
            top_row: 0,
            bottom_row: 0,
            row_ends: [0; 2],
            long_diagonal: 0,
            diagonals: [-1 - half as i8, -(half as i8), half as i8, 1 + half as i8],
            places: [[0; 3]; 64],
            bits: [0; 64],
        };
        let mut index = 0;
        while index < board.squares {
            let row = index / half;
            let column = index % half * 2 + (row + !is_mirrored as u32) % 2;
            let bit = index + (row + is_mirrored as u32) / 2;
            board.places[bit as usize] = [index as u8 + 1, row as u8, column as u8];
            board.bits[index as usize + 1] = bit as u8;
            board.playable |= 1 << bit;
            board.top_row |= ((row == 0) as u64) << bit;
            board.bottom_row |= ((row == side - 1) as u64) << bit;
            board.row_ends[0] |= ((column < 2) as u64) << bit;
            board.row_ends[1] |= ((column >= side - 2) as u64) << bit;
            board.long_diagonal |= ((column == if is_mirrored { row } else { side - 1 - row }) as u64) << bit;
            index += 1;
        }
        board
    }

    /// The row on which a side's men are crowned.
    #[inline(always)]
    pub(crate) fn crowning_row(&self, color: Color) -> u64 {
        if color == Color::Black { self.bottom_row } else { self.top_row }
    }

    #[inline(always)]
    pub(crate) fn row_before_crowning(&self, color: Color) -> u64 {
        if color == Color::Black { self.bottom_row >> (self.side / 2) } else { self.top_row << (self.side / 2) }
    }
}
