//! The boards that the variants are played on, as the bits of their squares.

/// A board's size, and where its rows are among the bits. `square.rs` explains the layout.
pub struct Board {
    pub side: u32,
    /// Whether square 1 is in the corner. Otherwise it is beside it, and the dark corners are the other two.
    pub is_mirrored: bool,
    pub playable: u64,
    /// Where Black's men stand at the start.
    pub black_start: u64,
    /// Where White's men are crowned.
    pub top_row: u64,
    /// Where Black's men are crowned.
    pub bottom_row: u64,
    /// The first square of each row, and the last.
    pub row_ends: [u64; 2],
    /// The four diagonals as bit offsets: up-left, up-right, down-left, down-right. Stored games depend on this order.
    pub diagonals: [i8; 4],
}

impl Board {
    pub const fn new(side: u32, is_mirrored: bool) -> Self {
        let half = side / 2;
        let diagonals = [-1 - half as i8, -(half as i8), half as i8, 1 + half as i8];
        let top_row = (1 << half) - 1;
        let mut board = Self {
            side,
            is_mirrored,
            playable: 0,
            black_start: 0,
            top_row,
            bottom_row: 0,
            row_ends: [0; 2],
            diagonals,
        };
        let mut row = 0;
        while row < side {
            let first = row * half + (row + is_mirrored as u32) / 2;
            board.bottom_row = top_row << first;
            board.playable |= board.bottom_row;
            board.black_start |= if row + 1 < half { board.bottom_row } else { 0 };
            board.row_ends[0] |= 1 << first;
            board.row_ends[1] |= 1 << (first + half - 1);
            row += 1;
        }
        board
    }

    /// The bits by which the first unused one comes early.
    pub const fn lead(&self) -> u32 {
        if self.is_mirrored { self.side / 2 } else { 0 }
    }
}
