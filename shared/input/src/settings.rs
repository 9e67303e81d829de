//! Reads keys and their values from TOML as people type it.

use serde_json::Value;
use toml::de::{DeTable, DeValue};

use crate::mending;

/// The longest TOML text, in bytes.
pub const MAX_TOML_BYTES: usize = 1 << 20;

/// A key and its value, not yet checked.
pub struct Entry {
    /// The key's line, from 1.
    pub line: usize,
    /// The key with its sections, as [`normal_key`] writes it.
    pub key: String,
    /// The value.
    pub value: Value,
}

/// The entries of a TOML document, in its order. An error names its line.
pub fn read_toml(text: &str) -> Result<Vec<Entry>, String> {
    if text.len() > MAX_TOML_BYTES {
        return Err(format!("a configuration has at most {MAX_TOML_BYTES} bytes"));
    }
    let text = mending::document(text);
    let line_ends = Vec::from_iter(text.match_indices('\n').map(|(offset, _)| offset));
    let line_at = |offset: usize| 1 + line_ends.partition_point(|&end| end < offset);
    let table = DeTable::parse(&text).map_err(|error| {
        let number = line_at(error.span().map_or(0, |span| span.start));
        let line: String = text.lines().nth(number - 1).unwrap_or_default().trim().chars().take(80).collect();
        let hint = if line.contains(['=', '[']) { "" } else { "; write `key = value`, or start a comment with #" };
        format!("line {number}, {line:?}: {}{hint}", error.message())
    })?;
    let mut placed = Vec::new();
    flatten("", table.get_ref(), &mut placed);
    placed.sort_by_key(|(offset, ..)| *offset);
    Ok(placed.into_iter().map(|(offset, key, value)| Entry { line: line_at(offset), key, value }).collect())
}

/// A value as it is typed after `key=`. A text needs no quotes.
pub fn read_value(typed: &str) -> Value {
    let typed = mending::trimmed(typed);
    DeValue::parse(&mending::outside_strings(typed)).map_or_else(|_| typed.into(), |value| to_json(value.get_ref()))
}

/// A key in lower case, with underscores for its hyphens.
pub fn normal_key(key: &str) -> String {
    key.trim().to_ascii_lowercase().replace('-', "_")
}

/// The dotted key of a name in a section, which may be the empty one.
pub fn key_in(section: &str, name: &str) -> String {
    if section.is_empty() { normal_key(name) } else { format!("{section}.{}", normal_key(name)) }
}

/// The `known` key that is nearest in spelling, with or without its section.
pub fn nearest_key<'a>(key: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let last = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let likeness = |known: &str| {
        let whole = strsim::normalized_damerau_levenshtein(key, known);
        whole.max(0.8 * strsim::normalized_damerau_levenshtein(&last(key), &last(known)) + 0.1 * whole)
    };
    known.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|nearest| likeness(nearest) > 0.55)
}

fn flatten(section: &str, table: &DeTable<'_>, placed: &mut Vec<(usize, String, Value)>) {
    for (name, value) in table {
        let key = key_in(section, name.get_ref());
        match value.get_ref() {
            DeValue::Table(inner) => flatten(&key, inner, placed),
            leaf => placed.push((name.span().start, key, to_json(leaf))),
        }
    }
}

/// What JSON cannot hold becomes text, which the key's check then refuses by name.
fn to_json(value: &DeValue<'_>) -> Value {
    match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Boolean(flag) => (*flag).into(),
        DeValue::Integer(integer) => u64::from_str_radix(integer.as_str(), integer.radix())
            .map(Value::from)
            .or_else(|_| i64::from_str_radix(integer.as_str(), integer.radix()).map(Value::from))
            .unwrap_or_else(|_| integer.to_string().into()),
        DeValue::Float(float) => match float.as_str().parse::<f64>() {
            Ok(number) if number.is_finite() => number.into(),
            _ => float.as_str().into(),
        },
        DeValue::Array(items) => items.iter().map(|item| to_json(item.get_ref())).collect(),
        DeValue::Datetime(time) => time.to_string().into(),
        DeValue::Table(table) => {
            let mut entries: Vec<_> = table.iter().collect();
            entries.sort_by_key(|(name, _)| name.span().start);
            entries.into_iter().map(|(name, inner)| (name.get_ref().to_string(), to_json(inner.get_ref()))).collect()
        }
    }
}
