//! From the text of a file of rules to a checked value for every key.

use std::collections::HashMap;

use blondie_input::Key;
use blondie_input::settings::{Entry, nearest_key, read_toml};
use serde_json::{Value, json};

use super::Variant;
use super::keys::{KEYS, Values};
use crate::{Color, DrawRules, Game, Position};

/// Far above any real file of rules.
const MAX_BYTES: usize = 64 << 10;

/// What a text says. It may lack a name.
pub(super) struct Description {
    pub name: Option<String>,
    pub values: Values,
}

/// The keys that a text sets, each with its line and its checked value.
struct Given(HashMap<String, (usize, Value)>);

/// Reads a file, or one line in braces. An error names its line.
pub(super) fn read(text: &str) -> Result<Description, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("a file of rules has at most {MAX_BYTES} bytes"));
    }
    let given = Given::check(entries(text)?)?;
    let name = given.text("name");
    let base = match given.text("base") {
        Some(base) => Variant::shipped_as(base).ok_or_else(|| {
            given.wrong("base", format!("must be a variant that ships, not {base:?}; those are {}", super::listed()))
        })?,
        None => Variant::english(),
    };
    Ok(Description { name: name.map(String::from), values: given.over(base.values().clone())? })
}

/// The values of English checkers, whose file has no base.
pub(super) fn read_first(text: &str) -> Result<Values, String> {
    Given::check(entries(text)?)?.over(KEYS.iter().map(|key| (key.name.into(), Value::Null)).collect())
}

fn entries(text: &str) -> Result<Vec<Entry>, String> {
    if !text.starts_with('{') {
        return read_toml(text);
    }
    let in_table = |entry: Entry| Entry { key: entry.key.strip_prefix("rules.").unwrap_or(&entry.key).into(), ..entry };
    Ok(read_toml(&format!("rules = {text}"))?.into_iter().map(in_table).collect())
}

impl Given {
    fn check(entries: Vec<Entry>) -> Result<Self, String> {
        let name = Key(json!({ "type": "string", "maxLength": 64, "title": "a text of up to 64 bytes, on one line" }));
        let mut given = HashMap::new();
        for Entry { line, key, value } in entries {
            let known = || KEYS.iter().map(|own| (own.name, &own.key)).chain([("name", &name), ("base", &name)]);
            let Some((_, definition)) = known().find(|(own, _)| *own == key) else {
                let key: String = key.chars().take(60).collect();
                let hint = match nearest_key(&key, known().map(|(own, _)| own)) {
                    Some(nearest) => format!("did you mean `{nearest}`?"),
                    None => "`blondie variants english` prints all keys".into(),
                };
                return Err(format!("line {line}: unknown key `{key}`; {hint}"));
            };
            let value = definition.check(&value).map_err(|expected| {
                let shown: String = value.to_string().chars().take(60).collect();
                format!("line {line}: `{key}` must be {expected}, not {shown}")
            })?;
            if given.insert(key.clone(), (line, value)).is_some() {
                return Err(format!("line {line}: `{key}` is set twice"));
            }
        }
        Ok(Self(given))
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.1.as_str()
    }

    fn wrong(&self, key: &str, problem: impl AsRef<str>) -> String {
        format!("line {}: `{key}` {}", self.0.get(key).map_or(1, |(line, _)| *line), problem.as_ref())
    }

    /// The base's values with the given ones in their place, unless those contradict each other.
    fn over(&self, mut values: Values) -> Result<Values, String> {
        let size_of_base = values["board.size"].clone();
        for (key, value) in &mut values {
            self.0.get(key).into_iter().for_each(|(_, given)| value.clone_from(given));
        }
        let size = values["board.size"].as_u64().unwrap_or_default();
        match size {
            6 | 8 | 10 => {}
            11.. => {
                return Err(self.wrong("board.size", format!("is {size}, and boards beyond 10x10 are not supported")));
            }
            _ => return Err(self.wrong("board.size", format!("must be 6, 8 or 10, not {size}"))),
        }
        let most_rows = size / 2 - 1;
        if size_of_base != size && !self.0.contains_key("board.rows") {
            values["board.rows"] = most_rows.into();
        } else if values["board.rows"].as_u64() > Some(most_rows) {
            let problem = format!("can be at most {most_rows} on {size}x{size}, or the men have no room to move");
            return Err(self.wrong("board.rows", problem));
        }
        self.check_lists(&values)?;
        if values["draws.repetitions"] == 1 {
            return Err(self.wrong("draws.repetitions", "cannot be 1, since every position comes up once"));
        }
        match values["board.start"].take() {
            Value::String(fen) => self.with_start(values, &fen),
            _ => Ok(values),
        }
    }

    fn check_lists(&self, values: &Values) -> Result<(), String> {
        for (key, list) in values.iter().filter_map(|(key, value)| Some((key, value.as_array()?))) {
            for (place, entry) in list.iter().enumerate() {
                let [least, most] = [0, 1].map(|end| entry["pieces"][end].as_u64());
                if list[..place].contains(entry) {
                    return Err(self.wrong(key, format!("has {entry} twice")));
                } else if least.max(entry["kings"].as_u64()) > most {
                    return Err(self.wrong(key, format!("has an entry that no position fits: {entry}")));
                }
            }
        }
        Ok(())
    }

    /// A start has one spelling: by `rows` and `first` if those can say it, and else as a FEN with numbers.
    fn with_start(&self, mut values: Values, fen: &str) -> Result<Values, String> {
        let wrong = |problem: String| self.wrong("board.start", problem);
        if self.0.contains_key("board.rows") {
            return Err(wrong("contradicts `board.rows`; give only one of them".into()));
        }
        let with_rows = Variant::of(None, values.clone(), None).map_err(|error| error.to_string())?;
        let start = Position::from_fen(with_rows, fen).map_err(|error| wrong(format!("is not a position: {error}")))?;
        let first = start.turn().to_string().to_lowercase();
        if self.text("board.first").is_some_and(|given| given != first) {
            return Err(wrong(format!("has {} to move, which contradicts `board.first`", start.turn())));
        } else if let Some(bare) = [Color::Black, Color::White].into_iter().find(|&side| start.pieces(side).is_empty())
        {
            return Err(wrong(format!("is illegal: {bare} has no piece")));
        } else if let Some(ending) = Game::from_position(DrawRules::threefold(1), start).ending() {
            return Err(wrong(format!("is illegal: the game is over there, since {}", ending.words())));
        } else if start.written_streaks().is_some() {
            return Err(wrong("is illegal: no king has moved before the game begins".into()));
        }
        let has_rows = |&rows: &u32| start.with_rules(()) == start.board().with_rows(rows, start.turn());
        let rows = (1..start.board().side / 2).find(has_rows);
        values["board.start"] = rows.is_none().then(|| start.numeric_fen()).into();
        values["board.first"] = rows.map(|_| first).into();
        values["board.rows"] = rows.into();
        Ok(values)
    }
}
