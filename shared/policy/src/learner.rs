//! A network that learns by Adam, one batch at a time.
//!
//! A step has two halves. First each thread takes some of the lessons forward and back. Then each takes some of the
//! weights, collects their gradient and updates them.

use blondie_engine::{Architecture, Decision, Genome, Kernel, Kind, Vectorised};
use rayon::prelude::*;

use crate::afterstate::Afterstate;
use crate::inception::Inception;
use crate::loss::{Lesson, Logits};
use crate::network::{Network, Objective};

/// How much of Adam's mean of the gradients a step keeps.
const MOMENTUM: f32 = 0.9;

/// The source's signed input for a king.
const KING_VALUE: f32 = 3.0;

/// Boards that a thread judges at once.
const JUDGED: usize = 64;

/// How one step changes the weights.
#[derive(Clone, Copy)]
pub(crate) struct Update {
    pub rate: f32,
    /// The penalty on squared weights, which is part of the gradient.
    pub l2: f32,
    /// Each weight shrinks by this share times the rate, apart from its gradient.
    pub decay: f32,
    /// How much of Adam's mean of the squared gradients a step keeps.
    pub beta2: f32,
}

pub(crate) struct Learner {
    architecture: Architecture,
    pub network: Box<dyn Network>,
    pub weights: Vec<f32>,
    /// Adam's means of each weight's gradient, and of its square.
    pub moments: [Vec<f32>; 2],
    pub steps: u64,
}

/// Adam's step for one block of weights.
struct Adam<'a> {
    update: Update,
    /// The rate, corrected for the young means.
    step: f32,
    weights: &'a mut [f32],
    moments: [&'a mut [f32]; 2],
    gradient: &'a [f32],
}

impl Vectorised for Adam<'_> {
    #[inline(always)]
    fn run(self) {
        let Self { update: Update { rate, l2, decay, beta2 }, step, weights, moments: [first, second], gradient } =
            self;
        for (((weight, mean), square), gradient) in weights.iter_mut().zip(first).zip(second).zip(gradient) {
            // The tiny term keeps a dead node's moments clear of subnormal numbers, which are slow.
            let gradient = gradient + l2 * *weight + 1e-15;
            *mean += (1.0 - MOMENTUM) * (gradient - *mean);
            *square += (1.0 - beta2) * (gradient * gradient - *square);
            let moved = *weight * (1.0 - rate * decay) - step * *mean / (square.sqrt() + 1e-8);
            // Unlike `clamp`, this lets no NaN through.
            *weight = if moved.abs() <= Genome::MAX_WEIGHT { moved } else { *weight };
        }
    }
}

impl Learner {
    /// A network whose weights are all zero, unless the architecture is not a policy's.
    pub fn new(architecture: &Architecture) -> Option<Self> {
        let network: Box<dyn Network> = match architecture.kind() {
            Kind::Policy(shape) => Box::new(Inception::new(architecture, shape)),
            Kind::Afterstate => Box::new(Afterstate::new(architecture)),
            _ => return None,
        };
        let zeros = || vec![0.0; network.blocks().last().map_or(0, |last| last.weights.end)];
        let (weights, moments) = (zeros(), [zeros(), zeros()]);
        Some(Self { architecture: architecture.clone(), network, weights, moments, steps: 0 })
    }

    /// The network of a genome, unless that is not a policy.
    pub fn of(genome: &Genome) -> Option<Self> {
        let mut learner = Self::new(genome.architecture())?;
        learner.weights.iter_mut().zip(genome.weights()).for_each(|(slot, weight)| *slot = weight);
        Some(learner)
    }

    /// The network on a genome's grid. Weights beyond the genome's are the teacher's copy of its last ones, and are blended into
    /// those with the share `blend`.
    pub fn genome(&self, blend: f32) -> Genome {
        let (own, teachers) = self.weights.split_at(self.architecture.weight_count());
        let mut weights = own.to_vec();
        weights.iter_mut().rev().zip(teachers.iter().rev()).for_each(|(own, other)| *own += blend * (other - *own));
        Genome::new(&self.architecture, KING_VALUE, &weights).expect("a step keeps the weights within their bounds")
    }

    /// What `judge` makes of each decision's logits.
    pub fn judge<T: Send>(&self, decisions: &[Decision], judge: impl Fn(&Decision, &Logits) -> T + Sync) -> Vec<T> {
        let judge_some = |decisions: &[Decision]| {
            let logits = self.network.logits(&self.weights, decisions);
            Vec::from_iter(decisions.iter().zip(&logits).map(|(decision, logits)| judge(decision, logits)))
        };
        decisions.par_chunks(JUDGED).flat_map_iter(judge_some).collect()
    }

    /// Takes a batch forward and back. Gives the mean loss of its lessons from games, and their top-1 accuracy.
    fn propagate(&mut self, batch: &[Lesson<'_>], objective: Objective) -> [f32; 2] {
        let totals = self.network.propagate(&self.weights, batch, objective);
        let [loss, hits, lessons] = [0, 1, 2].map(|part| totals.iter().map(|totals| totals[part]).sum::<f32>());
        [loss / lessons, hits / lessons]
    }

    /// Learns from a batch that has a lesson from a game. Gives the mean loss of those and their top-1 accuracy, from before the step.
    pub fn step(&mut self, batch: &[Lesson<'_>], objective: Objective, update: Update) -> [f32; 2] {
        let figures = self.propagate(batch, objective);
        self.steps += 1;
        let [first_bias, second_bias] = [MOMENTUM, update.beta2].map(|kept| 1.0 - kept.powf(self.steps as f32));
        let step = update.rate * second_bias.sqrt() / first_bias;
        let kernel = Kernel::best();
        let [first, second] = &mut self.moments;
        let mut rest = [&mut self.weights[..], first, second];
        let parts = Vec::from_iter(self.network.blocks().into_iter().map(|block| {
            (rest.each_mut().map(|rest| rest.split_off_mut(..block.weights.len()).unwrap_or_default()), block)
        }));
        parts.into_par_iter().with_max_len(1).for_each(|([weights, first, second], block)| {
            let mut gradient = vec![0.0; weights.len()];
            self.network.add_gradient(&block, &mut gradient);
            let update = Update { l2: if block.is_bias { 0.0 } else { update.l2 }, ..update };
            kernel.run(Adam { update, step, weights, moments: [first, second], gradient: &gradient });
        });
        figures
    }
}

#[cfg(test)]
mod tests {
    use blondie_draughts::{Position, Variant};
    use blondie_engine::{Inputs, PolicyShape, Random};

    use super::*;

    fn decisions(count: usize) -> Vec<Lesson<'static>> {
        let mut position = Position::start(Variant::english());
        let mut random = Random::new(1, 0, "test", 0);
        let mut found = Vec::new();
        while found.len() < count {
            let legal = position.legal_moves();
            let played = legal[random.below(legal.len())];
            let hops = Decision::of(&position, played).into_iter();
            found.extend(hops.map(|decision| Lesson { weight: random.uniform() as f32 + 0.5, ..decision.into() }));
            position = position.after(played);
        }
        found
    }

    #[test]
    fn every_layers_gradient_is_that_of_finite_differences() {
        let inception = |inputs, highways| {
            let shape = PolicyShape { inceptions: 3, kernels: 4, filters: 2, highways };
            (Architecture::policy(shape).unwrap().with_inputs(inputs), 0.5)
        };
        let afterstate = (Architecture::afterstate(&[32, 16, 8]).unwrap(), 1.0);
        for (architecture, masked) in [inception(Inputs::Signed, 2), inception(Inputs::Pieces, 0), afterstate] {
            let mut learner = Learner::new(&architecture).unwrap();
            // With no bias, a sum of nothing but zeros would sit on the ReLU's corner.
            Random::new(2, 0, "test", 0).fill_normal(&mut learner.weights);
            learner.weights.iter_mut().for_each(|weight| *weight *= 0.1);
            learner.network.initialise(&mut learner.weights, 1);
            let batch = decisions(40);
            let settings = Objective { keep: 0.67, masked, temperature: 0.8, draws: [1, 0] };
            learner.propagate(&batch, settings);
            let mut gradient = vec![0.0; learner.weights.len()];
            for block in learner.network.blocks() {
                learner.network.add_gradient(&block, &mut gradient[block.weights.clone()]);
            }
            let weights = learner.weights.clone();

            for matrix in architecture.matrices() {
                for range in [matrix.weight_range(), matrix.bias_range()].into_iter().filter(|range| !range.is_empty())
                {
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
