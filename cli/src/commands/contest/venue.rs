//! Where a match is played: on this machine's cores, or by a coordinator's workers. The games are the same.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use blondie_coordinator::{Database, GameFilter, Location, Run, RunName, RunState, StoreError};
use blondie_draughts::pdn::PdnGame;
use blondie_draughts::{GameRecord, Position, Variant, with_variant};
use blondie_engine::{Kernel, Player, Table};
use blondie_evolution::{Config, Entrant, Evolution, Report, Round};
use blondie_proto::MAX_GENOME_BYTES;
use indicatif::{ProgressBar, ProgressStyle};

use super::outside;
use crate::exit::Usage;
use crate::hub::client::Program;
use crate::logging::BARS;
use crate::output::games::GameFile;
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

    /// Write the games to this file
    #[arg(long, value_name = "FILE.pdn")]
    pdn: Option<PathBuf>,
}

impl Venue {
    /// Gives the results, and the name under which they are stored.
    pub async fn hold(
        &self,
        config: &Config,
        entrants: Vec<Entrant>,
        location: &Location,
    ) -> Result<(Report, Option<String>)> {
        let programs = outside::programs(&entrants)?;
        if self.cluster {
            entrants.iter().try_for_each(check_for_workers)?;
        }
        let contest = Evolution::contest(config, entrants)?;
        let mut file = self.pdn.as_deref().map(GameFile::create).transpose()?;
        let style = ProgressStyle::with_template("{wide_bar:.cyan/dim} {pos}/{len} games, {eta} left")?;
        let bar = BARS.add(ProgressBar::new(contest.games_left().unwrap_or_default()).with_style(style));
        let held = if self.cluster {
            let (mut database, run) = self.store(config, &contest, location).await?;
            let report = wait(&mut database, &run, &bar).await;
            if let (Some(file), Ok(_)) = (&mut file, &report) {
                file.write_stored(&mut database, run.clone(), GameFilter::default()).await?;
            }
            database.close().await;
            report.map(|report| (report, Some(run.name().to_string())))
        } else {
            self.play_here(contest, &programs, file.as_mut(), &bar).map(|report| (report, None))
        };
        bar.finish_and_clear();
        file.map(GameFile::finish).transpose()?;
        held
    }

    fn play_here(
        &self,
        mut contest: Evolution,
        programs: &[Program],
        mut file: Option<&mut GameFile>,
        bar: &ProgressBar,
    ) -> Result<Report> {
        let (threads, kernel) =
            (self.threads.map_or_else(crate::cores, |threads| threads as usize), Kernel::from_env()?);
        let mut tables: Vec<Table> = (0..threads).map(|_| Table::new(kernel)).collect();
        loop {
            let round = contest.plan();
            let pairings: Vec<_> = round.games.iter().map(|game| &game.pairing).collect();
            let (records, forfeits) = match programs {
                [] => (Table::play_all(&mut tables, &pairings, || bar.inc(1)), Vec::new()),
                _ => outside::play_all(&mut tables, programs, &round, || bar.inc(1))?.into_iter().unzip(),
            };
            if let Some(file) = &mut file {
                for (index, record) in records.iter().enumerate() {
                    let forfeit = forfeits.get(index).and_then(Option::as_deref);
                    file.write(
                        &with_variant!(pairings[index].variant, V => as_pdn::<V>(&round, index, record, forfeit))?,
                    )?;
                }
            }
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

fn check_for_workers(Entrant { label, contestant }: &Entrant) -> Result<()> {
    if matches!(contestant.player(), Player::Outside(_)) {
        bail!(Usage(format!("{label} is an outside engine, which never runs on workers; leave out --cluster")));
    } else if contestant.genomes().any(|genome| genome.as_bytes().len() > MAX_GENOME_BYTES) {
        bail!(Usage(format!(
            "{label} is over the {MAX_GENOME_BYTES} bytes that a worker can be sent; leave out --cluster"
        )));
    }
    Ok(())
}

fn as_pdn<V: Variant>(round: &Round, index: usize, record: &GameRecord, forfeit: Option<&str>) -> Result<PdnGame> {
    let (start, [first, second]) = (Position::<V>::start(), round.games[index].labels.clone().unwrap_or_default());
    let game = PdnGame::new(start, start.decode(&record.moves)?, Some(record.outcome)).with_tag("Event", "match");
    let game = game.with_tag("Round", format!("{}.{}", round.generation, index + 1)).with_players(&first, &second);
    Ok(game.with_tag("Termination", forfeit.map_or(record.ending.name().into(), |reason| format!("forfeit: {reason}"))))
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
