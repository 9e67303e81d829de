//! The source's network: inception layers, highway layers, and a logit for each of the 128 hops.
//!
//! The gradient of a block is worked out from the tapes when it is needed, so the whole gradient is never in memory.

mod pass;

use blondie_engine::{Architecture, Decision, PolicyShape, Random};
use rayon::prelude::*;

use crate::loss::{Lesson, Logits};
use crate::network::{Block, Network, Objective, Totals, share_of_a_thread};
use crate::product::{View, multiply};
use pass::{Layout, Pass};

pub(crate) struct Inception {
    layout: Layout,
    passes: Vec<Pass>,
}

/// One example's logits, from a buffer with a row for each hop.
fn column(logits: &[f32], example: usize) -> Logits {
    std::array::from_fn(|hop| logits[hop * (logits.len() / PolicyShape::HOPS) + example])
}

/// A sum in eight parts, which vectorises.
fn total(values: &[f32]) -> f32 {
    let (eights, rest) = values.as_chunks::<8>();
    let sums = eights.iter().fold([0.0; 8], |sums, eight| std::array::from_fn(|lane| sums[lane] + eight[lane]));
    sums.iter().chain(rest).sum()
}

impl Inception {
    pub fn new(architecture: &Architecture, shape: PolicyShape) -> Self {
        Self { layout: Layout::new(architecture, shape), passes: Vec::new() }
    }
}

impl Network for Inception {
    fn blocks(&self) -> Vec<Block> {
        Block::covering(&self.layout.matrices)
    }

    /// Draws the weights as He et al. do for ReLU, and biases the highways' gates by −2.
    fn initialise(&self, weights: &mut [f32], seed: u64) {
        let shape = self.layout.shape;
        for (layer, matrix) in self.layout.matrices.iter().enumerate() {
            let rows = &mut weights[matrix.weight_range()];
            let mut gain = 1.0;
            Random::new(seed, 0, "initial", layer as u64).fill_normal(rows);
            if layer < shape.inceptions as usize {
                gain = 2.0 * matrix.biases as f32 / matrix.outputs as f32;
            }
            rows.iter_mut().for_each(|weight| *weight *= (gain / matrix.inputs as f32).sqrt());
            if matrix.name.starts_with("highways") {
                weights[matrix.bias_range()][shape.width()..].fill(-2.0);
            }
        }
    }

    fn scores_every_hop(&self) -> bool {
        true
    }

    fn propagate(&mut self, weights: &[f32], batch: &[Lesson<'_>], objective: Objective) -> Vec<Totals> {
        let share = share_of_a_thread(batch.len());
        self.passes.resize_with(batch.len().div_ceil(share), Pass::default);
        let propagate = |(thread, (pass, lessons)): (usize, (&mut Pass, &[Lesson<'_>]))| {
            let dropout = Random::new(objective.draws[0], objective.draws[1], "dropout", thread as u64);
            let mut totals = Totals::default();
            let boards = lessons.iter().map(|lesson| lesson.decision.board);
            let logits = pass.forward(&self.layout, weights, boards, Some((objective.keep, dropout)));
            for (example, lesson) in lessons.iter().enumerate() {
                let mut own = column(logits, example);
                objective.grade(lesson, batch.len(), &mut own, &mut totals);
                logits[example..].iter_mut().step_by(lessons.len()).zip(own).for_each(|(slot, value)| *slot = value);
            }
            pass.backward(&self.layout, weights);
            totals
        };
        self.passes.par_iter_mut().zip(batch.par_chunks(share)).enumerate().map(propagate).collect()
    }

    fn add_gradient(&self, block: &Block, gradient: &mut [f32]) {
        let matrix = &self.layout.matrices[block.layer];
        for tape in self.passes.iter().map(|pass| &pass.tapes[block.layer]) {
            let columns = tape.input.len() / matrix.inputs;
            if block.is_bias {
                gradient.iter_mut().zip(tape.output.chunks(columns)).for_each(|(sum, row)| *sum += total(row));
            } else {
                let place = |weight: usize| (weight - matrix.weight_range().start) / matrix.outputs * columns;
                let inputs = View::new(&tape.input[place(block.weights.start)..place(block.weights.end)], columns);
                multiply(inputs, View::new(&tape.output, columns).transposed(), 1.0, gradient);
            }
        }
    }

    fn logits(&self, weights: &[f32], decisions: &[Decision]) -> Vec<Logits> {
        let mut pass = Pass::default();
        let logits = pass.forward(&self.layout, weights, decisions.iter().map(|decision| decision.board), None);
        (0..decisions.len()).map(|example| column(logits, example)).collect()
    }
}
