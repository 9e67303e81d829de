//! What users do to runs. A coordinator that is serving the database notices within a moment.

use std::collections::BTreeMap;

use blondie_engine::ENGINE_VERSION;
use blondie_methods::{Config, Match};

use crate::rows::TABLES;
use crate::staging::StagedRun;
use crate::value::values;
use crate::{Database, Origin, Run, RunId, RunName, StoreError};

/// All that a run is stored with.
pub struct NewRun {
    /// The settings that the run begins with.
    pub config: Config,
    /// The settings that hold after each later generation at which they change.
    pub later: BTreeMap<u32, Config>,
    /// The checkpoint before the first generation, for a match or a run with a given founder.
    pub start: Option<Vec<u8>>,
    /// The runs that the run's founders came from.
    pub origins: Vec<Origin>,
}

impl NewRun {
    /// A run whose settings never change, and whose founders come from no other run.
    pub fn new(config: &Config, start: Option<&Match>) -> Self {
        let start = start.map(Match::checkpoint);
        Self { config: config.clone(), later: BTreeMap::new(), start, origins: Vec::new() }
    }
}

impl Database {
    /// Stores a new run. One that is `attended` is served by an `evolve` command only while [`Self::attend`] is called.
    pub async fn store_run(&mut self, name: &RunName, run: NewRun, attended: bool) -> Result<Run, StoreError> {
        let phases = BTreeMap::from_iter([(0, run.config)].into_iter().chain(run.later));
        self.begin().await?;
        let started = async {
            let id = self.reserve_id(name).await?;
            let (_, config) = phases.last_key_value().expect("a run has settings");
            self.insert_run(id, name, config, attended).await?;
            let rows = phases.iter().flat_map(|(&generation, config)| values![id, generation, config]);
            self.insert("INSERT INTO phases (run_id, generation, config)", "", 3, rows.collect()).await?;
            self.write_origins(id, &run.origins).await?;
            let start = run.start.into_iter().flat_map(|state| values![id, 0u32, state]).collect();
            self.insert("INSERT INTO checkpoints (run_id, generation, state)", "", 3, start).await
        }
        .await;
        self.end(started).await?;
        self.run_called(name).await
    }

    /// Whether a match was stored with this `start`.
    pub async fn starts_with(&mut self, run: &Run, start: &Match) -> Result<bool, StoreError> {
        Ok(self.checkpoint(run, 0..=0).await?.is_some_and(|(_, state)| state == start.checkpoint()))
    }

    /// Inserts a run's own row, under a reserved id and with its latest settings.
    async fn insert_run(
        &mut self,
        id: RunId,
        name: &RunName,
        config: &Config,
        attended: bool,
    ) -> Result<(), StoreError> {
        let sql = self
            .insert_into_runs("name, method, variant, seed, config, state, engine_version, created_at, attended_at")
            + " VALUES ($1, $2, $3, $4, $5, $6, 'running', $7, {now}, CASE WHEN $8 THEN {now} END)
               ON CONFLICT (name) DO NOTHING";
        let method = config.preset_name().to_owned();
        let seed = config.seed().to_string();
        let values = values![id, name, method, config.variant(), seed, config, ENGINE_VERSION, attended];
        if self.execute(&sql, &values).await? == 0 { Err(StoreError::NameTaken(name.clone())) } else { Ok(()) }
    }

    /// Sets a run going. `config` may differ from the run's own in the keys `stop.*` alone.
    pub async fn resume_run(&mut self, run: &Run, config: &Config, attended: bool) -> Result<(), StoreError> {
        let sql = "UPDATE runs SET state = 'running', reason = NULL, config = $2,
                   revision = revision + CASE WHEN state = 'running' AND config = $2 THEN 0 ELSE 1 END,
                   attended_at = CASE WHEN $3 AND NOT (state = 'running' AND attended_at IS NULL) THEN {now} END
                   WHERE id = $1";
        let changed = self.execute(sql, &values![run.id, config, attended]).await?;
        if changed == 0 { Err(StoreError::NoSuchRun(run.name().clone())) } else { Ok(()) }
    }

    /// Pauses a run, and says whether it was running.
    pub async fn pause_run(&mut self, run: &Run) -> Result<bool, StoreError> {
        let sql = "UPDATE runs SET state = 'paused', revision = revision + 1 WHERE id = $1 AND state = 'running'";
        Ok(self.execute(sql, &values![run.id]).await? > 0)
    }

    /// Says that somebody is waiting for an attended run, which holds for five seconds, or that they have left.
    pub async fn attend(&mut self, run: &Run, present: bool) -> Result<(), StoreError> {
        let sql = "UPDATE runs SET attended_at = CASE WHEN $2 THEN {now} ELSE 0 END WHERE id = $1 AND attended_at IS NOT NULL";
        self.execute(sql, &values![run.id, present]).await.map(drop)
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
        let copy = async |database: &mut Self, mut staged: StagedRun| {
            let id = staged.id;
            let mut origins = database.origins(source).await?;
            origins.retain(|origin| !origin.is_fork);
            origins.push(Origin { is_fork: true, run: source.name().clone(), generation });
            let begin = async |database: &mut Self| {
                let sql =
                    "INSERT INTO phases SELECT $1, generation, config FROM phases WHERE run_id = $2 AND generation < $3
                     UNION ALL SELECT $1, $3, $4";
                database.execute(sql, &values![id, source.id, generation, config]).await?;
                database.write_origins(id, &origins).await
            };
            database.step(&mut staged, begin).await?;
            database.copy_history(source, generation, &mut staged).await?;
            let finish = async |database: &mut Self| {
                database.insert_run(id, name, config, false).await?;
                database.settle_fork(id, source, generation).await
            };
            database.last_step(staged, finish).await
        };
        self.stage(name, copy).await?;
        self.run_called(name).await
    }

    async fn copy_history(&mut self, source: &Run, generation: u32, staged: &mut StagedRun) -> Result<(), StoreError> {
        let id = staged.id;
        for (table, columns) in TABLES {
            for range in self.ranges(table, source.id).await? {
                // As a sum, the generation does not lead the database away from the index of the range.
                let sql = format!(
                    "INSERT INTO {table} (run_id, {columns}) SELECT {id}, {columns} FROM {table}
                     WHERE {range} AND generation + 0 <= {generation}"
                );
                self.step(staged, async |database: &mut Self| database.execute(&sql, &[]).await.map(drop)).await?;
            }
        }
        Ok(())
    }

    /// Gives a fork the progress of the history that it has copied. This notices a source that was deleted meanwhile.
    async fn settle_fork(&mut self, id: RunId, source: &Run, generation: u32) -> Result<(), StoreError> {
        let settled = source.progress.settled.min(generation);
        // A curve's game that the source stored during the copy may have left only its details here.
        let sql = "DELETE FROM game_details AS d WHERE run_id = $1 AND generation > $2 AND NOT EXISTS
                   (SELECT 1 FROM games g WHERE g.run_id = $1 AND g.generation = d.generation AND g.game = d.game)";
        self.execute(sql, &values![id, settled]).await?;
        let sql = "UPDATE runs SET generations = $3, settled = $4,
                   games = (SELECT SUM(games) FROM generations WHERE run_id = $1),
                   seconds = (SELECT SUM(seconds) FROM generations WHERE run_id = $1)
                   WHERE id = $1 AND EXISTS (SELECT 1 FROM runs WHERE id = $2 AND generations >= $3)";
        match self.execute(sql, &values![id, source.id, generation, settled]).await? {
            0 => Err(StoreError::Damaged(format!("{:?} has no generation {generation}", source.name()))),
            _ => Ok(()),
        }
    }

    /// Deletes a run and its history.
    pub async fn delete_run(&mut self, run: &Run) -> Result<(), StoreError> {
        // Once its row is gone nothing more is written for it.
        self.execute("DELETE FROM runs WHERE id = $1", &values![run.id]).await?;
        self.sweep().await
    }
}
