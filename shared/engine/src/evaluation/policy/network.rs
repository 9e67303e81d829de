//! The policy network's forward pass, on the engine's fixed arithmetic.

use std::collections::HashMap;

use super::PolicyBoard;
use crate::kernel::{Dense, Kernel, RowBuffer};
use crate::network::{Activation, Genome, Inputs, PolicyShape, Tap};

/// About 5 MB. One tree search meets most of the boards of the one before.
const REMEMBERED: usize = 8192;

const SQUARES: usize = PolicyShape::SQUARES;

pub(super) type Logits = [f32; PolicyShape::HOPS];

pub(crate) struct Policy {
    shape: PolicyShape,
    inputs: Inputs,
    taps: Vec<Tap>,
    layers: Vec<Dense>,
    buffers: [RowBuffer; 3],
    known: HashMap<PolicyBoard, Box<Logits>>,
}

impl Policy {
    pub fn new(kernel: Kernel, genome: &Genome, shape: PolicyShape) -> Self {
        let architecture = genome.architecture();
        let (buffers, known) = Default::default();
        let layers = architecture.matrices().iter().map(|matrix| Dense::whole(kernel, genome, matrix)).collect();
        Self { shape, inputs: architecture.inputs(), taps: shape.taps(), layers, buffers, known }
    }

    pub(super) fn logits(&mut self, board: PolicyBoard) -> Logits {
        if let Some(known) = self.known.get(&board) {
            return **known;
        }
        if self.known.len() == REMEMBERED {
            self.known.clear();
        }
        let logits = self.forward(board);
        self.known.insert(board, Box::new(logits));
        logits
    }

    fn forward(&mut self, board: PolicyBoard) -> Logits {
        let [values, sums, joined] = &mut self.buffers;
        let shape = self.shape;
        let filters = shape.filters as usize;
        let width = shape.width();
        let (inceptions, rest) = self.layers.split_at_mut(shape.inceptions as usize);
        let (highways, output) = rest.split_at_mut(shape.highways as usize);

        values.reset(SQUARES, self.inputs.per_square());
        board.inputs(self.inputs).for_each(|(channel, square, value)| values.row(square)[channel] = value);
        for layer in inceptions {
            layer.apply(values, sums);
            values.reset(SQUARES, shape.channels());
            for (index, Tap { channel, links }) in self.taps.iter().enumerate() {
                for &(square, read) in links {
                    let terms = &sums.row(read)[index * filters..][..filters];
                    values.row(square)[*channel..].iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
                }
            }
            values.rows().flatten().for_each(|sum| *sum = Activation::Relu.of(*sum));
        }

        joined.reset(1, if highways.is_empty() { width } else { 2 * width });
        for (square, channels) in values.rows().enumerate() {
            channels.iter().enumerate().for_each(|(channel, value)| joined.row(0)[channel * SQUARES + square] = *value);
        }
        values.reset(1, width);
        values.row(0).copy_from_slice(&joined.row(0)[..width]);
        for layer in highways {
            layer.apply(values, sums);
            let (changes, gates) = sums.row(0).split_at(width);
            for ((value, &change), &gate) in values.row(0).iter_mut().zip(changes).zip(gates) {
                *value += Activation::Sigmoid.of(gate) * (Activation::Relu.of(change) - *value);
            }
            joined.row(0)[width..].copy_from_slice(values.row(0));
        }
        output[0].apply(joined, sums);
        let logits = sums.row(0);
        std::array::from_fn(|hop| logits[hop])
    }
}
