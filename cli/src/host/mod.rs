//! A coordinator and local workers inside a command, for as long as that command's runs take.

mod local_workers;

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::Result;
use blondie_coordinator::Coordinator;
use blondie_store::{Database, Leader, Location, StoreError};
use tokio_util::sync::CancellationToken;

use crate::error::{Interrupted, of_store};
use crate::output::status::Status;
use crate::{logging, serving};
use local_workers::LocalWorkers;

const LOOK_EVERY: Duration = Duration::from_millis(200);
const ATTEND_EVERY: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[group(id = "host")]
pub struct Arguments {
    /// Local worker processes; 0 waits for outside workers [default: one for each core]
    #[arg(long, value_name = "W", value_parser = clap::value_parser!(u32).range(0..=1024))]
    workers: Option<u32>,

    /// The address for outside workers and the web page [default: 127.0.0.1:7424 with --workers 0, or else any free port on loopback]
    #[arg(long, value_name = "ADDR", value_parser = serving::address)]
    listen: Option<SocketAddr>,

    #[command(flatten)]
    serving: serving::Arguments,
}

/// Follows some runs through the database, whichever coordinator serves them.
pub trait Watch {
    /// Says whether there is more to wait for. With `attend`, it also renews its attendance of its runs.
    async fn look(&mut self, database: &mut Database, leader: Option<&Leader>, attend: bool) -> Result<bool>;

    /// Shows that the database cannot be reached for now.
    fn cut_off(&mut self);

    /// Takes its progress off the screen.
    fn clear(&self);

    /// Keeps other commands from going on with its runs.
    async fn leave(&mut self, database: &mut Database) -> Result<(), StoreError>;
}

pub struct Host {
    coordinator: Coordinator,
    workers: LocalWorkers,
    location: Location,
}

impl Host {
    /// Takes the port, and starts nothing yet.
    pub async fn bind(arguments: &Arguments, location: &Location, log_format: logging::Format) -> Result<Self> {
        let count = arguments.workers.map_or_else(blondie_runs::cores, |count| count as usize);
        let listen = arguments.listen.unwrap_or(([127, 0, 0, 1], if count == 0 { 7424 } else { 0 }).into());
        let mut options = arguments.serving.options(location.clone(), listen)?;
        options.embedded = true;
        let workers = LocalWorkers::new(count, arguments.serving.token.secret()?, log_format)?;
        Ok(Self { coordinator: Coordinator::bind(options).await?, workers, location: location.clone() })
    }

    /// Says what is being done, where, and where to watch it.
    pub fn announce(&self, status: &Status, what: &str) {
        let (workers, url) = (self.workers.count, self.coordinator.url());
        status.say(&format!("{what} in {}; local workers: {workers}; listening on {url}", self.location));
        status.say(&format!("Watch it at {}", self.coordinator.page_url()));
    }

    /// Serves until the watch is over, or fails with [`Interrupted`] when the signal comes. No local worker outlives it.
    pub async fn serve(self, watch: &mut impl Watch, signal: impl Future<Output = i32>) -> Result<()> {
        let (Self { coordinator, mut workers, location }, stop) = (self, CancellationToken::new());
        let watching = async {
            let _stop_serving = stop.drop_guard_ref();
            let ended = tokio::select! {
                watched = follow(watch, &mut workers, &location) => watched,
                signal = signal => Err(Interrupted { signal }.into()),
                () = stop.cancelled() => Ok(()),
            };
            watch.clear();
            workers.stop().await;
            ended
        };
        let serving = async {
            let _stop_watching = stop.drop_guard_ref();
            coordinator.serve(stop.clone()).await
        };
        let (ended, served) = tokio::join!(watching, serving);
        served?;
        if ended.is_err() {
            let farewell = async {
                let mut database = Database::open(&location).await?;
                watch.leave(&mut database).await?;
                database.close().await;
                Ok::<(), StoreError>(())
            };
            // The attendance also runs out by itself.
            let _ = tokio::time::timeout(Duration::from_millis(300), farewell).await;
        }
        ended
    }
}

async fn follow(watch: &mut impl Watch, workers: &mut LocalWorkers, location: &Location) -> Result<()> {
    let (mut attended, mut pause, mut open) = (Instant::now(), LOOK_EVERY / 16, None);
    loop {
        tokio::time::sleep(pause).await;
        pause = LOOK_EVERY.min(2 * pause);
        let attend = attended.elapsed() >= ATTEND_EVERY;
        let look = async {
            // After a failure it is opened again.
            let mut database = match open.take() {
                Some(database) => database,
                None => Database::open(location).await?.with_deadlines(),
            };
            let leader = database.leader().await?;
            if let Some(url) = leader.as_ref().and_then(|leader| leader.local_url.as_deref()) {
                workers.work_for(url);
            }
            anyhow::Ok((watch.look(&mut database, leader.as_ref(), attend).await?, database))
        };
        match look.await {
            Ok((true, database)) => (open, attended) = (Some(database), if attend { Instant::now() } else { attended }),
            Ok((false, database)) => {
                database.close().await;
                return Ok(());
            }
            Err(error) => match of_store(&error) {
                Some(StoreError::NoSuchRun(name)) => anyhow::bail!("the run {name:?} was deleted"),
                Some(cause) if cause.is_passing() => watch.cut_off(),
                _ => return Err(error),
            },
        }
    }
}
