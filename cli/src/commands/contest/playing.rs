//! Has a match played here or on a cluster, and shows how far it is.

use std::path::PathBuf;

use anyhow::Result;
use blondie_engine::Kernel;
use blondie_evolution::{Config, Entrant, Evolution, Report};
use blondie_runs::matches::{self, Observer};
use blondie_store::{GameFilter, Location};
use indicatif::{ProgressBar, ProgressStyle};

use crate::logging::BARS;
use crate::output::games::GameFile;
use crate::output::{self, hint};

#[derive(clap::Args)]
#[group(id = "playing")]
pub struct Arguments {
    /// How many games to play at once on this machine [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024), conflicts_with = "cluster")]
    threads: Option<u32>,

    /// Store the games in the database, and have its coordinator's workers play them
    #[arg(long)]
    cluster: bool,

    /// The name that they are stored under. The same command with that name waits for them again [default: match-N]
    #[arg(long, requires = "cluster")]
    name: Option<String>,

    /// Write the games to this file
    #[arg(long, value_name = "FILE.pdn")]
    pdn: Option<PathBuf>,
}

struct Bar(ProgressBar);

impl Observer for Bar {
    fn played(&self) {
        self.0.inc(1);
    }

    fn forfeited(&self, sentence: &str) {
        output::note(sentence);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

impl Arguments {
    /// Gives the results, and the name under which they are stored.
    pub async fn play(
        &self,
        config: &Config,
        entrants: Vec<Entrant>,
        location: &Location,
    ) -> Result<(Report, Option<String>)> {
        let contest = Evolution::contest(config, entrants.clone())?;
        let mut file = self.pdn.as_deref().map(GameFile::create).transpose()?;
        let style = ProgressStyle::with_template("{wide_bar:.cyan/dim} {pos}/{len} games, {eta} left")?;
        let bar = Bar(BARS.add(ProgressBar::new(contest.games_left().unwrap_or_default()).with_style(style)));
        let played = if self.cluster {
            let name = self.name.as_deref().map(str::parse).transpose()?;
            let (mut database, run) = matches::store(config, &contest, &entrants, name, location).await?;
            output::note(format_args!(
                "Stored as {:?} in {location}. It goes on if this command is stopped.",
                run.name()
            ));
            let mut said = None;
            let show = |games: Option<u64>, waiting| {
                games.into_iter().for_each(|games| bar.0.set_position(games));
                if std::mem::replace(&mut said, waiting) != waiting
                    && let Some(reason) = waiting
                {
                    let evolve = hint::command(location, &["evolve", &format!("--name={}", run.name())], None);
                    output::note(format_args!("Waiting: {reason}. To lend it this machine: {evolve}"));
                }
            };
            let report = matches::wait(&mut database, &run, show).await?;
            if let Some(file) = &mut file {
                file.write_stored(&mut database, run.clone(), GameFilter::default()).await?;
            }
            database.close().await;
            (report, Some(run.name().to_string()))
        } else {
            let threads = self.threads.map_or_else(blondie_runs::cores, |threads| threads as usize);
            let write = file.as_mut().map(|file| |game: &_| file.write(game));
            (matches::play(contest, &entrants, (threads, Kernel::from_env()?), &bar, write)?, None)
        };
        file.map(GameFile::finish).transpose()?;
        Ok(played)
    }
}
