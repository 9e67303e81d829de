//! The keys of a file of rules, the values that each may take, and how a set of values is written.

use std::fmt::Write;
use std::sync::LazyLock;

use blondie_input::Key;
use serde_json::{Map, Value, json};

use super::meanings::meaning;

/// A checked value for each key of the rules. A key that is not set has null.
pub type Values = Map<String, Value>;

pub(super) struct Definition {
    pub name: &'static str,
    pub key: Key,
    /// The comment beside the key in a printed file.
    comment: &'static str,
}

/// A key that is added later goes last and has English checkers' value in older files, so that no hash changes.
pub(super) static KEYS: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    let flag = || json!({ "type": "boolean" });
    let word = |words: &[&str]| json!({ "type": "string", "enum": words });
    let number = |least: u32, most: u32| json!({ "type": "integer", "minimum": least, "maximum": most });
    let pieces = json!({ "type": "array", "items": number(1, 50), "minItems": 2, "maxItems": 2 });
    let tables = |fields: Value, example: &str| {
        let title = format!("a list of up to 8 tables such as {example}");
        json!({ "items": { "properties": fields }, "maxItems": 8, "title": title })
    };
    let hunts = tables(
        json!({ "pieces": pieces, "kings": number(1, 50), "moves": number(0, 1000) }),
        "{ pieces = [1, 2], kings = 1, moves = 5 }",
    );
    let waits = tables(json!({ "pieces": pieces, "moves": number(1, 1000) }), "{ pieces = [4, 5], moves = 30 }");
    let priorities = word(&["most", "by-king", "most-kings", "kings-first", "value"]);
    let keys = [
        ("board.size", json!({ "type": "integer", "title": "6, 8 or 10" }), "6, 8 or 10"),
        ("board.rows", number(1, 4), "of men on each side"),
        ("board.start", json!({ "type": "string", "title": "a FEN" }), "a FEN, in place of `rows` and `first`"),
        ("board.mirrored", flag(), "true: the top left corner is a playing square"),
        ("board.first", word(&["black", "white"]), "black or white"),
        ("board.notation", word(&["numeric", "algebraic"]), "numeric or algebraic"),
        ("men.capture_backwards", flag(), ""),
        ("men.take_kings", flag(), ""),
        ("men.crowning", word(&["ends-move", "at-end", "in-passing"]), "ends-move, at-end or in-passing"),
        ("kings.fly", flag(), ""),
        ("kings.landing", word(&["anywhere", "behind", "behind-last-king"]), "anywhere, behind or behind-last-king"),
        ("captures.compulsory", flag(), ""),
        ("captures.straight", flag(), "true: also along rows and columns"),
        ("captures.remove", word(&["at-end", "at-once"]), "at-end or at-once"),
        (
            "captures.priority",
            json!({ "type": "array", "items": priorities }),
            "in order, of most, by-king, most-kings, kings-first and value",
        ),
        ("game.goal", word(&["last-move", "give-away", "first-king"]), "last-move, give-away or first-king"),
        ("draws.repetitions", number(0, 10), "a position that comes up so many times is a draw; 0: never"),
        ("draws.king_moves", number(0, 1000), "so many moves by each side's kings alone are a draw; 0: never"),
        ("draws.one_king_moves", number(0, 9), "the most steps of one king in a row while its side has a man; 0: any"),
        ("draws.lone_king", hunts.clone(), "the moves in which some pieces have to catch a lone king"),
        ("draws.long_diagonal", hunts, "the same while the lone king holds the long diagonal"),
        ("draws.no_progress", waits, "with kings on both sides, the moves without a capture or a crowning"),
    ];
    let define = |(name, schema, comment)| Definition { name, key: Key(schema).meaning(meaning(name)), comment };
    keys.into_iter().map(define).collect()
});

impl super::Variant {
    /// The definition of each key of a file of rules, but for `name` and `base`.
    pub fn definitions() -> impl Iterator<Item = (&'static str, &'static Key)> {
        KEYS.iter().map(|definition| (definition.name, &definition.key))
    }
}

/// A value as TOML. With `quote` as `'`, it can stand inside JSON and PDN without escapes.
pub(super) fn written(value: &Value, quote: char) -> String {
    match value {
        Value::String(text) => quoted(text, quote),
        Value::Array(values) => {
            format!("[{}]", Vec::from_iter(values.iter().map(|own| written(own, quote))).join(", "))
        }
        Value::Object(table) => in_one_line(table.iter().map(|(key, value)| (&**key, value)), quote),
        other => other.to_string(),
    }
}

fn quoted(text: &str, quote: char) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || " -_.:,+".contains(letter);
    if text.chars().all(is_plain) {
        return format!("{quote}{text}{quote}");
    }
    let escaped =
        |letter| if is_plain(letter) { String::from(letter) } else { format!("\\U{:08X}", u32::from(letter)) };
    format!("\"{}\"", String::from_iter(text.chars().map(escaped)))
}

/// Some keys as an inline table of TOML. Hashes of rules cover this text.
pub(super) fn in_one_line<'a>(entries: impl Iterator<Item = (&'a str, &'a Value)>, quote: char) -> String {
    let entries = entries.map(|(key, value)| format!("{key} = {}", written(value, quote)));
    format!("{{ {} }}", Vec::from_iter(entries).join(", "))
}

/// A file that has every key.
pub(super) fn as_file(name: &str, values: &Values) -> String {
    let mut file = format!("name = {}\n", quoted(name, '"'));
    let mut latest_section = "";
    for Definition { name, comment, .. } in KEYS.iter() {
        let (section, key) = name.split_once('.').unwrap_or_default();
        if std::mem::replace(&mut latest_section, section) != section {
            _ = write!(file, "\n[{section}]\n");
        }
        let line = match (&values[*name], key) {
            (Value::Null, "start") => "# start = \"W:W15-18:B1-4\"".into(),
            (Value::Null, "repetitions") => "# repetitions = 3".into(),
            (Value::Null, "king_moves") => "# king_moves = 40".into(),
            (Value::Null, _) => continue,
            (value, _) => format!("{key} = {}", written(value, '"')),
        };
        _ = writeln!(file, "{}", if comment.is_empty() { line } else { format!("{line:<26}  # {comment}") });
    }
    file
}
