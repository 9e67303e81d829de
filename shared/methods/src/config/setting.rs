//! Reads settings from TOML, from `key=value` and from stored JSON.

use std::path::Path;
use std::str::FromStr;

use blondie_draughts::Variant;
use blondie_input::settings::{key_in, normal_key, read_toml, read_value};
use serde_json::Value;

use crate::error::ConfigError;

/// A key and a value, not yet checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub(crate) key: String,
    pub(crate) value: Value,
}

impl Setting {
    /// The longest TOML text, in bytes.
    pub const MAX_TOML_BYTES: usize = blondie_input::settings::MAX_TOML_BYTES;

    /// A setting from its dotted key, in any letter case, and its value as one would type it.
    pub fn new(key: &str, value: impl ToString) -> Self {
        Self { key: normal_key(key), value: value.to_string().into() }
    }

    /// The setting that chooses a variant.
    pub fn variant(variant: Variant) -> Self {
        Self::new("variant", variant.portable())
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
        let entries = read_toml(text).map_err(ConfigError::Syntax)?;
        let settings = Vec::from_iter(entries.into_iter().map(|entry| Self { key: entry.key, value: entry.value }));
        Self::check_unique(&settings).map(|()| settings)
    }

    /// Reads `key=value` as the user has typed it, [with the rules](Self::with_rules_of_files) of a file that it names.
    pub fn typed(text: &str) -> Result<Self, ConfigError> {
        text.parse::<Self>()?.with_rules_of_files(Path::new(""))
    }

    /// This setting with the rules of each file that it names as a variant. A path is tried in the `folder` first.
    ///
    /// Only the user's own settings go through here, so neither the network nor the database can have a file read.
    pub fn with_rules_of_files(mut self, folder: &Path) -> Result<Self, ConfigError> {
        read_rules(&self.key, &mut self.value, folder).map(|()| self)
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
        // Rules on one line are the text of one value, and no table of settings.
        let are_rules = normal_key(key) == "variant" && typed.trim_start().starts_with('{');
        Ok(Self { key: normal_key(key), value: if are_rules { typed.into() } else { read_value(typed) } })
    }
}

/// A study has variants in the lists of its grid, and in the tables of its arms and groups.
fn read_rules(key: &str, value: &mut Value, folder: &Path) -> Result<(), ConfigError> {
    match value {
        Value::String(typed) if key.rsplit('.').next() == Some("variant") => {
            let variant = Variant::open_in(folder, typed).map_err(|error| ConfigError::Syntax(error.to_string()))?;
            *typed = variant.portable().into();
            Ok(())
        }
        Value::Array(values) => values.iter_mut().try_for_each(|value| read_rules(key, value, folder)),
        Value::Object(table) => {
            table.iter_mut().try_for_each(|(key, value)| read_rules(&normal_key(key), value, folder))
        }
        _ => Ok(()),
    }
}

pub(crate) fn flatten_json(key: &str, value: Value) -> Vec<Setting> {
    let Value::Object(section) = value else { return vec![Setting { key: key.into(), value }] };
    section.into_iter().flat_map(|(name, inner)| flatten_json(&key_in(key, &name), inner)).collect()
}
