//! One connection to either kind of database.

use std::time::Duration;

use crate::location::Backend;
use crate::postgres::Postgres;
use crate::sqlite::Sqlite;
use crate::value::{Record, Value};
use crate::{Location, StoreError};

/// The server may work in silence for another second for each this many bytes that a statement writes.
const SLOWEST_BYTES_A_SECOND: f64 = 2e6;

/// An open database.
pub struct Database {
    pub(crate) connection: Connection,
    pub(crate) location: Location,
    pub(crate) patience: Patience,
}

pub(crate) enum Connection {
    Postgres(Postgres),
    Sqlite(Sqlite),
}

/// How long a database may be silent. There is no limit for commands that a user is watching.
#[derive(Clone, Copy, Default)]
pub(crate) struct Patience(pub Option<Duration>);

impl Patience {
    /// The same for a statement that writes so many bytes.
    pub fn for_writing(self, bytes: usize) -> Self {
        Self(self.0.map(|limit| limit + Duration::from_secs_f64(bytes as f64 / SLOWEST_BYTES_A_SECOND)))
    }
}

/// Evaluates one expression for whichever kind of connection this is.
macro_rules! on_either {
    ($database:expr, $connection:ident => $body:expr) => {
        match &mut $database.connection {
            $crate::connection::Connection::Postgres($connection) => $body,
            $crate::connection::Connection::Sqlite($connection) => $body,
        }
    };
}
pub(crate) use on_either;

/// What a connection is for. Each allows all that those before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    Read,
    Write,
    Create,
}

impl Database {
    /// How long [`Self::with_deadlines`] lets a database be silent.
    pub const PATIENCE: Duration = Duration::from_secs(10);

    pub(crate) async fn connect(location: &Location, access: Access) -> Result<Self, StoreError> {
        let connection = match &location.0 {
            Backend::Postgres(settings) => Connection::Postgres(Postgres::connect(location, settings, access).await?),
            Backend::Sqlite(path, most) => Connection::Sqlite(Sqlite::open(location, path, access.min(*most))?),
        };
        Ok(Self { connection, location: location.clone(), patience: Patience::default() })
    }

    /// Makes every later statement fail if the database is silent for ten seconds, or longer where it writes megabytes.
    #[must_use]
    pub fn with_deadlines(self) -> Self {
        self.with_patience(Self::PATIENCE)
    }

    /// [`Self::with_deadlines`], for another time.
    #[must_use]
    pub fn with_patience(self, limit: Duration) -> Self {
        Self { patience: Patience(Some(limit)), ..self }
    }

    /// Where the database is.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// Closes the connection. The last one to close a SQLite file folds its log into it.
    pub async fn close(self) {
        match self.connection {
            Connection::Postgres(connection) => connection.close().await,
            Connection::Sqlite(connection) => connection.close().await,
        }
    }

    pub(crate) fn is_postgres(&self) -> bool {
        matches!(self.connection, Connection::Postgres(_))
    }

    /// The statement with each `{now}` spelt as this database's clock, in milliseconds. All statements are the
    /// project's own text; what users type only ever goes in as a parameter.
    fn spell(&self, sql: &str) -> String {
        let now = if self.is_postgres() { "extract(epoch FROM clock_timestamp())" } else { "unixepoch('subsec')" };
        sql.replace("{now}", &format!("CAST(1000 * {now} AS BIGINT)"))
    }

    /// Runs statements that have no parameters.
    pub(crate) async fn script(&mut self, sql: &str) -> Result<(), StoreError> {
        on_either!(self, connection => connection.script(sql, self.patience).await)
    }

    /// Runs a statement, and gives the number of rows that it changed.
    pub(crate) async fn execute(&mut self, sql: &str, values: &[Value]) -> Result<u64, StoreError> {
        let sql = self.spell(sql);
        on_either!(self, connection => connection.execute(&sql, values, self.patience).await)
    }

    pub(crate) async fn fetch<T: Record>(&mut self, sql: &str, values: &[Value]) -> Result<Vec<T>, StoreError> {
        let rows = self.fetch_values(sql, values).await?;
        let damaged = || StoreError::Damaged("the database holds a value of the wrong type".into());
        rows.into_iter().map(|row| T::read(row).ok_or_else(damaged)).collect()
    }

    async fn fetch_values(&mut self, sql: &str, values: &[Value]) -> Result<Vec<Vec<Value>>, StoreError> {
        let sql = self.spell(sql);
        on_either!(self, connection => connection.fetch(&sql, values, self.patience).await)
    }

    /// Inserts rows of `width` values each, inside a transaction: `head`, then the rows, then `tail`.
    pub(crate) async fn insert(
        &mut self,
        head: &str,
        tail: &str,
        width: usize,
        values: Vec<Value>,
    ) -> Result<(), StoreError> {
        if values.is_empty() {
            return Ok(());
        }
        on_either!(self, connection => connection.insert(head, tail, width, values, self.patience).await)
    }

    /// Starts a transaction that will write. Pass what it came to to [`Self::end`].
    pub(crate) async fn begin(&mut self) -> Result<(), StoreError> {
        self.script(if self.is_postgres() { "BEGIN ISOLATION LEVEL READ COMMITTED" } else { "BEGIN IMMEDIATE" }).await
    }

    /// Starts a part of a transaction that can be taken back alone. Pass what it came to to [`Self::end_part`].
    pub(crate) async fn begin_part(&mut self) -> Result<(), StoreError> {
        self.script("SAVEPOINT part").await
    }

    /// Takes back what the part has done so far.
    pub(crate) async fn undo_part(&mut self) -> Result<(), StoreError> {
        self.script("ROLLBACK TO part").await
    }

    /// Takes the part back if the database refused one of its rows. That refusal is the inner error, after which the
    /// transaction can go on.
    pub(crate) async fn end_part<T>(
        &mut self,
        result: Result<T, StoreError>,
    ) -> Result<Result<T, StoreError>, StoreError> {
        match result {
            Ok(_) => {}
            Err(StoreError::Row(_)) => self.undo_part().await?,
            Err(error) => return Err(error),
        }
        self.script("RELEASE part").await?;
        Ok(result)
    }

    /// Commits on success, and rolls back on failure.
    pub(crate) async fn end<T>(&mut self, result: Result<T, StoreError>) -> Result<T, StoreError> {
        match &result {
            Ok(_) => self.script("COMMIT").await?,
            Err(StoreError::Silent) => {}
            // The first error is the one to report, and a broken connection rolls back by itself.
            Err(_) => drop(self.script("ROLLBACK").await),
        }
        result
    }
}
