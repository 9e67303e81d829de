//! The network's sizes, and how it is trained.

use blondie_engine::{Architecture, ArchitectureError, Inputs, PolicyShape};
use blondie_input::keys_of;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Every setting of `policy train` and `policy reinforce`. `docs/policy.md` explains them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Settings {
    pub(crate) seed: u64,
    pub(crate) network: Network,
    pub(crate) train: Train,
    pub(crate) reinforce: Reinforce,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Network {
    #[schemars(extend("enum" = ["signed", "pieces"]))]
    inputs: String,
    #[schemars(range(max = 1000))]
    inceptions: u32,
    #[schemars(range(max = 1000))]
    kernels: u32,
    #[schemars(range(max = 1000))]
    filters: u32,
    #[schemars(range(max = 1000))]
    highways: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Train {
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub steps: u64,
    #[schemars(range(min = 1, max = 4096))]
    pub batch: usize,
    #[schemars(range(min = 0, max = 1))]
    pub rate: f64,
    #[schemars(range(min = 0, max = 1))]
    pub final_rate: f64,
    #[schemars(range(min = 0, max = 1))]
    pub l2: f64,
    #[schemars(range(min = 0.01, max = 1))]
    pub keep: f64,
    #[schemars(range(min = 0, max = 1))]
    pub masked: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Reinforce {
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub rounds: u64,
    #[schemars(range(min = 4, max = 100_000))]
    pub games: usize,
    #[schemars(range(min = 1, max = 4096))]
    pub batch: usize,
    #[schemars(range(min = 0, max = 1))]
    pub rate: f64,
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub opponents_every: u64,
    #[schemars(range(min = 0.01, max = 1))]
    pub temperature: f64,
    #[schemars(range(min = 0, max = 1))]
    pub material: f64,
    #[schemars(range(min = 0, max = 1))]
    pub discount: f64,
}

/// Why some settings cannot be had.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum SettingsError {
    #[error("unknown preset {0:?}; the policy's presets are default and author")]
    Preset(String),
    #[error("unknown key `{0}`; the keys are {keys}", keys = Settings::default().entries().into_iter().map(|(key, _)| key).collect::<Vec<_>>().join(", "))]
    Key(String),
    #[error("`{0}` must be {1}")]
    Value(String, String),
    #[error("`network.*` is out of range: {0}")]
    Network(#[from] ArchitectureError),
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 1,
            network: Network { inputs: "pieces".into(), inceptions: 2, kernels: 4, filters: 4, highways: 1 },
            train: Train { steps: 100_000, batch: 128, rate: 3e-3, final_rate: 0.0, l2: 1e-7, keep: 0.9, masked: 0.9 },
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
}

impl Settings {
    /// `default`, or `author` for the sizes and the training of Chris Larson's network.
    pub fn preset(name: &str) -> Result<Self, SettingsError> {
        let default = Self::default();
        match &*name.trim().to_ascii_lowercase() {
            "default" => Ok(default),
            "author" => Ok(Self {
                network: Network { inputs: "signed".into(), inceptions: 4, kernels: 4, filters: 24, highways: 3 },
                train: Train { steps: 150_000, rate: 1e-3, keep: 0.67, masked: 0.0, ..default.train },
                ..default
            }),
            _ => Err(SettingsError::Preset(name.into())),
        }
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

    /// Changes one value, given as one would type it. [`Self::architecture`] checks the sizes.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), SettingsError> {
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
        let Network { ref inputs, inceptions, kernels, filters, highways } = self.network;
        let layers = Architecture::policy(PolicyShape { inceptions, kernels, filters, highways })?;
        Ok(layers.with_inputs(Inputs::from_name(inputs).unwrap_or(Inputs::Signed)))
    }
}
