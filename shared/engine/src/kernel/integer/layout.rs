//! A genome's weights, rounded as play needs them and in the order in which a kernel reads them.

use std::array::from_fn;

use blondie_draughts::Square;

use crate::network::{Genome, Incremental, Matrix};

pub(super) const SECOND: usize = Incremental::SECOND;

/// The first layer's row of a piece on a square, as in [`crate::kernel::Change`]. This one is all zeros.
pub(crate) const BLANK_ROW: u8 = u8::MAX;
/// The row of the biases. No board has a square at bit 63.
pub(super) const BIAS_ROW: u8 = u8::MAX - 1;

/// A row to add to the first layer's sums, and two to subtract.
#[derive(Clone, Copy)]
pub(crate) struct RowChange {
    pub added: u8,
    pub removed: [u8; 2],
}

/// Which set of the later layers judges a board, and its counts of own men and kings and of the opponent's.
#[derive(Clone, Copy)]
pub(crate) struct Census {
    pub set: usize,
    pub counts: [i32; 4],
}

/// A cache line, which is also the widest vector.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Line(pub [i16; 32]);

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct ByteLine(pub [i8; 64]);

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
    /// For each vector of activations, one of weights for each node.
    pub weights: Vec<ByteLine>,
    pub biases: [i32; SECOND],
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
    pub regions: usize,
    /// [`STATE_SLOTS`] of them.
    pub features: Vec<Features>,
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
    pub(super) fn new(genome: &Genome, vector_bytes: usize) -> Self {
        let matrices = genome.architecture().matrices();
        let width = matrices[0].outputs;
        let of_state = |state: usize| {
            let first = matrices[1].weight_range().start + state.min(Incremental::STATES - 1) * Incremental::FEATURES;
            Features(from_fn(|place| (coarse(genome, first + place, 128.0).clamp(-63, 63) + FEATURE_OFFSET) as u8))
        };
        Self {
            lines: width / 32 + 1,
            rows: rows(genome, width),
            regions: (matrices[2].inputs - width) / Incremental::FEATURES,
            features: (0..STATE_SLOTS).map(of_state).collect(),
            sets: from_fn(|set| {
                LaterLayers::new(genome, [&matrices[2 + 2 * set], &matrices[3 + 2 * set]], width, vector_bytes)
            }),
        }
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

/// Which of the second layer's inputs is this `byte` of the vector of products that begins with byte `first` of them all.
/// Eight of each view come in turn, as x86 packs them.
pub(super) fn source_of(first: usize, byte: usize) -> usize {
    first / 64 * 64 + byte / 8 % 2 * 32 + first % 64 / 2 + byte / 16 * 8 + byte % 8
}

impl LaterLayers {
    /// The second layer's first `width` inputs are products, and the others are features.
    fn new(genome: &Genome, [second, output]: [&Matrix; 2], width: usize, vector_bytes: usize) -> Self {
        // With half an activation's step in a bias, shifting down rounds to nearest.
        let mut biases: [i32; SECOND] = from_fn(|node| 2 * fine(genome, second.bias_range().start + node) + 16);
        let mut weights = vec![ByteLine([0; 64]); second.inputs * SECOND / 64];
        let mut slots = weights.iter_mut().flat_map(|line| &mut line.0);
        for first in (0..second.inputs).step_by(vector_bytes) {
            let source = |byte| if first < width { source_of(first, byte) } else { first + byte };
            let inputs: Vec<usize> = (0..vector_bytes).map(source).collect();
            for (node, bias) in biases.iter_mut().enumerate() {
                for (input, slot) in inputs.iter().zip(&mut slots) {
                    let index = second.weight_range().start + input * SECOND + node;
                    *slot = coarse(genome, index, Incremental::COARSE_STEPS).clamp(-127, 127) as i8;
                    *bias -= if first < width { 0 } else { FEATURE_OFFSET * i32::from(*slot) };
                }
            }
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
