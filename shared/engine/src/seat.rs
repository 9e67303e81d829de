//! One player's side of a table: its weights, laid out for play, and what its search remembers.

use std::sync::atomic::AtomicBool;

use blondie_draughts::{Color, Move, Position, Variant, VariantName};

use crate::kernel::ONE;
use crate::linear::Linear;
use crate::network::Network;
use crate::search::{Judge, Search};
use crate::{Analysis, Contestant, Genome, GenomeHash, Kernel, Kind, Player, Random, heuristic};

/// What judges a search's leaves.
pub(crate) enum Evaluator {
    Layered(Box<Network>),
    Linear(Box<Linear>),
}

/// Evaluates one expression for whichever judge this is, so that the search is compiled for each.
macro_rules! with_judge {
    ($evaluator:expr, $judge:ident => $body:expr) => {
        match $evaluator {
            Evaluator::Layered(boxed) => {
                let $judge = &mut **boxed;
                $body
            }
            Evaluator::Linear(boxed) => {
                let $judge = &mut **boxed;
                $body
            }
        }
    };
}

impl Evaluator {
    /// What the position is worth to `player`, before the output's tanh.
    pub fn value<V: Variant>(&mut self, position: &Position<V>, player: Color) -> f64 {
        let seen = if player == Color::White { *position } else { position.turned() };
        let score = with_judge!(self, judge => {
            judge.start(&seen);
            Judge::<V>::root_score(judge)
        });
        f64::from(score) / f64::from(ONE)
    }
}

pub(crate) struct Seat {
    pub kernel: Kernel,
    occupant: Option<Contestant>,
    /// The genome that the evaluator was made from.
    loaded: Option<GenomeHash>,
    pub evaluator: Option<Evaluator>,
    material: (VariantName, Linear),
    pub search: Search,
    shuffled: Vec<Move>,
    replies: Vec<Move>,
}

impl Seat {
    pub fn new(kernel: Kernel) -> Self {
        let (occupant, loaded, evaluator, shuffled, replies) = Default::default();
        let material = (VariantName::English, Linear::material(VariantName::English));
        Self { kernel, occupant, loaded, evaluator, material, search: Search::new(), shuffled, replies }
    }

    pub fn holds(&self, contestant: &Contestant) -> bool {
        self.occupant.as_ref() == Some(contestant)
    }

    pub fn take(&mut self, contestant: &Contestant, variant: VariantName) {
        if let Some(genome) = contestant.genome() {
            self.load(genome);
        }
        if self.material.0 != variant {
            self.material = (variant, Linear::material(variant));
        }
        if !self.holds(contestant) {
            self.occupant = Some(contestant.clone());
            self.search.forget();
        }
    }

    pub fn load(&mut self, genome: &Genome) {
        if self.loaded.take() != Some(genome.hash()) {
            let old = match self.evaluator.take() {
                Some(Evaluator::Layered(old)) => Some(*old),
                _ => None,
            };
            self.evaluator = Some(match genome.architecture().kind() {
                Kind::Layered => Evaluator::Layered(Box::new(Network::new(self.kernel, genome, old))),
                Kind::Linear => Evaluator::Linear(Box::new(Linear::new(genome))),
            });
        }
        self.loaded = Some(genome.hash());
    }

    /// The occupant's view of a position, if it searches.
    pub fn analyse<V: Variant>(&mut self, player: Player, position: &Position<V>) -> Option<Analysis> {
        match (player, &mut self.evaluator) {
            (Player::Network(settings), Some(evaluator)) => {
                Some(with_judge!(evaluator, judge => self.search.analyse(judge, settings, position)))
            }
            (Player::Material(settings), _) => Some(self.search.analyse(&mut self.material.1, settings, position)),
            _ => None,
        }
    }

    /// The index of the move that the occupant, who plays as `player`, picks among the `legal` ones.
    pub fn choose<V: Variant>(
        &mut self,
        player: Player,
        position: &Position<V>,
        legal: &[Move],
        ties: &mut Random,
        abandoned: &AtomicBool,
    ) -> usize {
        if legal.len() == 1 {
            return 0;
        }
        if let (Player::Network(settings), Some(evaluator)) = (player, &mut self.evaluator) {
            return match evaluator {
                Evaluator::Layered(network) => self.search.choose(&mut **network, settings, position, legal, abandoned),
                Evaluator::Linear(sum) => self.search.choose_by_sum(sum, settings, position, legal, abandoned),
            };
        }
        // The first best move in a random order is a uniform choice among the best.
        self.shuffled.clear();
        self.shuffled.extend(legal);
        ties.shuffle(&mut self.shuffled);
        let chosen = self.shuffled[match player {
            Player::Material(settings) => {
                self.search.choose_by_sum(&mut self.material.1, settings, position, &self.shuffled, abandoned)
            }
            Player::Heuristic => heuristic::choose(position, &self.shuffled, &mut self.replies),
            _ => 0,
        }];
        legal.iter().take_while(|&&candidate| candidate != chosen).count()
    }
}
