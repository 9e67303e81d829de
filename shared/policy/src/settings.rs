//! The network's sizes, and how it is trained.
//!
//! A checkpoint of an inception network may lack some keys. Each of those then has the value that leaves its feature off.

use blondie_engine::{Architecture, ArchitectureError, Inputs, PolicyShape};
use blondie_input::keys_of;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Split;

/// The keys that only an inception network has.
const INCEPTION_KEYS: [&str; 7] = [
    "network.inputs",
    "network.inceptions",
    "network.kernels",
    "network.filters",
    "network.highways",
    "train.keep",
    "train.masked",
];

/// Every setting of `policy train` and `policy reinforce`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Settings {
    /// The seed of every random draw.
    pub(crate) seed: u64,
    pub(crate) network: Network,
    pub(crate) train: Train,
    #[serde(default)]
    pub(crate) teacher: Teaching,
    /// Which games the training leaves alone.
    #[serde(default)]
    pub data: Split,
    pub(crate) reinforce: Reinforce,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Network {
    /// The widths of an afterstate network's layers: a multiple of 32 up to 4,096, and then 1 to 4 multiples of 8 up to 256. An
    /// empty list gives an inception network.
    #[serde(default)]
    #[schemars(title = "a list of widths, such as [768, 32, 32]", length(max = 5), inner(range(max = 4096)))]
    hidden: Vec<u32>,
    /// An inception network's input: one channel with ±1 for a man and ±3 for a king, or a channel for each kind of piece.
    #[schemars(extend("enum" = ["signed", "pieces"]))]
    inputs: String,
    /// An inception network's inception layers.
    #[schemars(range(min = 1, max = 16))]
    inceptions: u32,
    /// Each inception layer has convolutions from 1×1 up to this size.
    #[schemars(range(min = 1, max = 4))]
    kernels: u32,
    /// The filters of each size of convolution.
    #[schemars(range(min = 1, max = 64))]
    filters: u32,
    /// An inception network's highway layers.
    #[schemars(range(max = 8))]
    highways: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Train {
    /// The steps of Adam.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub steps: u64,
    /// The boards in each step.
    #[schemars(range(min = 1, max = 4096))]
    pub batch: usize,
    /// The learning rate at the start. It falls in a line.
    #[schemars(range(min = 0, max = 1))]
    pub rate: f64,
    /// The learning rate at the end.
    #[schemars(range(min = 0, max = 1))]
    pub final_rate: f64,
    /// The first steps, over which the rate rises from 0.
    #[serde(default)]
    #[schemars(range(max = 1_000_000_000))]
    pub warm_up: u64,
    /// The penalty on squared weights.
    #[schemars(range(min = 0, max = 1))]
    pub l2: f64,
    /// The decoupled weight decay of AdamW.
    #[serde(default)]
    #[schemars(range(min = 0, max = 1))]
    pub decay: f64,
    /// How much of Adam's mean of the squared gradients each step keeps.
    #[serde(default = "usual_beta2")]
    #[schemars(range(min = 0.9, max = 0.9999))]
    pub beta2: f64,
    /// The share of an inception network's last inputs that dropout keeps.
    #[schemars(range(min = 0.01, max = 1))]
    pub keep: f64,
    /// The share of an inception network's loss that is a softmax over the legal hops alone. The rest is over all 128.
    #[schemars(range(min = 0, max = 1))]
    pub masked: f64,
}

fn usual_beta2() -> f64 {
    0.999
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Teaching {
    /// The share of each batch that the teacher, `master`, supplies. With 0 the network learns from the games alone.
    #[schemars(range(min = 0, max = 0.99))]
    pub share: f64,
    /// The nodes that the teacher searches after each move. It always looks one ply ahead, and through all captures.
    #[schemars(range(min = 1, max = 10_000))]
    pub nodes: u64,
    /// The temperature, in men, of the softmax that turns the teacher's scores into chances.
    #[schemars(range(min = 0.001, max = 10))]
    pub temperature: f64,
    /// About how often the network sees each of the teacher's positions.
    #[schemars(range(min = 1, max = 1000))]
    pub reuse: f64,
}

impl Default for Teaching {
    fn default() -> Self {
        Self { share: 0.0, nodes: 1, temperature: 0.08, reuse: 5.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Reinforce {
    /// The rounds of games.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub rounds: u64,
    /// The games of each round.
    #[schemars(range(min = 4, max = 100_000))]
    pub games: usize,
    /// The hops in each step of Adam.
    #[schemars(range(min = 1, max = 4096))]
    pub batch: usize,
    /// The learning rate at the start. It falls in a line to 0.
    #[schemars(range(min = 0, max = 1))]
    pub rate: f64,
    /// After this many rounds the network joins its opponents, which are the first network and the latest 15.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub opponents_every: u64,
    /// Sharpens the chances by which the network draws its hops. Near 1, most of the gradient goes into sharpening them.
    #[schemars(range(min = 0.01, max = 1))]
    pub temperature: f64,
    /// What a man is worth beside a win. With 0 the network learns from results alone.
    #[schemars(range(min = 0, max = 1))]
    pub material: f64,
    /// How much less a man is worth with each ply that it lies ahead.
    #[schemars(range(min = 0, max = 1))]
    pub discount: f64,
}

/// Why some settings cannot be had.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum SettingsError {
    #[error("unknown preset {0:?}; the policy's presets are default, inception and author")]
    Preset(String),
    #[error("unknown key `{0}`; the keys are {keys}", keys = Settings::default().entries().into_iter().map(|(key, _)| key).collect::<Vec<_>>().join(", "))]
    Key(String),
    #[error("`{0}` must be {1}")]
    Value(String, String),
    #[error("`network.*` is out of range")]
    Network(#[from] ArchitectureError),
    #[error("`{0}` is for an inception network, and `network.hidden` makes this an afterstate network")]
    Kind(String),
    #[error("no training game has a position with a choice of moves")]
    NoChoice,
}

impl Default for Settings {
    fn default() -> Self {
        let inception = Self::inception();
        Self {
            network: Network { hidden: vec![768, 32, 32], ..inception.network },
            train: Train {
                steps: 140_000,
                batch: 512,
                rate: 8e-3,
                warm_up: 100,
                l2: 0.0,
                decay: 0.02,
                beta2: 0.99,
                keep: 1.0,
                masked: 1.0,
                ..inception.train
            },
            teacher: Teaching { share: 0.65, ..inception.teacher },
            ..inception
        }
    }
}

impl Settings {
    fn inception() -> Self {
        let inputs = "pieces".into();
        Self {
            seed: 1,
            network: Network { hidden: Vec::new(), inputs, inceptions: 2, kernels: 4, filters: 4, highways: 1 },
            train: Train {
                steps: 100_000,
                batch: 128,
                rate: 3e-3,
                final_rate: 0.0,
                warm_up: 0,
                l2: 1e-7,
                decay: 0.0,
                beta2: usual_beta2(),
                keep: 0.9,
                masked: 0.9,
            },
            teacher: Teaching::default(),
            data: Split::default(),
            reinforce: Reinforce {
                rounds: 400,
                games: 64,
                batch: 512,
                rate: 2e-4,
                opponents_every: 50,
                temperature: 0.15,
                material: 1.0,
                discount: 0.985,
            },
        }
    }

    /// The settings of a preset, with some keys changed. `author` has the sizes and the training of Chris Larson's network,
    /// and `inception` is a small network of that kind. `default` is an afterstate network, unless the changes or an `earlier`
    /// training that is to go on call for an inception network.
    pub fn new(preset: &str, changes: &[(&str, String)], earlier: Option<&Self>) -> Result<Self, SettingsError> {
        let inception = Self::inception();
        let inception_key = changes.iter().map(|(key, _)| *key).find(|key| INCEPTION_KEYS.contains(key));
        let is_inception = inception_key.is_some() || earlier.is_some_and(|earlier| earlier.network.hidden.is_empty());
        let mut settings = match &*preset.trim().to_ascii_lowercase() {
            "default" if !is_inception => Self::default(),
            "default" | "inception" => inception,
            "author" => Self {
                network: Network {
                    inputs: "signed".into(),
                    inceptions: 4,
                    filters: 24,
                    highways: 3,
                    ..inception.network
                },
                train: Train { steps: 150_000, rate: 1e-3, keep: 0.67, masked: 0.0, ..inception.train },
                ..inception
            },
            _ => return Err(SettingsError::Preset(preset.into())),
        };
        changes.iter().try_for_each(|(key, text)| settings.set(key, text))?;
        if !settings.network.hidden.is_empty() {
            inception_key.map_or(Ok(()), |key| Err(SettingsError::Kind(key.into())))?;
            (settings.train.keep, settings.train.masked) = (1.0, 1.0);
        }
        settings.architecture().map(|_| settings)
    }

    fn tree(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// Every dotted key, with its value.
    pub fn entries(&self) -> Vec<(String, serde_json::Value)> {
        let mut entries = Vec::new();
        for (section, value) in self.tree().as_object().into_iter().flatten() {
            match value.as_object() {
                Some(keys) => {
                    entries.extend(keys.iter().map(|(key, value)| (format!("{section}.{key}"), value.clone())))
                }
                None => entries.push((section.clone(), value.clone())),
            }
        }
        entries
    }

    /// Changes one value, given as one would type it.
    fn set(&mut self, key: &str, text: &str) -> Result<(), SettingsError> {
        let known = keys_of::<Self>().into_iter().find(|(known, _)| known == key);
        let (_, definition) = known.ok_or_else(|| SettingsError::Key(key.into()))?;
        let wrong = |expected| SettingsError::Value(key.into(), expected);
        let mut tree = self.tree();
        *key.split('.').fold(&mut tree, |section, name| &mut section[name]) =
            definition.check(&text.into()).map_err(wrong)?;
        *self = serde_json::from_value(tree).map_err(|error| wrong(error.to_string()))?;
        Ok(())
    }

    /// The network that the sizes describe.
    pub fn architecture(&self) -> Result<Architecture, SettingsError> {
        let Network { ref hidden, ref inputs, inceptions, kernels, filters, highways } = self.network;
        if !hidden.is_empty() {
            return Ok(Architecture::afterstate(hidden)?);
        }
        let layers = Architecture::policy(PolicyShape { inceptions, kernels, filters, highways })?;
        Ok(layers.with_inputs(Inputs::from_name(inputs).unwrap_or(Inputs::Signed)))
    }
}
