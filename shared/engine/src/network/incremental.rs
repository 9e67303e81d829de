//! The shape of the network that self-play trains.

use blondie_draughts::{Board, Square, Variant};

use super::{Architecture, ArchitectureError, Inputs, Kind};

/// The sizes that every [`Kind::Incremental`] network shares, and the steps to which play rounds its weights.
/// `docs/weights.md` has its arithmetic.
pub struct Incremental;

impl Incremental {
    /// The first layer's width is a multiple of this. Of so many nodes, each of the first half is multiplied by the one
    /// that has its place in the second half.
    pub const WIDTH_STEP: usize = 64;
    /// The widest first layer.
    pub const MAX_WIDTH: usize = 1024;
    /// The nodes of the second layer.
    pub const SECOND: usize = 16;
    /// The second layer and the output come in this many sets, for ever more pieces on the board.
    pub const SETS: usize = 4;
    /// Steps in a weight of 1, in the first layer and the output.
    pub const FINE_STEPS: f32 = 1024.0;
    /// Steps in a weight of 1 in the second layer, which has at most 127 of them.
    pub const COARSE_STEPS: f32 = 64.0;
    /// The greatest activation in the first layer, and in the second.
    pub const CEILINGS: [f32; 2] = [1020.0 / 1024.0, 16.0];
    /// The most regions on a board. A region is 4 rows by 4 columns, and so has eight squares.
    pub const MAX_REGIONS: usize = 16;
    /// The states of a region: each square is empty, or has a piece of the side to move, or one of its opponent.
    pub const STATES: usize = 3usize.pow(8);
    /// The numbers that a state gives the second layer. All regions share one table of them.
    pub const FEATURES: usize = 16;
    /// The greatest of those numbers.
    pub const FEATURE_LIMIT: f32 = 63.0 / 128.0;

    /// The first row and column of each region. There is a multiple of four of them.
    pub(crate) fn corners(side: u32) -> Vec<(u32, u32)> {
        let is_taken = |&(row, column): &(u32, u32)| match side {
            // The four around it cover the middle one.
            8 => row % 2 == column % 2 && (row, column) != (2, 2),
            _ => row % 2 == 0 && column % 2 == 0,
        };
        (0..=side - 4).flat_map(|row| (0..=side - 4).map(move |column| (row, column))).filter(is_taken).collect()
    }

    /// What a piece of the side to move on this square adds to each region's state. One of the opponent adds twice that.
    pub fn state_steps(board: &Board, square: Square) -> [u16; Self::MAX_REGIONS] {
        let (row, column) = square.coordinates(board);
        let mut steps = [0; Self::MAX_REGIONS];
        for (step, (top, left)) in steps.iter_mut().zip(Self::corners(board.side)) {
            if (top..top + 4).contains(&row) && (left..left + 4).contains(&column) {
                *step = 3u16.pow(2 * (row - top) + (column - left) / 2);
            }
        }
        steps
    }

    /// The set for a board with so many pieces.
    #[inline(always)]
    pub fn set(board: &Board, pieces: u32) -> usize {
        let bounds = match board.side {
            6 => [4, 6, 9],
            8 => [6, 10, 16],
            _ => [10, 18, 28],
        };
        bounds.into_iter().filter(|&bound| pieces > bound).count()
    }
}

impl Architecture {
    /// A [`Kind::Incremental`] network, with the widths of its two hidden layers.
    pub fn incremental(variant: Variant, hidden: &[u32]) -> Result<Self, ArchitectureError> {
        let is_width = |width: usize| {
            (1..=Incremental::MAX_WIDTH).contains(&width) && width.is_multiple_of(Incremental::WIDTH_STEP)
        };
        match *hidden {
            [first, second] if is_width(first as usize) && second as usize == Incremental::SECOND => Ok(Self {
                kind: Kind::Incremental,
                inputs: Inputs::Pieces,
                hidden: hidden.into(),
                ..Self::linear(variant)
            }),
            _ => Err(ArchitectureError::Incremental),
        }
    }

    /// Gives `add` the name, inputs, outputs and biases of each matrix. A second layer reads the first layer's products, and
    /// then the regions' features. An output reads its second layer, and then how many pieces there are of each kind.
    pub(super) fn add_incremental_layers(&self, mut add: impl FnMut(String, usize, usize, usize)) {
        let board = self.variant.board;
        let width = self.hidden[0] as usize;
        let features = Incremental::corners(board.side).len() * Incremental::FEATURES;
        add("first".into(), 4 * board.squares as usize, width, width);
        add("regions".into(), Incremental::STATES, Incremental::FEATURES, 0);
        for set in 0..Incremental::SETS {
            add(format!("second.{set}"), width + features, Incremental::SECOND, Incremental::SECOND);
            add(format!("output.{set}"), Incremental::SECOND + 4, 1, 1);
        }
    }
}
