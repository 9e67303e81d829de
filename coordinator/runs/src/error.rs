//! Why something cannot be done with a run, a match or a player.

use std::path::PathBuf;

use blondie_engine::{PlayerError, TablesError};
use blondie_input::save::Unwritable;
use blondie_input::text::Unreadable;
use blondie_methods::{ConfigError, InputError};
use blondie_store::{Run, RunName, RunState, StoreError};

use crate::NetworkError;

/// Why something cannot be done with a run, a match or a player.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The database failed, or has no such run.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The settings are not a configuration.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The run has no such network.
    #[error(transparent)]
    Network(NetworkError),
    /// A file cannot be read.
    #[error(transparent)]
    File(#[from] Unreadable),
    /// A player's endgame tables cannot be had.
    #[error(transparent)]
    Tables(#[from] TablesError),
    /// A file cannot be written.
    #[error(transparent)]
    Unwritable(#[from] Unwritable),
    /// The method does not take that input.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The caller could not take a result.
    #[error(transparent)]
    Output(#[from] std::io::Error),
    /// A player's name is not one line.
    #[error(transparent)]
    Text(#[from] PlayerError),
    /// A file of settings does not parse.
    #[error("{}: {}", .0.display(), .1)]
    Settings(PathBuf, ConfigError),
    /// A named player has wrong options, or the wrong genomes.
    #[error("{0}: {1}")]
    Player(String, PlayerError),
    /// The network that a run is to start from cannot be had.
    #[error("cannot start from that player: {0}")]
    Start(Box<RunError>),
    /// A stored run of that name has another history. The text lists the differences.
    #[error(
        "the run {0:?} has other settings: {1}. Start a new run with another --name, or branch off with `blondie run fork`"
    )]
    OtherSettings(RunName, String),
    /// A run that is not running cannot be paused.
    #[error("the run {:?} is not running: its state is {}", .0, .1.name())]
    NotRunning(RunName, RunState),
    /// A run that is done cannot be resumed.
    #[error("the run {0:?} is done; `blondie run extend` takes it further")]
    Done(RunName),
    /// The new limits are not beyond where the run is.
    #[error(
        "the run has reached a limit already: it has {generations} generations and {games} games, in {seconds:.0} s"
    )]
    LimitReached {
        /// Generations finished.
        generations: u32,
        /// Their games.
        games: u64,
        /// Their wall time.
        seconds: f64,
    },
    /// A match has ended without results.
    #[error("the match has failed: {0}")]
    MatchFailed(String),
    /// A run that was waited for has failed, or was paused or deleted, as the text says.
    #[error("{0}")]
    Ended(String),
    /// What was asked for makes no sense, for the reason given.
    #[error("{0}")]
    Refused(String),
}

impl From<NetworkError> for RunError {
    fn from(error: NetworkError) -> Self {
        if let NetworkError::Store(error) = error { Self::Store(error) } else { Self::Network(error) }
    }
}

impl RunError {
    /// The error for a run that has failed.
    pub fn failed(run: &Run) -> Self {
        Self::Ended(format!("the run {:?} has failed: {}", run.name(), run.reason().unwrap_or_default()))
    }

    /// The error itself, or the one that lies behind it.
    pub fn root(&self) -> &Self {
        if let Self::Start(cause) = self { cause.root() } else { self }
    }
}

/// Returns [`RunError::Refused`] with a formatted reason.
#[macro_export]
macro_rules! refuse {
    ($($reason:tt)*) => {
        return Err($crate::RunError::Refused(format!($($reason)*)).into())
    };
}
