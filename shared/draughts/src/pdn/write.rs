//! A game as PDN 3.0: captures by their ends unless that is ambiguous, the result in its tag, and `*` at the end.

use std::fmt::{self, Display, Formatter};

use super::PdnGame;
use crate::{Facts, Outcome, Variant};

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

impl PdnGame {
    fn write_moves<V: Variant>(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut position = self.start::<V>();
        let mut column = 0;
        let first = usize::from(position.turn() != V::FIRST);
        let word = |(ply, &played): (usize, _)| {
            let written = position.written_briefly(played);
            position = position.after(played);
            match ply % 2 {
                0 => format!("{}. {written}", ply / 2 + 1),
                _ if ply == first => format!("1... {written}"),
                _ => written,
            }
        };
        for word in (first..).zip(&self.moves).map(word).chain(["*".into()]) {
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
        let Facts { game_type, results: [win, draw, loss], .. } = self.variant.facts();
        let result = match self.outcome {
            Some(Outcome::Win) => win,
            Some(Outcome::Draw) => draw,
            Some(Outcome::Loss) => loss,
            None => "*",
        };
        // A name that came twice could be read as the start of another game.
        let mut taken = OWN_TAGS.map(String::from).to_vec();
        for (name, value) in self.tags.iter().map(|(name, value)| (standard_name(name), value)) {
            if !taken.iter().any(|other| other.eq_ignore_ascii_case(&name)) {
                write_tag(f, &name, value)?;
                taken.push(name);
            }
        }
        write_tag(f, "Result", result)?;
        write_tag(f, "GameType", &game_type.to_string())?;
        self.setup.iter().try_for_each(|fen| write_tag(f, "FEN", fen))?;
        writeln!(f)?;
        with_variant!(self.variant, V => self.write_moves::<V>(f))
    }
}
