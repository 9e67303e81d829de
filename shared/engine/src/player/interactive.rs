//! What a person needs for a game against the engine: its moves in good time, and not the same ones in every game.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::RecvTimeoutError::Timeout;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use blondie_draughts::{Color, Move, Position, Variant};

use super::friendly;
use crate::kernel::Kernel;
use crate::player::{Contestant, Engine};
use crate::random::Random;
use crate::search::{Choice, MoveValue};
use crate::spec::{Player, SearchSettings};

/// A move is nearly as good as the best if its value is within this, which is about 0.02 of the expected score.
const NEARLY_EQUAL: f64 = 0.04;

/// In so many plies at the start, a network's preferences say little about the result, and the margin is four times as wide.
const OPENING_PLIES: usize = 6;

/// The tournament search scores only its best move. So many others get a search of their own, each with this share of its nodes.
const RIVALS: usize = 3;
const RIVALS_SHARE: u64 = 8;

/// How often a search is asked whether somebody still waits for it.
const LOOK_EVERY: Duration = Duration::from_millis(10);

/// The engine's side of a friendly game.
pub struct InteractiveEngine {
    engine: Engine,
    seed: u64,
    patience: Duration,
    abandoned: Arc<AtomicBool>,
}

impl InteractiveEngine {
    /// No answer takes much longer than `patience`.
    pub fn new(kernel: Kernel, seed: u64, patience: Duration) -> Self {
        let mut engine = Engine::new(kernel);
        engine.new_game(friendly::rules());
        Self { engine, seed, patience, abandoned: Arc::default() }
    }

    /// Once another thread sets `abandoned`, every answer comes at once, and may be a poor one.
    #[must_use]
    pub fn unless(self, abandoned: Arc<AtomicBool>) -> Self {
        Self { abandoned, ..self }
    }

    /// A contestant's move at the end of a `line` of positions, if there is a legal one. Among moves of nearly equal value,
    /// the seed and the line's length decide.
    pub fn reply<V: Variant>(&mut self, contestant: &Contestant, line: &[Position<V>]) -> Option<Move> {
        // A page has a new engine for each move, and must get the moves that a terminal gets.
        self.engine.new_game(friendly::rules());
        let began = Instant::now();
        let choice = self.think(contestant, line)?;
        let position = line.last()?;
        let mut rivals = position.legal_moves();
        let is_decided =
            matches!(choice.search, Some((_, value)) if !matches!(value, MoveValue::Value(value) if value.abs() < 1.0));
        // The exact search takes several times as long to score every move, and cannot be stopped then.
        let is_tournament = contestant.player().search().is_some_and(SearchSettings::is_tournament);
        let has_time = began.elapsed().mul_f64(if is_tournament { 1.5 } else { 8.0 }) < self.patience;
        let varies_by_itself = !contestant.player().is_deterministic() && contestant.player().search().is_none();
        if rivals.len() == 1 || is_decided || !has_time || varies_by_itself || self.abandoned.load(Ordering::Relaxed) {
            return Some(choice.played);
        }
        Random::new(self.seed, line.len() as u64, "variety", 0).shuffle(&mut rivals);
        let mut value_of: Box<dyn FnMut(Move) -> Option<MoveValue>> = match contestant.player().search() {
            Some(search) if search.is_tournament() => {
                rivals.truncate(RIVALS);
                let nodes = (choice.nodes / RIVALS_SHARE).clamp(1, SearchSettings::MAX_NODES.into());
                let quick = contestant.clone().with_search(search.within_nodes(nodes as u32));
                Box::new(move |played| self.value_after(&quick, line, played))
            }
            _ => {
                let moves =
                    self.engine.analyse(contestant, position).map(|analysis| analysis.moves).unwrap_or_default();
                Box::new(move |played| moves.iter().find(|(own, _)| *own == played).map(|(_, value)| *value))
            }
        };
        let Some(MoveValue::Value(best)) = value_of(choice.played) else { return Some(choice.played) };
        let is_opening = line.len() <= OPENING_PLIES && line[0] == Position::start();
        let margin = if is_opening { 4.0 * NEARLY_EQUAL } else { NEARLY_EQUAL };
        let will_do = |&rival: &Move| {
            rival == choice.played || matches!(value_of(rival), Some(MoveValue::Value(own)) if own >= best - margin)
        };
        rivals.into_iter().find(will_do).or(Some(choice.played))
    }

    /// What a move is worth by a search of the replies to it, unless that sees the end.
    fn value_after<V: Variant>(
        &mut self,
        contestant: &Contestant,
        line: &[Position<V>],
        played: Move,
    ) -> Option<MoveValue> {
        let line = [line, &[line.last()?.after(played)]].concat();
        let ties = &mut Random::new(self.seed, 0, "ties", 0);
        let (_, value) = self.engine.think_aloud(contestant, &line, ties, &self.abandoned, &mut |_, _| {})?.search?;
        if let MoveValue::Value(value) = value { Some(MoveValue::Value(-value)) } else { None }
    }

    fn think<V: Variant>(&mut self, contestant: &Contestant, line: &[Position<V>]) -> Option<Choice> {
        let stop = &AtomicBool::new(false);
        let (working, finished) = mpsc::channel::<()>();
        let began = Instant::now();
        let patience = self.patience;
        let abandoned = &self.abandoned;
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let time_left = || patience.checked_sub(began.elapsed()).filter(|_| !abandoned.load(Ordering::Relaxed));
                while time_left().is_some_and(|left| finished.recv_timeout(left.min(LOOK_EVERY)) == Err(Timeout)) {}
                stop.store(true, Ordering::Relaxed);
            });
            let _working = working;
            self.engine.think(contestant, line, &mut Random::new(self.seed, line.len() as u64, "ties", 0), stop, |_| {})
        })
    }

    /// What a contestant that searches makes of a position for White, from −1 to 1. Forced moves are played out first.
    pub fn outlook_of<V: Variant>(&mut self, contestant: &Contestant, position: &Position<V>) -> f64 {
        let mut position = *position;
        for _ in 0..40 {
            let [only] = position.legal_moves()[..] else { break };
            position = position.after(only);
        }
        let for_mover = match self.think(contestant, &[position]).map(|choice| choice.search) {
            Some(Some((_, MoveValue::Win(_)))) => 1.0,
            Some(Some((_, MoveValue::Value(value)))) => libm::tanh(value / 2.0),
            Some(None) => 0.0,
            _ => -1.0,
        };
        if position.turn() == Color::White { for_mover } else { -for_mover }
    }

    /// A policy's five likeliest moves with their chances, or a tree search's prior for them. Other players have none.
    pub fn guesses<V: Variant>(&mut self, contestant: &Contestant, position: &Position<V>) -> Vec<(Move, f64)> {
        let policy = Contestant::new(Player::Policy(Default::default()), contestant.genome().cloned());
        let moves =
            policy.ok().and_then(|policy| self.engine.analyse(&policy, position)).map(|analysis| analysis.moves);
        let chance = |(played, value)| if let MoveValue::Value(chance) = value { Some((played, chance)) } else { None };
        moves.into_iter().flatten().filter_map(chance).take(5).collect()
    }
}
