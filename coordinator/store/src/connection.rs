//! One connection to either kind of database.

use std::time::Duration;

use sqlx::FromRow;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;

#[cfg(unix)]
use crate::held::{self, FromHeldRow, Held, HeldRow};
use crate::location::Backend;
use crate::patience::Patience;
use crate::postgres::Postgres;
use crate::sqlite::Sqlite;
use crate::value::{Value, total_size};
use crate::{Location, StoreError};

/// A tuple that a row of either database can be read as.
pub(crate) trait Record: for<'r> FromRow<'r, PgRow> + for<'r> FromRow<'r, SqliteRow> + FromHeldRow {}
impl<T: for<'r> FromRow<'r, PgRow> + for<'r> FromRow<'r, SqliteRow> + FromHeldRow> Record for T {}

/// Windows needs no holder, since a lock there belongs to the handle that took it.
#[cfg(not(unix))]
pub(crate) trait FromHeldRow {}
#[cfg(not(unix))]
impl<T> FromHeldRow for T {}

/// A row of any kind of connection.
trait AnyRow {
    fn read<T: Record>(&self) -> sqlx::Result<T>;
}

impl AnyRow for PgRow {
    fn read<T: Record>(&self) -> sqlx::Result<T> {
        T::from_row(self)
    }
}

impl AnyRow for SqliteRow {
    fn read<T: Record>(&self) -> sqlx::Result<T> {
        T::from_row(self)
    }
}

#[cfg(unix)]
impl AnyRow for HeldRow {
    fn read<T: Record>(&self) -> sqlx::Result<T> {
        T::from_held_row(self)
    }
}

/// An open database. Dropping it closes it.
pub struct Database {
    pub(crate) connection: Connection,
    pub(crate) location: Location,
    pub(crate) patience: Patience,
}

pub(crate) enum Connection {
    Postgres(Box<Postgres>),
    Sqlite(Sqlite),
    #[cfg(unix)]
    Held(Held),
}

/// Evaluates one expression for whichever kind of connection this is.
macro_rules! on_either {
    ($database:expr, $connection:ident => $body:expr) => {
        match &mut $database.connection {
            $crate::connection::Connection::Postgres($connection) => $body,
            $crate::connection::Connection::Sqlite($connection) => $body,
            #[cfg(unix)]
            $crate::connection::Connection::Held($connection) => $body,
        }
    };
}
pub(crate) use on_either;

/// What a connection is for. Each allows all that those before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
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
            Backend::Postgres(settings) => Connection::Postgres(Postgres::connect(settings, access).await?.into()),
            #[cfg(unix)]
            Backend::Sqlite(path, most) if held::is_wanted() => {
                Connection::Held(Held::open(location, path, access.min(*most)).await?)
            }
            Backend::Sqlite(path, most) => Connection::Sqlite(Sqlite::open(location, path, access.min(*most)).await?),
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

    pub(crate) fn is_postgres(&self) -> bool {
        matches!(self.connection, Connection::Postgres(_))
    }

    /// The statement with each `{now}` spelt as this database's clock, in milliseconds. All statements are the
    /// project's own text; what users type only ever goes in as a parameter.
    fn spell(&self, sql: &str) -> String {
        let now = if self.is_postgres() { "extract(epoch FROM clock_timestamp())" } else { "unixepoch('subsec')" };
        sql.replace("{now}", &format!("CAST(1000 * {now} AS BIGINT)"))
    }

    /// Runs statements that have no parameters, inside a transaction.
    pub(crate) async fn script(&mut self, sql: &str) -> Result<(), StoreError> {
        on_either!(self, connection => connection.script(sql, self.patience).await)
    }

    /// Runs a statement, and gives the number of rows that it changed.
    pub(crate) async fn execute(&mut self, sql: &str, values: &[Value]) -> Result<u64, StoreError> {
        let sql = self.spell(sql);
        let patience = self.patience.for_writing(total_size(values));
        on_either!(self, connection => Ok(connection.run(&sql, values, patience).await?.rows_changed))
    }

    pub(crate) async fn fetch<T: Record>(&mut self, sql: &str, values: &[Value]) -> Result<Vec<T>, StoreError> {
        let sql = self.spell(sql);
        on_either!(self, connection => {
            let rows = connection.run(&sql, values, self.patience).await.map_err(StoreError::of_no_row)?.rows;
            rows.into_iter().map(|row| Ok(row.read()?)).collect()
        })
    }

    /// Inserts rows of `width` values each, inside a transaction: `head`, then the rows, then `tail`. Gives how many it took.
    pub(crate) async fn insert(
        &mut self,
        head: &str,
        tail: &str,
        width: usize,
        values: Vec<Value>,
    ) -> Result<u64, StoreError> {
        on_either!(self, connection => connection.insert(head, tail, width, values, self.patience).await)
    }

    /// Starts a transaction that will write. Pass what it came to to [`Self::end`].
    pub(crate) async fn begin(&mut self) -> Result<(), StoreError> {
        on_either!(self, connection => connection.begin(self.patience).await)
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
        if matches!(result, Err(StoreError::Silent)) {
            return result;
        }
        let sql = if result.is_ok() { "COMMIT" } else { "ROLLBACK" };
        let ended = on_either!(self, connection => connection.end(sql, self.patience).await);
        // The first error is the one to report, and a broken connection rolls back by itself.
        result.and_then(|value| ended.map(|()| value).map_err(StoreError::of_no_row))
    }
}
