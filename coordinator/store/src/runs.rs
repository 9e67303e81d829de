//! Runs as they are stored, and how to find them.

use std::fmt;
use std::str::FromStr;

use blondie_methods::Config;

use crate::value::{Value, values};
use crate::{Database, Leader, LeaderIdentity, StoreError};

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

/// What users call a run: any text on one line.
#[derive(Clone, PartialEq, Eq)]
pub struct RunName(pub(crate) String);

impl RunName {
    /// The longest name.
    pub const MAX_CHARACTERS: usize = 200;

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for RunName {
    type Err = StoreError;

    fn from_str(text: &str) -> Result<Self, StoreError> {
        let name = text.trim();
        let fits = (1..=Self::MAX_CHARACTERS).contains(&name.chars().count()) && !name.contains(char::is_control);
        if fits { Ok(Self(name.into())) } else { Err(StoreError::Name) }
    }
}

impl fmt::Display for RunName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for RunName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.0)
    }
}

/// What is to happen to a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunState {
    /// It goes on whenever it has a coordinator and workers.
    Running,
    /// A user has stopped it for now.
    Paused,
    /// It has reached its limit, and all its games are in.
    Done,
    /// It cannot go on.
    Failed,
}

impl RunState {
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
    /// Its method waits for input from outside.
    Input,
    /// There are workers, but none that can play its games.
    AbleWorker,
    /// The same, for games that need endgame tables.
    Tables,
    /// The same, for games that need a user's model.
    Model,
    /// Only one worker has the endgame tables for a game that has to be audited.
    Auditor,
}

impl Lack {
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
    /// The wall time that they took.
    pub seconds: f64,
    /// What keeps it from going further.
    pub lack: Option<Lack>,
}

/// A run, as the database had it when it was read.
#[derive(Clone, Debug)]
pub struct Run {
    pub(crate) id: RunId,
    pub(crate) revision: i64,
    pub(crate) progress: Progress,
    engine_version: u32,
    name: RunName,
    method: String,
    state: RunState,
    reason: Option<String>,
    config: String,
    attended: bool,
}

impl Run {
    /// Its key.
    pub fn id(&self) -> RunId {
        self.id
    }

    /// A number that rises with each change that a user makes to it.
    pub fn revision(&self) -> i64 {
        self.revision
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// The version of the engine that played the stored games of its unfinished generation.
    pub fn engine_version(&self) -> u32 {
        self.engine_version
    }

    /// Its name.
    pub fn name(&self) -> &RunName {
        &self.name
    }

    /// The preset that it started from.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// What is to happen to it.
    pub fn state(&self) -> RunState {
        self.state
    }

    /// Why it is done or has failed.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// Generations finished.
    pub fn generations(&self) -> u32 {
        self.progress.generations
    }

    /// Selection games in those generations.
    pub fn games(&self) -> u64 {
        self.progress.games
    }

    /// The wall time that they took.
    pub fn seconds(&self) -> f64 {
        self.progress.seconds
    }

    /// Its configuration.
    pub fn config(&self) -> Result<Config, StoreError> {
        read_config(&self.config)
    }

    /// Why it makes no progress although it is running, given the database's [`Database::leader`].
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

pub(crate) fn read_config(json: &str) -> Result<Config, StoreError> {
    Config::from_json(json).map_err(|error| {
        StoreError::Damaged(format!("the run's configuration is damaged, or is from a newer release: {error}"))
    })
}

type Row = (i64, i64, String, String, String, Option<String>, String, i64, i64, i64, f64, i64, bool, Option<String>);

impl Database {
    /// Every run, oldest first.
    pub async fn runs(&mut self) -> Result<Vec<Run>, StoreError> {
        self.runs_where("TRUE", &[]).await
    }

    /// The run of exactly this name.
    pub async fn run_called(&mut self, name: &RunName) -> Result<Run, StoreError> {
        let found = self.runs_where("name = $1", &values![name.0.clone()]).await?;
        found.into_iter().next().ok_or_else(|| StoreError::NoSuchRun(name.clone()))
    }

    /// The runs that a leader should be driving.
    pub async fn runs_served_by(&mut self, leader: &LeaderIdentity) -> Result<Vec<Run>, StoreError> {
        let mut runs = self.runs_where("state = 'running'", &[]).await?;
        runs.retain(|run| run.is_served(leader.attended_only));
        Ok(runs)
    }

    async fn runs_where(&mut self, condition: &str, values: &[Value]) -> Result<Vec<Run>, StoreError> {
        let sql = format!(
            "SELECT id, revision, name, method, state, reason, config, generations, settled, games, seconds,
             engine_version, {ATTENDED}, waiting FROM runs WHERE {condition} ORDER BY id"
        );
        let run = |row: Row| {
            let (
                id,
                revision,
                name,
                method,
                state,
                reason,
                config,
                generations,
                settled,
                games,
                seconds,
                engine,
                attended,
                waiting,
            ) = row;
            let known =
                [RunState::Running, RunState::Paused, RunState::Done].into_iter().find(|known| known.name() == state);
            Run {
                id: RunId(id),
                revision,
                progress: Progress {
                    generations: generations as u32,
                    settled: settled as u32,
                    games: games as u64,
                    seconds,
                    lack: [Lack::Input, Lack::AbleWorker, Lack::Tables, Lack::Model, Lack::Auditor]
                        .into_iter()
                        .find(|lack| Some(lack.name()) == waiting.as_deref()),
                },
                engine_version: engine as u32,
                name: RunName(name),
                method,
                state: known.unwrap_or(RunState::Failed),
                reason,
                config,
                attended,
            }
        };
        Ok(self.fetch(&sql, values).await?.into_iter().map(run).collect())
    }
}
