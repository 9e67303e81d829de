//! A few lessons, forward and back through the layers. Every buffer has a row for each legal hop of each lesson.

use blondie_engine::{Afterstates, Matrix, Vectorised};

use crate::loss::{Lesson, Logits, among};
use crate::product::{View, add, multiply};

#[derive(Default)]
pub(super) struct Pass {
    /// Each lesson's inputs.
    inputs: Vec<Afterstates>,
    /// The first layer's sums for the inputs that a lesson's hops share, or the gradient for those.
    shared: Vec<f32>,
    /// The first layer's sums, or the gradient for them.
    sums: Vec<f32>,
    /// Each layer's output. That of the first is the products of its two halves.
    outputs: Vec<Vec<f32>>,
    /// The gradients for one layer's output and for its input.
    deltas: [Vec<f32>; 2],
    /// Each lesson's logits on the way forward. The caller replaces them by the loss's gradient, for the way back.
    pub logits: Vec<Logits>,
}

pub(super) struct Forward<'a> {
    pub pass: &'a mut Pass,
    pub matrices: &'a [Matrix],
    pub weights: &'a [f32],
    pub lessons: &'a [Lesson<'a>],
}

/// Adds the gradient for each weight, after a [`Forward`] of the same lessons.
pub(super) struct Backward<'a> {
    pub forward: Forward<'a>,
    pub gradient: &'a mut [f32],
}

#[inline(always)]
fn add_times(sums: &mut [f32], terms: &[f32], factor: f32) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

/// For each row of the buffers: its lesson, its hop, and where the output's weights for that lesson begin.
#[inline(always)]
fn rows(lessons: &[Lesson<'_>], output: &Matrix) -> impl Iterator<Item = (usize, usize, usize)> {
    lessons.iter().enumerate().flat_map(|(index, lesson)| {
        let start = if lesson.chances.is_some() { output.weight_range().end } else { output.weight_range().start };
        among(lesson.decision.legal).map(move |hop| (index, hop, start))
    })
}

impl Vectorised for Forward<'_> {
    #[inline(always)]
    fn run(self) {
        let Self { pass: Pass { inputs, shared, sums, outputs, logits, .. }, matrices, weights, lessons } = self;
        let [first, layers @ .., output] = matrices else { return };
        let width = first.outputs;
        let row = |input: u16| &weights[usize::from(input) * width..][..width];
        inputs.resize_with(lessons.len(), Afterstates::default);
        outputs.resize_with(1 + layers.len(), Vec::new);
        sums.clear();
        outputs[0].clear();
        for (inputs, lesson) in inputs.iter_mut().zip(lessons) {
            inputs.read(lesson.decision.board, lesson.decision.legal);
            weights[first.bias_range()].clone_into(shared);
            for &input in &inputs.shared {
                add(shared, row(input));
            }
            for (_, changes) in inputs.hops() {
                let start = sums.len();
                sums.extend_from_slice(shared);
                for &(input, sign) in changes {
                    add_times(&mut sums[start..], row(input), sign);
                }
                let (left, right) = sums[start..].split_at(width / 2);
                outputs[0].extend_from_slice(left);
                for (product, other) in outputs[0][start / 2..].iter_mut().zip(right) {
                    *product = product.max(0.0) * other.max(0.0);
                }
            }
        }

        logits.clear();
        logits.resize(lessons.len(), [0.0; _]);
        let mut offset = 0;
        for (index, layer) in layers.iter().enumerate() {
            let [before, own, ..] = &mut outputs[index..] else { return };
            own.clear();
            (0..sums.len() / width).for_each(|_| own.extend_from_slice(&weights[layer.bias_range()]));
            multiply(
                View::new(before, layer.inputs),
                View::new(&weights[layer.weight_range()], layer.outputs),
                1.0,
                own,
            );
            for node in own.iter_mut() {
                *node = node.max(0.0);
            }
            for (nodes, (lesson, hop, start)) in own.chunks(layer.outputs).zip(rows(lessons, output)) {
                let terms = nodes.iter().zip(&weights[start + offset..]);
                logits[lesson][hop] += terms.map(|(node, weight)| node * weight).sum::<f32>();
            }
            offset += layer.outputs;
        }
    }
}

impl Vectorised for Backward<'_> {
    #[inline(always)]
    fn run(self) {
        let Self { forward: Forward { pass, matrices, weights, lessons }, gradient } = self;
        let Pass { inputs, shared, sums, outputs, deltas: [delta, next], logits } = pass;
        let [first, layers @ .., output] = matrices else { return };
        let mut offset = output.inputs;
        let mut deltas = [delta, next];
        deltas[0].clear();
        deltas[0].resize(outputs[layers.len()].len(), 0.0);
        for (index, layer) in layers.iter().enumerate().rev() {
            let [delta, next] = &mut deltas;
            offset -= layer.outputs;
            let nodes = outputs[index + 1].chunks(layer.outputs).zip(delta.chunks_mut(layer.outputs));
            for ((nodes, delta), (lesson, hop, start)) in nodes.zip(rows(lessons, output)) {
                let slope = logits[lesson][hop];
                add_times(&mut gradient[start + offset..], nodes, slope);
                for ((delta, &node), weight) in delta.iter_mut().zip(nodes).zip(&weights[start + offset..]) {
                    *delta = if node > 0.0 { *delta + slope * weight } else { 0.0 };
                }
                add(&mut gradient[layer.bias_range()], delta);
            }
            let (before, delta) = (&outputs[index], View::new(delta, layer.outputs));
            multiply(View::new(before, layer.inputs).transposed(), delta, 1.0, &mut gradient[layer.weight_range()]);
            next.resize(before.len(), 0.0);
            multiply(delta, View::new(&weights[layer.weight_range()], layer.outputs).transposed(), 0.0, next);
            deltas.reverse();
        }

        let width = first.outputs;
        let mut hops = sums.chunks_mut(width).zip(deltas[0].chunks(width / 2));
        for inputs in inputs.iter() {
            shared.fill(0.0);
            for ((_, changes), (sums, delta)) in inputs.hops().zip(&mut hops) {
                let (left, right) = sums.split_at_mut(width / 2);
                for ((one, other), &delta) in left.iter_mut().zip(right).zip(delta) {
                    let delta = if (*one > 0.0) & (*other > 0.0) { delta } else { 0.0 };
                    (*one, *other) = (delta * *other, delta * *one);
                }
                add(shared, sums);
                for &(input, sign) in changes {
                    add_times(&mut gradient[usize::from(input) * width..], sums, sign);
                }
            }
            for &input in &inputs.shared {
                add(&mut gradient[usize::from(input) * width..], shared);
            }
            add(&mut gradient[first.bias_range()], shared);
        }
    }
}
