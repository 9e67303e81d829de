//! A genome as another plus seeded noise, so that a few bytes stand for it.
//!
//! Stored runs are rebuilt with this arithmetic, so it is part of the stored format.

use crate::network::{Architecture, Genome, Inputs, Kind};
use crate::random::Random;

/// Normal noise for every weight but that of the piece difference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Perturbation {
    /// Keys the noise.
    pub seed: u64,
    /// Multiplies the noise. It may be negative.
    pub step: f32,
    /// Whether the noise goes through [`Architecture::mirror`].
    pub mirrored: bool,
}

impl Perturbation {
    /// The noise before it is multiplied by the step.
    pub fn noise(&self, architecture: &Architecture) -> Vec<f32> {
        let mut noise = vec![0.0; architecture.weight_count()];
        Random::new(self.seed, 0, "perturbation", 0).fill_normal(&mut noise[..architecture.perturbed_weights()]);
        if self.mirrored {
            architecture.mirror(&mut noise);
        }
        noise
    }

    /// `base` with the noise added, within the bounds of a weight. A step that is not finite adds none.
    pub fn apply(&self, base: &Genome) -> Genome {
        let step = if self.step.is_finite() { self.step } else { 0.0 };
        let mut weights = self.noise(base.architecture());
        for (weight, old) in weights.iter_mut().zip(base.weights()) {
            *weight = (old + step * *weight).clamp(-Genome::MAX_WEIGHT, Genome::MAX_WEIGHT);
        }
        Genome::new(base.architecture(), base.king_value(), &weights).expect("the weights are within their bounds")
    }
}

impl Genome {
    /// Whether the weights are tied as [`Architecture::mirror`] ties them.
    pub fn is_mirrored(&self) -> bool {
        let mut weights: Vec<f32> = self.weights().collect();
        self.architecture().mirror(&mut weights);
        self.architecture().can_mirror() && self.weights().eq(weights)
    }
}

impl Architecture {
    /// How many weights a [`Perturbation`] changes. It leaves the last, unless the piece difference is turned off.
    pub fn perturbed_weights(&self) -> usize {
        self.weight_count() - usize::from(!self.lacks_piece_difference())
    }

    /// Whether the network is mirrored after [`Self::mirror`]. An n-tuple network always is.
    pub fn can_mirror(&self) -> bool {
        self.has_twin_nodes() || self.kind() == Kind::NTuple
    }

    /// Whether there are hidden layers, all of even width, and no spatial one.
    fn has_twin_nodes(&self) -> bool {
        self.kind() == Kind::Layered && self.subsquares().is_empty() && self.hidden().iter().all(|width| width % 2 == 0)
    }

    /// Ties the weights so that a position is worth to one player exactly what it costs the other. Every second node
    /// becomes the twin of the one before, and sees the board from across the table. The output takes the difference
    /// within each pair, and has no bias. Any network without such pairs stays as it is.
    pub fn mirror(&self, weights: &mut [f32]) {
        if !self.has_twin_nodes() || weights.len() != self.weight_count() {
            return;
        }
        let mut inputs = self.input_count();
        let mut rest = weights;
        for (layer, &nodes) in self.hidden().iter().enumerate() {
            let (pairs, later) = rest.split_at_mut(nodes as usize * (inputs + 1));
            for pair in pairs.chunks_exact_mut(2 * (inputs + 1)) {
                let (node, twin) = pair.split_at_mut(inputs + 1);
                twin[inputs] = node[inputs];
                for (input, weight) in twin[..inputs].iter_mut().enumerate() {
                    let opposite = inputs - 1 - input;
                    *weight = match (layer, self.inputs()) {
                        (0, Inputs::Signed) => -node[opposite],
                        // Counting from the other end swaps the owners, as it should, and also men with kings.
                        (0, Inputs::Pieces) => node[opposite ^ 1],
                        _ => node[input ^ 1],
                    };
                }
            }
            (inputs, rest) = (nodes as usize, later);
        }
        rest[..inputs].chunks_exact_mut(2).for_each(|pair| pair[1] = -pair[0]);
        rest[inputs] = 0.0;
    }
}
