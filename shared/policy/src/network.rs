//! What training needs of a kind of policy network.

use std::ops::Range;

use blondie_engine::{Decision, Matrix};

use crate::loss::{self, Lesson, Logits};

/// How a batch's loss is worked out.
#[derive(Clone, Copy)]
pub(crate) struct Objective {
    /// The share of the last layer's inputs that dropout keeps.
    pub keep: f32,
    /// The share of the loss that is over the legal hops alone.
    pub masked: f32,
    /// Divides the logits, as it does for the player that draws its hops.
    pub temperature: f32,
    /// The seed and the step, which key the draws of dropout.
    pub draws: [u64; 2],
}

/// Sums over some lessons from games: of the loss, of the hops that were the likeliest legal one, and of the lessons.
pub(crate) type Totals = [f32; 3];

impl Objective {
    /// Replaces a lesson's logits by the gradient of the mean loss of a batch of that `size`, and counts the lesson.
    pub fn grade(&self, lesson: &Lesson<'_>, size: usize, logits: &mut Logits, totals: &mut Totals) {
        let tempered = logits.map(|logit| logit / self.temperature);
        logits.fill(0.0);
        let loss = lesson.loss(&tempered, self.masked, lesson.weight / size as f32 / self.temperature, logits);
        if lesson.chances.is_none() {
            totals[0] += lesson.weight * loss;
            totals[1] += f32::from(loss::rank(&tempered, lesson.decision.legal, lesson.decision.hop) == 0);
            totals[2] += 1.0;
        }
    }
}

/// Some neighbouring weights, all of one matrix's rows or else all biases.
pub(crate) struct Block {
    pub layer: usize,
    pub weights: Range<usize>,
    pub is_bias: bool,
}

impl Block {
    /// Parts that cover some matrices, in order. Each is small enough for its gradient to stay in the CPU's cache.
    pub fn covering(matrices: &[Matrix]) -> Vec<Self> {
        let mut blocks = Vec::new();
        for (layer, matrix) in matrices.iter().enumerate() {
            let rows = matrix.weight_range();
            let size = ((1 << 16) / matrix.outputs).max(64) * matrix.outputs;
            let from = |start: usize| Self { layer, weights: start..rows.end.min(start + size), is_bias: false };
            blocks.extend(rows.clone().step_by(size).map(from));
            blocks.push(Self { layer, weights: matrix.bias_range(), is_bias: true });
        }
        blocks
    }
}

/// The lessons of a batch of this size that one thread takes. With too few, it would spend its time on reading the weights.
pub(crate) fn share_of_a_thread(size: usize) -> usize {
    size.div_ceil(rayon::current_num_threads()).max(16)
}

/// The layers of a network, and the memory of the latest batch. The weights are those of a genome, and may go on with some
/// that only training has.
pub(crate) trait Network: Send + Sync {
    /// Parts that cover all the weights, in order.
    fn blocks(&self) -> Vec<Block>;

    /// Draws the first weights.
    fn initialise(&self, weights: &mut [f32], seed: u64);

    /// Whether a hop that is not legal gets a logit too.
    fn scores_every_hop(&self) -> bool;

    /// Takes a batch forward and back, on all threads. Gives each thread's totals.
    fn propagate(&mut self, weights: &[f32], batch: &[Lesson<'_>], objective: Objective) -> Vec<Totals>;

    /// Adds a block's gradient for the batch that was last propagated.
    fn add_gradient(&self, block: &Block, gradient: &mut [f32]);

    /// The logits of some boards, on this thread.
    fn logits(&self, weights: &[f32], decisions: &[Decision]) -> Vec<Logits>;
}
