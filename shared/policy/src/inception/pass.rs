//! One thread's share of a batch, forward and back through the layers.
//!
//! Every buffer has a row for each feature and a column for each example. Flattening is then free, and a convolution is
//! one product followed by additions of whole rows, with no copy of the input for each cell of the kernel.

use blondie_engine::{Architecture, Inputs, Matrix, PolicyBoard, PolicyShape, Random, Tap};

use crate::product::{View, add, multiply};

const SQUARES: usize = PolicyShape::SQUARES;

/// What all the threads know of the network.
pub(super) struct Layout {
    pub shape: PolicyShape,
    inputs: Inputs,
    pub matrices: Vec<Matrix>,
    taps: Vec<Tap>,
}

impl Layout {
    pub fn new(architecture: &Architecture, shape: PolicyShape) -> Self {
        Self { shape, inputs: architecture.inputs(), matrices: architecture.matrices(), taps: shape.taps() }
    }

    /// For each cell of each filter and each square, the row of a matrix's output and the row of the layer's that it
    /// adds to.
    fn links(&self) -> impl Iterator<Item = (usize, usize)> {
        let filters = self.shape.filters as usize;
        self.taps.iter().enumerate().flat_map(move |(index, tap)| {
            let rows = move |filter: usize| {
                let cell = SQUARES * (index * filters + filter);
                let channel = SQUARES * (tap.channel + filter);
                tap.links.iter().map(move |&(square, read)| (cell + read, channel + square))
            };
            (0..filters).flat_map(rows)
        })
    }
}

/// What one matrix saw.
#[derive(Default)]
pub(super) struct Tape {
    pub input: Vec<f32>,
    /// The matrix's output on the way forward, and the loss's gradient for that on the way back.
    pub output: Vec<f32>,
}

impl Tape {
    fn forward(&mut self, matrix: &Matrix, weights: &[f32]) {
        let columns = self.input.len() / matrix.inputs;
        self.output.resize(matrix.outputs * columns, 0.0);
        let transposed = View::new(&weights[matrix.weight_range()], matrix.outputs).transposed();
        multiply(transposed, View::new(&self.input, columns), 0.0, &mut self.output);
        for (row, bias) in self.output.chunks_mut(columns).zip(&weights[matrix.bias_range()]) {
            row.iter_mut().for_each(|sum| *sum += bias);
        }
    }

    /// Sets `gradient` to that for the input, plus `keep` times what it held.
    fn backward(&self, matrix: &Matrix, weights: &[f32], keep: f32, gradient: &mut Vec<f32>) {
        gradient.resize(self.input.len(), 0.0);
        let deltas = View::new(&self.output, self.input.len() / matrix.inputs);
        multiply(View::new(&weights[matrix.weight_range()], matrix.outputs), deltas, keep, gradient);
    }
}

#[derive(Default)]
pub(super) struct Pass {
    /// One for each matrix.
    pub tapes: Vec<Tape>,
    /// The latest layer's output on the way forward, and the gradient for it on the way back.
    flow: Vec<f32>,
    /// The last inception layer's output.
    features: Vec<f32>,
    /// What dropout multiplied the last layer's inputs by.
    mask: Vec<f32>,
    joined_gradient: Vec<f32>,
}

/// The logistic function, as `(1 + tanh(x / 2)) / 2` with a continued fraction for tanh, which vectorises.
fn sigmoid(x: f32) -> f32 {
    let half = (0.5 * x).clamp(-4.97, 4.97);
    let square = half * half;
    let numerator = 135_135.0 + square * (17_325.0 + square * (378.0 + square));
    0.5 + 0.5 * half * numerator / (135_135.0 + square * (62_370.0 + square * (3150.0 + 28.0 * square)))
}

impl Pass {
    /// Gives the logits, a row for each hop. `dropout` is the share of the last layer's inputs to keep, with its draws.
    pub fn forward(
        &mut self,
        layout: &Layout,
        weights: &[f32],
        boards: impl ExactSizeIterator<Item = PolicyBoard>,
        dropout: Option<(f32, Random)>,
    ) -> &mut [f32] {
        let Self { tapes, flow, features, mask, .. } = self;
        let count = boards.len();
        let inceptions = layout.shape.inceptions as usize;
        let last = layout.matrices.len() - 1;
        tapes.resize_with(last + 1, Tape::default);
        flow.clear();
        flow.resize(layout.inputs.per_square() * SQUARES * count, 0.0);
        for (example, board) in boards.enumerate() {
            board
                .inputs(layout.inputs)
                .for_each(|(channel, square, value)| flow[(channel * SQUARES + square) * count + example] = value);
        }
        for (tape, matrix) in tapes.iter_mut().zip(&layout.matrices).take(inceptions) {
            std::mem::swap(&mut tape.input, flow);
            tape.forward(matrix, weights);
            flow.clear();
            flow.resize(layout.shape.width() * count, 0.0);
            for (from, to) in layout.links() {
                add(&mut flow[to * count..], &tape.output[from * count..][..count]);
            }
            flow.iter_mut().for_each(|sum| *sum = sum.max(0.0));
        }
        features.clone_from(flow);
        for (tape, matrix) in tapes[inceptions..last].iter_mut().zip(&layout.matrices[inceptions..]) {
            tape.input.clone_from(flow);
            tape.forward(matrix, weights);
            let (changes, gates) = tape.output.split_at_mut(flow.len());
            for ((value, change), gate) in flow.iter_mut().zip(changes).zip(gates) {
                (*change, *gate) = (change.max(0.0), sigmoid(*gate));
                *value += *gate * (*change - *value);
            }
        }
        let tape = &mut tapes[last];
        tape.input.clone_from(features);
        if inceptions < last {
            tape.input.extend(&*flow);
        }
        mask.clear();
        if let Some((keep, mut random)) = dropout.filter(|(keep, _)| *keep < 1.0) {
            let threshold = (keep * 256.0).round().max(1.0);
            let factor = |draw: u8| f32::from(f32::from(draw) < threshold) * (256.0 / threshold);
            (0..tape.input.len() / 8).for_each(|_| mask.extend(random.bits().to_le_bytes().map(factor)));
            tape.input.iter_mut().zip(&*mask).for_each(|(value, factor)| *value *= factor);
        }
        tape.forward(&layout.matrices[last], weights);
        &mut tape.output
    }

    /// Once the logits have been replaced by the loss's gradient for them, does the same for every tape's output.
    pub fn backward(&mut self, layout: &Layout, weights: &[f32]) {
        let Self { tapes, flow, features, mask, joined_gradient } = self;
        let inceptions = layout.shape.inceptions as usize;
        let last = tapes.len() - 1;
        let count = features.len() / layout.shape.width();
        tapes[last].backward(&layout.matrices[last], weights, 0.0, joined_gradient);
        joined_gradient.iter_mut().zip(&*mask).for_each(|(gradient, factor)| *gradient *= factor);
        let (direct, through_highways) = joined_gradient.split_at(features.len());
        flow.fill(0.0);
        add(flow, through_highways);
        for (tape, matrix) in tapes[inceptions..last].iter_mut().zip(&layout.matrices[inceptions..last]).rev() {
            let (changes, gates) = tape.output.split_at_mut(flow.len());
            for (((gradient, value), change), gate) in flow.iter_mut().zip(&tape.input).zip(changes).zip(gates) {
                let gated = *gradient * *gate;
                let lead = *change - value;
                *gradient -= gated;
                (*change, *gate) = (if *change > 0.0 { gated } else { 0.0 }, gated * lead * (1.0 - *gate));
            }
            tape.backward(matrix, weights, 1.0, flow);
        }
        add(flow, direct);
        let mut activations = &*features;
        for (layer, tape) in tapes[..inceptions].iter_mut().enumerate().rev() {
            flow.iter_mut()
                .zip(activations)
                .for_each(|(gradient, &value)| *gradient = if value > 0.0 { *gradient } else { 0.0 });
            tape.output.fill(0.0);
            for (from, to) in layout.links() {
                tape.output[from * count..][..count].copy_from_slice(&flow[to * count..][..count]);
            }
            if layer > 0 {
                tape.backward(&layout.matrices[layer], weights, 0.0, flow);
            }
            activations = &tape.input;
        }
    }
}
