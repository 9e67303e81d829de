//! What is waiting to be committed, and the one transaction that commits it.
//!
//! Runs do not wait for their rows to be committed. Whatever a crash loses is played again, with the same result.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use blondie_engine::ENGINE_VERSION;
use tokio::sync::Notify;

use super::connection::values;
use super::rows::TABLES;
use super::{Activity, Crew, Epoch, Progress, RunId, RunWrites, WorkerId};
use crate::{Database, Run, RunState, StoreError, lock};

/// This much is committed without waiting for the next regular commit.
const URGENT_BYTES: usize = 2 << 20;

/// With this much waiting, runs plan no further rounds.
const FULL_BYTES: usize = 16 << 20;

type Pending = BTreeMap<RunId, RunWrites>;

#[derive(Default)]
pub(crate) struct Journal {
    pending: Mutex<Pending>,
    emptied: Condvar,
    urgent: Notify,
}

fn bytes(pending: &Pending) -> usize {
    pending.values().map(|writes| writes.bytes).sum()
}

impl Journal {
    /// Adds to a run's next commit, all of it or none. Once the writer is `stopped` it adds nothing, so the commit after
    /// that holds all that the writer will ever write.
    pub fn write(&self, stopped: &AtomicBool, run: &Run, progress: Progress, add: impl FnOnce(&mut RunWrites)) {
        let mut pending = lock(&self.pending);
        if stopped.load(Ordering::SeqCst) {
            return;
        }
        let writes = pending.entry(run.id).or_insert_with(|| RunWrites::new(run));
        writes.progress = progress;
        add(writes);
        if writes.ending.is_some() || bytes(&pending) >= URGENT_BYTES {
            self.urgent.notify_one();
        }
    }

    /// Blocks while the database is too far behind.
    pub fn wait_for_room(&self, stopped: &AtomicBool) {
        let mut pending = lock(&self.pending);
        while bytes(&pending) >= FULL_BYTES && !stopped.load(Ordering::SeqCst) {
            let Ok((guard, _)) = self.emptied.wait_timeout(pending, Duration::from_millis(100)) else { return };
            pending = guard;
        }
    }

    /// Resolves when there is something that should not wait for the next regular commit.
    pub async fn urgent(&self) {
        self.urgent.notified().await;
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.pending).is_empty()
    }

    /// Commits what is waiting, with the workers' activity, and renews the lease. After a failure the writes are
    /// gone, so the runs have to start again from the database.
    pub async fn commit(
        &self,
        database: &mut Database,
        epoch: Epoch,
        crew: Crew,
        activity: Vec<Activity>,
    ) -> Result<(), StoreError> {
        let pending = std::mem::take(&mut *lock(&self.pending));
        self.emptied.notify_all();
        database.begin().await?;
        let written = database.write_all(epoch, crew, pending, activity).await;
        database.end(written).await
    }
}

impl Database {
    async fn write_all(
        &mut self,
        epoch: Epoch,
        crew: Crew,
        pending: Pending,
        mut activity: Vec<Activity>,
    ) -> Result<(), StoreError> {
        let now = self.beat(epoch, crew).await?;
        for (run, writes) in pending {
            let written = self.write_run(run, &writes).await?;
            activity.extend(
                writes.workers.into_values().map(|part| if written { part } else { Activity { stored: 0, ..part } }),
            );
        }
        self.write_activity(activity, now).await?;
        // The lease runs from the end of a long transaction, not from its start.
        self.beat(epoch, crew).await.map(drop)
    }

    /// Writes nothing for a run that a user has paused, changed or deleted meanwhile, so that such a command takes
    /// effect at once. Says whether it wrote.
    async fn write_run(&mut self, run: RunId, writes: &RunWrites) -> Result<bool, StoreError> {
        let Progress { generations, settled, games, seconds } = writes.progress;
        let (state, reason) = writes.ending.clone().unzip();
        let sql = "UPDATE runs SET generations = $3, settled = $4, games = $5, seconds = $6, engine_version = $7,
                   state = $8, reason = $9 WHERE id = $1 AND revision = $2";
        let state = state.unwrap_or(RunState::Running).name();
        let values =
            values![run.0, writes.revision, generations, settled, games, seconds, ENGINE_VERSION, state, reason];
        // This also locks the run's row until the commit.
        if self.execute(sql, &values).await? == 0 {
            return Ok(false);
        }
        if let Some(finished) = writes.discard_games_after {
            self.execute("DELETE FROM games WHERE run_id = $1 AND generation > $2", &values![run.0, finished]).await?;
        }
        for ((table, columns), rows) in TABLES.iter().zip(&writes.rows) {
            // A resumed run sums up its unsettled curves again, and may meet the same dispute or championship again.
            let tail = if matches!(*table, "curve_points" | "disputes" | "finalists" | "titles") {
                "ON CONFLICT DO NOTHING"
            } else {
                ""
            };
            self.insert(
                &format!("INSERT INTO {table} (run_id, {columns})"),
                tail,
                columns.split(',').count() + 1,
                rows,
            )
            .await?;
        }
        Ok(true)
    }

    async fn write_activity(&mut self, activity: Vec<Activity>, now: i64) -> Result<(), StoreError> {
        let mut totals: BTreeMap<WorkerId, Activity> = BTreeMap::new();
        for part in activity {
            let total = totals.entry(part.worker.id).or_insert_with(|| Activity::none(&part.worker));
            total.stored += part.stored;
            total.played += part.played;
            total.busy_seconds += part.busy_seconds;
            total.shut_out = part.shut_out.or(total.shut_out.take());
        }
        let row = |Activity { worker, stored, played, busy_seconds, shut_out }| {
            values![
                worker.id.0,
                worker.name.clone(),
                worker.kernel.clone(),
                worker.threads,
                stored,
                played,
                busy_seconds,
                now,
                shut_out
            ]
        };
        let head = "INSERT INTO workers (id, name, kernel, threads, games, played, busy_seconds, last_seen, shut_out)";
        let tail = "ON CONFLICT (id) DO UPDATE SET kernel = excluded.kernel, threads = excluded.threads,
                    games = workers.games + excluded.games, played = workers.played + excluded.played,
                    busy_seconds = workers.busy_seconds + excluded.busy_seconds, last_seen = excluded.last_seen,
                    shut_out = COALESCE(workers.shut_out, excluded.shut_out)";
        self.insert(head, tail, 9, &totals.into_values().flat_map(row).collect::<Vec<_>>()).await
    }

    /// The workers that are shut out, and why.
    pub(crate) async fn shut_out_workers(&mut self) -> Result<Vec<(WorkerId, String)>, StoreError> {
        let rows: Vec<(i64, String)> =
            self.fetch("SELECT id, shut_out FROM workers WHERE shut_out IS NOT NULL", &[]).await?;
        Ok(rows.into_iter().map(|(id, reason)| (WorkerId(id), reason)).collect())
    }
}
