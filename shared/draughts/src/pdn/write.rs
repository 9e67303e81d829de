//! A game as PDN 3.0: captures by their ends unless that is ambiguous, the result in its tag, and `*` at the end.

use std::fmt::{self, Display, Formatter};

use super::PdnGame;
use crate::{Conventions, Move, Outcome, Position};

const WIDTH: usize = 79;

/// The tags that are written from the game itself.
const OWN_TAGS: [&str; 4] = ["Result", "GameType", "SetUp", "FEN"];

/// A tag's name in the letters that the standard allows.
fn standard_name(name: &str) -> String {
    let mut name: String = name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').collect();
    match name.chars().next() {
        Some(first) if first.is_ascii_alphabetic() => name[..1].make_ascii_uppercase(),
        _ => name.insert(0, 'X'),
    }
    name
}

fn write_tag(f: &mut Formatter<'_>, name: &str, value: &str) -> fmt::Result {
    let value = value.replace('\\', "\\\\").replace(['"', '“', '”', '„'], "\\\"").replace(char::is_control, " ");
    writeln!(f, "[{name} \"{value}\"]")
}

/// A move with its number, which the second side's move has only if it `resumes` the line.
/// Ply 0 is that of the side that opens a game of the variant.
pub(super) fn numbered(position: &Position, played: Move, ply: usize, resumes: bool) -> String {
    let written = position.written_briefly(played);
    match ply % 2 {
        0 => format!("{}. {written}", ply / 2 + 1),
        _ if resumes => format!("{}... {written}", ply / 2 + 1),
        _ => written,
    }
}

impl PdnGame {
    /// The first move's ply, for [`numbered`].
    pub(super) fn first_ply(&self) -> usize {
        usize::from(self.start.turn() != self.variant().first)
    }

    pub(super) fn numbered_moves(&self) -> Vec<String> {
        let first = self.first_ply();
        let plies = (first..).zip(self.positions()).zip(&self.moves);
        plies.map(|((ply, position), &played)| numbered(&position, played, ply, ply == first)).collect()
    }

    fn write_moves(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut column = 0;
        let mut words = self.numbered_moves();
        for (word, comment) in words.iter_mut().zip(&self.comments).filter(|(_, comment)| !comment.is_empty()) {
            *word += &format!(" {{{}}}", comment.replace(|c: char| c == '}' || c.is_control(), " "));
        }
        for word in words.into_iter().chain(["*".into()]) {
            let (gap, start) = match column {
                0 => ("", 0),
                _ if column + 1 + word.len() > WIDTH => ("\n", 0),
                _ => (" ", column + 1),
            };
            write!(f, "{gap}{word}")?;
            column = start + word.len();
        }
        writeln!(f)
    }
}

impl Display for PdnGame {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let variant = self.variant();
        let Conventions { game_type, own_numbering, results: [win, draw, loss], .. } = *variant.conventions();
        let result = match self.outcome {
            Some(Outcome::Win) => win,
            Some(Outcome::Draw) => draw,
            Some(Outcome::Loss) => loss,
            None => "*",
        };
        // A name that came twice could be read as the start of another game.
        let mut taken = OWN_TAGS.map(String::from).to_vec();
        let naming = [
            game_type
                .map(|number| ("GameType", own_numbering.map_or(number.to_string(), |own| format!("{number},{own}")))),
            game_type.is_none().then(|| ("Variant", variant.to_string())),
            (!variant.is_shipped()).then(|| ("Rules", variant.portable().into())),
        ];
        taken.extend(naming.iter().flatten().map(|(name, _)| String::from(*name)));
        for (name, value) in self.tags.iter().map(|(name, value)| (standard_name(name), value)) {
            if !taken.iter().any(|other| other.eq_ignore_ascii_case(&name)) {
                write_tag(f, &name, value)?;
                taken.push(name);
            }
        }
        write_tag(f, "Result", result)?;
        naming.iter().flatten().try_for_each(|(name, value)| write_tag(f, name, value))?;
        if !self.start.is_start() {
            write_tag(f, "FEN", &format!("{:#}", self.start))?;
        }
        writeln!(f)?;
        self.write_moves(f)
    }
}
