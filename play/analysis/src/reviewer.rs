//! The judge of positions, and what it makes of one.

use std::sync::atomic::AtomicBool;

use blondie_draughts::{Color, Game, Move, Position};
use blondie_engine::{Choice, Contestant, Engine, Kernel, MoveValue, Random, ScoreScale};

use crate::AnalysisError;
use crate::draws::{ends_in_a_draw, rules};
use crate::tables::{load_tables, with_tables};

/// A line of forced moves is followed this far before it is searched.
const MOST_FORCED: usize = 40;

/// An even game is not given up as a draw before this ply.
const EARLIEST_DRAW: u32 = 60;

/// What a position holds for the side to move.
#[derive(Clone, Debug, PartialEq)]
pub struct Outlook {
    /// The expected score, from 0 to 1.
    pub score: f64,
    /// The plies until the side wins or, below 0, until it loses, if the search has seen the end.
    pub win_in: Option<i32>,
    /// Whether the rules or the tables call the position a draw.
    pub is_draw: bool,
    /// The moves that the search expects.
    pub line: Vec<Move>,
    /// How many plies the search has looked ahead.
    pub depth: u32,
    /// The positions that the search has visited.
    pub nodes: u64,
}

/// Such as `wins in 13`, or for a number below 0 `loses in 12`.
pub fn win_in_words(plies: i32) -> String {
    format!("{} in {}", if plies > 0 { "wins" } else { "loses" }, plies.abs())
}

impl Outlook {
    const DRAW: Self = Self { score: 0.5, win_in: None, is_draw: true, line: Vec::new(), depth: 0, nodes: 0 };

    /// What a `judge`'s choice in a position comes to, with the `line` that it expects.
    pub(crate) fn of(
        judge: &Contestant,
        scale: ScoreScale,
        position: &Position,
        choice: Choice,
        line: &[Move],
    ) -> Self {
        let line = if line.first() == Some(&choice.played) { line.into() } else { vec![choice.played] };
        let (depth, value) = choice.shown().unwrap_or((0, MoveValue::Value(0.0)));
        let (score, win_in) = match value {
            MoveValue::Win(plies) => (1.0, Some(plies as i32)),
            MoveValue::Loss(plies) => (0.0, Some(-(plies as i32))),
            MoveValue::Value(value) => (scale.expected_score(value, position), None),
        };
        let is_solved = judge.player().search().and_then(|search| search.tables()) >= Some(position.piece_count());
        Self { score, win_in, is_draw: is_solved && win_in.is_none(), line, depth, nodes: choice.nodes }
    }

    /// `wins in 13`, `loses in 12` or `draw` where that is known, and else the expected score.
    pub fn in_words(&self) -> String {
        match self.win_in {
            Some(0) if self.score > 0.5 => "wins in 0".into(),
            Some(plies) => win_in_words(plies),
            None if self.is_draw => "draw".into(),
            None => format!("{:.2}", self.score),
        }
    }

    /// The other side's outlook one ply earlier, if it plays this move.
    pub(crate) fn before(mut self, played: Move) -> Self {
        self.line.insert(0, played);
        let win_in = self.win_in.map(|plies| if self.score > 0.5 { -plies - 1 } else { 1 - plies });
        Self { score: 1.0 - self.score, win_in, depth: self.depth + 1, ..self }
    }
}

/// A player that judges positions. Each search starts afresh, so within a limit of nodes or depth its results repeat.
pub struct Reviewer<'a> {
    pub(crate) judge: Contestant,
    pub(crate) kernel: Kernel,
    pub(crate) stop: &'a AtomicBool,
    /// Whether the judge reads and solves the tables that it wants before it searches.
    pub(crate) loads_tables: bool,
}

impl<'a> Reviewer<'a> {
    /// Once `stop` is set, the judge's answers come at once and are worthless.
    pub fn new(judge: Contestant, kernel: Kernel, stop: &'a AtomicBool) -> Result<Self, AnalysisError> {
        if judge.player().search().is_none() {
            return Err(AnalysisError::NoSearch(judge.player().kind()));
        }
        Ok(Self { judge, kernel, stop, loads_tables: true })
    }

    /// For a search against time: the judge never waits for tables, and uses those that are ready. The caller
    /// gets them ready beforehand with [`WantedTables`].
    #[must_use]
    pub fn without_waiting(self) -> Self {
        Self { loads_tables: false, ..self }
    }

    /// The best move at the end of a `game`'s positions is the first of this outlook's line. There is none for a side
    /// without a move. A game that the rules have drawn is judged as one that goes on.
    pub fn best(&self, game: &[Position]) -> Outlook {
        self.outlook(&mut Engine::new(self.kernel), game)
    }

    /// Whether a `side` should take a draw: when it is clearly behind, cannot win, or is not ahead in a long game.
    pub fn advises_draw(&self, game: &Game, side: Color) -> bool {
        let Outlook { score, is_draw, .. } = self.best(game.line());
        let own = if game.position().turn() == side { score } else { 1.0 - score };
        is_draw || own < if game.plies() < EARLIEST_DRAW { 0.3 } else { 0.6 }
    }

    /// The outlook at the end of a `game`'s positions, where somebody is to move on.
    pub(crate) fn outlook(&self, engine: &mut Engine, game: &[Position]) -> Outlook {
        let mut game = game.to_vec();
        let mut forced = Vec::new();
        let mut is_drawn = false;
        while let [only] = game[game.len() - 1].legal_moves()[..]
            && forced.len() < MOST_FORCED
            && !is_drawn
        {
            game.push(game[game.len() - 1].after(only));
            forced.push(only);
            is_drawn = ends_in_a_draw(&game);
        }
        forced.into_iter().rfold(if is_drawn { Outlook::DRAW } else { self.search(engine, &game) }, Outlook::before)
    }

    /// The outlook at the end of a `game`'s positions, where the rules may end it.
    pub(crate) fn final_outlook(&self, engine: &mut Engine, game: &[Position]) -> Outlook {
        if ends_in_a_draw(game) { Outlook::DRAW } else { self.outlook(engine, game) }
    }

    /// The outlook of a move at the end of a `game`'s positions, for the side that makes it.
    pub(crate) fn outlook_of(&self, engine: &mut Engine, game: &[Position], played: Move) -> Outlook {
        self.final_outlook(engine, &[game, &[game[game.len() - 1].after(played)]].concat()).before(played)
    }

    fn search(&self, engine: &mut Engine, game: &[Position]) -> Outlook {
        engine.new_review(rules());
        let mut line = Vec::new();
        let mut ties = Random::new(1, 0, "ties", 0);
        let position = &game[game.len() - 1];
        if self.loads_tables {
            load_tables(&self.judge, position);
        }
        let judge = with_tables(&self.judge, position);
        let scale = engine.score_scale(&judge, position.variant());
        match engine.think_aloud(&judge, game, &mut ties, self.stop, &mut |_, own| line = own.into()) {
            Some(choice) => Outlook::of(&judge, scale, position, choice, &line),
            None => {
                let score = f64::from(position.winner() == position.turn());
                Outlook { score, win_in: Some(0), is_draw: false, ..Outlook::DRAW }
            }
        }
    }

    /// The outlooks of some moves at the end of a `game`'s positions, best first. Each gets a search of its own.
    pub fn rank(&self, game: &[Position], moves: &[Move]) -> Vec<Outlook> {
        let mut engine = Engine::new(self.kernel);
        let mut all: Vec<_> = moves.iter().map(|&played| self.outlook_of(&mut engine, game, played)).collect();
        // A quick win beats a slow one, and a slow loss a quick one.
        let merit = |own: &Outlook| own.score + own.win_in.map_or(0.0, |plies| 1.0 / f64::from(plies));
        all.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        all
    }
}
