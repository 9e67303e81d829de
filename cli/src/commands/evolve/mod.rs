//! `blondie evolve`: a coordinator and local workers, for as long as one run takes.

mod local_workers;
mod progress;
mod summary;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use blondie_coordinator::{Coordinator, Database, Location, Run, RunState, StoreError};
use tokio_util::sync::CancellationToken;

use crate::exit::Interrupted;
use crate::output::{chart, hint};
use crate::{logging, recipe, serving, signals};
use local_workers::LocalWorkers;
use progress::Progress;

const LOOK_EVERY: Duration = Duration::from_millis(200);
const ATTEND_EVERY: Duration = Duration::from_secs(1);

/// Evolve players on this machine, until the run is done
///
/// The same name resumes a run that was stopped, and extends one with a higher limit. If another coordinator is serving
/// the database, the run goes to that one, and this command takes over when that one stops.
#[derive(clap::Args)]
#[group(id = "evolve")]
#[command(after_help = "Examples:
  blondie evolve
  blondie evolve blondie-1999 --name deep --seed 7 --generations 100 --set search.depth=6
  blondie evolve experiment.toml --minutes 30")]
pub struct Arguments {
    #[command(flatten)]
    recipe: recipe::Arguments,

    /// Local worker processes; 0 waits for outside workers [default: one for each core]
    #[arg(long, value_name = "W", value_parser = clap::value_parser!(u32).range(0..=1024))]
    workers: Option<u32>,

    /// The address for outside workers [default: 127.0.0.1:7424 with --workers 0, or else any free port on loopback]
    #[arg(long, value_name = "ADDR", value_parser = serving::address)]
    listen: Option<SocketAddr>,

    /// Where to draw the curve at the end [default: NAME-curve.svg]
    #[arg(long, value_name = "FILE.svg|png")]
    plot: Option<PathBuf>,

    /// Print the summary as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    serving: serving::Arguments,
}

pub async fn execute(arguments: Arguments, location: Location, log_format: logging::Format) -> Result<()> {
    let recipe = arguments.recipe.recipe()?;
    arguments.plot.as_deref().map(chart::is_png).transpose()?;
    let count = arguments.workers.map_or_else(crate::cores, |count| count as usize);
    let listen = arguments.listen.unwrap_or(([127, 0, 0, 1], if count == 0 { 7424 } else { 0 }).into());
    let mut options = arguments.serving.options(location.clone(), listen)?;
    options.embedded = true;
    let coordinator = Coordinator::bind(options).await?;
    let mut signal = std::pin::pin!(signals::first()?);
    let prepare = async {
        let mut database = recipe.open(&location).await?;
        anyhow::Ok((recipe.apply(&mut database, true).await?, database))
    };
    let (mut run, mut database) = tokio::select! {
        prepared = prepare => prepared?,
        signal = &mut signal => return Err(Interrupted { signal }.into()),
    };

    if run.state() == RunState::Running {
        let from =
            if run.generations() == 0 { String::new() } else { format!(" from generation {}", run.generations() + 1) };
        let progress = Progress::new(log_format);
        progress.say(&format!(
            "Evolving {:?}{from} in {location}; local workers: {count}; listening on {}",
            run.name(),
            coordinator.url()
        ));
        let workers = LocalWorkers::new(count, arguments.serving.token.secret()?, log_format)?;
        let mut watch =
            Watch { location: location.clone(), database: Some(database.with_deadlines()), run, workers, progress };
        let signal = serve(coordinator, &mut watch, signal).await?;
        if let Some(signal) = signal {
            watch.leave().await;
            return Err(Interrupted { signal }.into());
        }
        (database, run) = (Database::open(&location).await?, watch.run);
    }
    let name = run.name().as_str();
    match run.state() {
        RunState::Done => summary::report(&mut database, &run, arguments.plot, arguments.json).await?,
        RunState::Failed => bail!("the run {:?} has failed: {}", run.name(), run.reason().unwrap_or_default()),
        _ => bail!(
            "the run was paused; this command or `{}` resumes it",
            hint::command(&location, &["run", "resume"], Some(name))
        ),
    }
    database.close().await;
    Ok(())
}

/// Serves until the run stops running or a signal comes, whose number it gives. No local worker outlives it.
async fn serve(coordinator: Coordinator, watch: &mut Watch, signal: impl Future<Output = i32>) -> Result<Option<i32>> {
    let stop = CancellationToken::new();
    let watching = async {
        let _stop_serving = stop.drop_guard_ref();
        let ended = tokio::select! {
            watched = watch.until_the_run_stops() => watched.map(|()| None),
            signal = signal => Ok(Some(signal)),
            () = stop.cancelled() => Ok(None),
        };
        watch.progress.clear();
        watch.workers.stop().await;
        ended
    };
    let serving = async {
        let _stop_watching = stop.drop_guard_ref();
        coordinator.serve(stop.clone()).await
    };
    let (ended, served) = tokio::join!(watching, serving);
    served?;
    ended
}

/// Follows a run through the database, whichever coordinator serves it.
struct Watch {
    location: Location,
    /// `None` after a failure, until it is opened again.
    database: Option<Database>,
    run: Run,
    workers: LocalWorkers,
    progress: Progress,
}

impl Watch {
    async fn until_the_run_stops(&mut self) -> Result<()> {
        let (mut attended, mut pause) = (Instant::now(), LOOK_EVERY / 16);
        while self.run.state() == RunState::Running {
            tokio::time::sleep(pause).await;
            pause = LOOK_EVERY.min(2 * pause);
            let attend = attended.elapsed() >= ATTEND_EVERY;
            match self.look(attend).await {
                Ok(()) if attend => attended = Instant::now(),
                Ok(()) => {}
                Err(error) if error.is_passing() => self.progress.show(&self.run, Some("the database is unreachable")),
                Err(StoreError::NoSuchRun(name)) => bail!("the run {name:?} was deleted"),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    async fn look(&mut self, attend: bool) -> Result<(), StoreError> {
        let mut database = match self.database.take() {
            Some(database) => database,
            None => Database::open(&self.location).await?.with_deadlines(),
        };
        if attend {
            database.attend(&self.run, true).await?;
        }
        self.run = database.run(self.run.name()).await?;
        let leader = database.leader().await?;
        if let Some(url) = leader.as_ref().and_then(|leader| leader.local_url.as_deref()) {
            self.workers.work_for(url);
        }
        if let Some(subject) = self.run.config()?.main_curve() {
            self.progress
                .measured(&database.curve(&self.run, subject, self.run.generations().saturating_sub(12)).await?);
        }
        self.progress.show(&self.run, self.run.waiting(leader.as_ref()));
        self.database = Some(database);
        Ok(())
    }

    /// Says how far the run came, and keeps other `evolve` commands from going on with it.
    async fn leave(mut self) {
        let farewell = async {
            let mut database = Database::open(&self.location).await?;
            database.attend(&self.run, false).await?;
            self.run = database.run(self.run.name()).await?;
            drop(self.database.take());
            database.close().await;
            Ok::<(), StoreError>(())
        };
        // The attendance also runs out by itself.
        let _ = tokio::time::timeout(Duration::from_millis(300), farewell).await;
        self.progress
            .say(&format!("Stopped after generation {}. The same command resumes the run.", self.run.generations()));
    }
}
