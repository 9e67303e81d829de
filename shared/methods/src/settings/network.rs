//! The keys `network.*`. A preset has those of one family of networks, and that of self-play has only `hidden`.

use blondie_draughts::VariantName;
use blondie_engine::{Activation, Architecture, ArchitectureError, Inputs};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::ConfigError;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct NetworkKeys {
    #[serde(rename = "network.hidden")]
    #[schemars(title = "a list of whole numbers, such as [40, 10]", inner(range(max = u32::MAX)))]
    hidden: Vec<u32>,
    #[serde(flatten)]
    evaluator: Option<EvaluatorKeys>,
    #[serde(flatten)]
    scorer: Option<ScorerKeys>,
}

/// Those of a network that judges positions.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
struct EvaluatorKeys {
    #[serde(rename = "network.inputs")]
    #[schemars(extend("enum" = ["signed", "pieces"]))]
    inputs: String,
    #[serde(rename = "network.subsquares")]
    #[schemars(title = "a list of whole numbers, such as [40, 10]", inner(range(max = u32::MAX)))]
    subsquares: Vec<u32>,
}

/// Those of a network that scores moves.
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
    pub fn check(self, variant: VariantName) -> Result<Architecture, ConfigError> {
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
