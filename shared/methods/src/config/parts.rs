//! Changes a configuration's optimiser or fitness scheme, or gives it an extra, and with that the keys that it has.

use std::collections::HashSet;

use super::{Setting, keys};
use crate::error::ConfigError;
use crate::registry::{self, CHOICES, EXTRAS, Keys, Values};

pub(super) fn names(keys: Keys) -> impl Iterator<Item = String> {
    keys().into_iter().map(|(name, _)| name)
}

/// Adds those of some keys that `values` lack, each from the first of the `defaults` that has it.
fn bring(values: &mut Values, keys: Keys, defaults: &[&str]) -> Result<(), ConfigError> {
    let own: HashSet<String> = names(keys).collect();
    for toml in defaults {
        for Setting { key, value } in Setting::from_toml(toml)?.into_iter().filter(|setting| own.contains(&setting.key))
        {
            values.entry(key).or_insert(value);
        }
    }
    Ok(())
}

/// Makes the choices that `settings` make. A part that is new brings the keys that `values` lack, at its defaults, and
/// the keys that only the old part had go.
pub(super) fn choose(preset: &str, values: &mut Values, settings: &[Setting]) -> Result<(), ConfigError> {
    for choice in CHOICES {
        let Some(old) = registry::chosen(choice, values) else { continue };
        let Some(setting) = settings.iter().rfind(|setting| setting.key == choice) else { continue };
        let name = keys::check(choice, &setting.value)?;
        values[choice] = name.clone();
        if let Some(new) = registry::chosen(choice, values).filter(|new| new.names != old.names) {
            let parts = CHOICES.into_iter().filter_map(|choice| registry::chosen(choice, values));
            let used: HashSet<_> =
                parts.map(|part| part.keys).chain([registry::method(preset).keys]).flat_map(names).collect();
            names(old.keys).filter(|name| !used.contains(name)).for_each(|name| _ = values.shift_remove(&name));
            bring(values, new.keys, new.defaults)?;
        }
        for (key, value) in values.iter_mut() {
            if let Some(least) = keys::least_for(key, name.as_str().unwrap_or_default()) {
                *value = value.as_u64().max(Some(least)).into();
            }
        }
    }
    for extra in EXTRAS.iter().filter(|extra| values.contains_key(extra.needs)).collect::<Vec<_>>() {
        let lacked: Vec<&String> =
            settings.iter().map(|setting| &setting.key).filter(|key| !values.contains_key(*key)).collect();
        if !lacked.is_empty() && names(extra.keys).any(|name| lacked.contains(&&name)) {
            bring(values, extra.keys, &[extra.defaults])?;
        }
    }
    Ok(())
}

/// The one of the [`CHOICES`] for which some other value would give a configuration this key.
pub(super) fn choice_with(key: &str, values: &Values) -> Option<&'static str> {
    let offers = |choice: &&str| {
        let is_another =
            |part: &&registry::Part| registry::chosen(choice, values).is_some_and(|own| own.names != part.names);
        registry::parts(choice).into_iter().filter(is_another).any(|part| names(part.keys).any(|name| name == key))
    };
    CHOICES.into_iter().find(offers)
}
