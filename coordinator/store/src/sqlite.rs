//! Statements on a SQLite file. They block, so each runs off the runtime's own threads.

use std::path::Path;
use std::sync::{Arc, Mutex};

use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Batch, Connection, Error, ErrorCode, InterruptHandle, OpenFlags, Statement, ToSql};
use tokio::sync::mpsc;
use tokio::task::{JoinError, spawn_blocking};

use crate::connection::{Access, Patience};
use crate::value::{Value, total_size};
use crate::{Cell, Database, Location, QueryError, StoreError, lock};

/// Rows of a query that may wait for their reader.
const ROWS_AHEAD: usize = 64;

pub(crate) struct Sqlite(Arc<Mutex<Connection>>);

impl Sqlite {
    pub fn open(location: &Location, path: &Path, access: Access) -> Result<Self, StoreError> {
        let flags = match access {
            Access::Create => OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE,
            _ if !path.exists() => return Err(StoreError::Missing(location.clone())),
            Access::Write => OpenFlags::SQLITE_OPEN_READ_WRITE,
            Access::Read => OpenFlags::SQLITE_OPEN_READ_ONLY,
        };
        let refused = |error: Error| {
            let cause = error.sqlite_extended_error_code().map(rusqlite::ffi::code_to_str);
            StoreError::Refused(location.clone(), cause.map_or_else(|| error.to_string(), Into::into))
        };
        let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX).map_err(refused)?;
        connection.busy_timeout(Database::PATIENCE).map_err(refused)?;
        connection.set_prepared_statement_cache_capacity(100);
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    pub async fn close(self) {
        // Everything was committed, so a failure here loses nothing.
        let _ = spawn_blocking(move || drop(self)).await;
    }

    async fn work<T: Send + 'static>(
        &mut self,
        patience: Patience,
        work: impl FnOnce(&Connection) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        let connection = Arc::clone(&self.0);
        let working = spawn_blocking(move || work(&lock(&connection)));
        match patience.0 {
            Some(limit) => tokio::time::timeout(limit, working).await.map_err(|_| StoreError::Silent)?,
            None => working.await,
        }
        .map_err(lost)?
    }

    pub async fn script(&mut self, sql: &str, patience: Patience) -> Result<(), StoreError> {
        let sql = sql.to_owned();
        self.work(patience, move |connection| connection.execute_batch(&sql).map_err(failure)).await
    }

    pub async fn execute(&mut self, sql: &str, values: &[Value], patience: Patience) -> Result<u64, StoreError> {
        let (sql, values) = (numbered(sql), values.to_vec());
        self.work(patience.for_writing(total_size(&values)), move |connection| {
            let mut statement = connection.prepare_cached(&sql).map_err(failure)?;
            bind(&mut statement, &values).map_err(failure)?;
            Ok(statement.raw_execute().map_err(failure_to_write)? as u64)
        })
        .await
    }

    pub async fn fetch(
        &mut self,
        sql: &str,
        values: &[Value],
        patience: Patience,
    ) -> Result<Vec<Vec<Value>>, StoreError> {
        let (sql, values) = (numbered(sql), values.to_vec());
        self.work(patience, move |connection| {
            let mut statement = connection.prepare_cached(&sql).map_err(failure)?;
            bind(&mut statement, &values).map_err(failure)?;
            let width = statement.column_count();
            let rows = statement.raw_query().map(|row| (0..width).map(|index| row.get_ref(index).map(value)).collect());
            rows.collect().map_err(failure)
        })
        .await
    }

    pub async fn insert(
        &mut self,
        head: &str,
        tail: &str,
        width: usize,
        values: Vec<Value>,
        patience: Patience,
    ) -> Result<(), StoreError> {
        let sql = format!("{head} VALUES ({}) {tail}", vec!["?"; width].join(","));
        self.work(patience.for_writing(total_size(&values)), move |connection| {
            let mut statement = connection.prepare_cached(&sql).map_err(failure)?;
            for row in values.chunks(width) {
                bind(&mut statement, row).map_err(failure_to_write)?;
                statement.raw_execute().map_err(failure_to_write)?;
            }
            Ok(())
        })
        .await
    }

    /// Gives `take` the names of a query's columns, and then its rows.
    pub async fn stream(
        &mut self,
        sql: &str,
        _: Patience,
        mut take: impl FnMut(Vec<Cell>) -> std::io::Result<()>,
    ) -> Result<(), QueryError> {
        let (sender, mut rows) = mpsc::channel(ROWS_AHEAD);
        let (connection, sql) = (Arc::clone(&self.0), sql.to_owned());
        let _interrupt = Interrupt(lock(&self.0).get_interrupt_handle());
        let reading = spawn_blocking(move || read(&lock(&connection), &sql, &sender));
        while let Some(row) = rows.recv().await {
            take(row)?;
        }
        reading.await.map_err(lost)?
    }
}

/// Ends a query that nobody waits for any more.
struct Interrupt(InterruptHandle);

impl Drop for Interrupt {
    fn drop(&mut self) {
        self.0.interrupt();
    }
}

/// SQLite's own parser says where a statement ends, and whether it would write to any file.
fn read(connection: &Connection, sql: &str, sender: &mpsc::Sender<Vec<Cell>>) -> Result<(), QueryError> {
    let refused = |error: Error| match describe(&error) {
        cause if cause.ends_with("because it is a view") => QueryError::Writes,
        cause => QueryError::Refused(cause),
    };
    let mut statements = Batch::new(connection, sql);
    let mut statement = statements.next().map_err(refused)?.ok_or(QueryError::NotOneStatement)?;
    if !matches!(statements.next(), Ok(None)) {
        return Err(QueryError::NotOneStatement);
    }
    let width = statement.column_count();
    if !statement.readonly() || width == 0 {
        return Err(QueryError::Writes);
    }
    let mut cells = statement.column_names().map(|name| Cell::Text(name.into())).collect();
    let mut rows = statement.raw_query();
    while sender.blocking_send(cells).is_ok()
        && let Some(row) = rows.next().map_err(refused)?
    {
        cells = (0..width).map(|index| row.get_ref(index).map(cell)).collect::<Result<_, _>>().map_err(refused)?;
    }
    Ok(())
}

/// To SQLite `$2` is a name, and `?2` is the second parameter.
fn numbered(sql: &str) -> String {
    sql.replace('$', "?")
}

fn bind(statement: &mut Statement, values: &[Value]) -> Result<(), Error> {
    (1..=statement.parameter_count())
        .zip(values)
        .try_for_each(|(index, value)| statement.raw_bind_parameter(index, value))
}

impl ToSql for Value {
    fn to_sql(&self) -> Result<ToSqlOutput<'_>, Error> {
        Ok(ToSqlOutput::Borrowed(match self {
            Self::Integer(number) => number.map_or(ValueRef::Null, ValueRef::Integer),
            Self::Real(number) => number.map_or(ValueRef::Null, ValueRef::Real),
            Self::Flag(flag) => ValueRef::Integer((*flag).into()),
            Self::Text(text) => text.as_deref().into(),
            Self::Bytes(bytes) => ValueRef::Blob(bytes),
        }))
    }
}

fn value(field: ValueRef) -> Value {
    match field {
        ValueRef::Null => Value::NULL,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into_owned().into(),
        ValueRef::Blob(bytes) => bytes.to_vec().into(),
    }
}

fn cell(field: ValueRef) -> Cell {
    match field {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(number) => Cell::Integer(number),
        ValueRef::Real(number) => Cell::Real(number),
        ValueRef::Text(text) => Cell::Text(String::from_utf8_lossy(text).into()),
        ValueRef::Blob(bytes) => Cell::Text(bytes.iter().map(|byte| format!("{byte:02x}")).collect()),
    }
}

/// The cause, without the statement's text.
fn describe(error: &Error) -> String {
    match error {
        Error::SqlInputError { msg, .. } => msg.clone(),
        other => other.to_string(),
    }
}

fn failure(error: Error) -> StoreError {
    StoreError::Statement(describe(&error))
}

fn failure_to_write(error: Error) -> StoreError {
    match error.sqlite_error_code() {
        Some(ErrorCode::TooBig | ErrorCode::ConstraintViolation | ErrorCode::TypeMismatch) => {
            StoreError::Row(describe(&error))
        }
        _ => failure(error),
    }
}

fn lost(error: JoinError) -> StoreError {
    StoreError::Statement(error.to_string())
}
