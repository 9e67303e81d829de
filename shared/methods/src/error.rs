//! What can be wrong with a run's settings, and with input from outside.

use crate::presets::PRESETS;

/// Why some settings are not a configuration.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum ConfigError {
    #[error("unknown preset {0:?}; the presets are {list}", list = PRESETS.map(|(name, _)| name).join(", "))]
    Preset(String),
    /// The text is not TOML, or not `key=value`.
    #[error("{0}")]
    Syntax(String),
    #[error("unknown key `{key}`{}", .nearest.as_ref().map_or(String::new(), |near| format!("; did you mean `{near}`?")))]
    UnknownKey { key: String, nearest: Option<String> },
    /// A value has the wrong type, is out of range, or conflicts with another.
    #[error("`{key}` {problem}")]
    Value { key: String, problem: String },
    /// The players are too few, too many, or of different variants.
    #[error("cannot hold this match: {0}")]
    Entrants(String),
}

impl ConfigError {
    pub(crate) fn value(key: &str, problem: impl ToString) -> Self {
        Self::Value { key: key.into(), problem: problem.to_string() }
    }
}

/// Why a method does not take some input.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InputError {
    /// The method takes none, or has had this generation's.
    #[error("the run is not waiting for input")]
    Unwanted,
    /// The input is not what the method expects.
    #[error("{0}")]
    Unfit(String),
}
