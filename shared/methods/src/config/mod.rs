//! A run's configuration: a preset, with settings laid over it.

mod condition;
mod fitting;
mod fork;
mod keys;
mod models;
mod outline;
mod parts;
mod setting;
mod unused;

use std::sync::{Arc, OnceLock};

use blondie_draughts::Variant;
use blondie_engine::{Architecture, Contestant, Edition, SearchSettings};
use blondie_ratings::Pairs;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::curve::Subject;
use crate::error::ConfigError;
use crate::matches::MatchSettings;
use crate::method::{MethodSettings, SavedSize};
use crate::presets::{MATCH, PRESETS};
use crate::registry::{self, EvolutionSettings, RunKind, Values};
use crate::round::Tally;
use crate::settings::RunSettings;
use crate::stop::Stop;
use keys::CommonKeys;

pub use keys::definitions;
pub use outline::Outline;
pub use setting::Setting;
pub(crate) use setting::flatten_json;

/// A complete and valid configuration.
#[derive(Clone, Debug)]
pub struct Config {
    /// By dotted key, in the preset's order.
    values: Values,
    common: CommonKeys,
    variant: Variant,
    kind: RunKind,
}

impl Config {
    /// The preset of a run that names none.
    const DEFAULT_PRESET: &str = "blondie-2001";

    /// The names of the presets.
    pub fn preset_names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|(name, _)| *name)
    }

    /// A preset, unchanged.
    pub fn preset(name: &str) -> Result<Self, ConfigError> {
        static READ: [OnceLock<Config>; PRESETS.len()] = [const { OnceLock::new() }; _];
        let place = keys::preset(name)?;
        Ok(READ[place].get_or_init(|| Self::from_files(PRESETS[place].1).expect("a test reads the presets")).clone())
    }

    /// This configuration's preset as it is for its variant, with no other setting.
    pub fn defaults(&self) -> Result<Self, ConfigError> {
        Self::preset(self.preset_name())?.with(&[Setting::variant(self.variant)])
    }

    /// The configuration of a match or a tournament: the keys `match.*`, with these settings applied.
    pub fn for_match(settings: &[Setting]) -> Result<Self, ConfigError> {
        Self::from_files(&[MATCH])?.with(settings)
    }

    fn from_files(files: &[&str]) -> Result<Self, ConfigError> {
        let mut values = Map::new();
        for file in files {
            values.extend(Setting::from_toml(file)?.into_iter().map(|setting| (setting.key, setting.value)));
        }
        Self::from_values(values)
    }

    /// The preset that the settings name, or else the default one, with the settings applied.
    pub fn from_settings(settings: &[Setting]) -> Result<Self, ConfigError> {
        let preset = match settings.iter().rfind(|setting| setting.key == "preset").map(|setting| &setting.value) {
            None => Self::preset(Self::DEFAULT_PRESET)?,
            Some(Value::String(name)) => Self::preset(name)?,
            Some(other) => return Err(ConfigError::Preset(other.to_string())),
        };
        preset.with(settings)
    }

    /// Reads [`Self::to_json`], as a stored run has it. Upgrading never changes how a stored run behaves, so a key that
    /// was added since takes its earlier value, whatever the preset has for new runs.
    pub fn from_json(json: &str) -> Result<Self, ConfigError> {
        let mut settings = Setting::from_json(json)?;
        let named: Vec<Setting> = settings.extract_if(.., |setting| setting.key == "preset").collect();
        let is_match = named == [Setting::new("preset", "match")];
        if is_match { Self::for_match(&settings)? } else { Self::from_settings(&named)? }.as_stored(&settings)
    }

    /// This preset with a stored run's settings.
    fn as_stored(&self, stored: &[Setting]) -> Result<Self, ConfigError> {
        let mut values = self.values_with(stored)?;
        for (key, value) in &mut values {
            if let Some(before) = keys::value_before(key).filter(|_| stored.iter().all(|setting| setting.key != *key)) {
                value.clone_from(before);
            }
        }
        Self::from_values(values)
    }

    /// This configuration with some settings changed. Of two settings of one key, the later counts.
    pub fn with(&self, settings: &[Setting]) -> Result<Self, ConfigError> {
        Self::from_values(self.values_with(settings)?)
    }

    fn values_with(&self, settings: &[Setting]) -> Result<Values, ConfigError> {
        let mut values = self.values.clone();
        parts::choose(self.preset_name(), &mut values, settings)?;
        let named = settings.iter().rfind(|setting| setting.key == "variant");
        if let Some(variant) = named.and_then(|named| named.text().parse().ok()).filter(|&own| own != self.variant) {
            fitting::fit(&mut values, variant);
        }
        let is_unset = |key: &&str| settings.iter().all(|setting| setting.key != *key);
        for setting @ Setting { key, value } in settings {
            if !values.contains_key(key) {
                self.check_spare(setting, settings, &values)?;
                continue;
            }
            values[key] = keys::check(key, value)?;
            if let Some(follower) = keys::follower(key).filter(is_unset) {
                values[follower] = keys::check(follower, value)?;
            }
        }
        Ok(values)
    }

    fn from_values(values: Values) -> Result<Self, ConfigError> {
        let common = CommonKeys::deserialize(nest(&values)).map_err(|error| ConfigError::Syntax(error.to_string()))?;
        let variant = common.variant.parse().map_err(|error| ConfigError::value("variant", error))?;
        let kind = (registry::method(&common.preset).read)(&values, variant, common.seed)?;
        let config = Self { values, common, variant, kind };
        if config.stop().plateau > 0 && config.main_curve().is_none() {
            let problem = "needs a curve, and `curve.games` and `rating.every` are 0";
            return Err(ConfigError::value("stop.plateau", problem));
        }
        Ok(config)
    }

    /// Refuses the settings of a new run if its checkpoint could outgrow what a database takes.
    pub fn check_checkpoint(&self) -> Result<(), ConfigError> {
        let size = self.method().and_then(|method| method.saved_size());
        let Some(SavedSize { key, bytes }) = size.filter(|size| size.bytes > SavedSize::MOST_BYTES) else {
            return Ok(());
        };
        let [size, limit] = [bytes, SavedSize::MOST_BYTES].map(|bytes| bytes.div_ceil(1_000_000));
        let problem = format!(
            "is too large for this network: a checkpoint would have {size} MB, and a database takes {limit} MB"
        );
        Err(ConfigError::value(key, problem))
    }

    /// The most bytes that the networks in a checkpoint can take, where the settings decide that.
    pub fn checkpoint_bytes(&self) -> Option<u64> {
        self.method()?.saved_size().map(|size| size.bytes)
    }

    /// Every value, as a JSON object with an object for each section.
    pub fn to_json(&self) -> String {
        nest(&self.values).to_string()
    }

    /// Every key with its value, written as in TOML.
    pub fn entries(&self) -> impl Iterator<Item = (&str, String)> {
        self.values.iter().map(|(key, value)| (key.as_str(), value.to_string()))
    }

    /// Whether runs of an earlier release have another value for a key, or lack it.
    pub fn has_earlier_default(key: &str) -> bool {
        keys::earlier_defaults(key).next().is_some()
    }

    /// Whether a key has a value that an earlier release gave it, or that runs have which were stored before there was such a key.
    pub fn is_as_before(&self, key: &str) -> bool {
        keys::earlier_defaults(key).any(|earlier| self.values.get(key) == Some(earlier))
    }

    /// The keys whose values differ in `other`, each with this value and the other.
    pub fn differences(&self, other: &Self) -> Vec<(&str, String, String)> {
        let shown = |config: &Self, key: &str| config.values.get(key).map_or_else(|| "unset".into(), Value::to_string);
        let gained =
            other.values.keys().filter(|key| !self.values.contains_key(*key)).filter_map(|key| keys::known(key));
        let all = self.values.keys().map(String::as_str).chain(gained);
        // Rules are the same under any name.
        let all = all.filter(|&key| key != "variant" || self.variant != other.variant);
        all.map(|key| (key, shown(self, key), shown(other, key))).filter(|(_, ours, theirs)| ours != theirs).collect()
    }

    /// The name of the preset that this started from.
    pub fn preset_name(&self) -> &str {
        &self.common.preset
    }

    /// The game that is played.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The seed of every random draw.
    pub fn seed(&self) -> u64 {
        self.common.seed
    }

    /// The kind of run, with its settings.
    pub fn kind(&self) -> &RunKind {
        &self.kind
    }

    /// The settings of a configuration from [`Self::for_match`].
    pub fn match_settings(&self) -> Result<&MatchSettings, ConfigError> {
        match &self.kind {
            RunKind::Evolution(_) => Err(ConfigError::value("preset", "is not that of a match")),
            RunKind::Match(settings) => Ok(settings),
        }
    }

    pub(crate) fn method(&self) -> Option<&Arc<dyn MethodSettings>> {
        match &self.kind {
            RunKind::Evolution(EvolutionSettings(method)) => Some(method),
            RunKind::Match(_) => None,
        }
    }

    fn run(&self) -> Option<&RunSettings> {
        self.method().map(|method| method.run())
    }

    /// One key's value, if the configuration has that key.
    pub fn value(&self, key: &str) -> Option<&Value> {
        self.values.get(key)
    }

    /// The layers of the run's networks. A match has none of its own.
    pub fn architecture(&self) -> Option<&Architecture> {
        self.run().map(|run| &run.architecture)
    }

    /// How the run's networks search. A match has none of its own.
    pub fn search(&self) -> Option<SearchSettings> {
        self.run().map(|run| run.search)
    }

    /// What `master` stands for among the run's opponents and founders.
    pub fn edition(&self) -> Edition {
        self.run().map_or(Edition::LATEST, |run| run.edition)
    }

    /// The curve that `stop.plateau` watches: that of the parents if there is one, or else that of the champion.
    pub fn main_curve(&self) -> Option<Subject> {
        let RunSettings { curve, rating, .. } = self.run()?;
        curve.as_ref().map(|_| Subject::Parents).or(rating.as_ref().map(|_| Subject::Champion))
    }

    /// What a score on the main curve depends on, beside the players.
    pub(crate) fn main_curve_terms(&self) -> Option<(Variant, Subject, Contestant)> {
        let RunSettings { curve, rating, .. } = self.run()?;
        Some((self.variant, self.main_curve()?, curve.as_ref().or(rating.as_ref())?.opponent.clone()))
    }

    /// The opponents of the run's own curves, each with its name in `performance_curve`.
    pub fn curve_opponents(&self) -> impl Iterator<Item = (&'static str, &Contestant)> {
        let curves = self.run().into_iter().flat_map(|run| run.curve.iter().chain(&run.rating));
        curves.map(|curve| (curve.opponent_kind, &curve.opponent))
    }

    /// What a game among some results is worth on average, by `fitness.win`, `fitness.draw` and `fitness.loss`.
    pub fn mean_payoff(&self, &Pairs { wins, draws, losses, .. }: &Pairs) -> f64 {
        let tally = Tally { wins, draws, losses };
        self.run().map(|run| run.payoffs).unwrap_or_default().total(tally) / f64::from(tally.games())
    }

    /// When the run ends. Only these keys, `stop.*`, can change without changing the history.
    pub fn stop(&self) -> &Stop {
        &self.common.stop
    }
}

fn nest(values: &Values) -> Value {
    let mut tree = Value::Object(Map::new());
    for (key, value) in values {
        *key.split('.').fold(&mut tree, |branch, part| &mut branch[part]) = value.clone();
    }
    tree
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_run_does_not_follow_its_preset_in_a_key_that_was_added_later() {
        let mut stored = Setting::from_json(&Config::preset("strong").unwrap().to_json()).unwrap();
        stored.retain(|setting| setting.key != "game.rules");
        let later_preset = Config::preset("strong").unwrap().with(&[Setting::new("game.rules", "tournament")]).unwrap();
        assert_eq!(later_preset.as_stored(&stored).unwrap().values["game.rules"], "classic");
        stored.push(Setting::new("game.rules", "tournament"));
        assert_eq!(later_preset.as_stored(&stored).unwrap().values["game.rules"], "tournament");
    }
}
