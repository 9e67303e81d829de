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
mod error;
mod lines;
mod replay;
mod syntax;
mod tokens;
mod variations;
mod write;

use std::io::BufRead;

use crate::{Move, Outcome, Position, Variant};

pub use commentary::{Commentary, Variation};
pub use document::{Annotator, Document, Passage};
pub use error::{Cause, PdnError};
pub use lines::text_lines;
pub use tokens::from_first_move;

/// A game whose moves are legal, which displays as PDN.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PdnGame {
    /// Names and values. The tags of the variant, the set-up and the result are written from the other fields.
    pub tags: Vec<(String, String)>,
    /// The first position.
    pub start: Position,
    /// The main line.
    pub moves: Vec<Move>,
    /// The result for the side that opens the game, if there is one.
    pub outcome: Option<Outcome>,
    /// What the reader had to assume or pass over, each with its line.
    pub notes: Vec<(u64, String)>,
    /// The scores of a stored game, as [`crate::GameRecord::scores`], if it has any. PDN has no place for them.
    pub scores: Vec<i16>,
    /// The comment to write after each move, if any. The reader leaves this empty.
    pub comments: Vec<String>,
}

impl PdnGame {
    /// A game without tags. The moves must be legal.
    pub fn new(start: Position, moves: Vec<Move>, outcome: Option<Outcome>) -> Self {
        Self { tags: Vec::new(), start, moves, outcome, notes: Vec::new(), scores: Vec::new(), comments: Vec::new() }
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

    /// This game with the tags that name the side that opens the game, and the other side.
    #[must_use]
    pub fn with_players(self, first: &str, second: &str) -> Self {
        let opener = self.variant().first;
        self.with_tag(&opener.to_string(), first).with_tag(&(!opener).to_string(), second)
    }

    /// Every position, from the first.
    pub fn positions(&self) -> Vec<Position> {
        self.start.along(&self.moves).collect()
    }

    /// The last position as FEN. It has counts of king moves only if the first position has some, since programs compare
    /// the FEN of any other game with that of the standard.
    pub fn final_fen(&self) -> String {
        let last = self.moves.iter().fold(self.start, |at, &played| at.after(played));
        if self.start.written_streaks().is_some() { format!("{last:#}") } else { last.to_string() }
    }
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
    /// Works the variant out from each game that does not name one.
    pub fn new(source: R) -> Self {
        Self { games: syntax::Games::new(source), variant: None, preferred: None, latest: Variant::english() }
    }

    /// Takes this variant for each game that does not name one.
    #[must_use]
    pub fn with_variant(self, variant: Option<Variant>) -> Self {
        Self { variant, ..self }
    }

    /// The lines between the games that are passed over as titles, each with its number.
    pub fn titles(mut self) -> impl Iterator<Item = (u64, String)> {
        self.games.titles = Some(Vec::new());
        while self.games.parser().next().is_some() {}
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
        let (text, _) = self.games.parser().next()?;
        Some(self.replay(text))
    }
}
