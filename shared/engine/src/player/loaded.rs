//! A player that is ready to move: its weights, laid out for play, and what its search remembers.

use std::sync::atomic::AtomicBool;

use blondie_draughts::{Move, Position, Variant, VariantName};

use crate::evaluation::{Layered, Linear, Policy, Scorer, first_best};
use crate::kernel::Kernel;
use crate::network::{Genome, GenomeHash, Kind};
use crate::player::Contestant;
use crate::random::Random;
use crate::search::{Analysis, Evaluator, ExactSearch, LinearSearch, MctsTree, MoveValue, heuristic, with_judge};
use crate::spec::Player;

pub(crate) struct LoadedPlayer {
    pub kernel: Kernel,
    contestant: Option<Contestant>,
    /// The genomes that the next three were made from.
    loaded: [Option<GenomeHash>; 3],
    pub evaluator: Option<Evaluator>,
    scorer: Option<Scorer>,
    policy: Option<Policy>,
    material: (VariantName, LinearSearch),
    pub search: ExactSearch,
    shuffled: Vec<Move>,
    replies: Vec<Move>,
}

impl LoadedPlayer {
    pub fn new(kernel: Kernel) -> Self {
        let (contestant, loaded, evaluator, scorer, policy, shuffled, replies) = Default::default();
        let material = (VariantName::English, LinearSearch::new(Linear::material(VariantName::English)));
        Self {
            kernel,
            contestant,
            loaded,
            evaluator,
            scorer,
            policy,
            material,
            search: ExactSearch::new(),
            shuffled,
            replies,
        }
    }

    pub fn holds(&self, contestant: &Contestant) -> bool {
        self.contestant.as_ref() == Some(contestant)
    }

    pub fn take(&mut self, contestant: &Contestant, variant: VariantName) {
        contestant.genomes().for_each(|genome| self.load(genome));
        if self.material.0 != variant {
            self.material = (variant, LinearSearch::new(Linear::material(variant)));
        }
        if !self.holds(contestant) {
            self.contestant = Some(contestant.clone());
            self.search.forget();
        }
    }

    pub fn load(&mut self, genome: &Genome) {
        let kind = genome.architecture().kind();
        let slot = match kind {
            Kind::Layered | Kind::Linear => 0,
            Kind::Scorer { .. } => 1,
            Kind::Policy(_) => 2,
        };
        if self.loaded[slot].take() != Some(genome.hash()) {
            match kind {
                Kind::Layered => {
                    let old = if let Some(Evaluator::Layered(old)) = self.evaluator.take() { Some(*old) } else { None };
                    self.evaluator = Some(Evaluator::Layered(Box::new(Layered::new(self.kernel, genome, old))));
                }
                Kind::Linear => {
                    self.evaluator = Some(Evaluator::Linear(Box::new(LinearSearch::new(Linear::new(genome)))))
                }
                Kind::Scorer { history, activation } => {
                    self.scorer = Some(Scorer::new(self.kernel, genome, history, activation))
                }
                Kind::Policy(shape) => self.policy = Some(Policy::new(self.kernel, genome, shape)),
            }
        }
        self.loaded[slot] = Some(genome.hash());
    }

    /// What a network that uses no minimax makes of each of the `legal` moves, of which there is at least one.
    fn weigh<V: Variant>(
        &mut self,
        player: Player,
        line: &[Position<V>],
        legal: &[Move],
        stop: &AtomicBool,
    ) -> Option<Vec<f64>> {
        let weights = match player {
            Player::Scorer => self.scorer.as_mut()?.scores(line, legal).map(f64::from).collect(),
            Player::Policy(_) => self.policy.as_mut()?.chances(line.last()?, legal),
            Player::Mcts(tree) => {
                MctsTree::grow(self.policy.as_mut()?, self.evaluator.as_mut()?, tree, line, stop).shares()
            }
            _ => return None,
        };
        self.search.evaluations +=
            if let Player::Mcts(tree) = player { tree.simulations().into() } else { legal.len() as u64 };
        Some(weights)
    }

    /// The contestant's view of a position, if it is one that scores moves.
    pub fn analyse<V: Variant>(&mut self, player: Player, position: &Position<V>) -> Option<Analysis> {
        match (player, &mut self.evaluator) {
            (Player::Network(settings), Some(evaluator)) => {
                return Some(with_judge!(evaluator, judge => self.search.analyse(judge, settings, position)));
            }
            (Player::Material(settings), _) => {
                return Some(self.search.analyse(&mut self.material.1.sum, settings, position));
            }
            _ if !position.can_move() => return None,
            _ => {}
        }
        let legal = position.legal_moves();
        let weights = self.weigh(player, &[*position], &legal, &AtomicBool::new(false))?;
        let mut moves: Vec<(Move, f64)> = legal.into_iter().zip(weights).collect();
        moves.sort_by(|a, b| b.1.total_cmp(&a.1));
        Some(Analysis {
            line: vec![moves[0].0],
            moves: moves.into_iter().map(|(played, weight)| (played, MoveValue::Value(weight))).collect(),
        })
    }

    /// The index of the move that the contestant, who plays as `player`, picks among the `legal` ones at the end of a
    /// game's `line`.
    pub fn choose<V: Variant>(
        &mut self,
        player: Player,
        line: &[Position<V>],
        legal: &[Move],
        ties: &mut Random,
        abandoned: &AtomicBool,
    ) -> usize {
        let (position, index_of) =
            (&line[line.len() - 1], |chosen| legal.iter().take_while(|&&other| other != chosen).count());
        match (player, &mut self.evaluator, &mut self.policy) {
            _ if legal.len() == 1 => return 0,
            (Player::Network(settings), Some(Evaluator::Layered(network)), _) => {
                return self.search.choose(&mut **network, settings, position, legal, abandoned);
            }
            (Player::Network(settings), Some(Evaluator::Linear(sum)), _) => {
                return self.search.choose_by_sum(sum, settings, position, legal, abandoned);
            }
            (Player::Policy(sampling), _, Some(policy)) => {
                return index_of(policy.choose(sampling, position, legal, ties));
            }
            _ => {}
        }
        if let Some(weights) = self.weigh(player, line, legal, abandoned) {
            return first_best(weights.into_iter());
        }
        // The first best move in a random order is a uniform choice among the best.
        self.shuffled.clear();
        self.shuffled.extend(legal);
        ties.shuffle(&mut self.shuffled);
        index_of(
            self.shuffled[match player {
                Player::Material(settings) => {
                    self.search.choose_by_sum(&mut self.material.1, settings, position, &self.shuffled, abandoned)
                }
                Player::Heuristic => heuristic::choose(position, &self.shuffled, &mut self.replies),
                _ => 0,
            }],
        )
    }
}
