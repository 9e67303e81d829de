//! The protocol's lines, positions and moves.

use std::fmt::Write;

use blondie_draughts::{Color, International, Move, Position, Square};

/// A line: `command key=value key="a value" flag`.
pub struct Message {
    pub command: String,
    arguments: Vec<(String, String)>,
}

impl Message {
    pub fn parse(line: &str) -> Self {
        let mut quoted = false;
        let is_gap = |c: char| {
            quoted ^= c == '"';
            c.is_whitespace() && !quoted
        };
        let mut words = line.split(is_gap).filter(|word| !word.is_empty());
        let command = words.next().unwrap_or_default().to_ascii_lowercase();
        let argument = |word: &str| {
            let (key, value) = word.split_once('=').unwrap_or((word, ""));
            (key.to_ascii_lowercase(), value.trim_matches('"').into())
        };
        Self { command, arguments: words.map(argument).collect() }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.arguments.iter().find(|(known, _)| known == key).map(|(_, value)| value.as_str())
    }
}

/// The side to move, and a letter for each square.
pub fn write_position(position: &Position<International>) -> String {
    let letter = |square| position.letter(square).unwrap_or('e');
    [if position.turn() == Color::White { 'W' } else { 'B' }]
        .into_iter()
        .chain(Square::all::<International>().map(letter))
        .collect()
}

pub fn read_position(text: &str) -> Result<Position<International>, String> {
    let is_shaped =
        text.len() == 51 && text.starts_with(['W', 'B']) && text.chars().all(|letter| "wbWBe".contains(letter));
    if !is_shaped {
        return Err("a position is W or B, and then one of w, b, W, B and e for each of the 50 squares".into());
    }
    let list = |side: char| {
        let own = (0..).zip(text.chars()).skip(1).filter(|(_, letter)| letter.eq_ignore_ascii_case(&side));
        own.map(|(number, letter)| format!("{}{number}", if letter == side { "K" } else { "" }))
            .collect::<Vec<_>>()
            .join(",")
    };
    format!("{}:W{}:B{}", &text[..1], list('W'), list('B')).parse().map_err(|error| format!("{error}"))
}

/// A capture is its start, its end, and then its victims.
pub fn write_move(played: Move) -> String {
    let [from, to] = [played.from(), played.to()].map(Square::number::<International>);
    let mut text = format!("{from}{}{to}", if played.captured().is_empty() { '-' } else { 'x' });
    played.captured().for_each(|victim| _ = write!(text, "x{}", victim.number::<International>()));
    text
}

/// The victims may come in any order, or not at all where only one capture has those ends.
pub fn read_move(position: &Position<International>, text: &str) -> Option<Move> {
    let square = |number: &str| Square::from_number::<International>(number.parse().ok()?);
    let mut squares: Vec<Square> = text.split(['-', 'x']).map(square).collect::<Option<_>>()?;
    let [from, to, victims @ ..] = &mut squares[..] else { return None };
    victims.sort();
    let fits =
        |legal: &Move| (legal.from(), legal.to()) == (*from, *to) && legal.captured().eq(victims.iter().copied());
    position
        .legal_moves()
        .into_iter()
        .find(fits)
        .or_else(|| position.find_move(&squares).ok().filter(|_| squares.len() == 2))
}
