//! Where a game went wrong, and what is best in a position.

mod game;
mod remarks;

use std::sync::atomic::AtomicBool;

use blondie_draughts::{Countdown, DrawRules, Move, Position, Variant};
use blondie_engine::{Contestant, Engine, Kernel, MoveValue, Random};

use blondie_runs::RunError;
use blondie_runs::refuse;

pub use game::{Fault, Review, Side};

/// A line of forced moves is followed this far before it is searched.
const MOST_FORCED: usize = 40;

/// What a position holds for the side to move.
#[derive(Clone, Debug, PartialEq)]
pub struct Outlook {
    /// Its expected score, from 0 to 1.
    pub score: f64,
    /// The plies until it wins or, below 0, until it loses, if the search has seen the end.
    pub win_in: Option<i32>,
    /// The moves that the search expects.
    pub line: Vec<Move>,
    /// How many plies it has looked ahead.
    pub depth: u32,
}

impl Outlook {
    /// That of the other side one ply earlier, if it plays this move.
    fn before(mut self, played: Move) -> Self {
        self.line.insert(0, played);
        let win_in = self.win_in.map(|plies| if plies > 0 { -plies - 1 } else { 1 - plies });
        Self { score: 1.0 - self.score, win_in, depth: self.depth + 1, ..self }
    }
}

/// The 40 moves of English checkers have to be claimed, so a record does not show that they held.
fn rules() -> DrawRules {
    DrawRules::threefold(u32::MAX)
}

/// Whether the rules draw the game in the last of its positions.
fn is_drawn<V: Variant>(game: &[Position<V>]) -> bool {
    let last = game[game.len() - 1];
    let occurrences = game.iter().filter(|&&position| position == last).count() as u32;
    last.can_move() && (occurrences > rules().repetitions() || Countdown::along(rules(), game).plies_left() == 0)
}

/// A player that judges positions. Each search starts afresh, so within a limit of nodes or depth its results repeat.
pub struct Reviewer<'a> {
    judge: Contestant,
    kernel: Kernel,
    stop: &'a AtomicBool,
}

impl<'a> Reviewer<'a> {
    /// Once `stop` is set, its answers come at once and are worthless.
    pub fn new(judge: Contestant, kernel: Kernel, stop: &'a AtomicBool) -> Result<Self, RunError> {
        if judge.player().search().is_none() {
            refuse!("{} scores no positions; choose a player that searches, such as master", judge.player().kind());
        }
        Ok(Self { judge, kernel, stop })
    }

    /// The outlook at the end of a `game`'s positions.
    fn outlook<V: Variant>(&self, engine: &mut Engine, game: &[Position<V>]) -> Outlook {
        let mut game = game.to_vec();
        let mut forced = Vec::new();
        while let [only] = game[game.len() - 1].legal_moves()[..]
            && forced.len() < MOST_FORCED
            && !is_drawn(&game)
        {
            game.push(game[game.len() - 1].after(only));
            forced.push(only);
        }
        forced.into_iter().rfold(self.search(engine, &game), Outlook::before)
    }

    /// The outlook of a move at the end of a `game`'s positions, for the side that makes it.
    fn outlook_of<V: Variant>(&self, engine: &mut Engine, game: &[Position<V>], played: Move) -> Outlook {
        self.outlook(engine, &[game, &[game[game.len() - 1].after(played)]].concat()).before(played)
    }

    fn search<V: Variant>(&self, engine: &mut Engine, game: &[Position<V>]) -> Outlook {
        if is_drawn(game) {
            return Outlook { score: 0.5, win_in: None, line: Vec::new(), depth: 0 };
        }
        engine.new_review(rules());
        let mut line = Vec::new();
        let mut ties = Random::new(1, 0, "ties", 0);
        let choice = engine.think_aloud(&self.judge, game, &mut ties, self.stop, &mut |_, own| line = own.into());
        let Some(choice) = choice else { return Outlook { score: 0.0, win_in: Some(0), line, depth: 0 } };
        if line.first() != Some(&choice.played) {
            line = vec![choice.played];
        }
        let (depth, value) = choice.search.unwrap_or((0, MoveValue::Value(0.0)));
        let (score, win_in) = match value {
            MoveValue::Win(plies) => (1.0, Some(plies as i32)),
            MoveValue::Loss(plies) => (0.0, Some(-(plies as i32))),
            MoveValue::Value(value) => ((1.0 + value.tanh()) / 2.0, None),
        };
        Outlook { score, win_in, line, depth }
    }

    /// The outlooks of some moves at the end of a `game`'s positions, best first. Each gets a search of its own.
    pub fn rank<V: Variant>(&self, game: &[Position<V>], moves: &[Move]) -> Vec<Outlook> {
        let mut engine = Engine::new(self.kernel);
        let mut all: Vec<_> = moves.iter().map(|&played| self.outlook_of(&mut engine, game, played)).collect();
        // A quick win beats a slow one, and a slow loss a quick one.
        let merit = |own: &Outlook| own.score + own.win_in.map_or(0.0, |plies| 1.0 / f64::from(plies));
        all.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        all
    }
}
