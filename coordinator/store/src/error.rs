//! What can go wrong with the database.

use crate::{Location, RunName};

/// Why the database did not do what was asked. No message holds a password.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The text names no database.
    #[error("the database must be a postgres:// URL or the path of a SQLite file{0}")]
    Location(&'static str),
    /// A SQLite URL has an option of this name that cannot be honoured.
    #[error("the option {0:?} is not supported as given; a SQLite URL takes mode=ro, mode=rw, mode=rwc and cache")]
    UrlOption(String),
    /// An option of a Postgres connection, in the string or the environment, cannot be honoured.
    #[error("in the settings for Postgres, {0}")]
    PostgresOption(String),
    /// The SQLite file does not exist.
    #[error("there is no database at {0}; `blondie evolve` makes one, and --database names another")]
    Missing(Location),
    /// The database has none of Blondie's tables.
    #[error("{0} is not a Blondie database")]
    Foreign(Location),
    /// The database has a migration that this release lacks.
    #[error("{0} was written by a newer release of Blondie; upgrade to open it")]
    Newer(Location),
    /// No connection could be made.
    #[error("cannot open {0}: {1}")]
    Open(Location, String),
    /// The server refused the user, the password or the database's name, or the file cannot be had.
    #[error("cannot open {0}: {1}")]
    Refused(Location, String),
    /// A statement failed.
    #[error("the database failed: {0}")]
    Statement(String),
    /// The database works, but will not take the data, as when it breaks a constraint.
    #[error("the database refused a row: {0}")]
    Row(String),
    /// A statement passed its deadline.
    #[error("the database does not answer")]
    Silent,
    /// Another coordinator leads now.
    #[error("another coordinator has taken over the database")]
    Deposed,
    /// There is no run of that name.
    #[error("there is no run named {0:?}; `blondie run list` shows the runs")]
    NoSuchRun(RunName),
    /// There is a run of that name already.
    #[error("there is already a run named {0:?}")]
    NameTaken(RunName),
    /// The text cannot name a run.
    #[error("a run's name has 1 to {} characters, and no control character", RunName::MAX_CHARACTERS)]
    Name,
    /// Stored games cannot be played again without their endgame tables.
    #[error(transparent)]
    Tables(#[from] blondie_engine::TablesError),
    /// What is stored contradicts itself or the rules.
    #[error("{0}")]
    Damaged(String),
}

impl StoreError {
    /// Whether trying again later may help.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::Open(..) | Self::Statement(_) | Self::Row(_) | Self::Silent | Self::Deposed)
    }
}
