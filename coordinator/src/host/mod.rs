//! A coordinator and local workers inside another program, for as long as that program's runs take.

mod one_run;

use std::sync::Arc;
use std::time::{Duration, Instant};

use blondie_runs::RunError;
use blondie_store::{Database, Leader, Location, StoreError};
use tokio_util::sync::CancellationToken;

use crate::term::Notifications;
use crate::{Coordinator, ServeError};

pub use one_run::OneRun;

const LOOK_EVERY: Duration = Duration::from_millis(200);
const ATTEND_EVERY: Duration = Duration::from_secs(1);

/// The workers that belong to the hosting program: processes or threads.
#[allow(async_fn_in_trait)]
pub trait LocalWorkers {
    /// Has the workers play for the coordinator at `url`, in place of any other.
    fn work_for(&mut self, url: &str);

    /// Returns once the workers have stopped.
    async fn stop(&mut self);
}

/// What a look at some runs has come to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watched {
    /// There is more to wait for.
    Going,
    /// The look has started further runs.
    Started,
    /// There is nothing left to wait for.
    Over,
}

/// Follows some runs through the database, whichever coordinator serves them.
#[allow(async_fn_in_trait)]
pub trait Watch {
    /// Looks at the runs. With `attend`, it also renews its attendance of them.
    async fn look(
        &mut self,
        database: &mut Database,
        leader: Option<&Leader>,
        attend: bool,
    ) -> Result<Watched, RunError>;

    /// Shows that the database cannot be reached for now.
    fn cut_off(&mut self);

    /// Keeps other commands from going on with its runs.
    async fn leave(&mut self, database: &mut Database) -> Result<(), StoreError>;
}

/// Why [`Coordinator::serve_while`] has ended early.
#[derive(Debug, thiserror::Error)]
pub enum HostError {
    /// The coordinator cannot serve.
    #[error(transparent)]
    Serve(#[from] ServeError),
    /// The watch has failed.
    #[error(transparent)]
    Run(#[from] RunError),
}

impl Coordinator {
    /// Serves until the watch is over, or until the `interruption` comes, whose value it then gives. The workers play for
    /// whichever coordinator on this host leads, and none outlives the call.
    pub async fn serve_while<T>(
        self,
        watch: &mut impl Watch,
        workers: &mut impl LocalWorkers,
        interruption: impl Future<Output = T>,
    ) -> Result<Option<T>, HostError> {
        let location = self.options.database.clone();
        let notifications = Arc::clone(&self.notifications);
        let stop = CancellationToken::new();
        let watching = async {
            let _stop_serving = stop.drop_guard_ref();
            let ended = tokio::select! {
                watched = follow(watch, workers, &location, &notifications) => watched.map(|()| None),
                cause = interruption => Ok(Some(cause)),
                () = stop.cancelled() => Ok(None),
            };
            workers.stop().await;
            ended
        };
        let serving = async {
            let _stop_watching = stop.drop_guard_ref();
            self.serve(stop.clone()).await
        };
        let (ended, served) = tokio::join!(watching, serving);
        served?;
        if !matches!(ended, Ok(None)) {
            let farewell = async { watch.leave(&mut Database::open(&location).await?).await };
            // The attendance also runs out by itself.
            let _ = tokio::time::timeout(Duration::from_millis(300), farewell).await;
        }
        Ok(ended?)
    }
}

async fn follow(
    watch: &mut impl Watch,
    workers: &mut impl LocalWorkers,
    location: &Location,
    notifications: &Notifications,
) -> Result<(), RunError> {
    let mut attended = Instant::now();
    let mut pause = LOOK_EVERY / 16;
    let mut open = None;
    let mut served = String::new();
    let mut committed = notifications.committed.notified();
    loop {
        let _ = tokio::time::timeout(pause, committed).await;
        committed = notifications.committed.notified();
        pause = LOOK_EVERY.min(2 * pause);
        let attend = attended.elapsed() >= ATTEND_EVERY;
        let look = async {
            // After a failure the database is opened again.
            let mut database = match open.take() {
                Some(database) => database,
                None => Database::open(location).await?.with_deadlines(),
            };
            let leader = database.leader().await?;
            let url = leader.as_ref().and_then(|leader| leader.local_url.as_deref());
            if let Some(url) = url.filter(|url| *url != served) {
                served = url.into();
                workers.work_for(url);
            }
            Ok::<_, RunError>((watch.look(&mut database, leader.as_ref(), attend).await?, database))
        };
        match look.await {
            Ok((Watched::Over, _)) => return Ok(()),
            Ok((watched, database)) => {
                if watched == Watched::Started {
                    notifications.changed.notify_one();
                }
                open = Some(database);
                attended = if attend { Instant::now() } else { attended };
            }
            Err(RunError::Store(StoreError::NoSuchRun(name))) => {
                return Err(RunError::Ended(format!("the run {name:?} was deleted")));
            }
            Err(RunError::Store(cause)) if cause.is_passing() => watch.cut_off(),
            Err(error) => return Err(error),
        }
    }
}
