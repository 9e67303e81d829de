//! Reads settings from TOML, from `key=value` and from stored JSON.

use std::str::FromStr;

use serde_json::Value;
use toml::de::{DeTable, DeValue};

use super::mending;
use crate::error::ConfigError;

/// A key and a value, not yet checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub(crate) key: String,
    pub(crate) value: Value,
}

impl Setting {
    /// The longest TOML text, in bytes.
    pub const MAX_TOML_BYTES: usize = 1 << 20;

    /// A setting from its dotted key, in any letter case, and its value as one would type it.
    pub fn new(key: &str, value: impl ToString) -> Self {
        Self { key: normal_key(key), value: value.to_string().into() }
    }

    /// The dotted key, in lower case.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// This value for another key.
    #[must_use]
    pub fn for_key(&self, key: &str) -> Self {
        Self { key: normal_key(key), value: self.value.clone() }
    }

    /// Refuses a key that no configuration has, and a value that the key cannot take.
    pub fn check(&self) -> Result<(), ConfigError> {
        super::keys::check(&self.key, &self.value).map(drop)
    }

    /// The value, as one would type it.
    pub fn text(&self) -> String {
        self.value.as_str().map_or_else(|| self.value.to_string(), String::from)
    }

    /// The settings in a TOML document, in its order.
    pub fn from_toml(text: &str) -> Result<Vec<Self>, ConfigError> {
        if text.len() > Self::MAX_TOML_BYTES {
            return Err(ConfigError::Syntax(format!("a configuration has at most {} bytes", Self::MAX_TOML_BYTES)));
        }
        let text = mending::document(text);
        let table = DeTable::parse(&text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let number = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            let line: String = text.lines().nth(number).unwrap_or_default().trim().chars().take(80).collect();
            let hint = if line.contains(['=', '[']) { "" } else { "; write `key = value`, or start a comment with #" };
            ConfigError::Syntax(format!("line {}, {line:?}: {}{hint}", number + 1, error.message()))
        })?;
        let mut placed = Vec::new();
        flatten_toml("", table.get_ref(), &mut placed);
        placed.sort_by_key(|(offset, _)| *offset);
        let settings: Vec<Self> = placed.into_iter().map(|(_, setting)| setting).collect();
        Self::check_unique(&settings).map(|()| settings)
    }

    pub(crate) fn check_unique(settings: &[Self]) -> Result<(), ConfigError> {
        let mut seen = std::collections::HashSet::new();
        let twice = settings.iter().find(|setting| !seen.insert(&setting.key));
        twice.map_or(Ok(()), |twice| Err(ConfigError::value(&twice.key, "is set twice")))
    }

    pub(super) fn from_json(json: &str) -> Result<Vec<Self>, ConfigError> {
        let tree = serde_json::from_str(json).map_err(|error| ConfigError::Syntax(error.to_string()))?;
        Ok(flatten_json("", tree))
    }
}

/// Writes `key=value`.
impl std::fmt::Display for Setting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}={}", self.key, self.value)
    }
}

impl FromStr for Setting {
    type Err = ConfigError;

    /// Reads `key=value`. A text value needs no quotes, and a list no brackets.
    fn from_str(text: &str) -> Result<Self, ConfigError> {
        let missing = || ConfigError::Syntax(format!("{text:?} is not key=value, such as search.depth=6"));
        let (key, typed) = text.split_once('=').ok_or_else(missing)?;
        let typed = mending::trimmed(typed);
        let mended = mending::outside_strings(typed);
        let value = DeValue::parse(&mended).map_or_else(|_| typed.into(), |value| to_json(value.get_ref()));
        Ok(Self { key: normal_key(key), value })
    }
}

fn normal_key(key: &str) -> String {
    key.trim().to_ascii_lowercase().replace('-', "_")
}

fn join(section: &str, name: &str) -> String {
    if section.is_empty() { normal_key(name) } else { format!("{section}.{}", normal_key(name)) }
}

fn flatten_toml(section: &str, table: &DeTable<'_>, placed: &mut Vec<(usize, Setting)>) {
    for (name, value) in table {
        let key = join(section, name.get_ref());
        match value.get_ref() {
            DeValue::Table(inner) => flatten_toml(&key, inner, placed),
            leaf => placed.push((name.span().start, Setting { key, value: to_json(leaf) })),
        }
    }
}

pub(crate) fn flatten_json(key: &str, value: Value) -> Vec<Setting> {
    let Value::Object(section) = value else { return vec![Setting { key: key.into(), value }] };
    section.into_iter().flat_map(|(name, inner)| flatten_json(&join(key, &name), inner)).collect()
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
