//! Has a match played here or on a cluster, and shows how far it is.

use std::path::PathBuf;

use anyhow::Result;
use blondie_engine::Kernel;
use blondie_input::save::Output;
use blondie_matches::{self as matches, Event, Prepared, Results};
use blondie_methods::Match;
use blondie_players::Lineup;
use blondie_store::{GameFilter, Location};
use indicatif::{ProgressBar, ProgressStyle};

use crate::logging::BARS;
use crate::output::{self, hint};
use crate::signals;

#[derive(clap::Args)]
#[group(id = "playing")]
pub struct Arguments {
    /// How many games to play at once on this machine [default: one for each core, or fewer for players with threads]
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

/// How a match has ended.
pub struct Finished {
    pub results: Results,
    /// The name that the match is stored under.
    pub run: Option<String>,
    /// The number of the signal that has cut it short.
    pub signal: Option<i32>,
}

impl Arguments {
    pub async fn play(
        &self,
        prepared: Prepared,
        lineup: Lineup,
        location: &Location,
        inputs: &[PathBuf],
    ) -> Result<Finished> {
        let pdn = self.pdn.as_deref().map(|path| Output::named(path, inputs)).transpose()?;
        let style = ProgressStyle::with_template("{wide_bar:.cyan/dim} {pos}/{len} games, {eta} left")?;
        let bar = BARS.add(ProgressBar::new(prepared.contest.games_left()).with_style(style));
        if !self.cluster {
            return self.here(prepared.contest, lineup, bar, pdn).await;
        }
        let name = self.name.as_deref().map(str::parse).transpose()?;
        let (mut database, run) = matches::store(&prepared, &lineup, name, location).await?;
        output::note(format_args!("Stored as {:?} in {location}. It goes on if this command is stopped.", run.name()));
        let mut said = None;
        let show = |games: Option<u64>, waiting| {
            games.into_iter().for_each(|games| bar.set_position(games));
            if std::mem::replace(&mut said, waiting) != waiting
                && let Some(reason) = waiting
            {
                let evolve = hint::command(location, &["evolve", &format!("--name={}", run.name())], None);
                output::note(format_args!("Waiting: {reason}. To lend it this machine: {evolve}"));
            }
        };
        let report = matches::wait(&mut database, &run, show).await?;
        if let Some(pdn) = &pdn {
            matches::write_stored(pdn, &mut database, vec![run.clone()], &GameFilter::default()).await?;
        }
        let results = Results { report: Some(report), ..Results::default() };
        Ok(Finished { results, run: Some(run.name().to_string()), signal: None })
    }

    async fn here(&self, contest: Match, lineup: Lineup, bar: ProgressBar, pdn: Option<Output>) -> Result<Finished> {
        let machine = (self.threads.map(|threads| threads as usize), Kernel::from_env()?);
        let mut show = move |event: Event<'_>| match event {
            Event::Played(done, _) => bar.set_position(done),
            Event::Forfeited(sentence) => output::note(sentence),
        };
        let play = move |stop: &_| matches::play(contest, &lineup, machine, stop, pdn, &mut show);
        let (results, signal) = signals::stoppable(play).await?;
        let results = results?;
        Ok(Finished { signal: signal.filter(|_| results.is_partial), results, run: None })
    }
}
