//! The protocol's lines, positions and moves.

use std::fmt::Write;

use blondie_draughts::{Color, Move, Position, Square, Variant};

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

/// A variant's name as one word.
fn word(variant: Variant) -> String {
    variant.to_string().replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_")
}

/// What Hub calls a variant. Hub cannot carry rules, so those from a file add their hash to the name.
pub fn variant_name(variant: Variant) -> String {
    match (variant.code(), &*variant.key()) {
        (_, "international") => "normal".into(),
        (Some(_), shipped) => shipped.into(),
        (None, _) => format!("{}.{}", word(variant), variant.short_hash()),
    }
}

/// Whether an engine or a GUI means this variant by a name. `bt` and `losing` are Scan's names.
pub fn means(name: &str, variant: Variant) -> bool {
    let shipped = match &*name.to_ascii_lowercase() {
        "normal" | "standard" => "international",
        "bt" => "breakthrough",
        "losing" => "antidraughts",
        _ => name,
    };
    let has_its_hash = name.rsplit_once('.').is_some_and(|(_, hash)| hash == variant.short_hash());
    has_its_hash || name.eq_ignore_ascii_case(&word(variant)) || Variant::shipped_as(shipped) == Some(variant)
}

/// An engine's answer to `hub`. It begins on the first of its `variants`.
pub fn introduction(name: &str, variants: &[Variant]) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let names = Vec::from_iter(variants.iter().copied().map(variant_name));
    let first = &names[0];
    let all = names.join(" ");
    format!("id name={name} version={version}\nparam name=variant value={first} type=enum values=\"{all}\"\nwait")
}

/// The line that reports a problem.
pub fn complaint(problem: &str) -> String {
    format!("error message=\"{}\"", problem.replace(|c: char| c == '"' || c.is_control(), "'"))
}

/// The order `pos`, for a game with these moves.
pub fn write_game(start: &Position, moves: &[Move]) -> String {
    let moves = write_line(start.variant(), moves);
    let moves = if moves.is_empty() { moves } else { format!(" moves=\"{moves}\"") };
    format!("pos pos={}{moves}", write_position(start))
}

/// Each position of the game that a `pos` describes, and the moves between them.
pub fn read_game(variant: Variant, order: &Message) -> Result<(Vec<Position>, Vec<Move>), String> {
    let mut moves = Vec::new();
    let mut line = vec![order.get("pos").map_or(Ok(Position::start(variant)), |text| read_position(variant, text))?];
    for written in order.get("moves").unwrap_or_default().split_whitespace() {
        let position = line[line.len() - 1];
        let played =
            read_move(&position, written).ok_or_else(|| format!("the move {written} is illegal in {position:#}"))?;
        line.push(position.after(played));
        moves.push(played);
    }
    Ok((line, moves))
}

/// The side to move, and a letter for each square.
fn write_position(position: &Position) -> String {
    let letter = |square| position.letter(square).unwrap_or('e');
    let turn = if position.turn() == Color::White { 'W' } else { 'B' };
    [turn].into_iter().chain(Square::all(position.board()).map(letter)).collect()
}

fn read_position(variant: Variant, text: &str) -> Result<Position, String> {
    let squares = variant.board.squares;
    let is_shaped = text.len() == 1 + squares as usize
        && text.starts_with(['W', 'B'])
        && text.chars().all(|letter| "wbWBe".contains(letter));
    if !is_shaped {
        return Err(format!(
            "a position is W or B, and then one of w, b, W, B and e for each of the {squares} squares"
        ));
    }
    let list = |side: char| {
        let own = (0..).zip(text.chars()).skip(1).filter(|(_, letter)| letter.eq_ignore_ascii_case(&side));
        let piece = |(number, letter): (u32, char)| format!("{}{number}", if letter == side { "K" } else { "" });
        Vec::from_iter(own.map(piece)).join(",")
    };
    Position::from_fen(variant, &format!("{}:W{}:B{}", &text[..1], list('W'), list('B')))
        .map_err(|error| format!("{error}"))
}

/// A capture is its start, its end, and then its victims.
pub fn write_move(variant: Variant, played: Move) -> String {
    let [from, to] = [played.from(), played.to()].map(|square| square.number(variant.board));
    let mut text = format!("{from}{}{to}", if played.is_capture() { 'x' } else { '-' });
    played.victims(variant.board).for_each(|victim| _ = write!(text, "x{}", victim.number(variant.board)));
    text
}

pub fn write_line(variant: Variant, moves: &[Move]) -> String {
    Vec::from_iter(moves.iter().map(|&played| write_move(variant, played))).join(" ")
}

/// The victims may come in any order, or not at all where only one capture has those ends.
pub fn read_move(position: &Position, text: &str) -> Option<Move> {
    let square = |number: &str| Square::from_number(position.board(), number.parse().ok()?);
    let mut squares: Vec<Square> = text.split(['-', 'x']).map(square).collect::<Option<_>>()?;
    let [from, to, victims @ ..] = &mut squares[..] else { return None };
    victims.sort();
    let fits = |legal: &Move| {
        (legal.from(), legal.to()) == (*from, *to) && position.victims(*legal).eq(victims.iter().copied())
    };
    let exact = position.legal_moves().into_iter().find(fits);
    exact.or_else(|| position.find_move(&squares).ok().filter(|_| squares.len() == 2))
}
