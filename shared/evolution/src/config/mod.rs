//! A run's configuration: a preset, with settings laid over it.

mod keys;
mod models;
mod setting;

use blondie_draughts::VariantName;
use blondie_engine::{Architecture, Player, SearchSettings};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::arena::{self, Arena};
use crate::{Stop, Subject, blondie, contest, gauntlet, genetic, strategy};
pub use setting::Setting;
pub(crate) use setting::flatten_json;

/// Each preset's name, and the files that define it, later ones overriding earlier.
const PRESETS: [(&str, &[&str]); 7] = [
    ("blondie-1999", &[BLONDIE_1999]),
    ("blondie-2001", &[BLONDIE_1999, BLONDIE_2001]),
    ("strong", &[STRONG]),
    ("linear", &[LINEAR]),
    ("linear-svm", &[LINEAR, include_str!("../../presets/linear-svm.toml")]),
    ("genetic-10x10", &[include_str!("../../presets/genetic-10x10.toml")]),
    ("strong-10x10", &[STRONG, include_str!("../../presets/strong-10x10.toml")]),
];
const STRONG: &str = include_str!("../../presets/strong.toml");
const LINEAR: &str = include_str!("../../presets/linear.toml");
const BLONDIE_1999: &str = include_str!("../../presets/blondie-1999.toml");
const BLONDIE_2001: &str = include_str!("../../presets/blondie-2001.toml");

/// A match is configured like a run, but is no preset that one could evolve.
const MATCH: (&str, &str) = ("match", include_str!("../../presets/match.toml"));

/// Why some settings are not a configuration.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// There is no such preset.
    #[error("unknown preset {0:?}; the presets are {list}", list = Config::preset_names().collect::<Vec<_>>().join(", "))]
    Preset(String),
    /// The text is not TOML, or not `key=value`.
    #[error("{0}")]
    Syntax(String),
    /// The preset has no such key.
    #[error("unknown key `{key}`{}", .nearest.as_ref().map_or(String::new(), |near| format!("; did you mean `{near}`?")))]
    UnknownKey {
        /// The key as given.
        key: String,
        /// A known key that is spelt much the same.
        nearest: Option<String>,
    },
    /// A value has the wrong type, is out of range, or conflicts with another.
    #[error("`{key}` {problem}")]
    Value {
        /// The key.
        key: String,
        /// What is wrong with its value.
        problem: String,
    },
    /// The players are too few, too many, or of different boards.
    #[error("cannot hold this match: {0}")]
    Entrants(String),
}

impl ConfigError {
    pub(crate) fn value(key: &str, problem: impl ToString) -> Self {
        Self::Value { key: key.into(), problem: problem.to_string() }
    }
}

/// The settings of the method that a preset uses.
#[derive(Clone, Debug)]
pub(crate) enum MethodSettings {
    Blondie(blondie::Settings),
    Strategy(strategy::Settings),
    Gauntlet(gauntlet::Settings),
    Genetic(genetic::Settings),
    Contest(contest::Settings),
}

/// A complete and valid configuration.
#[derive(Clone, Debug)]
pub struct Config {
    /// By dotted key, in the preset's order.
    values: Map<String, Value>,
    common: Common,
    variant: VariantName,
    pub(crate) method: MethodSettings,
}

/// The keys that every preset has.
#[derive(Clone, Debug, Deserialize)]
struct Common {
    preset: String,
    variant: String,
    seed: u64,
    stop: Stop,
}

impl Config {
    /// The preset of a run that names none.
    pub const DEFAULT_PRESET: &str = "blondie-2001";

    /// The names of the presets.
    pub fn preset_names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|(name, _)| *name)
    }

    /// A preset, unchanged.
    pub fn preset(name: &str) -> Result<Self, ConfigError> {
        let wanted = name.trim().to_ascii_lowercase().replace('_', "-");
        let (_, files) =
            PRESETS.iter().find(|(name, _)| *name == wanted).ok_or_else(|| ConfigError::Preset(name.into()))?;
        Self::from_files(files)
    }

    /// The configuration of a match or a tournament: the keys `match.*`, with these settings applied.
    pub fn for_match(settings: &[Setting]) -> Result<Self, ConfigError> {
        // 10x10 has no ballots, and rules of its own that end a game.
        let is_large = |setting: &Setting| {
            setting.key == "variant" && setting.text().parse().ok() == Some(VariantName::International)
        };
        let defaults = [Setting::new("match.openings", "random"), Setting::new("game.move_limit", 1000)];
        Self::from_files(&[MATCH.1])?
            .with(&[if settings.iter().any(is_large) { &defaults } else { &defaults[..0] }, settings].concat())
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

    /// Reads [`Self::to_json`]. A key that was added since it was written takes the preset's value.
    pub fn from_json(json: &str) -> Result<Self, ConfigError> {
        let settings = Setting::from_json(json)?;
        match settings.iter().position(|setting| *setting == Setting::new("preset", MATCH.0)) {
            Some(place) => Self::for_match(&[&settings[..place], &settings[place + 1..]].concat()),
            None => Self::from_settings(&settings),
        }
    }

    /// This configuration with some settings changed. Of two settings of one key, the later counts.
    pub fn with(&self, settings: &[Setting]) -> Result<Self, ConfigError> {
        let mut values = self.values.clone();
        for Setting { key, value } in settings {
            let Some(slot) = values.get_mut(key) else {
                return Err(self.lacks(key));
            };
            *slot = keys::check(key, value)?;
        }
        Self::from_values(values)
    }

    fn from_values(values: Map<String, Value>) -> Result<Self, ConfigError> {
        let tree = nest(&values);
        let common: Common = read(&tree)?;
        let variant = common.variant.parse().map_err(|error| ConfigError::value("variant", error))?;
        let layered = || read::<arena::Keys>(&tree)?.check(variant, Architecture::new);
        let method = match &*common.preset {
            "match" => MethodSettings::Contest(read::<contest::Keys>(&tree)?.check(variant)?),
            "genetic-10x10" => MethodSettings::Genetic(read::<genetic::Keys>(&tree)?.check(layered()?)?),
            "strong" | "strong-10x10" => MethodSettings::Strategy(read::<strategy::Keys>(&tree)?.check(layered()?)?),
            "linear" | "linear-svm" => {
                let arena = read::<arena::Keys>(&tree)?.check(variant, Architecture::evaluator)?;
                MethodSettings::Gauntlet(read::<gauntlet::Keys>(&tree)?.check(arena)?)
            }
            _ => MethodSettings::Blondie(read::<blondie::Keys>(&tree)?.check(layered()?)?),
        };
        let config = Self { values, common, variant, method };
        if config.stop().plateau > 0 && config.main_curve().is_none() {
            return Err(ConfigError::value(
                "stop.plateau",
                "needs a curve, and `curve.games` and `rating.every` are 0",
            ));
        }
        Ok(config)
    }

    fn lacks(&self, key: &str) -> ConfigError {
        let has_it = |name: &&str| Self::preset(name).is_ok_and(|preset| preset.values.contains_key(key));
        match Self::preset_names().find(has_it) {
            Some(other) => {
                ConfigError::value(key, format!("is a key of the preset {other}, not of {}", self.preset_name()))
            }
            None => ConfigError::UnknownKey { key: key.into(), nearest: self.nearest_key(key) },
        }
    }

    /// The known key that is nearest in spelling, with or without its section.
    fn nearest_key(&self, key: &str) -> Option<String> {
        let last = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
        let likeness = |known: &str| {
            let whole = strsim::normalized_damerau_levenshtein(key, known);
            whole.max(0.8 * strsim::normalized_damerau_levenshtein(&last(key), &last(known)) + 0.1 * whole)
        };
        let nearest = self.values.keys().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
        (likeness(nearest) > 0.55).then(|| nearest.clone())
    }

    /// Every value, as a JSON object with an object for each section.
    pub fn to_json(&self) -> String {
        nest(&self.values).to_string()
    }

    /// Every key with its value, written as in TOML.
    pub fn entries(&self) -> impl Iterator<Item = (&str, String)> {
        self.values.iter().map(|(key, value)| (key.as_str(), value.to_string()))
    }

    /// The keys whose values differ in `other`, each with this value and the other.
    pub fn differences(&self, other: &Self) -> Vec<(&str, String, String)> {
        let theirs = |key: &str| other.values.get(key).map_or_else(|| "unset".into(), Value::to_string);
        self.entries().map(|(key, ours)| (key, ours, theirs(key))).filter(|(_, ours, theirs)| ours != theirs).collect()
    }

    /// The name of the preset that this started from.
    pub fn preset_name(&self) -> &str {
        &self.common.preset
    }

    /// The board.
    pub fn variant(&self) -> VariantName {
        self.variant
    }

    /// The seed of every random draw.
    pub fn seed(&self) -> u64 {
        self.common.seed
    }

    pub(crate) fn arena(&self) -> Option<&Arena> {
        match &self.method {
            MethodSettings::Blondie(settings) => Some(&settings.arena),
            MethodSettings::Strategy(settings) => Some(&settings.arena),
            MethodSettings::Gauntlet(settings) => Some(&settings.arena),
            MethodSettings::Genetic(settings) => Some(&settings.arena),
            MethodSettings::Contest(_) => None,
        }
    }

    /// Whether this is a match or a tournament, and no evolution.
    pub fn is_match(&self) -> bool {
        matches!(self.method, MethodSettings::Contest(_))
    }

    /// How the run's networks search. A match has none of its own.
    pub fn search(&self) -> Option<SearchSettings> {
        self.arena().map(|arena| arena.search)
    }

    /// The curve that `stop.plateau` watches: that of the parents if there is one, or else that of the champion.
    pub fn main_curve(&self) -> Option<Subject> {
        let Arena { curve, rating, .. } = self.arena()?;
        curve.as_ref().map(|_| Subject::Parents).or(rating.as_ref().map(|_| Subject::Champion))
    }

    /// What a score on that curve depends on, beside the players.
    pub(crate) fn main_gauge(&self) -> Option<(VariantName, Subject, Player)> {
        let Arena { curve, rating, .. } = self.arena()?;
        Some((self.variant, self.main_curve()?, curve.as_ref().or(rating.as_ref())?.opponent.player()))
    }

    /// When the run ends. Only these keys, `stop.*`, can change without changing the history.
    pub fn stop(&self) -> &Stop {
        &self.common.stop
    }
}

fn read<'a, T: Deserialize<'a>>(tree: &'a Value) -> Result<T, ConfigError> {
    T::deserialize(tree).map_err(|error| ConfigError::Syntax(error.to_string()))
}

fn nest(values: &Map<String, Value>) -> Value {
    let mut tree = Value::Object(Map::new());
    for (key, value) in values {
        *key.split('.').fold(&mut tree, |branch, part| &mut branch[part]) = value.clone();
    }
    tree
}
