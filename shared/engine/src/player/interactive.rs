//! What a person needs for a game against the engine: its moves in good time, and not the same ones in every game.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::RecvTimeoutError::Timeout;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use blondie_draughts::{Move, Position};

use super::friendly;
use crate::kernel::Kernel;
use crate::player::{Contestant, Engine};
use crate::random::Random;
use crate::search::{Choice, MoveValue};
use crate::spec::{Clock, Player, SearchSettings};

/// A move is nearly as good as the best if its value is within this, before a network's tanh.
const NEARLY_EQUAL: f64 = 0.04;

/// In so many plies at the start, a network's preferences say little about the result, and the margin is four times as wide.
const EARLY_PLIES: usize = 6;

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
    /// What the clock of a player that has one shows after its latest reply.
    clock: Option<Clock>,
    abandoned: Arc<AtomicBool>,
}

impl InteractiveEngine {
    /// No answer takes much longer than `patience`.
    pub fn new(kernel: Kernel, seed: u64, patience: Duration) -> Self {
        let mut engine = Engine::new(kernel);
        engine.new_game(friendly::draw_rules());
        Self { engine, seed, patience, clock: None, abandoned: Arc::default() }
    }

    /// Once another thread sets `abandoned`, every answer comes at once, and may be a poor one.
    #[must_use]
    pub fn unless(self, abandoned: Arc<AtomicBool>) -> Self {
        Self { abandoned, ..self }
    }

    /// Gives the player a full clock, for another game.
    pub fn reset_clock(&mut self) {
        self.clock = None;
    }

    /// A contestant's move at the end of a `line` of positions, if there is a legal one. Among moves of nearly equal value,
    /// the seed and the line's length decide.
    pub fn reply(&mut self, contestant: &Contestant, line: &[Position]) -> Option<Move> {
        let began = Instant::now();
        let clock = contestant.player().search().and_then(SearchSettings::clock);
        let before = clock.map(|clock| self.clock.unwrap_or_else(|| self.likely_clock(clock, line.len())));
        // A page has a new engine for each move, and must get the moves that a terminal gets.
        self.engine.new_game(friendly::draw_rules());
        self.engine.set_clock(before);
        let played = self.varied_move(contestant, line);
        self.clock = before.zip(clock).map(|(left, full)| left.after(began.elapsed(), full));
        played
    }

    /// The clock of a player that has taken its share for each of its moves in a game of so many positions. A page's new
    /// engine has not timed those.
    fn likely_clock(&self, full: Clock, positions: usize) -> Clock {
        (0..positions.saturating_sub(1) / 2).fold(full, |left, _| left.after(left.share().min(self.patience), full))
    }

    fn varied_move(&mut self, contestant: &Contestant, line: &[Position]) -> Option<Move> {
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
        let is_early = line.len() <= EARLY_PLIES && line[0].is_start();
        let margin = if is_early { 4.0 * NEARLY_EQUAL } else { NEARLY_EQUAL };
        let will_do = |&rival: &Move| {
            rival == choice.played || matches!(value_of(rival), Some(MoveValue::Value(own)) if own >= best - margin)
        };
        rivals.into_iter().find(will_do).or(Some(choice.played))
    }

    /// What a move is worth by a search of the replies to it, unless that sees the end.
    fn value_after(&mut self, contestant: &Contestant, line: &[Position], played: Move) -> Option<MoveValue> {
        let line = [line, &[line.last()?.after(played)]].concat();
        let ties = &mut Random::new(self.seed, 0, "ties", 0);
        let (_, value) = self.engine.think_aloud(contestant, &line, ties, &self.abandoned, &mut |_, _| {})?.search?;
        if let MoveValue::Value(value) = value { Some(MoveValue::Value(-value)) } else { None }
    }

    fn think(&mut self, contestant: &Contestant, line: &[Position]) -> Option<Choice> {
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

    /// A policy's five likeliest moves with their chances, or a tree search's prior for them. Other players have none.
    pub fn guesses(&mut self, contestant: &Contestant, position: &Position) -> Vec<(Move, f64)> {
        let policy = Contestant::new(Player::Policy(Default::default()), contestant.genome().cloned());
        let moves =
            policy.ok().and_then(|policy| self.engine.analyse(&policy, position)).map(|analysis| analysis.moves);
        let chance = |(played, value)| if let MoveValue::Value(chance) = value { Some((played, chance)) } else { None };
        moves.into_iter().flatten().filter_map(chance).take(5).collect()
    }
}

#[cfg(test)]
mod tests {
    use blondie_draughts::Variant;

    use super::*;

    #[test]
    fn a_clock_runs_through_the_whole_game() {
        let player = Contestant::built_in("material,nodes=100,clock=600+100", Variant::english()).unwrap();
        let mut engine = InteractiveEngine::new(Kernel::best(), 1, Duration::from_secs(3600));
        let mut line = vec![Position::start(Variant::english())];
        for _ in 0..3 {
            let played = engine.reply(&player, &line).unwrap();
            line.push(line[line.len() - 1].after(played));
        }
        assert!((800..900).contains(&engine.clock.unwrap().time.as_secs()), "{:?}", engine.clock);
        let after_two_moves = engine.likely_clock("400.1".parse().unwrap(), 5);
        assert_eq!(after_two_moves.time, Duration::from_millis(361_100));
    }
}
