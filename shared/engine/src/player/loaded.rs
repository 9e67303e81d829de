//! A player that is ready to move: its weights, laid out for play, and what its search remembers.

use std::sync::atomic::AtomicBool;

use blondie_draughts::{DrawRules, Move, Position, Variant};

use crate::evaluation::{
    IncrementalJudge, Lane, Layered, Linear, NTupleJudge, OwnJudge, Pausing, Policy, Scorer, first_best,
};
use crate::kernel::Kernel;
use crate::network::{Genome, GenomeHash, Kind};
use crate::player::Contestant;
use crate::random::Random;
use crate::search::{
    Analysis, Choice, Evaluator, ExactSearch, LinearSearch, Listener, MctsTree, MoveValue, TournamentSearch, Turn,
    heuristic, with_judge,
};
use crate::spec::{Player, SearchSettings};

pub(crate) struct LoadedPlayer {
    pub kernel: Kernel,
    pub contestant: Option<Contestant>,
    /// The genomes that the next three were made from.
    loaded: [Option<GenomeHash>; 3],
    pub evaluator: Option<Evaluator>,
    scorer: Option<Scorer>,
    policy: Option<Policy>,
    material: (Variant, LinearSearch),
    pub exact: ExactSearch,
    pub tournament: TournamentSearch,
    /// What the latest minimax has made of its move.
    pub value: MoveValue,
    /// The depth that the latest tournament search has reached.
    pub depth: u32,
    shuffled: Vec<Move>,
    replies: Vec<Move>,
}

impl LoadedPlayer {
    pub fn new(kernel: Kernel) -> Self {
        let (contestant, loaded, evaluator, scorer, policy, shuffled, replies) = Default::default();
        let material = (Variant::english(), LinearSearch::new(Linear::material(Variant::english())));
        Self {
            kernel,
            contestant,
            loaded,
            evaluator,
            scorer,
            policy,
            material,
            exact: ExactSearch::new(),
            tournament: TournamentSearch::new(),
            value: MoveValue::Value(0.0),
            depth: 0,
            shuffled,
            replies,
        }
    }

    pub fn holds(&self, contestant: &Contestant) -> bool {
        self.contestant.as_ref() == Some(contestant)
    }

    pub fn take(&mut self, contestant: &Contestant, variant: Variant) {
        contestant.genomes().for_each(|genome| self.load(genome));
        if self.material.0 != variant {
            self.material = (variant, LinearSearch::new(Linear::material(variant)));
            self.tournament.forget();
        }
        if contestant.table_pieces().is_some() || self.tournament.has_tables() {
            self.tournament.use_tables(contestant.tables(variant).unwrap_or_else(|error| panic!("{error}")));
        }
        if !self.holds(contestant) {
            // A change of its limits alone leaves what the tournament search has found.
            if !self.contestant.as_ref().is_some_and(|earlier| earlier.genomes().eq(contestant.genomes())) {
                self.tournament.forget();
            }
            if let Some(settings) = contestant.player().search().filter(|search| search.is_tournament()) {
                self.tournament.prepare(settings);
            }
            self.contestant = Some(contestant.clone());
            self.exact.forget();
        }
    }

    pub fn new_game(&mut self, draw_rules: DrawRules) {
        self.tournament.forget();
        self.tournament.draw_rules = draw_rules.for_players();
        self.tournament.is_reviewing = false;
        self.tournament.clock = None;
    }

    pub fn load(&mut self, genome: &Genome) {
        let kind = genome.architecture().kind();
        let slot = match kind {
            Kind::Layered | Kind::Linear | Kind::NTuple | Kind::Incremental | Kind::Model { .. } => 0,
            Kind::Scorer { .. } => 1,
            Kind::Policy(_) | Kind::Afterstate => 2,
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
                Kind::NTuple => {
                    let old = if let Some(Evaluator::NTuple(old)) = self.evaluator.take() { Some(*old) } else { None };
                    self.evaluator = Some(Evaluator::NTuple(Box::new(NTupleJudge::new(genome, old))));
                }
                Kind::Incremental => {
                    self.evaluator = Some(Evaluator::Incremental(Box::new(IncrementalJudge::new(self.kernel, genome))))
                }
                Kind::Model { .. } => self.evaluator = None,
                Kind::Scorer { history, activation } => {
                    self.scorer = Some(Scorer::new(self.kernel, genome, history, activation))
                }
                Kind::Policy(_) | Kind::Afterstate => self.policy = Some(Policy::new(self.kernel, genome)),
            }
        }
        self.loaded[slot] = Some(genome.hash());
    }

    /// What a position is worth to the side to move with no search, if the contestant has a judge of the engine's own.
    pub fn judge(&mut self, position: &Position) -> Option<f64> {
        match self.contestant.as_ref()?.player() {
            Player::Network(_) | Player::Mcts(_) => Some(self.evaluator.as_mut()?.value(position, position.turn())),
            Player::Material(_) => Some(self.material.1.sum.value(position, position.turn())),
            Player::Random | Player::Heuristic | Player::Scorer | Player::Policy(_) | Player::External(_) => None,
        }
    }

    /// What a network that uses no minimax makes of each of a turn's moves.
    fn weigh(&mut self, player: Player, turn: Turn<'_>) -> Option<Vec<f64>> {
        let weights = match player {
            Player::Scorer => self.scorer.as_mut()?.scores(turn.line, turn.moves).map(f64::from).collect(),
            Player::Policy(_) => self.policy.as_mut()?.chances(turn.position(), turn.moves),
            Player::Mcts(tree) => MctsTree::grow(self.policy.as_mut()?, self.evaluator.as_mut()?, tree, turn).shares(),
            Player::Random | Player::Heuristic | Player::Material(_) | Player::Network(_) | Player::External(_) => {
                return None;
            }
        };
        self.exact.evaluations +=
            if let Player::Mcts(tree) = player { tree.simulations().into() } else { turn.moves.len() as u64 };
        Some(weights)
    }

    /// The contestant's view of a position, if it is one that scores moves.
    pub fn analyse(&mut self, player: Player, position: &Position, stop: &AtomicBool) -> Option<Analysis> {
        let legal = position.legal_moves();
        let turn = Turn { line: &[*position], moves: &legal, stop };
        if let Some(settings) = player.search().filter(|search| search.is_tournament()) {
            let mut analysis = Analysis { moves: Vec::new(), lines: Vec::new() };
            let mut note = |choice: Choice, line: &[Move]| {
                analysis.moves = choice.search.map(|(_, value)| (choice.played, value)).into_iter().collect();
                analysis.lines = vec![line.into()];
            };
            if !legal.is_empty() {
                self.search_tournament(settings, turn, &mut Random::new(0, 0, "ties", 0), Some(&mut note));
            }
            return Some(analysis);
        }
        match (player, &mut self.evaluator) {
            (Player::Network(settings), Some(evaluator)) => {
                return Some(with_judge!(evaluator, judge => self.exact.analyse(judge, settings, position, stop)));
            }
            (Player::Material(settings), _) => {
                return Some(self.exact.analyse(&mut self.material.1.sum, settings, position, stop));
            }
            _ if legal.is_empty() => return None,
            _ => {}
        }
        let weights = self.weigh(player, turn)?;
        let mut moves: Vec<(Move, f64)> = legal.into_iter().zip(weights).collect();
        moves.sort_by(|a, b| b.1.total_cmp(&a.1));
        Some(Analysis {
            lines: moves.iter().map(|&(played, _)| vec![played]).collect(),
            moves: moves.into_iter().map(|(played, weight)| (played, MoveValue::Value(weight))).collect(),
        })
    }

    /// The contestant's genome and search, if a user's model judges for it.
    fn of_model(&self) -> Option<(Genome, SearchSettings)> {
        let contestant = self.contestant.as_ref().filter(|contestant| contestant.model().is_some())?;
        Some((contestant.genome()?.clone(), contestant.player().search()?))
    }

    /// [`Self::choose`], if a user's model judges for the contestant.
    pub fn choose_in(&mut self, lane: &Lane<'_>, turn: Turn<'_>) -> Option<usize> {
        let (genome, settings) = self.of_model().filter(|_| turn.moves.len() > 1)?;
        let index = self.exact.choose(&mut Pausing::new(lane, genome, settings), settings, turn);
        self.value = self.exact.value();
        Some(index)
    }

    /// [`Self::analyse`], if a user's model judges for the contestant.
    pub fn analyse_in(&mut self, lane: &Lane<'_>, position: &Position, stop: &AtomicBool) -> Option<Analysis> {
        let (genome, settings) = self.of_model()?;
        Some(self.exact.analyse(&mut Pausing::new(lane, genome, settings), settings, position, stop))
    }

    /// The tournament search's move.
    pub fn search_tournament(
        &mut self,
        settings: SearchSettings,
        turn: Turn<'_>,
        ties: &mut Random,
        listener: Listener<'_>,
    ) -> Choice {
        let is_network = self.contestant.as_ref().is_some_and(|contestant| contestant.genome().is_some());
        if let Some(evaluator) = self.evaluator.as_mut().filter(|_| is_network) {
            return with_judge!(evaluator, judge => self.tournament.choose(judge, settings, turn, listener));
        }
        self.shuffle(turn.moves, ties);
        self.tournament.choose(&mut self.material.1.sum, settings, Turn { moves: &self.shuffled, ..turn }, listener)
    }

    /// The first best move in a random order is a uniform choice among the best.
    fn shuffle(&mut self, legal: &[Move], ties: &mut Random) {
        self.shuffled.clear();
        self.shuffled.extend(legal);
        ties.shuffle(&mut self.shuffled);
    }

    /// The index of the move that the contestant, who plays as `player`, picks among a turn's moves.
    pub fn choose(&mut self, player: Player, turn: Turn<'_>, ties: &mut Random) -> usize {
        let position = turn.position();
        let legal = turn.moves;
        let index_of = |chosen: Move| chosen.index_in(legal);
        let index = match (player, &mut self.evaluator, &mut self.policy) {
            _ if legal.len() == 1 => return 0,
            (Player::Network(settings) | Player::Material(settings), ..) if settings.is_tournament() => {
                let choice = self.search_tournament(settings, turn, ties, None);
                (self.depth, self.value) = choice.search.unwrap_or((self.depth, self.value));
                return index_of(choice.played);
            }
            (Player::Network(settings), Some(Evaluator::Linear(sum)), _) => {
                self.exact.choose_by_sum(sum, settings, turn)
            }
            (Player::Network(settings), Some(evaluator), _) => {
                with_judge!(evaluator, judge => self.exact.choose(judge, settings, turn))
            }
            (Player::Material(settings), ..) => {
                self.shuffle(legal, ties);
                let index =
                    self.exact.choose_by_sum(&mut self.material.1, settings, Turn { moves: &self.shuffled, ..turn });
                index_of(self.shuffled[index])
            }
            (Player::Policy(sampling), _, Some(policy)) => index_of(policy.choose(sampling, position, legal, ties)),
            (Player::Scorer | Player::Mcts(_), ..) => first_best(self.weigh(player, turn).into_iter().flatten()),
            (Player::Heuristic, ..) => {
                self.shuffle(legal, ties);
                index_of(self.shuffled[heuristic::choose(position, &self.shuffled, &mut self.replies)])
            }
            (Player::Random | Player::External(_), ..) => {
                self.shuffle(legal, ties);
                index_of(self.shuffled[0])
            }
            (Player::Network(_), None, _) | (Player::Policy(_), _, None) => {
                panic!("a user's model plays only in the program that has it")
            }
        };
        self.value = self.exact.value();
        index
    }
}
