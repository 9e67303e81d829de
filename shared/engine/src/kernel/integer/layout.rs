//! A genome's weights, rounded as play needs them and in the order in which a kernel reads them.

use std::array::from_fn;

use blondie_draughts::{Board, Square};

use crate::kernel::Change;
use crate::network::{Genome, Incremental, Matrix};

pub(super) const SECOND: usize = Incremental::SECOND;

/// The row of the biases. A piece's row is as in [`crate::kernel::Change`], and no board has a square at bit 63.
pub(super) const BIAS_ROW: u8 = u8::MAX - 1;

/// What stands on a board, with a bit for each square.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pieces {
    pub white: u64,
    pub black: u64,
    pub kings: u64,
}

impl Pieces {
    /// The squares that hold something else on the `other` board.
    #[inline(always)]
    pub fn differences(&self, other: &Self) -> u64 {
        self.white ^ other.white | self.black ^ other.black | self.kings ^ other.kings
    }
}

/// A cache line, which is also the widest vector.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Line(pub [i16; 32]);

/// Some of the second layer's weights: 16 lanes, each with one node's weights for a group of four inputs.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct WeightLine([[i8; 4]; SECOND]);

/// Which group and which node each lane of a [`WeightLine`] has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    /// A line has one group, and the nodes in turn.
    ByGroup,
    /// Four lines have a block of four groups, each in every fourth lane. From line to line, the nodes turn by one lane
    /// within each four.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    ByBlock,
}

impl Order {
    fn group_and_node(self, line: usize, lane: usize) -> (usize, usize) {
        match self {
            Self::ByGroup => (line, lane),
            Self::ByBlock => (line / 4 * 4 + lane % 4, lane / 4 * 4 + (lane + line) % 4),
        }
    }
}

/// A sum for each node of the second layer.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct NodeSums(pub [i32; SECOND]);

/// The features of one state of a region.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct Features(pub [u8; Incremental::FEATURES]);

/// Products of bytes need one that is not negative.
const FEATURE_OFFSET: i32 = 64;
/// A power of two, so that a mask keeps any state inside the table.
pub(super) const STATE_SLOTS: usize = Incremental::STATES.next_power_of_two();

/// One set's second layer and output.
pub(super) struct LaterLayers {
    /// The weights of the products, and then those of the regions' features.
    pub weights: Vec<WeightLine>,
    pub biases: NodeSums,
    pub output_weights: [i32; SECOND],
    pub count_weights: [i32; 4],
    pub output_bias: i32,
}

/// A genome's weights, laid out for one kernel.
pub(super) struct Weights {
    /// The length of a row: the first layer, and one line for the regions' states.
    pub lines: usize,
    /// 256 rows.
    pub rows: Vec<Line>,
    /// For each of White's rows, the row of the same piece as Black sees the board.
    pub turned_rows: [u8; 256],
    pub board: &'static Board,
    pub regions: usize,
    features: Box<[Features; STATE_SLOTS]>,
    pub sets: [LaterLayers; Incremental::SETS],
}

/// One of a genome's weights, in units of 1/4096.
fn fine(genome: &Genome, index: usize) -> i32 {
    i16::from_le_bytes(genome.grid()[index]).into()
}

/// One of a genome's weights as the nearest count of larger steps, a half going up.
#[inline(always)]
fn coarse(genome: &Genome, index: usize, steps: f32) -> i32 {
    let size = (Genome::WEIGHT_SCALE / steps) as i32;
    (fine(genome, index) + size / 2).div_euclid(size)
}

impl Weights {
    pub(super) fn new(genome: &Genome, order: Order) -> Self {
        let matrices = genome.architecture().matrices();
        let width = matrices[0].outputs;
        let board = genome.architecture().variant().board;
        let of_state = |state: usize| {
            let first = matrices[1].weight_range().start + state.min(Incremental::STATES - 1) * Incremental::FEATURES;
            Features(from_fn(|place| (coarse(genome, first + place, 128.0).clamp(-63, 63) + FEATURE_OFFSET) as u8))
        };
        Self {
            lines: width / 32 + 1,
            rows: rows(genome, width),
            turned_rows: turned_rows(board),
            board,
            regions: (matrices[2].inputs - width) / Incremental::FEATURES,
            features: Vec::from_iter((0..STATE_SLOTS).map(of_state)).try_into().ok().expect("each slot has features"),
            sets: from_fn(|set| {
                LaterLayers::new(genome, [&matrices[2 + 2 * set], &matrices[3 + 2 * set]], width, order)
            }),
        }
    }

    /// The features of a region in this state.
    #[inline(always)]
    pub(super) fn features(&self, state: i16) -> &Features {
        &self.features[state as usize % STATE_SLOTS]
    }
}

fn rows(genome: &Genome, width: usize) -> Vec<Line> {
    let board = genome.architecture().variant().board;
    let lines = width / 32 + 1;
    let mut rows = vec![Line([0; 32]); 256 * lines];
    let mut fill = |row: usize, input: usize, state_steps: &[u16]| {
        let weights = (0..width).map(|node| coarse(genome, input * width + node, Incremental::FINE_STEPS) as i16);
        let values = weights.chain(state_steps.iter().map(|&step| step as i16));
        rows[row * lines..].iter_mut().flat_map(|line| &mut line.0).zip(values).for_each(|(slot, value)| *slot = value);
    };
    for (number, square) in Square::all(board).enumerate() {
        let steps = Incremental::state_steps(board, square);
        for (piece, digit) in [1, 1, 2, 2].into_iter().enumerate() {
            fill(4 * square.index() + piece, 4 * number + piece, &steps.map(|step| digit * step));
        }
    }
    fill(BIAS_ROW.into(), 4 * board.squares as usize, &[]);
    rows
}

/// A row that is no piece's stays as it is.
fn turned_rows(board: &Board) -> [u8; 256] {
    let mut rows = from_fn(|row| row as u8);
    for (square, piece) in Square::all(board).flat_map(|square| (0..4).map(move |piece| (square, piece))) {
        rows[4 * square.index() + usize::from(piece)] =
            4 * square.turned(board).index() as u8 + (piece ^ Change::OPPONENT);
    }
    rows
}

/// Which of the second layer's inputs this byte of the products is. Eight of each view come in turn, as x86 packs them.
pub(super) fn source_of(byte: usize) -> usize {
    byte / 64 * 64 + byte / 8 % 2 * 32 + byte % 64 / 16 * 8 + byte % 8
}

impl LaterLayers {
    /// The second layer's first `width` inputs are products, and the others are features.
    fn new(genome: &Genome, [second, output]: [&Matrix; 2], width: usize, order: Order) -> Self {
        let weight = |byte: usize, node: usize| {
            let input = if byte < width { source_of(byte) } else { byte };
            coarse(genome, second.weight_range().start + input * SECOND + node, Incremental::COARSE_STEPS)
                .clamp(-127, 127)
        };
        // With half an activation's step in a bias, shifting down rounds to nearest.
        let mut biases = NodeSums(from_fn(|node| 2 * fine(genome, second.bias_range().start + node) + 16));
        // A kernel may read the weights of the 64th group after a product's, for a group that is zero.
        let mut weights = vec![WeightLine([[0; 4]; SECOND]); (second.inputs / 4).max(width / 4 + 64)];
        for (line, lane) in (0..second.inputs / 4).flat_map(|line| (0..SECOND).map(move |lane| (line, lane))) {
            let (group, node) = order.group_and_node(line, lane);
            let own: [i32; 4] = from_fn(|byte| weight(4 * group + byte, node));
            weights[line].0[lane] = own.map(|weight| weight as i8);
            biases.0[node] -= if 4 * group < width { 0 } else { FEATURE_OFFSET * own.iter().sum::<i32>() };
        }
        let first = output.weight_range().start;
        Self {
            weights,
            biases,
            output_weights: from_fn(|node| coarse(genome, first + node, Incremental::FINE_STEPS)),
            count_weights: from_fn(|piece| 64 * fine(genome, first + SECOND + piece)),
            output_bias: 64 * fine(genome, output.bias_range().start),
        }
    }
}
