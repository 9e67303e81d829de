//! The forward pass of an afterstate policy, on the engine's fixed arithmetic.

use super::afterstates::Afterstates;
use super::hops::{Logits, PolicyBoard};
use crate::kernel::{Dense, Kernel, RowBuffer};
use crate::network::{Genome, Matrix};

pub(super) struct AfterstateLayers {
    genome: Genome,
    first: Matrix,
    /// The layers after the first, and the output's weights for all their nodes.
    layers: Vec<Dense>,
    output: Vec<f32>,
    afterstates: Afterstates,
    buffers: [RowBuffer; 2],
}

/// Adds some weights of a genome to as many sums, or takes them off. Integers make the order of no account.
fn add(sums: &mut [i32], weights: &[[u8; 2]], is_added: bool) {
    let terms = sums.iter_mut().zip(weights.iter().map(|&weight| i32::from(i16::from_le_bytes(weight))));
    if is_added { terms.for_each(|(sum, term)| *sum += term) } else { terms.for_each(|(sum, term)| *sum -= term) }
}

impl AfterstateLayers {
    pub fn new(kernel: Kernel, genome: &Genome) -> Self {
        let matrices = genome.architecture().matrices();
        let last = matrices.len() - 1;
        Self {
            genome: genome.clone(),
            first: matrices[0].clone(),
            layers: matrices[1..last].iter().map(|matrix| Dense::whole(kernel, genome, matrix)).collect(),
            output: genome.grid()[matrices[last].weight_range()].iter().map(Genome::weight_of).collect(),
            afterstates: Afterstates::default(),
            buffers: Default::default(),
        }
    }

    /// The logits of the `legal` hops. The others are 0.
    pub fn forward(&mut self, board: PolicyBoard, legal: u128) -> Logits {
        let [values, sums] = &mut self.buffers;
        let width = self.first.outputs;
        let row = |input: u16| &self.genome.grid()[usize::from(input) * width..];
        self.afterstates.read(board, legal);
        let mut shared = vec![0; width];
        add(&mut shared, &self.genome.grid()[self.first.bias_range()], true);
        self.afterstates.shared.iter().for_each(|&input| add(&mut shared, row(input), true));

        values.reset(legal.count_ones() as usize, width / 2);
        let mut own = shared.clone();
        for (products, (_, changes)) in values.rows().zip(self.afterstates.hops()) {
            own.copy_from_slice(&shared);
            changes.iter().for_each(|&(input, sign)| add(&mut own, row(input), sign > 0.0));
            let factor = |sum: i32| sum.max(0) as f32 / Genome::WEIGHT_SCALE;
            let halves = own.iter().zip(&own[width / 2..]);
            products
                .iter_mut()
                .zip(halves)
                .for_each(|(product, (&one, &other))| *product = factor(one) * factor(other));
        }

        let mut logits = [0.0; _];
        let mut output = &self.output[..];
        for layer in &mut self.layers {
            layer.apply(values, sums);
            for (nodes, (hop, _)) in sums.rows().zip(self.afterstates.hops()) {
                for (node, weight) in nodes.iter_mut().zip(output) {
                    *node = node.max(0.0);
                    logits[hop] += *node * weight;
                }
            }
            output = &output[sums.row(0).len()..];
            std::mem::swap(values, sums);
        }
        logits
    }
}
