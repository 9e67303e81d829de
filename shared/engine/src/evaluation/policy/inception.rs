//! The forward pass of a policy of inception layers, on the engine's fixed arithmetic.

use super::hops::{Logits, PolicyBoard};
use crate::kernel::{Dense, Kernel, RowBuffer};
use crate::network::{Activation, Genome, Inputs, PolicyShape, Tap};

const SQUARES: usize = PolicyShape::SQUARES;

pub(super) struct InceptionLayers {
    shape: PolicyShape,
    inputs: Inputs,
    taps: Vec<Tap>,
    layers: Vec<Dense>,
    buffers: [RowBuffer; 3],
}

impl InceptionLayers {
    pub fn new(kernel: Kernel, genome: &Genome, shape: PolicyShape) -> Self {
        let architecture = genome.architecture();
        let layers = architecture.matrices().iter().map(|matrix| Dense::whole(kernel, genome, matrix)).collect();
        Self { shape, inputs: architecture.inputs(), taps: shape.taps(), layers, buffers: Default::default() }
    }

    pub fn forward(&mut self, board: PolicyBoard) -> Logits {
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
