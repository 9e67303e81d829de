//! The player `mcts`: Monte Carlo tree search by the PUCT rule, with a policy as its prior and an evolved network as its
//! value. It draws no lots and keeps no tree between moves, so its move depends on the game so far alone.

use std::ops::Range;
use std::sync::atomic::Ordering;

use blondie_draughts::{Move, Position};

use crate::evaluation::{Policy, first_best};
use crate::search::{Evaluator, Turn};
use crate::spec::MctsSettings;

/// A lead of this much is worth tanh 1. At 1 the value would hardly tell two pieces up from three.
const SCALE: f64 = 2.0;

/// A move that has not been tried is taken to be this much worse than the mean of its position.
const DOUBT: f64 = 0.1;

#[derive(Clone, Default)]
struct Node {
    /// The move that leads here.
    played: Move,
    prior: f64,
    visits: u32,
    /// For the side that made that move.
    total: f64,
    children: Range<usize>,
}

impl Node {
    fn mean(&self) -> Option<f64> {
        (self.visits > 0).then(|| self.total / f64::from(self.visits))
    }
}

pub(crate) struct MctsTree<'a> {
    policy: &'a mut Policy,
    evaluator: &'a mut Evaluator,
    nodes: Vec<Node>,
}

impl<'a> MctsTree<'a> {
    /// Searches the turn's position.
    pub fn grow(policy: &'a mut Policy, evaluator: &'a mut Evaluator, settings: MctsSettings, turn: Turn<'_>) -> Self {
        let mut tree = Self { policy, evaluator, nodes: vec![Node::default()] };
        let mut positions = turn.line.to_vec();
        let mut path = Vec::new();
        tree.expand(0, turn.position());
        for _ in (0..settings.simulations()).take_while(|_| !turn.stop.load(Ordering::Relaxed)) {
            positions.truncate(turn.line.len());
            path.clear();
            path.push(0);
            let mut value = tree.descend(settings.exploration(), &mut positions, &mut path);
            for &node in path.iter().rev() {
                value = -value;
                tree.nodes[node].visits += 1;
                tree.nodes[node].total += value;
            }
        }
        tree
    }

    fn expand(&mut self, node: usize, position: &Position) {
        let legal = position.legal_moves();
        let priors = if legal.len() == 1 { vec![1.0] } else { self.policy.chances(position, &legal) };
        self.nodes[node].children = self.nodes.len()..self.nodes.len() + legal.len();
        self.nodes.extend(legal.into_iter().zip(priors).map(|(played, prior)| Node {
            played,
            prior,
            ..Node::default()
        }));
    }

    /// Goes down to a new position, and gives its value for the side to move there. A position that has come up before
    /// is a draw, and one with a capture pending is not judged before that is played.
    fn descend(&mut self, exploration: f64, positions: &mut Vec<Position>, path: &mut Vec<usize>) -> f64 {
        loop {
            let parent = &self.nodes[path[path.len() - 1]];
            let reach = exploration * f64::from(parent.visits + 1).sqrt();
            let unknown = -parent.mean().unwrap_or(0.0) - DOUBT;
            let promise =
                |child: &Node| child.mean().unwrap_or(unknown) + reach * child.prior / f64::from(1 + child.visits);
            let node = parent.children.start + first_best(self.nodes[parent.children.clone()].iter().map(promise));
            let Node { played, visits, .. } = self.nodes[node];
            let position = positions[positions.len() - 1].after(played);
            path.push(node);
            if !position.can_move() {
                return -1.0;
            } else if position.kings().contains(played.to()) && positions.contains(&position) {
                return 0.0;
            } else if visits == 0 && !position.must_capture() {
                return libm::tanh(self.evaluator.value(&position, position.turn()) / SCALE);
            } else if self.nodes[node].children.is_empty() {
                self.expand(node, &position);
            }
            positions.push(position);
        }
    }

    /// Each legal move's share of the visits, with its prior to decide between equals.
    pub fn shares(&self) -> Vec<f64> {
        let root = &self.nodes[0];
        let share = |child: &Node| (f64::from(child.visits) + child.prior) / f64::from(root.visits + 1);
        self.nodes[root.children.clone()].iter().map(share).collect()
    }
}
