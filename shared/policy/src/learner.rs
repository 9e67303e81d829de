//! A network that learns by Adam, one batch at a time.
//!
//! A step has two halves. First each thread takes some of the examples forward and back. Then each takes some of the
//! weights, works out their gradient from all the tapes and updates them, so the whole gradient is never in memory.

use std::ops::Range;

use blondie_engine::{Architecture, Decision, Genome, Matrix, Random};
use rayon::prelude::*;

use crate::loss::{self, Logits};
use crate::pass::{Layout, Pass};
use crate::product::{View, multiply};

const DECAYS: [f32; 2] = [0.9, 0.999];

/// Weights whose gradient is worked out at once. It stays in the CPU's cache until it is used.
const BLOCK: usize = 1 << 16;

/// A thread with fewer examples than this would spend its time on reading the weights.
const LEAST_SHARE: usize = 16;

/// The source's signed input for a king.
const KING_VALUE: f32 = 3.0;

/// An example, and how much it counts.
type Weighted = (Decision, f32);

/// How one step learns.
#[derive(Clone, Copy)]
pub(crate) struct StepSettings {
    pub rate: f32,
    pub l2: f32,
    /// The share of the last layer's inputs that dropout keeps.
    pub keep: f32,
    /// The share of the loss that is over the legal hops alone.
    pub masked: f32,
    /// Divides the logits, as it does for the player that draws its hops.
    pub temperature: f32,
    pub seed: u64,
}

pub(crate) struct Learner {
    architecture: Architecture,
    pub layout: Layout,
    pub weights: Vec<f32>,
    /// Adam's means of each weight's gradient, and of its square.
    pub moments: [Vec<f32>; 2],
    pub steps: u64,
    passes: Vec<Pass>,
}

/// Some rows of one matrix, or else its biases.
struct Block<'a> {
    layer: usize,
    rows: Option<Range<usize>>,
    weights: &'a mut [f32],
    moments: [&'a mut [f32]; 2],
}

impl Learner {
    /// `None` if the architecture is not a policy's.
    pub fn new(architecture: &Architecture, weights: Vec<f32>) -> Option<Self> {
        let layout = Layout::of(architecture)?;
        let moments = [(); 2].map(|()| vec![0.0; weights.len()]);
        Some(Self { architecture: architecture.clone(), layout, weights, moments, steps: 0, passes: Vec::new() })
    }

    /// Draws the weights as He et al. do for ReLU, and biases the highways' gates by −2.
    pub fn initialise(&mut self, seed: u64) {
        let shape = self.layout.shape;
        for (layer, matrix) in self.layout.matrices.iter().enumerate() {
            let weights = &mut self.weights[matrix.weight_range()];
            let mut gain = 1.0;
            Random::new(seed, 0, "initial", layer as u64).fill_normal(weights);
            if layer < shape.inceptions as usize {
                gain = 2.0 * matrix.biases as f32 / matrix.outputs as f32;
            }
            weights.iter_mut().for_each(|weight| *weight *= (gain / matrix.inputs as f32).sqrt());
            if matrix.name.starts_with("highways") {
                self.weights[matrix.bias_range()][shape.width()..].fill(-2.0);
            }
        }
    }

    /// The network on a genome's grid.
    pub fn genome(&self) -> Genome {
        Genome::new(&self.architecture, KING_VALUE, &self.weights)
            .expect("a step keeps the weights within their bounds")
    }

    /// Takes a batch forward and back. Each example counts with its weight. Gives the mean loss, and the share of hops
    /// that were the likeliest legal one.
    fn propagate(&mut self, batch: &[Weighted], settings: StepSettings) -> [f32; 2] {
        let share = batch.len().div_ceil(rayon::current_num_threads()).max(LEAST_SHARE);
        self.passes.resize_with(batch.len().div_ceil(share), Pass::default);
        let propagate = |(thread, (pass, examples)): (usize, (&mut Pass, &[Weighted]))| {
            let dropout = Random::new(settings.seed, self.steps, "dropout", thread as u64);
            let mut totals = [0.0; 2];
            let boards = examples.iter().map(|(decision, _)| decision.board);
            let logits = pass.forward(&self.layout, &self.weights, boards, Some((settings.keep, dropout)));
            for (example, (decision, weight)) in examples.iter().enumerate() {
                let own: Logits = loss::column(logits, example).map(|logit| logit / settings.temperature);
                let share = weight / batch.len() as f32 / settings.temperature;
                let mut gradient = [0.0; _];
                totals[0] += weight * loss::loss(&own, decision, settings.masked, share, &mut gradient);
                totals[1] += f32::from(loss::rank(&own, decision.legal, decision.hop) == 0);
                let column = logits[example..].iter_mut().step_by(examples.len());
                column.zip(gradient).for_each(|(slot, value)| *slot = value);
            }
            pass.backward(&self.layout, &self.weights);
            totals
        };
        let totals: Vec<[f32; 2]> =
            self.passes.par_iter_mut().zip(batch.par_chunks(share)).enumerate().map(propagate).collect();
        [0, 1].map(|part| totals.iter().map(|totals| totals[part]).sum::<f32>() / batch.len() as f32)
    }

    /// Gives each block of weights to `update`, with its gradient for the batch that was last propagated.
    fn for_each_block(&mut self, update: impl Fn(Block<'_>, &[f32]) + Sync) {
        let [first, second] = &mut self.moments;
        let mut rest = [&mut self.weights[..], first, second];
        let mut blocks = Vec::new();
        for (layer, &Matrix { inputs, outputs, biases, .. }) in self.layout.matrices.iter().enumerate() {
            let height = (BLOCK / outputs).max(LEAST_SHARE * 4);
            for rows in (0..inputs).step_by(height).map(|top| Some(top..inputs.min(top + height))).chain([None]) {
                let length = rows.as_ref().map_or(biases, |rows| rows.len() * outputs);
                let [weights, first, second] =
                    rest.each_mut().map(|rest| rest.split_off_mut(..length).unwrap_or_default());
                blocks.push(Block { layer, rows, weights, moments: [first, second] });
            }
        }
        blocks.into_par_iter().with_max_len(1).for_each(|block| {
            let mut gradient = vec![0.0; block.weights.len()];
            for tape in self.passes.iter().map(|pass| &pass.tapes[block.layer]) {
                let columns = tape.input.len() / self.layout.matrices[block.layer].inputs;
                match &block.rows {
                    Some(rows) => {
                        let inputs = View::new(&tape.input[rows.start * columns..rows.end * columns], columns);
                        multiply(inputs, View::new(&tape.output, columns).transposed(), 1.0, &mut gradient);
                    }
                    None => {
                        gradient.iter_mut().zip(tape.output.chunks(columns)).for_each(|(sum, row)| *sum += total(row))
                    }
                }
            }
            update(block, &gradient);
        });
    }

    /// Learns from a batch that is not empty. Gives its mean loss and its top-1 accuracy, from before the step.
    pub fn step(&mut self, batch: &[Weighted], settings: StepSettings) -> [f32; 2] {
        let figures = self.propagate(batch, settings);
        self.steps += 1;
        let [first_bias, second_bias] = DECAYS.map(|decay| 1.0 - decay.powf(self.steps as f32));
        let rate = settings.rate * second_bias.sqrt() / first_bias;
        self.for_each_block(|Block { rows, weights, moments: [first, second], .. }, gradient| {
            let l2 = if rows.is_some() { settings.l2 } else { 0.0 };
            for (((weight, mean), square), gradient) in weights.iter_mut().zip(first).zip(second).zip(gradient) {
                // The tiny term keeps a dead node's moments clear of subnormal numbers, which are slow.
                let gradient = gradient + l2 * *weight + 1e-15;
                *mean += (1.0 - DECAYS[0]) * (gradient - *mean);
                *square += (1.0 - DECAYS[1]) * (gradient * gradient - *square);
                let moved = *weight - rate * *mean / (square.sqrt() + 1e-8);
                // Unlike `clamp`, this lets no NaN through.
                *weight = if moved.abs() <= Genome::MAX_WEIGHT { moved } else { *weight };
            }
        });
        figures
    }
}

/// A sum in eight parts, which vectorises.
fn total(values: &[f32]) -> f32 {
    let (eights, rest) = values.as_chunks::<8>();
    let sums = eights.iter().fold([0.0; 8], |sums, eight| std::array::from_fn(|lane| sums[lane] + eight[lane]));
    sums.iter().chain(rest).sum()
}

#[cfg(test)]
mod tests {
    use blondie_draughts::{Position, Variant};
    use blondie_engine::{Inputs, PolicyShape};

    use super::*;

    fn decisions(count: usize) -> Vec<Weighted> {
        let mut position = Position::start(Variant::english());
        let mut random = Random::new(1, 0, "test", 0);
        let mut found = Vec::new();
        while found.len() < count {
            let legal = position.legal_moves();
            let played = legal[random.below(legal.len())];
            let hops = Decision::of(&position, played).into_iter();
            found.extend(hops.map(|decision| (decision, random.uniform() as f32 + 0.5)));
            position = position.after(played);
        }
        found
    }

    #[test]
    fn every_layers_gradient_is_that_of_finite_differences() {
        for (inputs, highways) in [(Inputs::Signed, 2), (Inputs::Pieces, 0)] {
            let shape = PolicyShape { inceptions: 3, kernels: 4, filters: 2, highways };
            let architecture = Architecture::policy(shape).unwrap().with_inputs(inputs);
            let mut learner = Learner::new(&architecture, vec![0.0; architecture.weight_count()]).unwrap();
            // With no bias, a sum of nothing but zeros would sit on the ReLU's corner.
            Random::new(2, 0, "test", 0).fill_normal(&mut learner.weights);
            learner.weights.iter_mut().for_each(|weight| *weight *= 0.1);
            learner.initialise(1);
            let batch = decisions(40);
            let settings = StepSettings { rate: 0.0, l2: 0.0, keep: 0.67, masked: 0.5, temperature: 0.8, seed: 1 };
            learner.propagate(&batch, settings);
            learner.for_each_block(|Block { moments: [first, _], .. }, gradient| first.copy_from_slice(gradient));
            let gradient = learner.moments[0].clone();
            let weights = learner.weights.clone();

            for matrix in architecture.matrices() {
                for range in [matrix.weight_range(), matrix.bias_range()] {
                    let length = gradient[range.clone()].iter().map(|part| part * part).sum::<f32>().sqrt();
                    // Along the gradient a wrong size shows, and along random directions a missing part does.
                    for trial in 0..4 {
                        let mut direction: Vec<f32> =
                            gradient[range.clone()].iter().map(|part| part / length).collect();
                        if trial > 0 {
                            Random::new(3, trial, "test", 0).fill_normal(&mut direction);
                            direction.iter_mut().for_each(|part| *part /= (range.len() as f32).sqrt());
                        }
                        let found = STEPS.map(|size| {
                            let [ahead, behind] = [size, -size].map(|step| {
                                learner.weights.clone_from(&weights);
                                let moved = learner.weights[range.clone()].iter_mut().zip(&direction);
                                moved.for_each(|(weight, part)| *weight += step * part);
                                learner.propagate(&batch, settings)[0]
                            });
                            (ahead - behind) / (2.0 * size)
                        });
                        let expected: f32 = gradient[range.clone()].iter().zip(&direction).map(|(a, b)| a * b).sum();
                        let agrees = found.iter().any(|found| (found - expected).abs() < 0.02 * length + 1e-4);
                        assert!(length > 0.005 && agrees, "{}: {found:?} is not {expected}", matrix.name);
                    }
                }
            }
        }
    }

    /// A long step may cross a ReLU's corner, and a short one drowns in rounding. A wrong gradient fits none.
    const STEPS: [f32; 3] = [0.004, 0.001, 0.0003];
}
