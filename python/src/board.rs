//! `blondie.Board`: a game of any variant, as a value that never changes.

use std::collections::BTreeMap;

use blondie_draughts::{Color, Counting, DrawRules, Ending, Game, Move, Square};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::failure::Failure;
use crate::picture;
use crate::variant::{self, GivenVariant};

fn side(color: Color) -> &'static str {
    if color == Color::Black { "black" } else { "white" }
}

/// A position, with the game that led to it. A board never changes: `after` gives a new one.
///
/// `Board()` is the start of English checkers, and `Board(fen, variant="international")` any position on 10x10.
/// The variant may also be the path of a file of rules.
#[pyclass(frozen, module = "blondie")]
pub struct Board {
    pub game: Game,
    /// How the game was drawn, if that was before its latest move.
    earlier_draw: Option<Ending>,
}

impl Board {
    pub fn of(game: Game) -> Self {
        Self { game, earlier_draw: None }
    }

    pub fn rules() -> DrawRules {
        DrawRules::tournament(u32::MAX)
    }

    fn why_over(&self) -> Option<Ending> {
        self.earlier_draw.or_else(|| self.game.ending())
    }

    fn played(&self, played: Move) -> Self {
        let mut game = self.game.clone();
        game.play_move(played);
        Self { game, earlier_draw: self.why_over() }
    }

    /// The action of each legal move.
    fn legal_actions(&self) -> Vec<u16> {
        let mut actions = Vec::new();
        self.game.position().actions(self.game.legal(), &mut actions);
        actions
    }

    /// The legal move that a text names. `who` has chosen it.
    pub fn read(&self, who: &str, written: &str) -> Result<Move, Failure> {
        let shown: String = written.chars().take(60).collect();
        let illegal = |cause| Failure::Value(format!("{who}{shown:?} is illegal in {}: {cause}", self.fen()));
        self.game.position().read_move(written).map_err(illegal)
    }
}

#[pymethods]
impl Board {
    #[new]
    #[pyo3(signature = (fen = None, variant = GivenVariant::Typed("english".into()), moves = Vec::new()), text_signature = "(fen=None, variant='english', moves=...)")]
    fn new(fen: Option<&str>, variant: GivenVariant, moves: Vec<String>) -> Result<Self, Failure> {
        let game = Game::from_position(Self::rules(), blondie_runs::read_position(variant.open()?, fen)?);
        moves.iter().try_fold(Self::of(game), |board, written| board.after(written))
    }

    /// The legal moves, such as "11-15" and "9x18x27". Without any, the game is over.
    fn moves(&self) -> Vec<String> {
        self.game.position().written_moves(Counting::Merged)
    }

    /// The board after a move. One that is not legal is a `ValueError`. A game that is drawn stays drawn.
    #[pyo3(signature = (r#move))]
    fn after(&self, r#move: &str) -> Result<Self, Failure> {
        Ok(self.played(self.read("the move ", r#move)?))
    }

    /// The board after an action, if that is legal.
    fn _after_action(&self, action: &Bound<'_, PyAny>) -> Option<Self> {
        let action: u16 = action.extract().ok()?;
        Some(self.played(self.game.legal()[self.legal_actions().iter().position(|&own| own == action)?]))
    }

    /// A byte for each square as the side to move sees it, and then for each action a byte that is 1 if that is legal.
    fn _observe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        let mut cells = Vec::new();
        self.game.position().append_cells(&mut cells);
        PyByteArray::new_with(py, cells.len() + self.game.position().board().actions(), |bytes| {
            bytes.iter_mut().zip(&cells).for_each(|(byte, cell)| *byte = cell.cast_unsigned());
            self.legal_actions().into_iter().for_each(|action| bytes[cells.len() + usize::from(action)] = 1);
            Ok(())
        })
    }

    /// A row of `positions()["boards"]`: an int8 for each square, as the side to move sees it.
    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let mut cells = Vec::new();
        self.game.position().append_cells(&mut cells);
        py.import("numpy")?.call_method1("array", (cells, "int8"))
    }

    /// The legal moves by their actions, as `Games` and `positions()["move"]` have those.
    fn actions(&self) -> BTreeMap<u16, String> {
        let written = self.game.legal().iter().map(|&legal| self.game.position().written(legal));
        self.legal_actions().into_iter().zip(written).collect()
    }

    /// The position as FEN. A Frisian one ends with its counts of king moves, unless both are zero.
    #[getter]
    pub fn fen(&self) -> String {
        format!("{:#}", self.game.position())
    }

    /// Such as "english" or "russian". The name of a variant from a file carries its rules, so it can be given as `variant=`.
    #[getter]
    fn variant<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        variant::name(py, self.game.variant())
    }

    /// The side to move: "black" or "white".
    #[getter]
    fn turn(&self) -> &'static str {
        side(self.game.position().turn())
    }

    /// The pieces by the number of their square: "b" and "w" are men, and "B" and "W" are kings.
    #[getter]
    fn pieces(&self) -> BTreeMap<u32, char> {
        let position = self.game.position();
        Square::all(position.board())
            .filter_map(|square| Some((square.number(position.board()), position.letter(square)?)))
            .collect()
    }

    /// The winner, "black" or "white", or else "draw", or `None` while the game goes on.
    #[getter]
    fn result(&self) -> Option<&'static str> {
        self.why_over().map(|ending| if ending.is_draw() { "draw" } else { side(self.game.position().winner()) })
    }

    /// Why the game is over, such as "blocked" or "repetition", or `None` while it goes on.
    #[getter]
    fn ending(&self) -> Option<&'static str> {
        self.why_over().map(Ending::name)
    }

    /// A picture of the position, which a notebook shows by itself.
    fn _repr_svg_(&self) -> String {
        picture::svg(self.game.position())
    }

    fn __str__(&self) -> String {
        picture::text(self.game.position())
    }

    fn __repr__(&self) -> String {
        format!("Board({:?}, variant={:?})", self.fen(), self.game.variant().portable())
    }

    /// Two boards are equal if their positions are, however they came about.
    fn __eq__(&self, other: &Self) -> bool {
        self.game.position() == other.game.position()
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        self.fen().into_pyobject(py)?.hash()
    }

    fn __getnewargs__(&self) -> (String, String, Vec<String>) {
        (format!("{:#}", self.game.line()[0]), self.game.variant().portable().into(), self.game.written_moves())
    }
}
