//! The keys `network.*`. A preset has those of one family of networks, and that of self-play has only `hidden`.
//! Any preset can take another kind in place of its own.

use blondie_draughts::Variant;
use blondie_engine::{Activation, Architecture, ArchitectureError, Inputs, Tuples};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::ConfigError;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct NetworkKeys {
    /// The widths of the hidden layers. With none, the network is linear. An evolved network that searches has up to 4
    /// layers of up to 256 nodes. The NNUE of self-play has a multiple of 64 up to 1,024, and then 16.
    #[serde(rename = "network.hidden")]
    #[schemars(title = "a list of whole numbers, such as [40, 10]", inner(range(max = u32::MAX)))]
    #[schemars(extend("ignored_when" = WITHOUT_LAYERS))]
    hidden: Vec<u32>,
    #[serde(flatten)]
    evaluator: Option<EvaluatorKeys>,
    #[serde(flatten)]
    scorer: Option<ScorerKeys>,
    #[serde(flatten)]
    model: Option<ModelKeys>,
    #[serde(flatten)]
    kind: Option<KindKeys>,
    #[serde(flatten)]
    difference: Option<PieceDifferenceKey>,
}

/// The keys that put another kind of network in place of the preset's.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct KindKeys {
    /// Whether the network has layers, is linear, or is an n-tuple network. Without this key, the other keys decide.
    #[serde(rename = "network.kind")]
    #[schemars(extend("ignored_when" = [WITH_MODEL]))]
    kind: KindName,
    /// The tuples of an n-tuple network. `straight:N` is every straight line of N squares. `snakes:CxL` is C random
    /// walks of L squares, and `snakes:CxL:SEED` picks other walks. A list such as `[[1, 5], [14, 18, 23]]` names the
    /// squares. There are at most 256 tuples of up to 8 squares, and 2 million weights.
    /// Setting this key alone also picks an n-tuple network.
    #[serde(rename = "network.tuples")]
    #[schemars(extend("format" = "tuples", "ignored_when" = [WITH_MODEL, "network.kind != ntuple"]))]
    tuples: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum KindName {
    Layers,
    Linear,
    Ntuple,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct PieceDifferenceKey {
    /// Whether the piece difference feeds the network's output, as it does in the papers. Without this key, it does.
    #[serde(rename = "network.piece_difference")]
    #[schemars(extend("ignored_when" = [WITH_MODEL]))]
    is_wanted: bool,
}

/// The keys of a model of the user's own, which takes the place of the preset's layers.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct ModelKeys {
    /// The name of a model of your own, written in Python. The model takes the place of the layers.
    #[serde(rename = "network.model")]
    #[schemars(title = "a name, on one line", length(max = 64))]
    name: String,
    /// The number of weights of your own model.
    #[serde(rename = "network.size")]
    #[schemars(range(min = 1, max = Architecture::MAX_MODEL_SIZE))]
    size: u32,
}

const WITH_MODEL: &str = "network.size >= 1";
const WITH_TUPLES: &str = "network.kind = ntuple";
const WITHOUT_LAYERS: [&str; 3] = [WITH_MODEL, WITH_TUPLES, "network.kind = linear"];

/// The keys of a network that judges positions.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
struct EvaluatorKeys {
    /// With `signed`, each square is one input: ±1 for a man and ±K for a king. With `pieces`, each square has an input
    /// for each kind of piece.
    #[serde(rename = "network.inputs")]
    #[schemars(extend("enum" = ["signed", "pieces"]))]
    #[schemars(extend("ignored_when" = [WITH_MODEL, WITH_TUPLES]))]
    inputs: String,
    /// The spatial layer has a node for each N×N subsquare of these sizes, which ascend from 2 to 8.
    #[serde(rename = "network.subsquares")]
    #[schemars(title = "a list of whole numbers, such as [40, 10]", inner(range(max = u32::MAX)))]
    #[schemars(extend("ignored_when" = WITHOUT_LAYERS))]
    subsquares: Vec<u32>,
}

/// The keys of a network that scores moves.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
struct ScorerKeys {
    /// The boards that the genetic algorithm's network sees, from the player's latest turns.
    #[serde(rename = "network.history")]
    #[schemars(range(min = 1, max = 16))]
    history: u32,
    /// The activation function of the genetic algorithm's network.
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
        let has_difference = self.difference.as_ref().is_none_or(|key| key.is_wanted);
        let architecture = self.layers(variant)?;
        if !has_difference && !architecture.kind().takes_piece_difference() {
            let problem = "can be false only in a layered, linear or n-tuple network";
            return Err(ConfigError::value("network.piece_difference", problem));
        }
        Ok(architecture.with_piece_difference(has_difference))
    }

    fn layers(self, variant: Variant) -> Result<Architecture, ConfigError> {
        let unknown = |key| ConfigError::value(key, "is unknown");
        let inputs = self.evaluator.as_ref().map_or(Some(Inputs::Signed), |keys| Inputs::from_name(&keys.inputs));
        let inputs = inputs.ok_or_else(|| unknown("network.inputs"))?;
        let architecture = match (self.kind, self.evaluator, self.scorer) {
            (Some(KindKeys { kind: KindName::Ntuple, tuples }), ..) => {
                tuples.parse().and_then(|tuples: Tuples| Architecture::n_tuple(variant, &tuples))
            }
            (Some(KindKeys { kind: KindName::Linear, .. }), ..) => {
                Ok(Architecture::linear(variant).with_inputs(inputs))
            }
            (_, Some(EvaluatorKeys { subsquares, .. }), _) => {
                Architecture::evaluator(variant, &subsquares, &self.hidden).map(|layers| layers.with_inputs(inputs))
            }
            (_, _, Some(ScorerKeys { history, activation })) => {
                let activation = Activation::from_name(&activation).ok_or_else(|| unknown("network.activation"))?;
                Architecture::scorer(variant, history, &self.hidden, activation)
            }
            (_, None, None) if self.hidden.is_empty() => Ok(Architecture::linear(variant)),
            (_, None, None) => Architecture::incremental(variant, &self.hidden),
        };
        architecture.map_err(|error| {
            let key = match error {
                ArchitectureError::Subsquares(_) => "network.subsquares",
                ArchitectureError::Tuples | ArchitectureError::TupleSquares(..) => "network.tuples",
                _ => "network.hidden",
            };
            ConfigError::value(key, format!("is out of range: {error}"))
        })
    }
}
