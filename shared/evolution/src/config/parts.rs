//! Changes a configuration's optimiser or fitness scheme, and with it the keys that the configuration has.

use std::collections::HashSet;

use super::{Config, Setting, keys};
use crate::error::ConfigError;
use crate::registry::{self, CHOICES, Part, Values};

fn key_names(part: &Part) -> impl Iterator<Item = String> {
    (part.keys)().into_iter().map(|(name, _)| name)
}

/// Makes the choices that `settings` make. A part that is new brings the keys that `values` lack, at its defaults, and
/// the keys that only the old part had go.
pub(super) fn choose(preset: &str, values: &mut Values, settings: &[Setting]) -> Result<(), ConfigError> {
    for choice in CHOICES {
        let Some(old) = registry::chosen(choice, values) else { continue };
        let Some(setting) = settings.iter().rfind(|setting| setting.key == choice) else { continue };
        values[choice] = keys::check(choice, &setting.value)?;
        let Some(new) = registry::chosen(choice, values).filter(|new| new.names != old.names) else { continue };

        let parts = CHOICES.into_iter().filter_map(|choice| registry::chosen(choice, values));
        let of_method = (registry::method(preset).keys)().into_iter().map(|(name, _)| name);
        let used: HashSet<String> = parts.flat_map(key_names).chain(of_method).collect();
        key_names(old).filter(|name| !used.contains(name)).for_each(|name| _ = values.shift_remove(&name));
        let own: HashSet<String> = key_names(new).collect();
        for Setting { key, value } in Setting::from_toml((new.defaults)())? {
            if own.contains(&key) {
                values.entry(key).or_insert(value);
            }
        }
    }
    Ok(())
}

impl Config {
    /// A key in which `fork` differs from this configuration although it cannot, since the state that it goes on from was
    /// made for this one's networks, optimiser and fitness scheme.
    pub fn obstacle_to(&self, fork: &Self) -> Option<&str> {
        let part = |config: &Self, choice: &str| registry::chosen(choice, &config.values).map(|part| part.names);
        let shapes_the_state = |key: &&str| match *key {
            "preset" | "variant" | "start.from" => true,
            key if CHOICES.contains(&key) => part(self, key) != part(fork, key),
            key => key.starts_with("network."),
        };
        self.differences(fork).into_iter().map(|(key, ..)| key).find(shapes_the_state)
    }
}
