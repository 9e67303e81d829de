//! Where a match is played: on this machine's cores, or by a coordinator's workers. The games are the same.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use blondie_coordinator::{Database, Location, Run, RunName, RunState, StoreError};
use blondie_engine::{Kernel, Table};
use blondie_evolution::{Config, Entrant, Evolution, Report};
use indicatif::{ProgressBar, ProgressStyle};

use crate::exit::Usage;
use crate::logging::BARS;
use crate::output::{self, hint};

const LOOK_EVERY: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Venue {
    /// How many games to play at once on this machine [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024), conflicts_with = "cluster")]
    threads: Option<u32>,

    /// Store the games in the database, and have its coordinator's workers play them
    #[arg(long)]
    cluster: bool,

    /// The name that they are stored under. The same command with that name waits for them again [default: match-N]
    #[arg(long, requires = "cluster")]
    name: Option<String>,
}

impl Venue {
    /// Gives the results, and the name under which they are stored.
    pub async fn hold(
        &self,
        config: &Config,
        entrants: Vec<Entrant>,
        location: &Location,
    ) -> Result<(Report, Option<String>)> {
        let contest = Evolution::contest(config, entrants)?;
        let style = ProgressStyle::with_template("{wide_bar:.cyan/dim} {pos}/{len} games, {eta} left")?;
        let bar = BARS.add(ProgressBar::new(contest.games_left().unwrap_or_default()).with_style(style));
        let held = if self.cluster {
            let (mut database, run) = self.store(config, &contest, location).await?;
            let report = wait(&mut database, &run, &bar).await;
            database.close().await;
            report.map(|report| (report, Some(run.name().to_string())))
        } else {
            self.play_here(contest, &bar).map(|report| (report, None))
        };
        bar.finish_and_clear();
        held
    }

    fn play_here(&self, mut contest: Evolution, bar: &ProgressBar) -> Result<Report> {
        let (threads, kernel) =
            (self.threads.map_or_else(crate::cores, |threads| threads as usize), Kernel::from_env()?);
        let mut tables: Vec<Table> = (0..threads).map(|_| Table::new(kernel)).collect();
        loop {
            let round = contest.plan();
            let pairings: Vec<_> = round.games.iter().map(|game| &game.pairing).collect();
            let records = Table::play_all(&mut tables, &pairings, || bar.inc(1));
            if let Some(report) = contest.learn(&round, &records).and_then(|generation| generation.report) {
                return Ok(report);
            }
        }
    }

    /// Stores the match, or finds the same one under its name.
    async fn store(&self, config: &Config, contest: &Evolution, location: &Location) -> Result<(Database, Run)> {
        let named: Option<RunName> = self.name.as_deref().map(str::parse).transpose()?;
        let mut database = Database::open(location).await?;
        let mut number = database.runs().await?.iter().filter(|run| run.method() == config.preset_name()).count();
        let run = loop {
            number += 1;
            let name = named.clone().map_or_else(|| format!("match-{number}").parse(), Ok)?;
            match database.start_run(&name, config, Some(contest), false).await {
                Err(StoreError::NameTaken(_)) if named.is_none() => {}
                Err(StoreError::NameTaken(_)) => break database.run(&name).await?,
                started => break started?,
            }
        };
        if !run.config()?.differences(config).is_empty() || !database.starts_with(&run, contest).await? {
            bail!(Usage(format!("there is already a run named {:?}, with other players or settings", run.name())));
        }
        output::note(format_args!("Stored as {:?} in {location}. It goes on if this command is stopped.", run.name()));
        Ok((database, run))
    }
}

async fn wait(database: &mut Database, run: &Run, bar: &ProgressBar) -> Result<Report> {
    let (name, location, mut said) = (run.name(), database.location().clone(), None);
    loop {
        let look = async {
            let run = database.run(name).await?;
            bar.set_position(database.stored_games(&run).await?);
            Ok::<_, StoreError>((run.waiting(database.leader().await?.as_ref()), run))
        };
        let waiting = match look.await {
            Ok((waiting, run)) => match run.state() {
                RunState::Done => {
                    let last = blondie_coordinator::rebuild(database, &run, run.generations()).await?;
                    return last.report.context("the match was stopped before its end");
                }
                RunState::Failed => bail!("the match has failed: {}", run.reason().unwrap_or_default()),
                RunState::Running => waiting,
                _ => Some("it is paused"),
            },
            Err(error) if error.is_passing() => {
                Database::open(&location).await.into_iter().for_each(|opened| *database = opened);
                Some("the database is unreachable")
            }
            Err(error) => return Err(error.into()),
        };
        if let Some(reason) = waiting.filter(|_| waiting != said) {
            let evolve = hint::command(&location, &["evolve", &format!("--name={name}")], None);
            output::note(format_args!("Waiting: {reason}. To lend it this machine: {evolve}"));
        }
        said = waiting;
        tokio::time::sleep(LOOK_EVERY).await;
    }
}
