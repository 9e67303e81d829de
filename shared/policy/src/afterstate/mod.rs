//! The network that scores each legal hop by the board that the hop leaves.
//!
//! Its output has two rows of weights. The genome's row predicts the games' hops. The other predicts the teacher's, so that
//! the two do not compete where they differ. The network that plays has a blend of both rows.

mod pass;

use blondie_engine::{Architecture, Decision, Kernel, Matrix, Random};
use rayon::prelude::*;

use crate::loss::{Lesson, Logits};
use crate::network::{Block, Network, Objective, Totals, share_of_a_thread};
use crate::product::add;
use pass::{Backward, Forward, Pass};

/// Lessons that go through the layers together. Their sums stay in the CPU's cache.
const TOGETHER: usize = 32;

pub(crate) struct Afterstate {
    matrices: Vec<Matrix>,
    kernel: Kernel,
    /// Each thread's pass, and its gradient.
    threads: Vec<(Pass, Vec<f32>)>,
}

impl Afterstate {
    pub fn new(architecture: &Architecture) -> Self {
        Self { matrices: architecture.matrices(), kernel: Kernel::best(), threads: Vec::new() }
    }

    fn output(&self) -> &Matrix {
        &self.matrices[self.matrices.len() - 1]
    }
}

impl Network for Afterstate {
    fn blocks(&self) -> Vec<Block> {
        let mut blocks = Block::covering(&self.matrices);
        let start = self.output().weight_range().end;
        blocks.push(Block { layer: self.matrices.len(), weights: start..start + self.output().inputs, is_bias: false });
        blocks
    }

    /// The first layer's biases are above zero, since a product learns only while both of its factors are.
    fn initialise(&self, weights: &mut [f32], seed: u64) {
        for (layer, matrix) in self.matrices.iter().enumerate() {
            let is_inner = (1..self.matrices.len() - 1).contains(&layer);
            let spread = if is_inner { (2.0 / matrix.inputs as f32).sqrt() } else { 0.1 };
            let rows = &mut weights[matrix.weight_range()];
            Random::new(seed, 0, "initial", layer as u64).fill_normal(rows);
            rows.iter_mut().for_each(|weight| *weight *= spread);
        }
        weights[self.matrices[0].bias_range()].fill(0.3);
        weights.copy_within(self.output().weight_range(), self.output().weight_range().end);
    }

    fn scores_every_hop(&self) -> bool {
        false
    }

    fn propagate(&mut self, weights: &[f32], batch: &[Lesson<'_>], objective: Objective) -> Vec<Totals> {
        let Self { matrices, kernel, threads } = self;
        let share = share_of_a_thread(batch.len());
        threads.resize_with(batch.len().div_ceil(share), Default::default);
        let propagate = |((pass, gradient), lessons): (&mut (Pass, Vec<f32>), &[Lesson<'_>])| {
            let mut totals = Totals::default();
            gradient.clear();
            gradient.resize(weights.len(), 0.0);
            for lessons in lessons.chunks(TOGETHER) {
                kernel.run(Forward { pass, matrices, weights, lessons });
                for (lesson, logits) in lessons.iter().zip(&mut pass.logits) {
                    objective.grade(lesson, batch.len(), logits, &mut totals);
                }
                kernel.run(Backward { forward: Forward { pass, matrices, weights, lessons }, gradient });
            }
            totals
        };
        threads.par_iter_mut().zip(batch.par_chunks(share)).map(propagate).collect()
    }

    fn add_gradient(&self, block: &Block, gradient: &mut [f32]) {
        self.threads.iter().for_each(|(_, part)| add(gradient, &part[block.weights.clone()]));
    }

    fn logits(&self, weights: &[f32], decisions: &[Decision]) -> Vec<Logits> {
        let mut pass = Pass::default();
        let lessons = &Vec::from_iter(decisions.iter().copied().map(Lesson::from));
        self.kernel.run(Forward { pass: &mut pass, matrices: &self.matrices, weights, lessons });
        pass.logits
    }
}
