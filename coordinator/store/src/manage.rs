//! What users do to runs. A coordinator that is serving the database notices within a moment.

use std::collections::BTreeMap;

use blondie_engine::ENGINE_VERSION;
use blondie_methods::{Config, Evolution};

use crate::rows::TABLES;
use crate::value::values;
use crate::{Database, Origin, Run, RunName, StoreError};

/// All that a run is stored with.
pub struct NewRun {
    /// The settings that it begins with.
    pub config: Config,
    /// The settings that hold after each later generation at which they change.
    pub later: BTreeMap<u32, Config>,
    /// The checkpoint before the first generation, for a match or a run with a given founder.
    pub start: Option<Vec<u8>>,
    /// The runs that its founders came from.
    pub origins: Vec<Origin>,
}

impl NewRun {
    /// A run whose settings never change, and whose founders come from no other run.
    pub fn new(config: &Config, start: Option<&Evolution>) -> Self {
        Self {
            config: config.clone(),
            later: BTreeMap::new(),
            start: start.map(Evolution::checkpoint),
            origins: Vec::new(),
        }
    }
}

impl Database {
    /// Stores a new run. One that is `attended` is served by an `evolve` command only while [`Self::attend`] is called.
    pub async fn store_run(&mut self, name: &RunName, run: NewRun, attended: bool) -> Result<Run, StoreError> {
        let phases = BTreeMap::from_iter([(0, run.config)].into_iter().chain(run.later));
        self.begin().await?;
        let started = async {
            let id = self.insert_run(name, &phases, attended).await?;
            self.write_origins(id, &run.origins).await?;
            let start = run.start.into_iter().flat_map(|state| values![id, 0u32, state]).collect();
            self.insert("INSERT INTO checkpoints (run_id, generation, state)", "", 3, start).await
        }
        .await;
        self.end(started).await?;
        self.run(name).await
    }

    /// Whether a run was stored with this `start`.
    pub async fn starts_with(&mut self, run: &Run, start: &Evolution) -> Result<bool, StoreError> {
        Ok(self.checkpoint(run, 0..=0).await?.is_some_and(|(_, state)| state == start.checkpoint()))
    }

    /// Inserts a run with the settings that hold after some generations. The last are its own.
    async fn insert_run(
        &mut self,
        name: &RunName,
        phases: &BTreeMap<u32, Config>,
        attended: bool,
    ) -> Result<i64, StoreError> {
        let (_, config) = phases.last_key_value().expect("a run has settings");
        let sql =
            "INSERT INTO runs (name, method, variant, seed, config, state, engine_version, created_at, attended_at)
                   VALUES ($1, $2, $3, $4, $5, 'running', $6, {now}, CASE WHEN $7 THEN {now} END)
                   ON CONFLICT (name) DO NOTHING RETURNING id";
        let method = config.preset_name().to_owned();
        let variant = config.variant().to_string();
        let seed = config.seed().to_string();
        let values = values![name.0.clone(), method, variant, seed, config.to_json(), ENGINE_VERSION, attended];
        let [(id,)] = self.fetch::<(i64,)>(sql, &values).await?[..] else {
            return Err(StoreError::NameTaken(name.clone()));
        };
        let rows = phases.iter().flat_map(|(&generation, config)| values![id, generation, config.to_json()]);
        self.insert("INSERT INTO phases (run_id, generation, config)", "", 3, rows.collect()).await?;
        Ok(id)
    }

    /// Sets a run going. `config` may differ from the run's own in the keys `stop.*` alone.
    pub async fn resume_run(&mut self, run: &Run, config: &Config, attended: bool) -> Result<(), StoreError> {
        let sql = "UPDATE runs SET state = 'running', reason = NULL, config = $2,
                   revision = revision + CASE WHEN state = 'running' AND config = $2 THEN 0 ELSE 1 END,
                   attended_at = CASE WHEN $3 AND NOT (state = 'running' AND attended_at IS NULL) THEN {now} END
                   WHERE id = $1";
        let changed = self.execute(sql, &values![run.id.0, config.to_json(), attended]).await?;
        if changed == 0 { Err(StoreError::NoSuchRun(run.name().clone())) } else { Ok(()) }
    }

    /// Pauses a run, and says whether it was running.
    pub async fn pause_run(&mut self, run: &Run) -> Result<bool, StoreError> {
        let sql = "UPDATE runs SET state = 'paused', revision = revision + 1 WHERE id = $1 AND state = 'running'";
        Ok(self.execute(sql, &values![run.id.0]).await? > 0)
    }

    /// Says that somebody is waiting for an attended run, which holds for five seconds, or that they have left.
    pub async fn attend(&mut self, run: &Run, present: bool) -> Result<(), StoreError> {
        let sql = "UPDATE runs SET attended_at = CASE WHEN $2 THEN {now} ELSE 0 END WHERE id = $1 AND attended_at IS NOT NULL";
        self.execute(sql, &values![run.id.0, present]).await.map(drop)
    }

    /// Stores a new run with the history of `source` up to one of its finished generations, and `config` after it.
    /// The keys `preset`, `variant` and `network.*` must be those of the source.
    pub async fn fork_run(
        &mut self,
        source: &Run,
        generation: u32,
        name: &RunName,
        config: &Config,
    ) -> Result<Run, StoreError> {
        self.begin().await?;
        let copied = self.copy_run(source, generation, name, config).await;
        self.end(copied).await?;
        self.run(name).await
    }

    async fn copy_run(
        &mut self,
        source: &Run,
        generation: u32,
        name: &RunName,
        config: &Config,
    ) -> Result<(), StoreError> {
        let id = self.insert_run(name, &BTreeMap::from([(generation, config.clone())]), false).await?;
        let mut origins = self.origins(source).await?;
        origins.retain(|origin| !origin.is_fork);
        origins.push(Origin { is_fork: true, run: source.name().to_string(), generation });
        self.write_origins(id, &origins).await?;
        let values = values![id, source.id.0, generation];
        let sql = "INSERT INTO phases SELECT $1, generation, config FROM phases WHERE run_id = $2 AND generation < $3";
        self.execute(sql, &values).await?;
        for (table, columns) in TABLES {
            let sql = format!(
                "INSERT INTO {table} (run_id, {columns}) SELECT $1, {columns} FROM {table} WHERE run_id = $2 AND generation <= $3"
            );
            self.execute(&sql, &values).await?;
        }
        // Last, so that it notices a source that was deleted during the copy.
        let sql = "UPDATE runs SET generations = $3, settled = $4,
                   games = (SELECT SUM(games) FROM generations WHERE run_id = $1),
                   seconds = (SELECT SUM(seconds) FROM generations WHERE run_id = $1)
                   WHERE id = $1 AND EXISTS (SELECT 1 FROM runs WHERE id = $2 AND generations >= $3)";
        match self.execute(sql, &values![id, source.id.0, generation, source.progress.settled.min(generation)]).await? {
            0 => Err(StoreError::Damaged(format!("{:?} has no generation {generation}", source.name()))),
            _ => Ok(()),
        }
    }

    /// Deletes a run and its history.
    pub async fn delete_run(&mut self, run: &Run) -> Result<(), StoreError> {
        // Once its row is gone nothing more is written for it, and a live coordinator waits for no long transaction.
        self.execute("DELETE FROM runs WHERE id = $1", &values![run.id.0]).await?;
        // This also sweeps up after a delete that was interrupted. A phase goes last, as the sign of what is left.
        let orphans: Vec<(i64,)> =
            self.fetch("SELECT DISTINCT run_id FROM phases WHERE run_id NOT IN (SELECT id FROM runs)", &[]).await?;
        for (id,) in orphans {
            for table in TABLES.iter().map(|(table, _)| *table).chain(["origins", "phases"]) {
                self.execute(&format!("DELETE FROM {table} WHERE run_id = $1"), &values![id]).await?;
            }
        }
        Ok(())
    }
}
