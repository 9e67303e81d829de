//! Stores and removes a run's history in many short transactions, since each one holds up all other writers of a SQLite file.
//!
//! Rows count only while their run has its row in `runs`. That row comes last and goes first, so a run is whole or is not there.

use std::time::{Duration, Instant};

use crate::rows::TABLES;
use crate::value::values;
use crate::{Database, RunId, RunName, StoreError};

/// A staged run is given up when its command has stored nothing for this long.
const ABANDONED_MILLISECONDS: i64 = 3_600_000;

/// A writer that waits for a SQLite file tries again every 100 ms at the least.
const LONGEST_PAUSE: Duration = Duration::from_millis(110);

/// How often one transaction is begun again after a lost connection.
pub(crate) const MOST_LOSSES: u32 = 5;

/// A run whose history is being stored. Its phases have to be stored first, since [`Database::sweep`] looks for those.
pub(crate) struct StagedRun {
    pub id: RunId,
    name: RunName,
    steps: i64,
}

impl Database {
    /// The id for a new run, inside a transaction. A name that is taken is an error.
    pub(crate) async fn reserve_id(&mut self, name: &RunName) -> Result<RunId, StoreError> {
        let sql = "INSERT INTO runs (name, method, variant, seed, config, state, engine_version, created_at)
                   VALUES ($1, '', '', '0', '{}', 'paused', 0, 0) ON CONFLICT (name) DO NOTHING RETURNING id";
        let id = self.fetch_one(sql, &values![name]).await?.ok_or_else(|| StoreError::NameTaken(name.clone()))?;
        self.execute("DELETE FROM runs WHERE id = $1", &values![id]).await?;
        Ok(id)
    }

    /// The beginning of a statement that inserts a run: its reserved id, and then these columns.
    pub(crate) fn insert_into_runs(&self, columns: &str) -> String {
        format!("INSERT INTO runs (id, {columns}){}", if self.is_postgres() { " OVERRIDING SYSTEM VALUE" } else { "" })
    }

    /// Has `store` make a run with [`Self::step`] and [`Self::last_step`], and removes what it has stored if it fails. Any
    /// earlier attempt under this name is given up, so a command that was killed leaves nothing once it is repeated.
    pub(crate) async fn stage<E: From<StoreError>>(
        &mut self,
        name: &RunName,
        store: impl AsyncFnOnce(&mut Self, StagedRun) -> Result<(), E>,
    ) -> Result<(), E> {
        let reserve = async |database: &mut Self| {
            database.execute("DELETE FROM staged_runs WHERE name = $1", &values![name]).await?;
            let id = database.reserve_id(name).await?;
            database.execute("INSERT INTO staged_runs VALUES ($1, $2, 0, {now})", &values![id, name]).await?;
            Ok(id)
        };
        let id = self.take_turn(reserve).await?;
        self.sweep().await?;
        let stored = store(self, StagedRun { id, name: name.clone(), steps: 0 }).await;
        // The first error is the one to report, and a later sweep finds whatever is left.
        if stored.is_err() && self.execute("DELETE FROM staged_runs WHERE run_id = $1", &values![id]).await.is_ok() {
            self.sweep().await.ok();
        }
        stored
    }

    /// Stores a part of a staged run, exactly once.
    pub(crate) async fn step(
        &mut self,
        run: &mut StagedRun,
        write: impl AsyncFn(&mut Self) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        run.steps += 1;
        let place = values![run.id, run.steps];
        self.take_turn(async |database: &mut Self| {
            let sql = "UPDATE staged_runs SET steps = $2, beat_at = {now} WHERE run_id = $1 AND steps = $2 - 1";
            if database.execute(sql, &place).await? > 0 {
                return write(database).await;
            }
            // A commit may have gone through although its answer was lost.
            let sql = "SELECT run_id FROM staged_runs WHERE run_id = $1 AND steps = $2
                       UNION ALL SELECT id FROM runs WHERE id = $1";
            let is_done = !database.fetch::<RunId>(sql, &place).await?.is_empty();
            is_done.then_some(()).ok_or_else(|| StoreError::GivenUp(run.name.clone()))
        })
        .await
    }

    /// The step in which `write` inserts the run's row.
    pub(crate) async fn last_step(
        &mut self,
        mut run: StagedRun,
        write: impl AsyncFn(&mut Self) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let id = run.id;
        self.step(&mut run, async |database: &mut Self| {
            database.execute("DELETE FROM staged_runs WHERE run_id = $1", &values![id]).await?;
            write(database).await
        })
        .await
    }

    /// Removes the history of runs that are deleted or given up, also after a sweep that was interrupted.
    pub(crate) async fn sweep(&mut self) -> Result<(), StoreError> {
        self.execute("DELETE FROM staged_runs WHERE beat_at < {now} - $1", &values![ABANDONED_MILLISECONDS]).await?;
        let sql = "SELECT DISTINCT run_id FROM phases
                   WHERE run_id NOT IN (SELECT id FROM runs UNION ALL SELECT run_id FROM staged_runs)";
        for id in self.fetch(sql, &[]).await? {
            // The phases go last, as the sign of what is left.
            for table in TABLES.iter().map(|(table, _)| *table).chain(["origins", "phases"]) {
                for range in self.ranges(table, id).await? {
                    let sql = format!("DELETE FROM {table} WHERE {range}");
                    self.take_turn(async |database: &mut Self| database.execute(&sql, &[]).await).await?;
                }
            }
        }
        Ok(())
    }

    /// Runs one transaction, again if its connection is lost. SQLite keeps no queue of writers, so a pause then lets them in.
    async fn take_turn<T>(&mut self, work: impl AsyncFn(&mut Self) -> Result<T, StoreError>) -> Result<T, StoreError> {
        let mut losses = 0;
        loop {
            self.begin().await?;
            let began = Instant::now();
            let done = work(self).await;
            match self.end(done).await {
                Err(StoreError::Lost(_)) if losses < MOST_LOSSES => losses += 1,
                done => {
                    if !self.is_postgres() {
                        tokio::time::sleep(began.elapsed().min(LONGEST_PAUSE)).await;
                    }
                    return done;
                }
            }
        }
    }
}
