//! Checks one key's value against its definition. Rules that involve several keys belong to the method.

use std::collections::HashMap;
use std::sync::LazyLock;

use blondie_draughts::Variant;
use blondie_engine::Tuples;
use blondie_input::text::plain;
use blondie_input::{Key, keys_of};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::condition::Condition;
use crate::error::ConfigError;
use crate::presets::PRESETS;
use crate::registry::{self, Values};
use crate::settings::FixedOpponent;
use crate::stop::Stop;

/// The keys that every preset has.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct CommonKeys {
    /// The preset that the other keys start from.
    #[schemars(extend("format" = "preset"))]
    pub preset: String,
    /// The name of a shipped variant, or the path of a file of rules.
    #[schemars(extend("format" = "variant"))]
    pub variant: String,
    /// The seed of every random draw.
    pub seed: u64,
    pub stop: Stop,
}

static KEYS: LazyLock<HashMap<String, Key>> =
    LazyLock::new(|| keys_of::<CommonKeys>().into_iter().chain(registry::keys()).collect());

/// The definition of every key of a run, in no order.
pub fn definitions() -> impl Iterator<Item = (&'static str, &'static Key)> {
    KEYS.iter().map(|(name, key)| (name.as_str(), key))
}

/// The place in [`PRESETS`] of this name, however the name was typed.
pub(super) fn preset(name: &str) -> Result<usize, ConfigError> {
    let wanted = plain(name).trim().to_ascii_lowercase().replace('_', "-");
    PRESETS.iter().position(|(name, _)| *name == wanted).ok_or_else(|| ConfigError::Preset(name.into()))
}

/// The value in its one stored spelling, if the key may take it.
pub(super) fn check(name: &str, value: &Value) -> Result<Value, ConfigError> {
    let key = KEYS.get(name).ok_or_else(|| ConfigError::UnknownKey { key: name.into(), nearest: None })?;
    let text = || value.as_str().map_or_else(|| value.to_string(), |text| plain(text).trim().to_ascii_lowercase());
    match key.annotation("format").and_then(Value::as_str) {
        Some("preset") => Ok(PRESETS[preset(&text())?].0.into()),
        Some("variant") => {
            let variant = value.as_str().map_or_else(text, plain).parse::<Variant>();
            Ok(variant.map_err(|error| ConfigError::Syntax(error.to_string()))?.portable().into())
        }
        Some("tuples") => {
            let tuples = text().parse::<Tuples>();
            Ok(tuples.map_err(|error| ConfigError::value(name, format!("cannot be read: {error}")))?.to_string().into())
        }
        Some("fixed-opponent") => {
            Ok(FixedOpponent::try_from(text()).map_err(|problem| ConfigError::value(name, problem))?.name().into())
        }
        _ => key.check(value).map_err(|expected| {
            let shown: String = value.to_string().chars().take(60).collect();
            ConfigError::value(name, format!("must be {expected}, not {shown}"))
        }),
    }
}

/// For a key that was added after a release, the value with which a run does what it did before there was such a key.
/// The key's definition gives that value as `#[schemars(extend("before" = …))]`.
pub(super) fn value_before(name: &str) -> Option<&'static Value> {
    KEYS.get(name)?.annotation("before")
}

/// The values that the presets of earlier releases gave a key: its [`value_before`], and any that its definition has as `earlier_default`.
pub(super) fn earlier_defaults(name: &str) -> impl Iterator<Item = &'static Value> + use<> {
    [value_before(name), KEYS.get(name).and_then(|key| key.annotation("earlier_default"))].into_iter().flatten()
}

/// The key that takes this one's value too, unless it is set itself. Its definition names that in `leads`.
pub(super) fn follower(name: &str) -> Option<&'static str> {
    KEYS.get(name)?.annotation("leads")?.as_str()
}

/// The key's name, if there is such a key in any configuration.
pub(super) fn known(name: &str) -> Option<&'static str> {
    KEYS.get_key_value(name).map(|(name, _)| name.as_str())
}

/// The least value that a key takes by itself when an optimiser or a scheme is chosen, from its `least_for`.
pub(super) fn least_for(name: &str, part: &str) -> Option<u64> {
    KEYS.get(name)?.annotation("least_for")?.get(part)?.as_u64()
}

/// Whether a checkpoint fits only one value of the key, as its `shapes_state` says.
pub(super) fn shapes_state(name: &str) -> bool {
    KEYS.get(name).is_some_and(|key| key.annotation("shapes_state").is_some())
}

/// The first that holds of the conditions that a key's definition lists under a name, such as `ignored_when`.
pub(super) fn condition_met(name: &str, annotation: &str, values: &Values) -> Option<Condition<'static>> {
    let listed = KEYS.get(name)?.annotation(annotation)?.as_array()?;
    listed.iter().filter_map(Value::as_str).map(Condition).find(|condition| condition.holds(values))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Config;

    /// A stored run takes a key that it lacks from its preset, unless the key has a value `before`.
    #[test]
    fn every_key_that_a_released_preset_has_gained_says_what_came_before() {
        let released = [
            ("blondie-1999", 40),
            ("blondie-2001", 40),
            ("strong", 41),
            ("linear", 35),
            ("linear-svm", 46),
            ("genetic-10x10", 33),
            ("strong-10x10", 41),
            ("self-play", 35),
            ("self-play-10x10", 35),
        ];
        let presets = released.map(|(name, count)| (Config::preset(name).unwrap(), count));
        for (config, count) in presets.into_iter().chain([(Config::for_match(&[]).unwrap(), 17)]) {
            // A released preset's optimiser and scheme are its own for good, as its digests are.
            let is_as_old = |key: &&String| value_before(key).is_none() && !registry::CHOICES.contains(&key.as_str());
            assert_eq!(config.values.keys().filter(is_as_old).count(), count, "{}", config.preset_name());
        }
    }

    #[test]
    fn conditions_name_only_keys_that_exist() {
        let annotations = ["ignored_when", "only_for_curves_when", "only_for_founders_when"];
        let lists = KEYS.values().flat_map(|key| annotations.map(|name| key.annotation(name))).flatten();
        for condition in lists.flat_map(|list| list.as_array().unwrap()).map(|text| Condition(text.as_str().unwrap())) {
            assert!(
                condition
                    .comparisons()
                    .all(|[key, ..]| KEYS.contains_key(key) || Variant::english().values().contains_key(key)),
                "{}",
                condition.0
            );
        }
    }

    #[test]
    fn parts_that_share_a_key_define_it_alike() {
        registry::keys().for_each(|(name, key)| assert_eq!(key, KEYS[&name], "{name}"));
    }
}
