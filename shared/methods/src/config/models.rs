//! A run that starts from given networks.

use blondie_engine::{Genome, Inputs, Kind};

use super::{Config, Setting};
use crate::error::ConfigError;

impl Config {
    /// What stands between two players in `start.from`.
    pub const PLAYER_SEPARATOR: &str = " | ";

    /// Whether the run's networks are vectors for a model of the user's own.
    pub fn has_model(&self) -> bool {
        self.architecture().is_some_and(|architecture| architecture.model().is_some())
    }

    /// What `start.from` names. Such a run begins with [`crate::Evolution::starting_from`].
    pub fn starts_from(&self) -> Option<&str> {
        self.run()?.start.as_deref()
    }

    /// The keys `network.*` that describe a genome, if this preset can have such a network.
    fn layers_of(&self, genome: &Genome) -> Option<Vec<Setting>> {
        let architecture = genome.architecture();
        let has = |key| self.values.contains_key(key);
        let list = |key, sizes: &[u32]| Setting::new(key, format!("{sizes:?}"));
        let hidden = list("network.hidden", architecture.hidden());
        let mut settings = match architecture.kind() {
            Kind::Layered | Kind::Linear if has("network.inputs") => {
                let inputs = Setting::new("network.inputs", architecture.inputs().name());
                vec![inputs, list("network.subsquares", architecture.subsquares()), hidden]
            }
            Kind::Linear if has("learn.rate") && architecture.inputs() == Inputs::Signed => vec![hidden],
            Kind::Incremental if has("learn.rate") => vec![hidden],
            Kind::NTuple => vec![Setting::new("network.tuples", architecture.listed_tuples().to_string())],
            Kind::Scorer { history, activation } if has("network.history") => {
                let activation = Setting::new("network.activation", activation.name());
                vec![Setting::new("network.history", history), activation, hidden]
            }
            Kind::Model { size } if has("network.inputs") => {
                let name = Setting::new("network.model", serde_json::Value::from(architecture.model()));
                vec![name, Setting::new("network.size", size)]
            }
            _ => return None,
        };
        settings.insert(0, Setting::variant(architecture.variant()));
        settings.extend(architecture.lacks_piece_difference().then(|| Setting::new("network.piece_difference", false)));
        Some(settings)
    }

    /// The settings that fit this preset to a genome that a run starts from.
    pub fn settings_for(&self, genome: &Genome) -> Vec<Setting> {
        let mut settings = self.layers_of(genome).unwrap_or_default();
        if self.values.contains_key("network.mirrored") {
            settings.push(Setting::new("network.mirrored", genome.is_mirrored()));
        }
        settings
    }

    pub(crate) fn check_models(&self, models: &[Genome]) -> Result<(), ConfigError> {
        if let Some(model) = models.iter().find(|model| Some(model.architecture()) != self.architecture()) {
            let other_kind = format!("names a kind of network that {} does not evolve", self.preset_name());
            let layers = self.layers_of(model).ok_or_else(|| ConfigError::value("start.from", other_kind))?;
            // Another variant changes some defaults too, which are not at fault.
            let fitted = self.with(&layers)?;
            return Err(match self.differences(&fitted).into_iter().max_by_key(|(key, ..)| *key == "variant") {
                Some((key, ours, its)) => {
                    ConfigError::value(key, format!("is {ours}, and the network to start from has {its}"))
                }
                None => ConfigError::value("start.from", "names a network that does not fit the keys `network.*`"),
            });
        }
        Ok(())
    }
}
