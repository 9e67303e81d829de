//! The arguments that name a run, describe one, or make changes to one.

use anyhow::Result;
use blondie_methods::{Config, Setting};
use blondie_runs::{RunRequest, with_changes};
use blondie_store::{Database, Location, Run};

#[derive(clap::Args)]
pub struct Named {
    /// The run's name
    run: String,
}

impl Named {
    pub async fn open(&self, location: &Location) -> Result<(Database, Run)> {
        let mut database = Database::open(location).await?;
        let run = database.run(&self.run.parse()?).await?;
        Ok((database, run))
    }
}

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
    fn sets(&self) -> Result<Vec<Setting>> {
        Ok(self.settings.iter().map(|text| Setting::typed(text)).collect::<Result<_, _>>()?)
    }

    fn flags(&self) -> Vec<Setting> {
        given([
            ("seed", self.seed.as_deref()),
            ("stop.generations", self.generations.as_deref()),
            ("stop.games", self.games.as_deref()),
            ("stop.minutes", self.minutes.as_deref()),
            ("stop.plateau", self.plateau.as_deref()),
        ])
    }

    pub fn settings(&self) -> Result<Vec<Setting>> {
        Ok(with_changes(self.sets()?, self.flags()))
    }
}

/// A setting for each flag that was given.
pub fn given<const N: usize>(flags: [(&str, Option<&str>); N]) -> Vec<Setting> {
    flags.into_iter().filter_map(|(key, value)| Some(Setting::new(key, value?))).collect()
}

/// The arguments that describe a run.
#[derive(clap::Args)]
pub struct Arguments {
    /// A preset (blondie-1999, blondie-2001, strong, linear, linear-svm, genetic-10x10, strong-10x10, self-play,
    /// self-play-10x10), or a TOML file of settings
    #[arg(value_name = "PRESET|FILE.toml")]
    source: Option<String>,

    /// The run's name [default: the preset's, or the file's]
    #[arg(long)]
    name: Option<String>,

    /// Start from this network in place of random ones: file:PATH, run:NAME[@GENERATION], champion or master. With
    /// genetic-10x10 it may be repeated
    #[arg(long, value_name = "PLAYER")]
    from: Vec<String>,

    #[command(flatten)]
    changes: Changes,
}

impl Arguments {
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.source.is_none() && self.name.is_none() && self.from.is_empty() && self.changes.settings()?.is_empty())
    }

    /// Reads the file, if there is one. Touches no database.
    pub fn request(&self) -> Result<RunRequest> {
        let mut flags = self.changes.flags();
        if !self.from.is_empty() {
            flags.push(Setting::new("start.from", self.from.join(Config::PLAYER_SEPARATOR)));
        }
        Ok(RunRequest::new(self.source.as_deref(), self.name.as_deref(), self.changes.sets()?, flags)?)
    }
}
