//! From a preset or a file and some flags to a run: a new one, or the stored one that they describe.

use std::path::Path;

use anyhow::{Context, Result};
use blondie_coordinator::{Database, Location, Run, RunName, RunState, StoreError};
use blondie_evolution::{Config, Evolution, Setting};

use crate::exit::Usage;
use crate::{player, text};

/// Stands for no limit on generations.
pub const ENDLESS: u32 = 100_000_000;

/// Changes to a configuration.
#[derive(clap::Args)]
pub struct Changes {
    /// The seed of every random draw [default: 1]
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    seed: Option<String>,

    /// Stop when the run has this many generations in all
    #[arg(long, value_name = "G", allow_hyphen_values = true)]
    generations: Option<String>,

    /// Stop when it has played this many selection games in all
    #[arg(long, value_name = "N")]
    games: Option<String>,

    /// Stop when it has run for this many minutes in all
    #[arg(long, value_name = "M")]
    minutes: Option<String>,

    /// Stop when the mean of the curve's latest N points is no higher than that of the N before
    #[arg(long, value_name = "N")]
    plateau: Option<String>,

    /// Change a setting, such as search.depth=6. May be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
}

impl Changes {
    /// `base`, followed by these changes.
    pub fn over(&self, base: Vec<Setting>) -> Result<Vec<Setting>> {
        let other_limits =
            [("stop.games", &self.games), ("stop.minutes", &self.minutes), ("stop.plateau", &self.plateau)];
        // Somebody who asks for an hour does not want the preset's two minutes.
        let lifts = other_limits.iter().flat_map(|(_, limit)| *limit).any(|limit| limit.trim().parse() != Ok(0.0));
        let mut settings: Vec<Setting> =
            lifts.then(|| Setting::new("stop.generations", ENDLESS)).into_iter().chain(base).collect();
        for text in &self.settings {
            settings.push(text.parse()?);
        }
        let flags = [("seed", &self.seed), ("stop.generations", &self.generations)].into_iter().chain(other_limits);
        settings.extend(flags.filter_map(|(key, value)| Some(Setting::new(key, value.as_ref()?))));
        Ok(settings)
    }
}

/// The arguments that describe a run.
#[derive(clap::Args)]
pub struct Arguments {
    /// A preset (blondie-1999, blondie-2001, strong, linear, linear-svm, genetic-10x10, strong-10x10), or a TOML file of settings
    #[arg(value_name = "PRESET|FILE.toml")]
    source: Option<String>,

    /// The run's name [default: the preset's, or the file's]
    #[arg(long)]
    name: Option<String>,

    /// Start from this network in place of random ones: file:PATH, run:NAME[@GENERATION] or champion. With
    /// genetic-10x10 it may be repeated
    #[arg(long, value_name = "PLAYER")]
    from: Vec<String>,

    #[command(flatten)]
    changes: Changes,
}

/// What the user has asked for.
pub struct Recipe {
    pub name: RunName,
    settings: Vec<Setting>,
    /// A file describes the whole run, so what it leaves out has the preset's value and not the stored one.
    from_file: bool,
}

impl Arguments {
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.source.is_none()
            && self.name.is_none()
            && self.from.is_empty()
            && self.changes.over(Vec::new())?.is_empty())
    }

    /// Reads the file, if there is one. Touches no database.
    pub fn recipe(&self) -> Result<Recipe> {
        let is_file = |source: &&str| {
            Config::preset(source).is_err() && (source.contains(['.', '/', '\\']) || Path::new(source).is_file())
        };
        let file = self.source.as_deref().filter(is_file).map(Path::new);
        let base = match (file, &self.source) {
            (Some(path), _) => text::read_settings(path)?,
            (None, source) => source.iter().map(|preset| Setting::new("preset", preset)).collect(),
        };
        let mut settings = self.changes.over(base)?;
        settings.extend(
            (!self.from.is_empty()).then(|| Setting::new("start.from", self.from.join(Config::PLAYER_SEPARATOR))),
        );
        let presets: Vec<Setting> = settings.iter().filter(|setting| setting.key() == "preset").cloned().collect();
        let name = match (&self.name, file.and_then(Path::file_stem)) {
            (Some(name), _) => name.parse()?,
            (None, Some(stem)) => stem.to_string_lossy().parse()?,
            (None, None) => Config::from_settings(&presets)?.preset_name().parse()?,
        };
        Ok(Recipe { name, settings, from_file: file.is_some() })
    }
}

impl Recipe {
    /// A run that a whole configuration describes.
    pub fn of(name: RunName, config: &Config) -> Result<Self> {
        let preset = Config::preset(config.preset_name())?;
        let is_wanted = |(key, value): &(&str, String)| {
            // The layers of a run that starts from a network default to that network's.
            !(key.starts_with("network.") && preset.entries().any(|entry| entry == (*key, value.clone())))
        };
        let settings = config.entries().filter(is_wanted).map(|(key, value)| format!("{key}={value}").parse());
        Ok(Self { name, settings: settings.collect::<Result<_, _>>()?, from_file: true })
    }

    /// The preset, then `inherited`, then what the user has set.
    fn config(&self, inherited: impl IntoIterator<Item = Setting>) -> Result<Config> {
        Ok(Config::from_settings(&inherited.into_iter().chain(self.settings.clone()).collect::<Vec<_>>())?)
    }

    /// The configuration of a new run, and its first state if it starts from a given network.
    pub async fn found(&self, location: &Location) -> Result<(Config, Option<Evolution>)> {
        let config = self.config([])?;
        let Some(names) = config.starts_from() else { return Ok((config, None)) };
        let mut models = Vec::new();
        for name in names.split(Config::PLAYER_SEPARATOR) {
            models.push(
                player::network(name, config.variant(), location)
                    .await
                    .context("cannot start from that player")?
                    .genome,
            );
        }
        let config = self.config(config.settings_for(&models[0]))?;
        Ok((config.clone(), Some(Evolution::starting_from_all(&config, &models)?)))
    }

    /// Opens the database, and makes it only if the settings are those of a valid new run.
    pub async fn open(&self, location: &Location) -> Result<Database> {
        match self.found(location).await {
            Ok(_) => Ok(Database::create(location).await?),
            // They may still be right for a stored run, whose other settings differ from the preset's.
            Err(error) => Database::open(location).await.map_err(|_| error),
        }
    }

    /// The stored run's configuration with this recipe's limits, if they agree in all else.
    pub fn check(&self, run: &Run) -> Result<Config> {
        let stored = run.config()?;
        let config = stored.with(&self.settings)?;
        require_same_history(run, &stored, &config)?;
        if self.from_file {
            let seed = Setting::new("seed", config.seed());
            // The layers of a run that started from a network are that network's, whatever the preset's are.
            let inherited =
                stored.entries().filter(|(key, _)| stored.starts_from().is_some() && key.starts_with("network."));
            let inherited =
                inherited.map(|(key, value)| format!("{key}={value}").parse()).collect::<Result<Vec<_>, _>>()?;
            require_same_history(run, &stored, &self.config(inherited)?.with(&[seed])?)?;
        }
        Ok(config)
    }

    /// Starts the run, or checks the settings against the stored run of that name and takes on their new limits.
    /// A paused or failed run stays so unless it is `attended`.
    pub async fn apply(&self, database: &mut Database, attended: bool) -> Result<Run> {
        let run = match database.run(&self.name).await {
            Err(StoreError::NoSuchRun(_)) => {
                let (config, start) = self.found(&database.location().clone()).await?;
                match database.start_run(&self.name, &config, start.as_ref(), attended).await {
                    // Another process has just started it.
                    Err(StoreError::NameTaken(_)) => database.run(&self.name).await?,
                    started => return Ok(started?),
                }
            }
            found => found?,
        };
        let (stored, config) = (run.config()?, self.check(&run)?);
        let goes_on = match run.state() {
            RunState::Done => goes_further(&run, &config)?,
            // A coordinator that restarts with its old flags must not undo a `run extend`.
            RunState::Running => attended || config.stop().generations >= stored.stop().generations,
            _ => attended,
        };
        if goes_on {
            database.resume_run(&run, &config, attended).await?;
        }
        Ok(database.run(&self.name).await?)
    }
}

/// Whether new limits lie beyond where a run is.
pub fn goes_further(run: &Run, config: &Config) -> Result<bool> {
    let reached = config.stop().reason(run.generations(), run.games(), run.seconds(), &[]).is_some();
    Ok(!reached && (run.state() != RunState::Done || config.stop() != run.config()?.stop()))
}

/// Refuses any change but to the limits.
pub fn require_same_history(run: &Run, stored: &Config, wanted: &Config) -> Result<()> {
    let changes = stored.differences(wanted).into_iter().filter(|(key, ..)| !key.starts_with("stop."));
    let changes: Vec<_> = changes.map(|(key, was, now)| format!("`{key}` is {was}, not {now}")).collect();
    if changes.is_empty() {
        return Ok(());
    }
    let (name, changes) = (run.name(), changes.join("; "));
    Err(Usage(format!(
        "the run {name:?} has other settings: {changes}. Start a new run with another --name, or branch off with `blondie run fork`"
    ))
    .into())
}
