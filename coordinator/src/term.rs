//! Leading a database, one term after another.
//!
//! There is one way to recover. Whatever goes wrong with the database or the lease ends the term, with everything
//! that was in memory, and the next term starts from what is stored, just as after a crash.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use blondie_engine::{Abilities, Kernel};
use blondie_proto::Backoff;
use blondie_store::{
    Database, Epoch, Journal, LeaderIdentity, Location, Run, RunId, RunState, ServedRun, StoreError, WorkerCounts, lock,
};
use tokio::sync::{Notify, mpsc, watch};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::driver::{DriverHandle, Shared};
use crate::metrics::Metrics;
use crate::scheduler::Scheduler;
use crate::service::CurrentScheduler;

/// How often results are committed, and changes to runs are noticed.
const COMMIT_EVERY: Duration = Duration::from_millis(250);
/// How often the lease is renewed when there is nothing to commit.
const BEAT_EVERY: Duration = Duration::from_millis(700);
/// How often a standby looks at the lease, and the scheduler at its own.
const LOOK_EVERY: Duration = Duration::from_millis(100);
/// The longest silence of the database that a term sits out.
const MOST_PATIENCE: Duration = Duration::from_secs(640);

/// Spares a program that starts runs or gives them input the wait for the next regular look at the database.
#[derive(Default)]
pub(crate) struct Notifications {
    /// Notified after each commit.
    pub committed: Notify,
    /// Notified after a run was started, changed or given input.
    pub changed: Notify,
}

pub(crate) struct Leadership {
    pub notifications: Arc<Notifications>,
    pub location: Location,
    pub identity: LeaderIdentity,
    pub audit_share: f64,
    pub kernel: Kernel,
    pub metrics: Metrics,
    pub current: watch::Sender<CurrentScheduler>,
    pub stop: CancellationToken,
}

impl Leadership {
    /// Leads whenever it can, until it is told to stop or the database turns out to be unusable for good.
    pub async fn run(&self) -> Result<(), StoreError> {
        let mut former = None;
        let mut backoff = Backoff::default();
        let mut complaint = String::new();
        let mut patience = Database::PATIENCE;
        while !self.stop.is_cancelled() {
            let began = Instant::now();
            let error = match self.serve_term(&mut former, patience).await {
                Ok(()) => break,
                Err(error) if error.is_passing() => error,
                Err(error) => return Err(error),
            };
            if began.elapsed() > Duration::from_secs(3) {
                (backoff, complaint) = Default::default();
            }
            patience = next_patience(patience, began.elapsed(), &error);
            self.metrics.database_failures.inc_by(u64::from(!matches!(error, StoreError::Deposed)));
            if complaint != error.to_string() {
                complaint = error.to_string();
                tracing::error!("{complaint}; nothing committed is lost, and the coordinator keeps trying");
            }
            self.stop.run_until_cancelled(sleep(backoff.next_wait())).await;
        }
        Ok(())
    }

    async fn serve_term(&self, former: &mut Option<Epoch>, patience: Duration) -> Result<(), StoreError> {
        let Some(elected) = self.stop.run_until_cancelled(self.stand_by(*former)).await else { return Ok(()) };
        let (database, epoch) = elected?;
        let mut database = database.with_patience(patience);
        *former = Some(epoch);
        let reader = Database::open(&self.location).await?.with_patience(patience);
        let secret = rand::random();
        let scheduler =
            Scheduler::new(self.audit_share, secret, database.shut_out_workers().await?, self.metrics.clone());
        let (failures, failed) = mpsc::unbounded_channel();
        let shared = Arc::new(Shared {
            scheduler: Arc::new(Mutex::new(scheduler)),
            journal: Journal::default(),
            reader: Mutex::new(reader),
            failures,
            runtime: tokio::runtime::Handle::current(),
            kernel: self.kernel,
            metrics: self.metrics.clone(),
        });
        tracing::info!(database = %self.location, "leading");
        self.metrics.leader.set(1);
        self.current.send_replace(Some(Arc::clone(&shared.scheduler)));

        let mut term = Term { database, epoch, shared: Arc::clone(&shared), drivers: BTreeMap::new(), failed };
        let ended = tokio::select! {
            ended = term.run(self) => ended,
            never = keep_time(&shared.scheduler) => never,
        };
        self.current.send_replace(None);
        self.metrics.leader.set(0);
        term.drivers.clear();
        lock(&shared.scheduler).close();
        ended?;
        term.commit().await?;
        term.database.resign(epoch).await
    }

    /// Waits for the lease.
    async fn stand_by(&self, former: Option<Epoch>) -> Result<(Database, Epoch), StoreError> {
        let mut database = Database::create(&self.location).await?.with_deadlines();
        let mut told = false;
        loop {
            if let Some(epoch) = database.take_lead(&self.identity, former).await? {
                return Ok((database, epoch));
            }
            if !std::mem::replace(&mut told, true) {
                tracing::info!("standing by: another coordinator holds the database");
            }
            sleep(LOOK_EVERY).await;
        }
    }
}

/// How long the next term lets the database be silent. One that is only slow has to be waited for in the end, so the
/// time doubles with each silence, and starts again after a term that went well for long.
fn next_patience(patience: Duration, lasted: Duration, error: &StoreError) -> Duration {
    let patience = if lasted > 100 * patience { Database::PATIENCE } else { patience };
    if matches!(error, StoreError::Silent) { MOST_PATIENCE.min(2 * patience) } else { patience }
}

async fn keep_time<Never>(scheduler: &Mutex<Scheduler>) -> Never {
    loop {
        sleep(LOOK_EVERY).await;
        // Tables that are built while a run waits for them count at once.
        if lock(scheduler).lacks_tables() {
            let own = Abilities::all().on_this_machine();
            lock(scheduler).own_abilities = own;
        }
        lock(scheduler).tick(Instant::now());
    }
}

struct Term {
    database: Database,
    epoch: Epoch,
    shared: Arc<Shared>,
    drivers: BTreeMap<RunId, DriverHandle>,
    failed: mpsc::UnboundedReceiver<StoreError>,
}

impl Term {
    async fn run(&mut self, leadership: &Leadership) -> Result<(), StoreError> {
        let mut beaten = Instant::now();
        let mut worker_counts = WorkerCounts::default();
        loop {
            let began = tokio::time::Instant::now();
            let present = lock(&self.shared.scheduler).worker_counts();
            if !self.shared.journal.is_empty() || beaten.elapsed() >= BEAT_EVERY || present != worker_counts {
                self.commit().await?;
                leadership.notifications.committed.notify_waiters();
                (beaten, worker_counts) = (Instant::now(), present);
            }
            self.follow_runs(&leadership.identity).await?;
            tokio::select! {
                () = leadership.stop.cancelled() => return Ok(()),
                Some(error) = self.failed.recv() => return Err(error),
                () = self.shared.journal.urgent() => {}
                () = leadership.notifications.changed.notified() => {}
                () = tokio::time::sleep_until(began + COMMIT_EVERY) => {}
            }
        }
    }

    async fn commit(&mut self) -> Result<(), StoreError> {
        let (worker_counts, activity) = {
            let mut scheduler = lock(&self.shared.scheduler);
            (scheduler.worker_counts(), scheduler.take_activity())
        };
        self.shared.journal.commit(&mut self.database, self.epoch, worker_counts, activity).await?;
        self.shared.metrics.commits.inc();
        Ok(())
    }

    /// Keeps a driver for each run that should have one. A run that a user has changed loses its driver now, and
    /// gets a new one next time, when the old one's writes are committed.
    async fn follow_runs(&mut self, leader: &LeaderIdentity) -> Result<(), StoreError> {
        let runs = self.database.runs_served_by(leader).await?;
        let mut earlier = std::mem::take(&mut self.drivers);
        for ServedRun { id, revision, has_input } in runs {
            let is_unchanged = |run: &Run| (run.revision, run.state()) == (revision, RunState::Running);
            let followed = match earlier.remove(&id) {
                Some(driver) if driver.revision != revision => continue,
                Some(mut driver) => driver.follow(has_input).map(|()| driver),
                None => match self.database.run_with_id(id).await?.filter(is_unchanged) {
                    Some(run) => DriverHandle::start(&self.shared, run),
                    None => continue,
                },
            };
            match followed {
                Ok(driver) => drop(self.drivers.insert(id, driver)),
                Err(error) => tracing::error!("cannot start a thread for a run: {error}"),
            }
        }
        Ok(())
    }
}
