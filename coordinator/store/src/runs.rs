//! Runs as they are stored, and how to find them.

use std::fmt;

use blondie_methods::{Config, Outline};

use crate::value::{Value, decode_fields, values};
use crate::{Database, Leader, LeaderIdentity, RunName, StoreError};

/// Whether a run is one that an `evolve` command should serve: somebody waits for it, or it needs nobody to.
const ATTENDED: &str = "(attended_at IS NULL OR attended_at > {now} - 5000)";

/// A run's key. It is never used again after the run is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunId(pub(crate) i64);

/// The number that stands for the run in the tables.
impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What is to happen to a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunState {
    /// The run goes on whenever it has a coordinator and workers.
    Running,
    /// A user has stopped the run for now.
    Paused,
    /// The run has reached its limit, and all its games are in.
    Done,
    /// The run cannot go on.
    Failed,
}

impl RunState {
    pub(crate) const ALL: [Self; 4] = [Self::Running, Self::Paused, Self::Done, Self::Failed];

    /// The name in SQL.
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Paused => "paused",
            Self::Done => "done",
            Self::Failed => "failed",
        }
    }
}

/// What a run's driver has found that it cannot go on without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lack {
    /// The run's method waits for input from outside.
    Input,
    /// There are workers, but none that can play the run's games.
    AbleWorker,
    /// No worker has the endgame tables that the run's games need.
    Tables,
    /// No worker has the user's model that the run's games need.
    Model,
    /// Only one worker has the endgame tables for a game that has to be audited.
    Auditor,
}

impl Lack {
    pub(crate) const ALL: [Self; 5] = [Self::Input, Self::AbleWorker, Self::Tables, Self::Model, Self::Auditor];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::AbleWorker => "able worker",
            Self::Tables => "tables",
            Self::Model => "model",
            Self::Auditor => "auditor",
        }
    }
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// Generations finished.
    pub generations: u32,
    /// Up to this generation the curve's games are all in.
    pub settled: u32,
    /// Selection games in the finished generations.
    pub games: u64,
    /// The wall time of the finished generations.
    pub seconds: f64,
    /// What keeps the run from going further.
    pub lack: Option<Lack>,
}

/// A run, as the database had it when it was read.
#[derive(Clone, Debug)]
pub struct Run {
    /// The run's key.
    pub id: RunId,
    /// A number that rises with each change that a user makes to the run.
    pub revision: i64,
    /// How far the run has come.
    pub progress: Progress,
    /// The version of the engine that played the stored games of the run's unfinished generation.
    pub engine_version: u32,
    name: RunName,
    method: String,
    state: RunState,
    reason: Option<String>,
    config: String,
    attended: bool,
}

impl Run {
    /// The run's name.
    pub fn name(&self) -> &RunName {
        &self.name
    }

    /// The preset that the run started from.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// What is to happen to the run.
    pub fn state(&self) -> RunState {
        self.state
    }

    /// Why the run is done or has failed.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// Generations finished.
    pub fn generations(&self) -> u32 {
        self.progress.generations
    }

    /// Selection games in the finished generations.
    pub fn games(&self) -> u64 {
        self.progress.games
    }

    /// The wall time of the finished generations.
    pub fn seconds(&self) -> f64 {
        self.progress.seconds
    }

    /// The run's configuration.
    pub fn config(&self) -> Result<Config, StoreError> {
        read_config(&self.config)
    }

    /// The few keys of the configuration that a list shows, if this release can read them.
    pub fn outline(&self) -> Option<Outline> {
        Outline::from_json(&self.config)
    }

    /// Why the run makes no progress although it is running, given the database's [`Database::leader`].
    pub fn waiting(&self, leader: Option<&Leader>) -> Option<&'static str> {
        match leader {
            _ if self.state != RunState::Running => None,
            _ if self.progress.lack == Some(Lack::Input) => Some("its next candidates have not been given"),
            None => Some("no coordinator is serving the database"),
            Some(leader) if !self.is_served(leader.attended_only) => {
                Some("the `evolve` command that ran it has stopped")
            }
            Some(leader) if leader.workers == 0 => Some("no workers are connected"),
            Some(_) if self.progress.lack == Some(Lack::AbleWorker) => {
                Some("no connected worker can play its games; start one of the coordinator's release")
            }
            Some(_) if self.progress.lack == Some(Lack::Tables) => Some(
                "no connected worker has the endgame tables for its games; run `blondie tables build` and restart one",
            ),
            Some(_) if self.progress.lack == Some(Lack::Model) => Some(
                "no connected worker has its model, with the same name and values; give that to `blondie.work` in Python",
            ),
            Some(_) if self.progress.lack == Some(Lack::Auditor) => Some(
                "only one worker can check its games; run `blondie tables build` on the coordinator's machine, or start a second worker that has the tables",
            ),
            Some(leader) if leader.stalled_workers == leader.workers => {
                Some("the workers are overdue with their games")
            }
            Some(_) => None,
        }
    }

    fn is_served(&self, attended_only: bool) -> bool {
        self.attended || !attended_only
    }
}

/// What a leader keeps looking up about each run that it drives.
pub struct ServedRun {
    /// The run's key.
    pub id: RunId,
    /// See [`Run::revision`].
    pub revision: i64,
    /// Whether another program has given input for a generation that is not finished.
    pub has_input: bool,
}

pub(crate) fn read_config(json: &str) -> Result<Config, StoreError> {
    Config::from_json(json).map_err(|error| {
        StoreError::Damaged(format!("the run's configuration is damaged, or is from a newer release: {error}"))
    })
}

decode_fields!(ServedRun: id, revision, has_input);
decode_fields!(Progress: generations, settled, games, seconds, lack);
decode_fields!(Run: id, revision, name, method, state, reason, config, progress, engine_version, attended);

impl Database {
    /// Every run, oldest first.
    pub async fn runs(&mut self) -> Result<Vec<Run>, StoreError> {
        self.runs_where("TRUE", &[]).await
    }

    /// The run of exactly this name, if there is one.
    pub async fn find_run(&mut self, name: &RunName) -> Result<Option<Run>, StoreError> {
        Ok(self.runs_where("name = $1", &values![name]).await?.pop())
    }

    /// The run of exactly this name.
    pub async fn run_called(&mut self, name: &RunName) -> Result<Run, StoreError> {
        self.find_run(name).await?.ok_or_else(|| StoreError::NoSuchRun(name.clone()))
    }

    /// The run with this key, unless it has been deleted.
    pub async fn run_with_id(&mut self, id: RunId) -> Result<Option<Run>, StoreError> {
        Ok(self.runs_where("id = $1", &values![id]).await?.pop())
    }

    /// The runs that a leader should be driving.
    pub async fn runs_served_by(&mut self, leader: &LeaderIdentity) -> Result<Vec<ServedRun>, StoreError> {
        let sql = format!(
            "SELECT id, revision, EXISTS (SELECT 1 FROM inputs i WHERE i.run_id = r.id AND i.generation > r.generations)
             FROM runs r WHERE state = $1 AND ({ATTENDED} OR NOT $2) ORDER BY id"
        );
        self.fetch(&sql, &values![RunState::Running, leader.attended_only]).await
    }

    async fn runs_where(&mut self, condition: &str, values: &[Value]) -> Result<Vec<Run>, StoreError> {
        let sql = format!(
            "SELECT id, revision, name, method, state, reason, config, generations, settled, games, seconds,
             waiting, engine_version, {ATTENDED} FROM runs WHERE {condition} ORDER BY id"
        );
        self.fetch(&sql, values).await
    }
}
