//! What a person needs for a game against the engine: its moves in good time, hints, and answers to offers of a draw.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::RecvTimeoutError::Timeout;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use blondie_draughts::{Color, Game, Move, Position, Variant};

use super::friendly;
use crate::kernel::Kernel;
use crate::network::WeightFile;
use crate::player::{Contestant, Engine};
use crate::random::Random;
use crate::search::{Choice, MoveValue};
use crate::spec::{Player, SearchSettings};

/// How deep the built-in champion looks for a hint or a verdict, if it has the time.
const ADVICE_DEPTH: u32 = 8;

/// An even game is not given up as a draw before this ply.
const EARLIEST_DRAW: u32 = 60;

/// How often a search is asked whether somebody still waits for it.
const LOOK_EVERY: Duration = Duration::from_millis(10);

/// The engine's side of a friendly game.
pub struct InteractiveEngine {
    engine: Engine,

    ties: Random,
    patience: Duration,
    abandoned: Arc<AtomicBool>,
}

impl InteractiveEngine {
    /// No answer takes much longer than `patience`.
    pub fn new(kernel: Kernel, seed: u64, patience: Duration) -> Self {
        let mut engine = Engine::new(kernel);
        engine.new_game(friendly::rules());
        Self { engine, ties: Random::new(seed, 0, "ties", 0), patience, abandoned: Arc::default() }
    }

    /// Once another thread sets `abandoned`, every answer comes at once, and may be a poor one.
    #[must_use]
    pub fn unless(self, abandoned: Arc<AtomicBool>) -> Self {
        Self { abandoned, ..self }
    }

    /// A contestant's move at the end of a `line` of positions, if there is a legal one.
    pub fn reply<V: Variant>(&mut self, contestant: &Contestant, line: &[Position<V>]) -> Option<Choice> {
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
            self.engine.think(contestant, line, &mut self.ties, stop, |_| {})
        })
    }

    /// The built-in champion's move for the side to move.
    pub fn hint<V: Variant>(&mut self, line: &[Position<V>]) -> Option<Choice> {
        let search = SearchSettings::new(ADVICE_DEPTH, true).ok()?;
        self.reply(&Contestant::network(WeightFile::champion_of(V::NAME).genome, search), line)
    }

    /// What the built-in champion makes of a position for White, from −1 to 1, by a shallow search.
    pub fn outlook<V: Variant>(&mut self, position: &Position<V>) -> f64 {
        self.outlook_of(&WeightFile::champion_of(V::NAME).contestant(), position)
    }

    /// The same by another contestant that searches. Forced moves are played out first.
    pub fn outlook_of<V: Variant>(&mut self, contestant: &Contestant, position: &Position<V>) -> f64 {
        let mut position = *position;
        for _ in 0..40 {
            let [only] = position.legal_moves()[..] else { break };
            position = position.after(only);
        }
        let for_mover = match self.reply(contestant, &[position]).map(|choice| choice.search) {
            Some(Some((_, MoveValue::Win(_)))) => 1.0,
            Some(Some((_, MoveValue::Value(value)))) => libm::tanh(value / 2.0),
            Some(None) => 0.0,
            _ => -1.0,
        };
        if position.turn() == Color::White { for_mover } else { -for_mover }
    }

    /// Whether the engine, playing `side`, takes a draw: when it is clearly behind, or not ahead in a long game.
    pub fn accepts_draw<V: Variant>(&mut self, game: &Game<V>, side: Color) -> bool {
        let lead = self.outlook(game.position()) * if side == Color::White { 1.0 } else { -1.0 };
        lead < if game.plies() < EARLIEST_DRAW { -0.35 } else { 0.2 }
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
