//! The player `policy`: a network that predicts moves, and the ways to pick one by it.

mod afterstate_layers;
mod afterstates;
mod hops;
mod inception;

use std::collections::HashMap;

use blondie_draughts::{Move, Position};

use crate::kernel::Kernel;
use crate::network::{Genome, Kind};
use crate::random::Random;
use crate::spec::Sampling;
use afterstate_layers::AfterstateLayers;
use hops::{Logits, PartialMove};
use inception::InceptionLayers;

pub use afterstates::Afterstates;
pub use hops::{Decision, PolicyBoard};

/// About 5 MB. One tree search meets most of the boards of the one before.
const REMEMBERED: usize = 8192;

enum Layers {
    Inception(InceptionLayers),
    Afterstate(AfterstateLayers),
}

pub(crate) struct Policy {
    layers: Layers,
    known: HashMap<(PolicyBoard, u128), Box<Logits>>,
}

impl Policy {
    pub fn new(kernel: Kernel, genome: &Genome) -> Self {
        let layers = match genome.architecture().kind() {
            Kind::Policy(shape) => Layers::Inception(InceptionLayers::new(kernel, genome, shape)),
            _ => Layers::Afterstate(AfterstateLayers::new(kernel, genome)),
        };
        Self { layers, known: HashMap::new() }
    }

    fn logits(&mut self, board: PolicyBoard, legal: u128) -> Logits {
        if self.known.len() == REMEMBERED {
            self.known.clear();
        }
        **self.known.entry((board, legal)).or_insert_with(|| match &mut self.layers {
            Layers::Inception(layers) => layers.forward(board).into(),
            Layers::Afterstate(layers) => layers.forward(board, legal).into(),
        })
    }

    /// Each legal hop from a point in a move, with its chance: the softmax of the logits over the `temperature`.
    fn weigh<'a>(&mut self, partial: &PartialMove<'a>, temperature: f64) -> Vec<(f64, PartialMove<'a>)> {
        let branches = partial.branches();
        let legal = branches.iter().fold(0, |legal, (hop, _)| legal | 1 << hop);
        let logits = if branches.len() > 1 { self.logits(partial.board(), legal) } else { [0.0; _] };
        let logit = |hop: u8| f64::from(logits[usize::from(hop)]);
        let highest = branches.iter().map(|(hop, _)| logit(*hop)).fold(f64::MIN, f64::max);
        let weigh = |(hop, branch)| (libm::exp((logit(hop) - highest) / temperature), branch);
        let mut weighed: Vec<_> = branches.into_iter().map(weigh).collect();
        let total: f64 = weighed.iter().map(|(weight, _)| weight).sum();
        weighed.iter_mut().for_each(|(weight, _)| *weight /= total);
        weighed
    }

    /// The chance of each of the `legal` moves: the product over its hops, summed over its paths.
    pub fn chances(&mut self, position: &Position, legal: &[Move]) -> Vec<f64> {
        let paths = position.paths();
        let mut chances = vec![0.0; legal.len()];
        let mut open = vec![(1.0, PartialMove::new(position, &paths))];
        while let Some((chance, partial)) = open.pop() {
            match partial.played() {
                Some(played) => chances[played.index_in(legal)] += chance,
                None => {
                    open.extend(self.weigh(&partial, 1.0).into_iter().map(|(next, branch)| (chance * next, branch)))
                }
            }
        }
        chances
    }

    /// One of the `legal` moves, hop by hop.
    pub fn choose(&mut self, sampling: Sampling, position: &Position, legal: &[Move], random: &mut Random) -> Move {
        if sampling.epsilon() > 0.0 && random.uniform() < sampling.epsilon() {
            return legal[random.below(legal.len())];
        }
        let paths = position.paths();
        let is_greedy = sampling.temperature() == 0.0;
        let mut partial = PartialMove::new(position, &paths);
        loop {
            if let Some(played) = partial.played() {
                return played;
            }
            let mut branches = self.weigh(&partial, if is_greedy { 1.0 } else { sampling.temperature() });
            let chances = branches.iter().map(|(chance, _)| *chance);
            let index = if is_greedy { crate::evaluation::first_best(chances) } else { random.pick(chances) };
            partial = branches.swap_remove(index).1;
        }
    }
}
