//! A run that starts from given networks.

use blondie_engine::{Genome, Kind};

use super::{Config, Setting};
use crate::error::ConfigError;

fn layers_of(genome: &Genome) -> Vec<Setting> {
    let architecture = genome.architecture();
    let own = match architecture.kind() {
        Kind::Scorer { history, activation } => {
            vec![Setting::new("network.history", history), Setting::new("network.activation", activation.name())]
        }
        Kind::Incremental => Vec::new(),
        Kind::Model { size } => {
            let name = Setting::new("network.model", serde_json::Value::from(architecture.model()));
            return vec![Setting::variant(architecture.variant()), name, Setting::new("network.size", size)];
        }
        _ => vec![
            Setting::new("network.inputs", architecture.inputs().name()),
            Setting::new("network.subsquares", format!("{:?}", architecture.subsquares())),
        ],
    };
    let hidden = Setting::new("network.hidden", format!("{:?}", architecture.hidden()));
    [Setting::variant(architecture.variant())].into_iter().chain(own).chain([hidden]).collect()
}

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

    /// Whether the preset's keys `network.*` describe networks of this genome's family.
    fn evolves(&self, genome: &Genome) -> bool {
        let family = |kind: Kind| std::mem::discriminant(if kind == Kind::Linear { &Kind::Layered } else { &kind });
        self.run().is_some_and(|run| match (run.architecture.kind(), genome.architecture().kind()) {
            (Kind::Layered | Kind::Linear, Kind::Model { .. }) => true,
            (own, other) => family(own) == family(other),
        })
    }

    /// The settings that fit this preset to a genome that a run starts from.
    pub fn settings_for(&self, genome: &Genome) -> Vec<Setting> {
        let mut settings = if self.evolves(genome) { layers_of(genome) } else { Vec::new() };
        if self.values.contains_key("network.mirrored") {
            settings.push(Setting::new("network.mirrored", genome.is_mirrored()));
        }
        settings
    }

    pub(crate) fn check_models(&self, models: &[Genome]) -> Result<(), ConfigError> {
        for model in models {
            if !self.evolves(model) {
                let problem = format!("names a kind of network that {} does not evolve", self.preset_name());
                return Err(ConfigError::value("start.from", problem));
            }
            // Another variant changes some defaults too, which are not at fault.
            let fitted = self.with(&layers_of(model))?;
            if let Some((key, ours, its)) =
                self.differences(&fitted).into_iter().max_by_key(|(key, ..)| *key == "variant")
            {
                return Err(ConfigError::value(key, format!("is {ours}, and the network to start from has {its}")));
            }
        }
        Ok(())
    }
}
