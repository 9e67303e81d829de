//! What is waiting to be committed, and the one transaction that commits it.
//!
//! Runs do not wait for their rows to be committed. Whatever a crash loses is played again, with the same result.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use blondie_engine::ENGINE_VERSION;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::connection::values;
use super::rows::TABLES;
use super::{Activity, Crew, Epoch, Progress, RunId, RunWrites, WorkerId};
use crate::{Database, StoreError, lock};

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
    /// Adds to a run's next commit, all of it or none. Once `writer` is cancelled it adds nothing, so the commit after
    /// that holds all that the writer will ever write.
    pub fn write(&self, writer: &CancellationToken, run: RunId, progress: Progress, add: impl FnOnce(&mut RunWrites)) {
        let mut pending = lock(&self.pending);
        if writer.is_cancelled() {
            return;
        }
        let writes = pending.entry(run).or_insert_with(|| RunWrites::new(run));
        writes.progress = progress;
        add(writes);
        if writes.ending.is_some() || bytes(&pending) >= URGENT_BYTES {
            self.urgent.notify_one();
        }
    }

    /// Blocks while the database is too far behind.
    pub fn wait_for_room(&self, writer: &CancellationToken) {
        let mut pending = lock(&self.pending);
        while bytes(&pending) >= FULL_BYTES && !writer.is_cancelled() {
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
            self.write_run(run, &writes).await?;
            activity.extend(writes.workers.into_values());
        }
        self.write_activity(activity, now).await?;
        // The lease runs from the end of a long transaction, not from its start.
        self.beat(epoch, crew).await.map(drop)
    }

    async fn write_run(&mut self, run: RunId, writes: &RunWrites) -> Result<(), StoreError> {
        let Progress { generations, settled, games, seconds } = writes.progress;
        let sql = "UPDATE runs SET generations = $2, settled = $3, games = $4, seconds = $5, engine_version = $6 WHERE id = $1";
        // The run may have been deleted. If not, this lock keeps it until the commit.
        if self.execute(sql, &values![run.0, generations, settled, games, seconds, ENGINE_VERSION]).await? == 0 {
            return Ok(());
        }
        if let Some(finished) = writes.discard_games_after {
            self.execute("DELETE FROM games WHERE run_id = $1 AND generation > $2", &values![run.0, finished]).await?;
        }
        for ((table, columns), rows) in TABLES.iter().zip(&writes.rows) {
            // A resumed run sums up its unsettled curves again, and may meet the same dispute again.
            let tail = if matches!(*table, "curve_points" | "disputes") { "ON CONFLICT DO NOTHING" } else { "" };
            self.insert(
                &format!("INSERT INTO {table} (run_id, {columns})"),
                tail,
                columns.split(',').count() + 1,
                rows,
            )
            .await?;
        }
        if let Some((revision, state, reason)) = &writes.ending {
            let sql = "UPDATE runs SET state = $3, reason = $4 WHERE id = $1 AND revision = $2";
            self.execute(sql, &values![run.0, *revision, state.name(), reason.clone()]).await?;
        }
        Ok(())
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
