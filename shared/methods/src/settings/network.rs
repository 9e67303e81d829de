//! The keys `network.*`. A preset has those of one family of networks, and that of self-play has only `hidden`.

use blondie_draughts::Variant;
use blondie_engine::{Activation, Architecture, ArchitectureError, Inputs};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::ConfigError;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct NetworkKeys {
    #[serde(rename = "network.hidden")]
    #[schemars(title = "a list of whole numbers, such as [40, 10]", inner(range(max = u32::MAX)))]
    #[schemars(extend("ignored_when" = WITH_MODEL))]
    hidden: Vec<u32>,
    #[serde(flatten)]
    evaluator: Option<EvaluatorKeys>,
    #[serde(flatten)]
    scorer: Option<ScorerKeys>,
    #[serde(flatten)]
    model: Option<ModelKeys>,
}

/// The keys of a model of the user's own, which takes the place of the preset's layers.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct ModelKeys {
    #[serde(rename = "network.model")]
    #[schemars(title = "a name, on one line", length(max = 64))]
    name: String,
    #[serde(rename = "network.size")]
    #[schemars(range(min = 1, max = Architecture::MAX_MODEL_SIZE))]
    size: u32,
}

const WITH_MODEL: [&str; 1] = ["network.size >= 1"];

/// The keys of a network that judges positions.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
struct EvaluatorKeys {
    #[serde(rename = "network.inputs")]
    #[schemars(extend("enum" = ["signed", "pieces"]))]
    #[schemars(extend("ignored_when" = WITH_MODEL))]
    inputs: String,
    #[serde(rename = "network.subsquares")]
    #[schemars(title = "a list of whole numbers, such as [40, 10]", inner(range(max = u32::MAX)))]
    #[schemars(extend("ignored_when" = WITH_MODEL))]
    subsquares: Vec<u32>,
}

/// The keys of a network that scores moves.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
struct ScorerKeys {
    #[serde(rename = "network.history")]
    #[schemars(range(min = 1, max = 16))]
    history: u32,
    #[serde(rename = "network.activation")]
    #[schemars(extend("enum" = ["relu", "sigmoid"]))]
    activation: String,
}

impl NetworkKeys {
    pub fn check(self, variant: Variant) -> Result<Architecture, ConfigError> {
        if let Some(ModelKeys { name, size }) = self.model {
            let model = Architecture::of_model(variant, &name, size);
            return model.map_err(|error| ConfigError::value("network.model", format!("is out of range: {error}")));
        }
        let unknown = |key| ConfigError::value(key, "is unknown");
        let architecture = match (self.evaluator, self.scorer) {
            (Some(EvaluatorKeys { inputs, subsquares }), _) => {
                let inputs = Inputs::from_name(&inputs).ok_or_else(|| unknown("network.inputs"))?;
                Architecture::evaluator(variant, &subsquares, &self.hidden).map(|layers| layers.with_inputs(inputs))
            }
            (_, Some(ScorerKeys { history, activation })) => {
                let activation = Activation::from_name(&activation).ok_or_else(|| unknown("network.activation"))?;
                Architecture::scorer(variant, history, &self.hidden, activation)
            }
            (None, None) => Architecture::incremental(variant, &self.hidden),
        };
        architecture.map_err(|error| {
            let key =
                if matches!(error, ArchitectureError::Subsquares(_)) { "network.subsquares" } else { "network.hidden" };
            ConfigError::value(key, format!("is out of range: {error}"))
        })
    }
}
