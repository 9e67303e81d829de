//! Portable Draughts Notation: read as people write it, and written to the standard, version 3.0.
//!
//! ```
//! use blondie_draughts::pdn::Reader;
//!
//! let mut games = Reader::new("1. 9-13 22-18 {a comment} 2. 11-15 18x11 *".as_bytes());
//! let game = games.next().expect("there is a game")?;
//! assert_eq!(game.moves.len(), 4);
//! assert!(game.to_string().ends_with("1. 9-13 22-18 2. 11-15 18x11 *\n"));
//! # Ok::<(), blondie_draughts::pdn::PdnError>(())
//! ```

mod commentary;
mod document;
mod lines;
mod replay;
mod syntax;
mod tokens;
mod variations;
mod write;

use std::io::BufRead;

use crate::{FenError, Move, MoveError, Outcome, Position, Variant};

pub use commentary::{Commentary, Variation};
pub use document::{Annotator, Document, Passage};
pub use lines::text_lines;
pub use tokens::from_first_move;

/// A game whose moves are legal, which displays as PDN.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PdnGame {
    /// Names and values. Those of the board, the set-up and the result are written from the other fields.
    pub tags: Vec<(String, String)>,
    /// The first position.
    pub start: Position,
    /// The main line.
    pub moves: Vec<Move>,
    /// The result for the side that opens a game on this board, if there is one.
    pub outcome: Option<Outcome>,
    /// What the reader had to assume or pass over, each with its line.
    pub notes: Vec<(u64, String)>,
    /// The scores of a stored game, as [`crate::GameRecord::scores`], if it has any. PDN has no place for them.
    pub scores: Vec<i16>,
}

impl PdnGame {
    /// A game without tags. The moves must be legal.
    pub fn new(start: Position, moves: Vec<Move>, outcome: Option<Outcome>) -> Self {
        Self { tags: Vec::new(), start, moves, outcome, notes: Vec::new(), scores: Vec::new() }
    }

    /// The game that is played.
    pub fn variant(&self) -> Variant {
        self.start.variant()
    }

    /// This game with one more tag.
    #[must_use]
    pub fn with_tag(mut self, name: &str, value: impl ToString) -> Self {
        self.tags.push((name.into(), value.to_string()));
        self
    }

    /// This game with the tags that name the side that opens a game on this board, and the other side.
    #[must_use]
    pub fn with_players(self, first: &str, second: &str) -> Self {
        let opener = self.variant().first;
        self.with_tag(&opener.to_string(), first).with_tag(&(!opener).to_string(), second)
    }

    /// Every position, from the first.
    pub fn positions(&self) -> Vec<Position> {
        let mut positions = vec![self.start];
        self.moves.iter().for_each(|&played| positions.push(positions[positions.len() - 1].after(played)));
        positions
    }

    /// The last position as FEN. It has counts of king moves only if the first position has some, since programs compare
    /// the FEN of any other game with that of the standard.
    pub fn final_fen(&self) -> String {
        let last = self.moves.iter().fold(self.start, |at, &played| at.after(played));
        if self.start.written_streaks().is_some() { format!("{last:#}") } else { last.to_string() }
    }
}

/// Why one game of a file cannot be had.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct PdnError {
    /// Where, from 1.
    pub line: u64,
    /// What.
    pub cause: Cause,
}

/// What is wrong with a game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    /// The text is not PDN, or is over a limit.
    #[error("{0}")]
    Syntax(String),
    /// The set-up position is not one.
    #[error("bad FEN: {0}")]
    Fen(FenError),
    /// The game is of a kind that is not played here.
    #[error("unsupported variant: {0}; the GameTypes that are played are {known}", known = Variant::ALL.map(|own| format!("{} ({own})", own.notation.game_type)).join(", "))]
    Variant(String),
    /// A move is illegal or ambiguous.
    #[error("{} move, ply {ply}: {written} in {fen}; {error}{hint}", if matches!(.error, MoveError::Ambiguous(_)) { "ambiguous" } else { "illegal" })]
    Move {
        /// Its number, from 1.
        ply: usize,
        /// The move as it stands in the file.
        written: String,
        /// The position before it.
        fen: String,
        /// The moves that were possible.
        error: MoveError,
        /// What else may be the cause.
        hint: &'static str,
    },
    /// The rest of the file cannot be read.
    #[error("cannot read on: {0}")]
    Input(String),
}

/// The games of a stream, one at a time. A bad game does not keep the next from being read.
///
/// The stream is UTF-8, or in a code page that chardetng can tell, such as Windows-1251 or Windows-1252.
pub struct Reader<R> {
    games: syntax::Games<R>,
    variant: Option<Variant>,
    preferred: Option<Variant>,
    latest: Variant,
}

impl<R: BufRead> Reader<R> {
    /// Works the board out from each game that does not name it.
    pub fn new(source: R) -> Self {
        Self { games: syntax::Games::new(source), variant: None, preferred: None, latest: Variant::ENGLISH }
    }

    /// Takes this board for each game that does not name one.
    #[must_use]
    pub fn with_variant(self, variant: Option<Variant>) -> Self {
        Self { variant, ..self }
    }

    /// The lines between the games that are passed over as titles, each with its number.
    pub fn titles(mut self) -> impl Iterator<Item = (u64, String)> {
        self.games.titles = Some(Vec::new());
        while self.games.next().is_some() {}
        self.games.titles.into_iter().flatten()
    }

    fn replay(&mut self, text: Result<syntax::GameText, PdnError>) -> Result<PdnGame, PdnError> {
        let text = text?;
        let given = self.variant.or_else(|| self.preferred.filter(|&preferred| text.can_start_on(preferred)));
        text.replay(given, self.latest).inspect(|game| self.latest = game.variant())
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<PdnGame, PdnError>;

    fn next(&mut self) -> Option<Self::Item> {
        let (text, _) = self.games.next()?;
        Some(self.replay(text))
    }
}
