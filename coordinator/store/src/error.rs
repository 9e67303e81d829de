//! What can go wrong with the database.

use libsqlite3_sys::{SQLITE_CONSTRAINT, SQLITE_MISMATCH, SQLITE_TOOBIG};
use sqlx::postgres::PgDatabaseError;
use sqlx::sqlite::SqliteError;

use crate::{Location, RunName};

/// Why the database did not do what was asked. No message holds a password.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum StoreError {
    #[error("the database must be a postgres:// URL or the path of a SQLite file{0}")]
    Location(&'static str),
    #[error("the option {0:?} is not supported as given; a SQLite URL takes mode=ro, mode=rw, mode=rwc and cache")]
    UrlOption(String),
    /// An option of a Postgres connection, in the string or the environment, cannot be honoured.
    #[error("in the settings for Postgres, {0}")]
    PostgresOption(String),
    #[error("there is no database at {0}")]
    Missing(Location),
    #[error("{0} is not a Blondie database")]
    Foreign(Location),
    #[error("{0} was written by a newer release of Blondie; upgrade to open it")]
    Newer(Location),
    /// No connection could be made.
    #[error("cannot open {0}: {1}")]
    Open(Location, String),
    /// The server refused the user, the password or the database's name, or the file cannot be had.
    #[error("cannot open {0}: {1}")]
    Refused(Location, String),
    #[error("the database failed: {0}")]
    Statement(String),
    #[error("the connection to the database was lost: {0}")]
    Lost(String),
    /// The database works, but will not take the data, as when it breaks a constraint.
    #[error("the database refused a row: {0}")]
    Row(String),
    /// A statement passed its deadline.
    #[error("the database does not answer")]
    Silent,
    #[error("another coordinator has taken over the database")]
    Deposed,
    #[error("there is no run named {0:?}")]
    NoSuchRun(RunName),
    #[error("there is already a run named {0:?}")]
    NameTaken(RunName),
    /// The run was being imported or forked, and what was stored of it is gone.
    #[error("another command has begun to store a run named {0:?}, or this one has stood still for an hour")]
    GivenUp(RunName),
    #[error("a run's name has 1 to {} characters, and no control character", RunName::MAX_CHARACTERS)]
    Name,
    /// Stored games cannot be played again without their endgame tables.
    #[error(transparent)]
    Tables(#[from] blondie_endgame::TablesError),
    /// What is stored contradicts itself or the rules.
    #[error("{0}")]
    Damaged(String),
}

impl StoreError {
    /// Whether trying again later may help.
    pub fn is_passing(&self) -> bool {
        matches!(
            self,
            Self::Open(..) | Self::Statement(_) | Self::Lost(_) | Self::Row(_) | Self::Silent | Self::Deposed
        )
    }

    /// Turns a refused row into a failed statement, for a statement that gave the database no rows.
    pub(crate) fn of_no_row(self) -> Self {
        if let Self::Row(cause) = self { Self::Statement(cause) } else { self }
    }
}

/// Why a query gave no result, or only part of one.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum QueryError {
    #[error("the statement would write or is no query")]
    Writes,
    #[error("give exactly one statement")]
    NotOneStatement,
    /// The database refused the query.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The caller could not take a row.
    #[error(transparent)]
    Output(#[from] std::io::Error),
}

/// The codes of Postgres for bad data, constraints, triggers, row security and limits on size.
const ABOUT_A_ROW: [&str; 8] = ["22", "23", "09", "27", "P0", "44", "42501", "54"];

/// The codes of Postgres for a session that has ended.
const ABOUT_THE_SESSION: [&str; 3] = ["08", "57P", "25P03"];

pub(crate) fn wrong_type() -> StoreError {
    StoreError::Damaged("the database holds a value of the wrong type".into())
}

/// The cause, without the library's preamble.
pub(crate) fn describe(error: &sqlx::Error) -> String {
    match error {
        sqlx::Error::Database(error) => error.message().into(),
        sqlx::Error::Io(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => "the server closed it".into(),
        other => std::error::Error::source(other).unwrap_or(other).to_string(),
    }
}

/// The code of an error of Postgres, or an empty text.
pub(crate) fn postgres_code(error: &sqlx::Error) -> &str {
    error.as_database_error().and_then(|error| error.try_downcast_ref()).map_or("", PgDatabaseError::code)
}

/// The primary code of an error of SQLite, or 0.
pub(crate) fn sqlite_code(error: &sqlx::Error) -> i32 {
    let own = error.as_database_error().filter(|error| error.try_downcast_ref::<SqliteError>().is_some());
    own.and_then(|error| error.code()?.parse::<i32>().ok()).map_or(0, |extended| extended & 0xff)
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        let cause = describe(&error);
        let is_among = |classes: &[&str]| classes.iter().any(|class| postgres_code(&error).starts_with(class));
        let is_about_a_row = [SQLITE_TOOBIG, SQLITE_CONSTRAINT, SQLITE_MISMATCH].contains(&sqlite_code(&error));
        match error {
            sqlx::Error::ColumnDecode { .. } => wrong_type(),
            sqlx::Error::Io(_) | sqlx::Error::Protocol(_) | sqlx::Error::Tls(_) => Self::Lost(cause),
            _ if is_among(&ABOUT_THE_SESSION) => Self::Lost(cause),
            _ if is_among(&ABOUT_A_ROW) || is_about_a_row => Self::Row(cause),
            _ => Self::Statement(cause),
        }
    }
}
