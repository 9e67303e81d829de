//! The one list of kinds of run, methods, optimisers and fitness schemes. A new one is a line here.

use std::sync::Arc;

use blondie_draughts::Variant;
use blondie_input::{Key, keys_of};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::ConfigError;
use crate::fitness::{FitnessKeys, fixed, given, hall, random, swiss, twins};
use crate::matches::MatchSettings;
use crate::method::MethodSettings;
use crate::optimiser::{OptimiserKeys, cma, genetic, outside, plus, strategy};
use crate::pair::PairSettings;
use crate::settings::{EarlySearchKeys, KindKeys, ModelKeys, PieceDifferenceKey, RatingDepthKey, RunKeys};
use crate::{learner, matches, presets, surrogate};

/// A kind of run, with its checked settings.
#[derive(Clone, Debug)]
pub enum RunKind {
    /// A method breeds or trains players.
    Evolution(EvolutionSettings),
    /// Given players meet each other.
    Match(MatchSettings),
}

/// The checked settings of a method.
#[derive(Clone, Debug)]
pub struct EvolutionSettings(pub(crate) Arc<dyn MethodSettings>);

/// By the values of `optimiser.kind`. The optimisers of one line keep the same state, so a fork may change among them.
static OPTIMISERS: &[Entry<dyn OptimiserKeys>] = &[
    optimiser::<plus::Keys>(&["plus", "comma"], &[presets::BLONDIE_1999]),
    optimiser::<strategy::Keys>(&["strategy"], strategy::DEFAULTS),
    optimiser::<cma::Keys>(&["cma"], cma::DEFAULTS),
    optimiser::<genetic::Keys>(&["genetic"], &[presets::GENETIC]),
    optimiser::<outside::Keys>(&["outside"], &["population.size = 30"]),
];

/// By the values of `fitness.opponents`. A fork may change among the schemes of one line.
static FITNESS_SCHEMES: &[Entry<dyn FitnessKeys>] = &[
    fitness::<random::Keys>(&["random"], &[presets::BLONDIE_1999]),
    fitness::<twins::Keys>(&["twin", "round-robin", "past-champions"], &[presets::STRONG]),
    fitness::<swiss::Keys>(&["swiss"], &[presets::GENETIC]),
    fitness::<hall::Keys>(&["hall-of-fame"], hall::DEFAULTS),
    fitness::<fixed::Keys>(&["fixed"], &[presets::LINEAR]),
    fitness::<given::Keys>(&["given"], &["openings.plies = 4"]),
];

/// What a preset can have as well. Setting one of its keys brings them all.
pub(crate) static EXTRAS: &[Extra] = &[
    Extra { keys: keys_of::<surrogate::Keys>, defaults: presets::LINEAR_SVM, needs: OPTIMISER, has_state: true },
    Extra { keys: keys_of::<EarlySearchKeys>, defaults: presets::STRONG, needs: "search.depth", has_state: false },
    Extra {
        keys: keys_of::<ModelKeys>,
        defaults: "network.model = ''\nnetwork.size = 1",
        needs: "search.depth",
        has_state: true,
    },
    Extra {
        keys: keys_of::<KindKeys>,
        defaults: "network.kind = 'ntuple'\nnetwork.tuples = 'straight:2'",
        needs: "network.hidden",
        has_state: true,
    },
    Extra {
        keys: keys_of::<PieceDifferenceKey>,
        defaults: "network.piece_difference = true",
        needs: "search.nodes",
        has_state: true,
    },
    Extra { keys: keys_of::<RatingDepthKey>, defaults: "rating.depth = 0", needs: "search.nodes", has_state: false },
];

/// By preset. A preset that is not named here is a [`PAIR`].
static METHODS: &[MethodEntry] = &[
    MethodEntry {
        presets: &["match"],
        keys: keys_of::<matches::Keys>,
        read: |values, variant, seed| Ok(RunKind::Match(read::<matches::Keys>(values)?.check(variant, seed)?)),
    },
    MethodEntry {
        presets: &["self-play", "self-play-10x10"],
        keys: keys_of::<learner::Keys>,
        read: |values, variant, seed| Ok(evolution(read::<learner::Keys>(values)?.check(variant, seed)?)),
    },
];

static PAIR: MethodEntry = MethodEntry {
    presets: &[],
    keys: keys_of::<RunKeys>,
    read: |values, variant, seed| {
        let run = read::<RunKeys>(values)?.check(variant, seed)?;
        let optimiser = read_chosen(OPTIMISERS, OPTIMISER, values)?;
        let fitness = read_chosen(FITNESS_SCHEMES, FITNESS, values)?;
        let surrogate = values.contains_key("surrogate.tail").then(|| read(values)).transpose()?;
        Ok(evolution(PairSettings::new(run, optimiser, fitness, surrogate)?))
    },
};

pub(crate) const OPTIMISER: &str = "optimiser.kind";
const FITNESS: &str = "fitness.opponents";
/// The keys that each choose a [`Part`].
pub(crate) const CHOICES: [&str; 2] = [OPTIMISER, FITNESS];

/// A configuration's values, by dotted key.
pub(crate) type Values = Map<String, Value>;
pub(crate) type Keys = fn() -> Vec<(String, Key)>;
type ReadMethod = fn(&Values, Variant, u64) -> Result<RunKind, ConfigError>;

pub(crate) struct MethodEntry {
    presets: &'static [&'static str],
    /// The keys that the method has whatever its parts are.
    pub keys: Keys,
    /// Checks the method's settings, given the variant and the seed.
    pub read: ReadMethod,
}

/// An optimiser or a fitness scheme, as a configuration sees it.
pub(crate) struct Part {
    pub names: &'static [&'static str],
    pub keys: Keys,
    /// TOML with the values that the keys take in a preset that has another part. Of two values, the first counts.
    pub defaults: &'static [&'static str],
}

/// Some keys that a configuration has all or none of.
pub(crate) struct Extra {
    pub keys: Keys,
    /// TOML with their values.
    pub defaults: &'static str,
    /// Only a configuration with this key can have them.
    pub needs: &'static str,
    /// Whether the extra adds to a checkpoint, so that a fork cannot gain it.
    pub has_state: bool,
}

struct Entry<T: ?Sized> {
    part: Part,
    read: fn(&Values) -> Result<Box<T>, ConfigError>,
}

const fn optimiser<K: OptimiserKeys + DeserializeOwned + JsonSchema + 'static>(
    names: &'static [&'static str],
    defaults: &'static [&'static str],
) -> Entry<dyn OptimiserKeys> {
    Entry { part: Part { names, keys: keys_of::<K>, defaults }, read: |values| Ok(Box::new(read::<K>(values)?)) }
}

const fn fitness<K: FitnessKeys + DeserializeOwned + JsonSchema + 'static>(
    names: &'static [&'static str],
    defaults: &'static [&'static str],
) -> Entry<dyn FitnessKeys> {
    Entry { part: Part { names, keys: keys_of::<K>, defaults }, read: |values| Ok(Box::new(read::<K>(values)?)) }
}

fn evolution(settings: impl MethodSettings + 'static) -> RunKind {
    RunKind::Evolution(EvolutionSettings(Arc::new(settings)))
}

fn read<T: DeserializeOwned>(values: &Values) -> Result<T, ConfigError> {
    T::deserialize(values).map_err(|error| ConfigError::Syntax(error.to_string()))
}

fn read_chosen<T: ?Sized>(entries: &[Entry<T>], choice: &str, values: &Values) -> Result<Box<T>, ConfigError> {
    let entry = entries.iter().find(|entry| entry.part.is_chosen(choice, values));
    (entry.ok_or_else(|| ConfigError::value(choice, "is missing"))?.read)(values)
}

impl Part {
    fn is_chosen(&self, choice: &str, values: &Values) -> bool {
        values.get(choice).and_then(Value::as_str).is_some_and(|name| self.names.contains(&name))
    }
}

pub(crate) fn method(preset: &str) -> &'static MethodEntry {
    METHODS.iter().find(|method| method.presets.contains(&preset)).unwrap_or(&PAIR)
}

/// The parts that one of the [`CHOICES`] chooses from.
pub(crate) fn parts(choice: &str) -> Vec<&'static Part> {
    match choice {
        OPTIMISER => OPTIMISERS.iter().map(|entry| &entry.part).collect(),
        _ => FITNESS_SCHEMES.iter().map(|entry| &entry.part).collect(),
    }
}

/// The part that some values have chosen, if their method has that choice.
pub(crate) fn chosen(choice: &str, values: &Values) -> Option<&'static Part> {
    parts(choice).into_iter().find(|part| part.is_chosen(choice, values))
}

/// Every key of every method and part.
pub(crate) fn keys() -> impl Iterator<Item = (String, Key)> {
    let of_methods = METHODS.iter().chain([&PAIR]).flat_map(|method| (method.keys)());
    let of_choice = |choice: &str| {
        let meaning = match choice {
            OPTIMISER => "The optimiser, which makes each generation's candidates.",
            _ => "The fitness scheme, which says whom each candidate plays.",
        };
        let names = Key::one_of(parts(choice).into_iter().flat_map(|part| part.names).copied()).meaning(meaning);
        parts(choice).into_iter().flat_map(|part| (part.keys)()).chain([(choice.to_owned(), names)])
    };
    of_methods.chain(EXTRAS.iter().flat_map(|extra| (extra.keys)())).chain(CHOICES.into_iter().flat_map(of_choice))
}
