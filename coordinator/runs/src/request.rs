//! From a preset or a file and some changes to a run: a new one, or the stored one that they describe.

use std::path::{Path, PathBuf};

use blondie_draughts::Variant;
use blondie_engine::PlayerSpec;
use blondie_input::text;
use blondie_methods::{Config, ConfigError, Setting, Stop};
use blondie_store::{Database, Location, NewRun, Run, RunName, RunState, StoreError};

use crate::changes::{changed, goes_further, other_settings, require_same_history};
use crate::error::refuse;
use crate::founders::Founders;
use crate::phases::{self, LaterSettings};
use crate::repeat::has_same_start;
use crate::run_names::listed;
use crate::{Advice, Refusal, RunError, weights};

/// The settings in a TOML file that the user has named. It must have some.
pub fn read_settings(path: &Path) -> Result<Vec<Setting>, RunError> {
    let with_rules = |setting: Setting| setting.with_rules_of_files(path.parent().unwrap_or(path));
    let settings = Setting::from_toml(&text::read_file(path)?)
        .and_then(|settings| settings.into_iter().map(with_rules).collect::<Result<Vec<_>, _>>())
        .map_err(|error| Refusal::new(format!("{}: {error}", path.display())))?;
    if settings.is_empty() {
        refuse!("{} has no settings in it", path.display());
    }
    Ok(settings)
}

/// The settings that a preset's name or a file's path stands for, and that path if it is one.
pub fn source_settings(source: Option<&str>) -> Result<(Vec<Setting>, Option<&Path>), RunError> {
    let is_file = |source: &&str| {
        Config::preset(source).is_err() && (source.contains(['.', '/', '\\']) || Path::new(source).is_file())
    };
    let file = source.filter(is_file).map(Path::new);
    let base = match file {
        Some(path) => read_settings(path)?,
        None => source.iter().map(|preset| Setting::new("preset", preset)).collect(),
    };
    let has_key = |key| base.iter().any(|setting| setting.key() == key);
    if let Some(path) = file.filter(|path| has_key("name") && Variant::open(&path.to_string_lossy()).is_ok()) {
        refuse!("{} is a file of rules, so give it as the setting `variant` of a preset", path.display());
    }
    Ok((base, file))
}

/// `settings`, followed by the changes that have flags of their own. A limit on games, minutes or the curve among those
/// lifts the limit on generations unless that is set too: somebody who asks for an hour does not want the preset's two
/// minutes.
pub fn with_changes(settings: Vec<Setting>, flags: Vec<Setting>) -> Vec<Setting> {
    let is_other_limit = |flag: &Setting| {
        ["stop.games", "stop.minutes", "stop.plateau"].contains(&flag.key()) && flag.text().trim().parse() != Ok(0.0)
    };
    let lifted = flags.iter().any(is_other_limit).then(|| Setting::new("stop.generations", Stop::ENDLESS));
    lifted.into_iter().chain(settings).chain(flags).collect()
}

fn as_settings<'a>(entries: impl Iterator<Item = (&'a str, String)>) -> Result<Vec<Setting>, ConfigError> {
    entries.map(|(key, value)| format!("{key}={value}").parse()).collect()
}

/// The run that a user has asked for.
#[derive(Clone, Debug)]
pub struct RunRequest {
    /// The run's name.
    pub name: RunName,
    settings: Vec<Setting>,
    later: LaterSettings,
    /// A file describes the whole run, so what it leaves out has the preset's value and not the stored one.
    from_file: bool,
    /// The file of settings, unless it is a study's.
    file: Option<PathBuf>,
}

impl RunRequest {
    /// `source` is a preset or the path of a file, and gives the run its name if there is no other. The `settings` and
    /// `flags` are those of [`with_changes`]. This reads the file, and touches no database.
    pub fn new(
        source: Option<&str>,
        name: Option<&str>,
        settings: Vec<Setting>,
        flags: Vec<Setting>,
    ) -> Result<Self, RunError> {
        let (base, file) = source_settings(source)?;
        let mut settings = with_changes([base, settings].concat(), flags);
        let later = LaterSettings::take_from(&mut settings)?;
        let presets: Vec<Setting> = settings.iter().filter(|setting| setting.key() == "preset").cloned().collect();
        let name = match (name, file.and_then(Path::file_stem)) {
            (Some(name), _) => name.parse()?,
            (None, Some(stem)) => stem.to_string_lossy().parse()?,
            (None, None) => Config::from_settings(&presets)?.preset_name().parse()?,
        };
        Ok(Self { name, settings, later, from_file: file.is_some(), file: file.map(Path::to_owned) })
    }

    /// A sentence for each setting that has no effect in the run that this request has made or found.
    pub fn warnings(&self, run: &Run) -> Result<Vec<String>, RunError> {
        let config = run.config()?;
        let later = config.later_warnings(&Vec::from_iter(self.later.all()));
        let of_founders = self.founder_names().into_iter().filter(|name| !name.options.is_empty()).map(|name| {
            format!("the options of {} are ignored, since a run searches as its keys `search.*` say", name.text)
        });
        Ok(config.warnings(&self.settings).into_iter().chain(later).chain(of_founders).collect())
    }

    /// The players that the run is to start from.
    fn founder_names(&self) -> Vec<PlayerSpec> {
        let named = self.settings.iter().rfind(|setting| setting.key() == "start.from");
        named.into_iter().flat_map(|names| listed(&names.text())).flat_map(|name| PlayerSpec::parse(&name)).collect()
    }

    /// The files of the run's settings and of its founders.
    pub fn files(&self) -> Vec<PathBuf> {
        self.file.iter().cloned().chain(self.founder_names().iter().flat_map(weights::files)).collect()
    }

    /// A stored run goes on from the founders that it has kept. Files that now hold others are refused. A run or a built-in
    /// network is expected to move on, so that only gets a warning.
    async fn check_founders(&self, database: &mut Database, run: &Run, first: &Config) -> Result<(), RunError> {
        let names = self.founder_names();
        if first.starts_from().is_none() || names.is_empty() || has_same_start(database, run, first).await? {
            return Ok(());
        }
        let files: Vec<PathBuf> = names.iter().flat_map(weights::files).collect();
        let names_text = Vec::from_iter(names.iter().map(|name| &*name.text)).join(Config::PLAYER_SEPARATOR);
        let name = run.name();
        if files.len() < names.len() {
            tracing::warn!("{names_text} has changed; the run {name:?} goes on from the network that it began with");
        } else if files.iter().all(|file| file.exists()) {
            let reason = format!("{names_text} has changed since the run {name:?} started from it");
            return Err(Refusal::new(reason).with(Advice::RenameOrResume).into());
        }
        Ok(())
    }

    /// A run that a whole configuration describes.
    pub fn of(name: RunName, config: &Config) -> Result<Self, RunError> {
        let preset = config.defaults()?;
        let is_wanted = |(key, value): &(&str, String)| {
            // The layers of a run that starts from a network default to that network's, and a stored run keeps an earlier default.
            let may_be_inherited = key.starts_with("network.") || Config::has_earlier_default(key);
            !(may_be_inherited && preset.entries().any(|entry| entry == (*key, value.clone())))
        };
        let settings = as_settings(config.entries().filter(is_wanted))?;
        Ok(Self { name, settings, later: LaterSettings::default(), from_file: true, file: None })
    }

    /// The run as it would be stored. Its settings are the preset's, then those of its founders, then the user's.
    async fn found(&self, location: &Location) -> Result<NewRun, RunError> {
        let plain = Config::from_settings(&self.settings)?;
        let founders = Founders::of(&plain, location).await?;
        let inherited = founders.as_ref().map(|founders| founders.settings_for(&plain)).unwrap_or_default();
        let settings = [inherited, self.settings.clone()].concat();
        let config = Config::from_settings(&settings)?;
        let later = self.later.configs(&settings)?;
        later.values().chain([&config]).try_for_each(Config::check_checkpoint)?;
        Ok(NewRun {
            later,
            start: founders.as_ref().map(|founders| founders.start(&config)).transpose()?,
            origins: founders.map(|founders| founders.origins).unwrap_or_default(),
            config,
        })
    }

    /// Opens the database, and makes it only if the settings are those of a valid new run.
    pub async fn open(&self, location: &Location) -> Result<Database, RunError> {
        match self.found(location).await {
            Ok(_) => Ok(Database::create(location).await?),
            // They may still be right for a stored run, whose other settings differ from the preset's.
            Err(error) => Database::open(location).await.map_err(|_| error),
        }
    }

    /// The stored run's configuration with this request's limits, if they agree in all else.
    async fn check(&self, database: &mut Database, run: &Run) -> Result<Config, RunError> {
        let stored = run.config()?;
        let first = database.config_at(run, 1).await?;
        let mut settings = self.settings.clone();
        // The same founders may be named in another way.
        if let (Some(names), Ok(wanted)) = (first.starts_from(), first.with(&settings))
            && wanted.starts_from() != Some(names)
            && has_same_start(database, run, &wanted).await?
        {
            settings.push(Setting::new("start.from", names));
        } else if first.with(&settings).is_ok_and(|wanted| wanted.starts_from() == first.starts_from()) {
            self.check_founders(database, run, &first).await?;
        }
        let last: Vec<Setting> = settings.iter().cloned().chain(self.later.all()).collect();
        let config = changed(run, &stored, &last)?;
        require_same_history(run, &stored, &config)?;
        // A file need not give the seed, the layers of a network that the run started from, or keys that are newer than it.
        let is_inherited = |key: &str| {
            key == "seed" || stored.starts_from().is_some() && key.starts_with("network.") || stored.is_as_before(key)
        };
        let inherited = |config: &Config| as_settings(config.entries().filter(|(key, _)| is_inherited(key)));
        if self.from_file {
            require_same_history(run, &stored, &Config::from_settings(&[inherited(&stored)?, last].concat())?)?;
        }
        if !self.later.is_empty() {
            let settings =
                [if self.from_file { inherited(&first)? } else { as_settings(first.entries())? }, settings].concat();
            let beginning = Config::from_settings(&settings)?;
            require_same_history(run, &first, &beginning)?;
            let wanted = phases::changes(&beginning, &self.later.configs(&settings)?);
            if wanted != phases::changes(&first, &database.phases(run).await?) {
                return Err(other_settings(run, "they change in other ways during the run"));
            }
        }
        Ok(config)
    }

    /// Stores a new run, for a coordinator to serve. A name that is taken is an error.
    pub async fn start(&self, location: &Location) -> Result<Database, RunError> {
        let run = self.found(location).await?;
        let mut database = Database::create(location).await?;
        database.store_run(&self.name, run, false).await?;
        Ok(database)
    }

    /// Whether [`Self::apply`] would leave anything to be played. It checks the settings, and changes nothing.
    pub async fn has_games_left(&self, database: &mut Database) -> Result<bool, RunError> {
        match database.find_run(&self.name).await? {
            None => self.found(&database.location().clone()).await.map(|_| true),
            Some(run) => Ok(goes_further(&run, &self.check(database, &run).await?)? || run.state() != RunState::Done),
        }
    }

    /// Starts the run, or checks the settings against the stored run of that name and takes on their new limits.
    /// A paused or failed run stays so unless it is `attended`.
    pub async fn apply(&self, database: &mut Database, attended: bool) -> Result<Run, RunError> {
        let run = match database.find_run(&self.name).await? {
            Some(run) => run,
            None => {
                let run = self.found(&database.location().clone()).await?;
                match database.store_run(&self.name, run, attended).await {
                    // Another process has just started it.
                    Err(StoreError::NameTaken(_)) => database.run_called(&self.name).await?,
                    started => return Ok(started?),
                }
            }
        };
        let stored = run.config()?;
        let config = self.check(database, &run).await?;
        let goes_on = match run.state() {
            RunState::Done => goes_further(&run, &config)?,
            // A coordinator that restarts with its old flags must not undo a `run extend`.
            RunState::Running => attended || config.stop().generations >= stored.stop().generations,
            _ => attended,
        };
        if goes_on {
            database.resume_run(&run, &config, attended).await?;
        }
        Ok(database.run_called(&self.name).await?)
    }
}
