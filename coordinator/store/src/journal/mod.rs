//! What is waiting to be committed, and the transactions that commit it.
//!
//! Runs do not wait for their rows to be committed. Whatever a crash loses is played again, with the same result.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use blondie_engine::ENGINE_VERSION;
use tokio::sync::Notify;

use crate::rows::TABLES;
use crate::value::values;
use crate::{
    Activity, Database, Epoch, Lack, Progress, Run, RunId, RunName, RunState, RunWrites, StoreError, WorkerCounts, lock,
};

/// So many bytes are committed without waiting for the next regular commit.
const URGENT_BYTES: usize = 2 << 20;

/// With so many bytes waiting, the runs that have more than their share of them wait.
const FULL_BYTES: usize = 8 << 20;

type Pending = BTreeMap<RunId, RunWrites>;

/// The rows of all runs that are not committed yet.
#[derive(Default)]
pub struct Journal {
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
        // A program that is to give the next input waits for the results of its last.
        if writes.ending.is_some() || progress.lack == Some(Lack::Input) || bytes(&pending) >= URGENT_BYTES {
            self.urgent.notify_one();
        }
    }

    /// Blocks while the database is too far behind with a run.
    pub fn wait_for_room(&self, stopped: &AtomicBool, run: RunId) {
        let is_full = |pending: &Pending| {
            bytes(pending) >= FULL_BYTES && pending.get(&run).is_some_and(|own| own.bytes >= FULL_BYTES / pending.len())
        };
        let mut pending = lock(&self.pending);
        while is_full(&pending) && !stopped.load(Ordering::SeqCst) {
            let Ok((guard, _)) = self.emptied.wait_timeout(pending, Duration::from_millis(100)) else { return };
            pending = guard;
        }
    }

    /// Resolves when there is something that should not wait for the next regular commit.
    pub async fn urgent(&self) {
        self.urgent.notified().await;
    }

    /// Whether nothing waits.
    pub fn is_empty(&self) -> bool {
        lock(&self.pending).is_empty()
    }

    /// Commits what is waiting, with the workers' activity, and renews the lease. After a failure the writes are
    /// gone, so the runs have to start again from the database. A run with a row that the database refuses fails alone.
    pub async fn commit(
        &self,
        database: &mut Database,
        epoch: Epoch,
        worker_counts: WorkerCounts,
        mut activity: Vec<Activity>,
    ) -> Result<(), StoreError> {
        let pending = std::mem::take(&mut *lock(&self.pending));
        self.emptied.notify_all();
        // A large part has a transaction of its own, so that the other runs' rows are not locked while it is sent.
        let (large, small): (Pending, Pending) = pending.into_iter().partition(|(_, own)| own.bytes >= URGENT_BYTES);
        for part in std::iter::once(small).chain(large.into_iter().map(|writes| Pending::from([writes]))) {
            database.begin_as_leader().await?;
            let written = database.write_all(epoch, worker_counts, part, std::mem::take(&mut activity)).await;
            database.end(written).await?;
        }
        Ok(())
    }
}

impl Database {
    async fn write_all(
        &mut self,
        epoch: Epoch,
        worker_counts: WorkerCounts,
        pending: Pending,
        mut activity: Vec<Activity>,
    ) -> Result<(), StoreError> {
        let now = self.beat(epoch, worker_counts).await?;
        for (run, mut writes) in pending {
            let written = self.write_or_fail(run, &mut writes).await?;
            let counted = |part| if written { part } else { Activity { stored: 0, ..part } };
            activity.extend(writes.workers.into_values().map(counted));
        }
        if !activity.is_empty() {
            self.begin_part().await?;
            let written = self.write_activity(activity, now).await;
            if let Err(refusal) = self.end_part(written).await? {
                tracing::warn!("some of the workers' activity is not recorded: {refusal}");
            }
        }
        // The lease runs from the end of a long transaction, not from its start.
        self.beat(epoch, worker_counts).await.map(drop)
    }

    /// [`Self::write_run`], which leaves a run as it was last committed, but failed, if one of its rows is refused.
    async fn write_or_fail(&mut self, run: RunId, writes: &mut RunWrites) -> Result<bool, StoreError> {
        self.begin_part().await?;
        let written = self.write_run(run, writes).await;
        let refusal = match self.end_part(written).await? {
            Ok(written) => return Ok(written),
            Err(refusal) => refusal.to_string(),
        };
        // The new revision voids whatever the run's driver writes before it is stopped.
        let sql = "UPDATE runs SET state = 'failed', reason = $3, revision = revision + 1
                   WHERE id = $1 AND revision = $2 RETURNING name";
        if let Some(name) = self.fetch_one::<RunName>(sql, &values![run, writes.revision, refusal.clone()]).await? {
            tracing::error!(run = %name, "the run has failed: {refusal}");
        }
        Ok(false)
    }

    /// Writes nothing for a run that a user has paused, changed or deleted meanwhile, so that such a command takes
    /// effect at once. Says whether it wrote.
    async fn write_run(&mut self, run: RunId, writes: &mut RunWrites) -> Result<bool, StoreError> {
        if let Some(finished) = writes.discard_games_after {
            self.discard(&["games", "game_details"], run, finished).await?;
        }
        for ((table, columns), blocks) in TABLES.iter().zip(std::mem::take(&mut writes.rows)) {
            // A resumed run sums up its unsettled curves again, and may meet the same dispute or closing round again.
            let may_repeat = matches!(*table, "curve_points" | "disputes" | "finalists" | "titles");
            let tail = if may_repeat { "ON CONFLICT DO NOTHING" } else { "" };
            let head = format!("INSERT INTO {table} (run_id, {columns})");
            for rows in blocks {
                self.insert(&head, tail, columns.split(',').count() + 1, rows).await?;
            }
        }
        let Progress { generations, settled, games, seconds, lack } = writes.progress;
        let (state, reason) = writes.ending.clone().unzip();
        let sql = "UPDATE runs SET generations = $3, settled = $4, games = $5, seconds = $6, engine_version = $7,
                   state = $8, reason = $9, waiting = $10 WHERE id = $1 AND revision = $2";
        let state = state.unwrap_or(RunState::Running);
        let revision = writes.revision;
        let values = values![run, revision, generations, settled, games, seconds, ENGINE_VERSION, state, reason, lack];
        // This locks the run's row until the commit. It comes last, so that no command waits for a long upload.
        if self.execute(sql, &values).await? == 0 {
            self.undo_part().await?;
            return Ok(false);
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests;
