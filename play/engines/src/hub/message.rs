//! The protocol's lines, positions and moves.

use blondie_draughts::{Move, Position, Variant};

use crate::squares;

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

/// The variants that Scan has other names for: its name, and Blondie's.
const SCANS_NAMES: [(&str, &str); 3] =
    [("normal", "international"), ("bt", "breakthrough"), ("losing", "antidraughts")];

/// What Hub calls a variant. Hub cannot carry rules, so those from a file add their hash to the name.
pub fn variant_name(variant: Variant) -> String {
    let key = variant.key();
    match SCANS_NAMES.into_iter().find(|(_, own)| *own == key) {
        Some((scans, _)) => scans.into(),
        None if variant.code().is_some() => key,
        None => format!("{}.{}", word(variant), variant.short_hash()),
    }
}

/// Whether an engine or a GUI means this variant by a name. `standard` is lidraughts' name for 10x10.
pub fn means(name: &str, variant: Variant) -> bool {
    let mut other_names = SCANS_NAMES.into_iter().chain([("standard", "international")]);
    let shipped = other_names.find(|(other, _)| other.eq_ignore_ascii_case(name)).map_or(name, |(_, own)| own);
    let has_its_hash = name.rsplit_once('.').is_some_and(|(_, hash)| hash == variant.short_hash());
    has_its_hash || name.eq_ignore_ascii_case(&word(variant)) || Variant::shipped_as(shipped) == Some(variant)
}

/// An engine's answer to `hub`. It begins on the first of its `variants`, and has these lines for its further `parameters`.
pub fn introduction(name: &str, variants: &[Variant], parameters: &[String]) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let names = Vec::from_iter(variants.iter().copied().map(variant_name));
    let first = &names[0];
    let all = names.join(" ");
    let variant = format!("param name=variant value={first} type=enum values=\"{all}\"");
    [&[format!("id name={name} version={version}"), variant], parameters, &["wait".into()]].concat().join("\n")
}

/// The line that reports a problem.
pub fn complaint(problem: &str) -> String {
    format!("error message=\"{}\"", problem.replace(|c: char| c == '"' || c.is_control(), "'"))
}

/// The order `pos`, for a game with these moves.
pub fn write_game(start: &Position, moves: &[Move]) -> String {
    let moves = write_line(start.variant(), moves);
    let moves = if moves.is_empty() { moves } else { format!(" moves=\"{moves}\"") };
    format!("pos pos={}{moves}", squares::write_position(start))
}

/// Each position of the game that a `pos` describes, and the moves between them.
pub fn read_game(variant: Variant, order: &Message) -> Result<(Vec<Position>, Vec<Move>), String> {
    let mut moves = Vec::new();
    let mut line =
        vec![order.get("pos").map_or(Ok(Position::start(variant)), |text| squares::read_position(variant, text))?];
    for written in order.get("moves").unwrap_or_default().split_whitespace() {
        let position = line[line.len() - 1];
        let played =
            read_move(&position, written).ok_or_else(|| format!("the move {written} is illegal in {position:#}"))?;
        line.push(position.after(played));
        moves.push(played);
    }
    Ok((line, moves))
}

/// A capture is its start, its end, and then its victims.
pub fn write_move(variant: Variant, played: Move) -> String {
    let numbers = Vec::from_iter(squares::numbers(variant, played).iter().map(u32::to_string));
    numbers.join(if played.is_capture() { "x" } else { "-" })
}

pub fn write_line(variant: Variant, moves: &[Move]) -> String {
    Vec::from_iter(moves.iter().map(|&played| write_move(variant, played))).join(" ")
}

pub fn read_move(position: &Position, text: &str) -> Option<Move> {
    squares::find_move(position, &text.split(['-', 'x']).map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?)
}
