//! The player `policy`: a network that predicts moves, and the ways to pick one by it.

mod hops;
mod network;

use blondie_draughts::{Move, Position, Variant};

use crate::{Random, Sampling};
use hops::Fork;
pub use hops::{Board, Decision};
pub(crate) use network::Policy;

impl Policy {
    /// Each legal hop from a fork with its chance: the softmax of the logits over the `temperature`.
    fn weigh<'a, V: Variant>(&mut self, fork: &Fork<'a, V>, temperature: f64) -> Vec<(f64, Fork<'a, V>)> {
        let branches = fork.branches();
        let logits = if branches.len() > 1 { self.logits(fork.board()) } else { [0.0; _] };
        let logit = |hop: u8| f64::from(logits[usize::from(hop)]);
        let highest = branches.iter().map(|(hop, _)| logit(*hop)).fold(f64::MIN, f64::max);
        let weigh = |(hop, branch)| (libm::exp((logit(hop) - highest) / temperature), branch);
        let mut weighed: Vec<_> = branches.into_iter().map(weigh).collect();
        let total: f64 = weighed.iter().map(|(weight, _)| weight).sum();
        weighed.iter_mut().for_each(|(weight, _)| *weight /= total);
        weighed
    }

    /// The chance of each of the `legal` moves: the product over its hops, summed over its paths.
    pub fn chances<V: Variant>(&mut self, position: &Position<V>, legal: &[Move]) -> Vec<f64> {
        let (paths, mut chances) = (position.paths(), vec![0.0; legal.len()]);
        let mut open = vec![(1.0, Fork::new(position, &paths))];
        while let Some((chance, fork)) = open.pop() {
            match fork.played() {
                Some(played) => chances[legal.iter().take_while(|&&other| other != played).count()] += chance,
                None => open.extend(self.weigh(&fork, 1.0).into_iter().map(|(next, branch)| (chance * next, branch))),
            }
        }
        chances
    }

    /// One of the `legal` moves, hop by hop.
    pub fn choose<V: Variant>(
        &mut self,
        sampling: Sampling,
        position: &Position<V>,
        legal: &[Move],
        random: &mut Random,
    ) -> Move {
        if sampling.epsilon() > 0.0 && random.uniform() < sampling.epsilon() {
            return legal[random.below(legal.len())];
        }
        let (paths, is_greedy) = (position.paths(), sampling.temperature() == 0.0);
        let mut fork = Fork::new(position, &paths);
        loop {
            if let Some(played) = fork.played() {
                return played;
            }
            let mut branches = self.weigh(&fork, if is_greedy { 1.0 } else { sampling.temperature() });
            let chances = branches.iter().map(|(chance, _)| *chance);
            let index = if is_greedy {
                crate::first_best(chances)
            } else {
                let mut left = random.uniform();
                let is_past = |chance: &f64| {
                    left -= chance;
                    left > 0.0
                };
                chances.take(branches.len() - 1).take_while(is_past).count()
            };
            fork = branches.swap_remove(index).1;
        }
    }
}
