//! Settings that a configuration has no use for: which are refused, and which only get a warning.

use std::collections::HashSet;

use blondie_input::settings::nearest_key;

use super::{Config, Setting, keys, parts};
use crate::error::ConfigError;
use crate::registry::{CHOICES, Values};

impl Config {
    /// Checks one of some `settings`, whose key their `result` does not have. Among mixed parts, the key of another part
    /// does no harm, so one command or study can serve them all. Anywhere else it is a mistake.
    pub(super) fn check_spare(
        &self,
        spare: &Setting,
        settings: &[Setting],
        result: &Values,
    ) -> Result<(), ConfigError> {
        let preset = Self::preset(self.preset_name());
        let is_chosen = |choice: &str| {
            settings.iter().any(|setting| setting.key == choice)
                || preset.as_ref().is_ok_and(|preset| preset.values.get(choice) != self.values.get(choice))
        };
        let is_harmless = parts::choice_with(&spare.key, result).is_some() && CHOICES.into_iter().any(is_chosen);
        if is_harmless { spare.check() } else { Err(self.lacks(&spare.key, result)) }
    }

    /// A sentence for each of the `settings` that were used to make this configuration, and have no effect in it. One that
    /// only repeats the preset's value is no cause for that.
    pub fn warnings(&self, settings: &[Setting]) -> Vec<String> {
        let preset = self.defaults().map(|preset| preset.values).unwrap_or_default();
        // A condition may also name a key of the rules.
        let mut facts = self.values.clone();
        facts.extend(self.variant.values().clone());
        facts["variant"] = self.variant.to_string().into();
        let warning = |Setting { key, .. }: &Setting| {
            let Some(value) = self.values.get(key) else {
                let choice = parts::choice_with(key, &self.values)?;
                return Some(format!("`{key}` is ignored, since `{choice}` is {}", self.values[choice]));
            };
            let explain = |(annotation, effect): (&str, &str)| {
                let condition = keys::condition_met(key, annotation, &facts)?;
                Some(format!("`{key}` {effect}, since {}", condition.in_words(&facts)))
            };
            let kinds = [("ignored_when", "is ignored"), ("only_for_curves_when", "counts only for the curves")];
            kinds.into_iter().find_map(explain).filter(|_| preset.get(key) != Some(value))
        };
        let mut seen = HashSet::new();
        settings.iter().filter(|setting| seen.insert(&setting.key)).filter_map(warning).collect()
    }

    /// [`Self::warnings`] for settings that hold only after some generation, as a fork's do.
    pub fn later_warnings(&self, settings: &[Setting]) -> Vec<String> {
        let is_too_late =
            |setting: &Setting| keys::condition_met(&setting.key, "only_for_founders_when", &self.values).is_some();
        let (late, others): (Vec<_>, Vec<_>) = settings.iter().cloned().partition(is_too_late);
        let warning = |Setting { key, .. }| format!("`{key}` is ignored, since it counts only for a run's founders");
        late.into_iter().map(warning).chain(self.warnings(&others)).collect()
    }

    fn lacks(&self, key: &str, result: &Values) -> ConfigError {
        let has_it = |name: &&str| Self::preset(name).is_ok_and(|preset| preset.values.contains_key(key));
        let problem = match (Self::preset_names().find(has_it), parts::choice_with(key, result)) {
            (Some(other), _) => format!("is a key of the preset {other}, not of {}", self.preset_name()),
            (_, Some(choice)) => format!("needs another `{choice}` than {}", result[choice]),
            _ => {
                let nearest = nearest_key(key, result.keys().map(String::as_str)).map(String::from);
                return ConfigError::UnknownKey { key: key.into(), nearest };
            }
        };
        ConfigError::value(key, problem)
    }
}
