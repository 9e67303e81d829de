//! One connection to either kind of database.
//!
//! The futures that reach a backend are boxed, so that their code is compiled here and not again in each crate that awaits one.

use std::time::Duration;

use futures_util::TryFutureExt;
use futures_util::future::BoxFuture;

use crate::error::wrong_type;
#[cfg(unix)]
use crate::held::{self, Held};
use crate::location::{Access, Backend};
use crate::patience::{PATIENCE, Patience, keep};
use crate::postgres::Postgres;
use crate::sqlite::Sqlite;
use crate::value::{Decode, Insertion, Row, Value, total_size};
use crate::{Location, StoreError};

pub(crate) type Boxed<'a, T> = BoxFuture<'a, Result<T, StoreError>>;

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
            Connection::Postgres($connection) => $body,
            Connection::Sqlite($connection) => $body,
            #[cfg(unix)]
            Connection::Held($connection) => $body,
        }
    };
}

impl Database {
    /// How long [`Self::with_deadlines`] lets a database be silent.
    pub const PATIENCE: Duration = PATIENCE;

    pub(crate) fn connect(location: &Location, access: Access) -> Boxed<'_, Self> {
        Box::pin(async move {
            let connection = match &location.0 {
                Backend::Postgres(settings) => Connection::Postgres(Postgres::connect(settings, access).await?.into()),
                #[cfg(unix)]
                Backend::Sqlite(path, most) if held::is_wanted() => {
                    Connection::Held(Held::open(location, path, access.min(*most)).await?)
                }
                Backend::Sqlite(path, most) => {
                    Connection::Sqlite(Sqlite::open(location, path, access.min(*most)).await?)
                }
            };
            Ok(Self { connection, location: location.clone(), patience: Patience::default() })
        })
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

    /// Runs a statement, gives `take` each row as it arrives, and returns the number of rows that it changed.
    pub(crate) async fn each_row<E: From<StoreError>>(
        &mut self,
        sql: &str,
        values: Vec<Value>,
        patience: Patience,
        take: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<u64, E> {
        on_either!(self, connection => connection.each_row(sql, values, patience, take).await)
    }

    /// Runs a statement, and gives the number of rows that it changed.
    pub(crate) fn execute<'a>(&'a mut self, sql: &'a str, values: &'a [Value]) -> Boxed<'a, u64> {
        let patience = self.patience.for_writing(total_size(values));
        Box::pin(async move { self.each_row(&self.spell(sql), values.into(), patience, keep(&mut Vec::new())).await })
    }

    fn rows<'a>(&'a mut self, sql: &'a str, values: &'a [Value]) -> Boxed<'a, Vec<Row>> {
        Box::pin(async move {
            let mut rows = Vec::new();
            let read = self.each_row(&self.spell(sql), values.into(), self.patience, keep(&mut rows)).await;
            read.map(|_| rows).map_err(StoreError::of_no_row)
        })
    }

    pub(crate) async fn fetch<T: Decode>(&mut self, sql: &str, values: &[Value]) -> Result<Vec<T>, StoreError> {
        let rows = self.rows(sql, values).await?;
        rows.into_iter().map(|row| T::decode(&mut row.into_iter()).ok_or_else(wrong_type)).collect()
    }

    /// The row of a statement that gives at most one.
    pub(crate) async fn fetch_one<T: Decode>(&mut self, sql: &str, values: &[Value]) -> Result<Option<T>, StoreError> {
        Ok(self.fetch(sql, values).await?.pop())
    }

    /// Does an [`Insertion`] inside a transaction, and gives how many rows it took.
    pub(crate) fn insert(&mut self, head: &str, tail: &str, width: usize, values: Vec<Value>) -> Boxed<'_, u64> {
        let into = Insertion { head: head.into(), tail: tail.into(), width, values };
        Box::pin(async move { on_either!(self, connection => connection.insert(into, self.patience).await) })
    }

    /// Runs statements that have no parameters, inside a transaction.
    pub(crate) fn script<'a>(&'a mut self, sql: &'a str) -> Boxed<'a, ()> {
        self.postgres_or(sql, |postgres, patience| Box::pin(postgres.script(sql, patience)))
    }

    /// Has Postgres do `work`, where SQLite only runs a statement.
    fn postgres_or<'a>(
        &'a mut self,
        sql: &'a str,
        work: impl Fn(&'a mut Postgres, Patience) -> Boxed<'a, ()>,
    ) -> Boxed<'a, ()> {
        match self {
            Self { connection: Connection::Postgres(postgres), patience, .. } => work(postgres, *patience),
            sqlite => Box::pin(sqlite.execute(sql, &[]).map_ok(drop)),
        }
    }

    /// Starts a transaction that will write. Pass what it came to to [`Self::end`].
    pub(crate) fn begin(&mut self) -> Boxed<'_, ()> {
        self.postgres_or("BEGIN IMMEDIATE", |postgres, patience| Box::pin(postgres.begin(patience)))
    }

    /// Starts a transaction that reads the database as it is at one moment, and holds no writer up.
    pub(crate) fn begin_snapshot(&mut self) -> Boxed<'_, ()> {
        self.postgres_or("BEGIN DEFERRED", |postgres, patience| Box::pin(postgres.begin_snapshot(patience)))
    }

    /// Ends a transaction with `COMMIT` or `ROLLBACK`.
    pub(crate) fn end_with(&mut self, sql: &'static str) -> Boxed<'_, ()> {
        self.postgres_or(sql, |postgres, patience| Box::pin(postgres.end(sql, patience)))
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
        let ended = self.end_with(if result.is_ok() { "COMMIT" } else { "ROLLBACK" }).await;
        // The first error is the one to report, and a broken connection rolls back by itself.
        result.and_then(|value| ended.map(|()| value).map_err(StoreError::of_no_row))
    }
}
