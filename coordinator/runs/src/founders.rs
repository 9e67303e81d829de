//! What a run starts from, by its key `start.from`: some networks, or the founders of another run.

use blondie_engine::{PlayerSource, PlayerSpec, WeightFile};
use blondie_methods::{Config, Evolution, RunKind, Setting};
use blondie_store::{Database, Location, Origin};

use crate::error::refuse;
use crate::run_names::{Meaning, listed, resolve};
use crate::{RunError, origin_of, weights};

pub(crate) struct Founders {
    given: Given,
    pub origins: Vec<Origin>,
}

enum Given {
    Networks(Vec<WeightFile>),
    /// Another run's first checkpoint, and the settings that it was made with.
    State(Vec<u8>, Box<Config>),
}

impl Founders {
    /// The founders that a configuration names, if it does not start from random networks.
    pub async fn of(config: &Config, location: &Location) -> Result<Option<Self>, RunError> {
        let Some(names) = config.starts_from().map(listed) else { return Ok(None) };
        let finding = async {
            let names = names.iter().map(|name| PlayerSpec::parse(name)).collect::<Result<Vec<_>, _>>()?;
            if let [name] = &names[..]
                && let Some(founders) = Self::of_generation_zero(name, location).await?
            {
                return Ok(founders);
            }
            let mut files = Vec::new();
            let mut origins = Vec::new();
            for name in &names {
                let file = weights::network(&name.with_edition(config.edition()), config.variant(), location).await?;
                origins.extend(origin_of(&file).filter(|_| matches!(name.source, PlayerSource::Run(_))));
                files.push(file);
            }
            Ok(Self { given: Given::Networks(files), origins })
        };
        finding.await.map(Some).map_err(|error: RunError| RunError::Start(error.into()))
    }

    /// `run:NAME@0` stands for whatever that run was started from, which it has kept.
    async fn of_generation_zero(name: &PlayerSpec, location: &Location) -> Result<Option<Self>, RunError> {
        let text = match &name.source {
            PlayerSource::Run(text) if text.ends_with("@0") => text.trim(),
            _ => return Ok(None),
        };
        let mut database = Database::open(location).await?;
        let Meaning { run, generation: Some(0), .. } = resolve(&mut database, text, "").await? else {
            return Ok(None);
        };
        let config = database.config_at(&run, 1).await?;
        let (RunKind::Evolution(_), Some((_, state))) = (config.kind(), database.checkpoint(&run, 0..=0).await?) else {
            refuse!("the run {:?} did not start from a network, so it has no generation 0", run.name());
        };
        let mut origins = database.origins(&run).await?;
        origins.retain(|origin| !origin.is_fork);
        Ok(Some(Self { given: Given::State(state, config.into()), origins }))
    }

    /// The settings that fit a preset to these founders.
    pub fn settings_for(&self, config: &Config) -> Vec<Setting> {
        match &self.given {
            Given::Networks(files) => config.settings_for(&files[0].genome),
            Given::State(_, source) if source.preset_name() != config.preset_name() => Vec::new(),
            Given::State(_, source) => {
                let shape = source.entries().filter(|(key, _)| *key == "variant" || key.starts_with("network."));
                shape.filter_map(|(key, value)| format!("{key}={value}").parse().ok()).collect()
            }
        }
    }

    /// The checkpoint of a run before its first generation.
    pub fn start(&self, config: &Config) -> Result<Vec<u8>, RunError> {
        match &self.given {
            Given::Networks(files) => {
                let models: Vec<_> = files.iter().map(|file| file.genome.clone()).collect();
                Ok(Evolution::starting_from(config, &models)?.checkpoint())
            }
            Given::State(state, source) => {
                let source = source.with(&[Setting::new("start.from", config.starts_from().unwrap_or_default())])?;
                if let Some(key) = source.obstacle_to(config) {
                    refuse!("generation 0 of a run is the state of its method, so `{key}` must be as in that run");
                }
                Ok(state.clone())
            }
        }
    }
}
