//! `blondie.Board`: a game of any variant, as a value that never changes.

use std::collections::BTreeMap;

use blondie_draughts::{Color, Counting, DrawRules, Ending, Game, Move, Square, Variant, VariantName, with_variant};
use blondie_engines::Turn;
use pyo3::prelude::*;

use crate::failure::Failure;
use crate::picture;

/// A [`Game`] of any variant.
trait AnyGame: Send + Sync {
    fn variant(&self) -> VariantName;
    fn fen(&self) -> String;
    fn turn(&self) -> Color;
    fn ending(&self) -> Option<Ending>;
    fn pieces(&self) -> BTreeMap<u32, char>;
    fn moves(&self) -> Vec<String>;
    fn read(&self, written: &str) -> Result<Move, String>;
    fn after(&self, played: Move) -> Box<dyn AnyGame>;
    /// Its first position, and the moves since.
    fn history(&self) -> (String, Vec<String>);
    fn as_turn(&self) -> Turn;
    fn cells(&self) -> Vec<i8>;
    fn actions(&self) -> BTreeMap<u16, String>;
    fn text(&self) -> String;
    fn svg(&self) -> String;
}

impl<V: Variant> AnyGame for Game<V> {
    fn variant(&self) -> VariantName {
        V::NAME
    }

    fn fen(&self) -> String {
        format!("{:#}", self.position())
    }

    fn turn(&self) -> Color {
        self.position().turn()
    }

    fn ending(&self) -> Option<Ending> {
        Game::ending(self)
    }

    fn pieces(&self) -> BTreeMap<u32, char> {
        Square::all::<V>().filter_map(|square| Some((square.number::<V>(), self.position().letter(square)?))).collect()
    }

    fn moves(&self) -> Vec<String> {
        self.position().written_moves(Counting::Merged)
    }

    fn read(&self, written: &str) -> Result<Move, String> {
        self.position().read_move(written).map_err(|error| error.to_string())
    }

    fn after(&self, played: Move) -> Box<dyn AnyGame> {
        let mut game = self.clone();
        game.play_move(played);
        Box::new(game)
    }

    fn history(&self) -> (String, Vec<String>) {
        let moves = self.line().windows(2).filter_map(|step| Some(step[0].written(step[0].move_to(&step[1])?)));
        (format!("{:#}", self.line()[0]), moves.collect())
    }

    fn as_turn(&self) -> Turn {
        let moves = self.line().windows(2).filter_map(|step| step[0].move_to(&step[1]));
        Turn::new(Board::rules(), &self.line()[0], moves.collect())
    }

    fn cells(&self) -> Vec<i8> {
        let mut cells = Vec::new();
        self.position().append_cells(&mut cells);
        cells
    }

    fn actions(&self) -> BTreeMap<u16, String> {
        let mut actions = Vec::new();
        self.position().actions(self.legal(), &mut actions);
        actions.into_iter().zip(self.legal().iter().map(|&legal| self.position().written(legal))).collect()
    }

    fn text(&self) -> String {
        picture::text(self.position())
    }

    fn svg(&self) -> String {
        picture::svg(self.position())
    }
}

fn side(color: Color) -> &'static str {
    if color == Color::Black { "black" } else { "white" }
}

/// A position, with the game that led to it. A board never changes: `after` gives a new one.
///
/// `Board()` is the start of English checkers, and `Board(fen, variant="international")` any position on 10x10.
#[pyclass(frozen, module = "blondie")]
pub struct Board {
    game: Box<dyn AnyGame>,
    /// How the game was drawn, if that was before its latest move.
    earlier_draw: Option<Ending>,
}

impl Board {
    pub fn of(turn: &Turn) -> Self {
        with_variant!(turn.variant(), V => Self { game: Box::new(turn.game::<V>()), earlier_draw: None })
    }

    pub fn rules() -> DrawRules {
        DrawRules::tournament(u32::MAX)
    }

    pub fn as_turn(&self) -> Turn {
        self.game.as_turn()
    }

    fn why_over(&self) -> Option<Ending> {
        self.earlier_draw.or_else(|| self.game.ending())
    }

    /// The legal move that a text names. `who` has chosen it.
    pub fn read(&self, who: &str, written: &str) -> Result<Move, Failure> {
        let shown: String = written.chars().take(60).collect();
        self.game
            .read(written)
            .map_err(|cause| Failure::Value(format!("{who}{shown:?} is illegal in {}: {cause}", self.fen())))
    }
}

#[pymethods]
impl Board {
    #[new]
    #[pyo3(signature = (fen = None, variant = "english", moves = Vec::new()))]
    fn new(fen: Option<&str>, variant: &str, moves: Vec<String>) -> Result<Self, Failure> {
        let game: Box<dyn AnyGame> = with_variant!(variant.parse::<VariantName>()?, V => {
            let rules = Self::rules();
            let position = fen.map(blondie_runs::read_position::<V>).transpose()?;
            Box::new(position.map_or_else(|| Game::new(rules), |position| Game::from_position(rules, position)))
        });
        moves.iter().try_fold(Self { game, earlier_draw: None }, |board, written| board.after(written))
    }

    /// The legal moves, such as "11-15" and "9x18x27". A side without any has lost.
    fn moves(&self) -> Vec<String> {
        self.game.moves()
    }

    /// The board after a move. One that is not legal is a `ValueError`. A game that is drawn stays drawn.
    #[pyo3(signature = (r#move))]
    fn after(&self, r#move: &str) -> Result<Self, Failure> {
        Ok(Self { game: self.game.after(self.read("the move ", r#move)?), earlier_draw: self.why_over() })
    }

    /// A row of `positions()["boards"]`: an int8 for each square, as the side to move sees it.
    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("numpy")?.call_method1("array", (self.game.cells(), "int8"))
    }

    /// The legal moves by their actions, as `Games` and `positions()["move"]` have those.
    fn actions(&self) -> BTreeMap<u16, String> {
        self.game.actions()
    }

    /// The position as FEN. A Frisian one ends with its counts of king moves, unless both are zero.
    #[getter]
    pub fn fen(&self) -> String {
        self.game.fen()
    }

    /// Such as "english" or "russian".
    #[getter]
    fn variant(&self) -> String {
        self.game.variant().to_string()
    }

    /// The side to move: "black" or "white".
    #[getter]
    fn turn(&self) -> &'static str {
        side(self.game.turn())
    }

    /// The pieces by the number of their square: "b" and "w" are men, and "B" and "W" are kings.
    #[getter]
    fn pieces(&self) -> BTreeMap<u32, char> {
        self.game.pieces()
    }

    /// The winner, "black" or "white", or else "draw", or `None` while the game goes on.
    #[getter]
    fn result(&self) -> Option<&'static str> {
        self.why_over().map(|ending| if ending.is_draw() { "draw" } else { side(!self.game.turn()) })
    }

    /// Why the game is over, such as "blocked" or "repetition", or `None` while it goes on.
    #[getter]
    fn ending(&self) -> Option<&'static str> {
        self.why_over().map(Ending::name)
    }

    /// A picture of the position, which a notebook shows by itself.
    fn _repr_svg_(&self) -> String {
        self.game.svg()
    }

    fn __str__(&self) -> String {
        self.game.text()
    }

    fn __repr__(&self) -> String {
        format!("Board({:?}, variant={:?})", self.fen(), self.variant())
    }

    /// Two boards are equal if their positions are, however they came about.
    fn __eq__(&self, other: &Self) -> bool {
        self.__repr__() == other.__repr__()
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        self.fen().into_pyobject(py)?.hash()
    }

    fn __getnewargs__(&self) -> (String, String, Vec<String>) {
        let (start, moves) = self.game.history();
        (start, self.variant(), moves)
    }
}
