//! Settings that change during a run: the key `after.100.search.depth` holds from generation 101 on, as in a fork.

use std::collections::BTreeMap;

use blondie_methods::{Config, Setting, Stop};

use crate::RunError;
use crate::error::refuse;

pub(crate) const SECTION: &str = "after";

/// Each change is a whole configuration to check and to store.
const MOST_CHANGES: usize = 1000;

/// The settings that are added after each generation.
#[derive(Clone, Debug, Default)]
pub(crate) struct LaterSettings(BTreeMap<u32, Vec<Setting>>);

impl LaterSettings {
    /// Takes the later settings out of a run's settings.
    pub fn take_from(settings: &mut Vec<Setting>) -> Result<Self, RunError> {
        let mut later = Self::default();
        for setting in settings.extract_if(.., |setting| setting.key().split('.').next() == Some(SECTION)) {
            let parts = setting.key()[SECTION.len()..].trim_start_matches('.').split_once('.');
            let parts = parts.and_then(|(number, key)| Some((number.parse::<u32>().ok()?, key)));
            let parts = parts.filter(|(generation, _)| (1..Stop::ENDLESS).contains(generation));
            let Some((generation, key)) = parts else {
                refuse!("`{}` must name a generation and a key, as in after.100.search.depth", setting.key());
            };
            if key.starts_with("stop.") {
                refuse!("`{}`: the limits hold for the whole run, so write `{key}`", setting.key());
            }
            later.0.entry(generation).or_default().push(setting.for_key(key));
        }
        if later.0.len() > MOST_CHANGES {
            refuse!("the settings may change after at most {MOST_CHANGES} generations");
        }
        Ok(later)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// All later settings, latest last.
    pub fn all(&self) -> impl Iterator<Item = Setting> {
        self.0.values().flatten().cloned()
    }

    /// The configuration after each generation that has changes, for a run that begins with the `first` settings.
    pub fn configs(&self, first: &[Setting]) -> Result<BTreeMap<u32, Config>, RunError> {
        let beginning = Config::from_settings(first)?;
        let mut settings = first.to_vec();
        let mut configs = BTreeMap::new();
        for (&generation, added) in &self.0 {
            settings.retain(|earlier| added.iter().all(|setting| setting.key() != earlier.key()));
            settings.extend(added.iter().cloned());
            let config = Config::from_settings(&settings)?;
            if let Some(key) = beginning.obstacle_to(&config) {
                refuse!("a run keeps its networks and the state of its method, so `{key}` cannot change during it");
            }
            configs.insert(generation, config);
        }
        Ok(configs)
    }
}

/// Each key, other than the limits, that changes after a generation, with its new value as TOML.
pub(crate) fn changes(first: &Config, later: &BTreeMap<u32, Config>) -> Vec<(u32, String, String)> {
    let mut before = first;
    let mut changes = Vec::new();
    for (&generation, config) in later.range(1..) {
        let changed = config.differences(before).into_iter().filter(|(key, ..)| !key.starts_with("stop."));
        changes.extend(changed.map(|(key, value, _)| (generation, key.into(), value)));
        before = config;
    }
    changes
}
