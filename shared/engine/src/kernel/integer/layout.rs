//! Rounds a genome's weights as play needs them, and puts them in the order in which a kernel reads them.

use std::array::from_fn;

use blondie_draughts::Square;

use super::{BIAS_ROW, ByteLine, FEATURE_OFFSET, Features, LaterLayers, Line, SECOND, STATE_SLOTS, Weights, pass};
use crate::network::{Genome, Incremental, Matrix};

/// One of a genome's weights, in units of 1/4096.
fn fine(genome: &Genome, index: usize) -> i32 {
    i16::from_le_bytes(genome.grid()[index]).into()
}

/// That weight as the nearest count of larger steps, a half going up.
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

impl LaterLayers {
    /// The second layer's first `width` inputs are products, and the others are features.
    fn new(genome: &Genome, [second, output]: [&Matrix; 2], width: usize, vector_bytes: usize) -> Self {
        // With half an activation's step in a bias, shifting down rounds to nearest.
        let mut biases: [i32; SECOND] = from_fn(|node| 2 * fine(genome, second.bias_range().start + node) + 16);
        let mut weights = vec![ByteLine([0; 64]); second.inputs * SECOND / 64];
        let mut slots = weights.iter_mut().flat_map(|line| &mut line.0);
        for first in (0..second.inputs).step_by(vector_bytes) {
            let source = |byte| if first < width { pass::source_of(first, byte) } else { first + byte };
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
