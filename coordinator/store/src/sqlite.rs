//! Statements on a SQLite file.

use std::ffi::CString;
use std::path::Path;
use std::sync::Arc;

use futures_util::StreamExt;
use libsqlite3_sys::{SQLITE_OK, sqlite3_finalize, sqlite3_prepare_v2, sqlite3_stmt_readonly};
use sqlx::sqlite::{SqliteArguments, SqliteConnectOptions, SqliteQueryResult, SqliteRow};
use sqlx::{AssertSqlSafe, Column, ConnectOptions, Connection, Executor, Row, SqlSafeStr, SqliteConnection};
use sqlx::{Statement, TypeInfo, ValueRef};

use crate::connection::Access;
use crate::error::describe;
use crate::patience::{Answer, Patience};
use crate::value::{Value, arguments, total_size};
use crate::{Cell, Database, Location, QueryError, StoreError};

/// How many rows one statement inserts. With few sizes, all such statements stay prepared.
const INSERT_SIZES: [usize; 4] = [128, 16, 4, 1];

pub(crate) struct Sqlite {
    /// It is there until the drop.
    session: Option<SqliteConnection>,
    /// Whether a statement may still be running, since its caller has left.
    is_busy: bool,
    /// Such a statement stops once this is dropped.
    _alive: Arc<()>,
}

impl Sqlite {
    pub async fn open(location: &Location, path: &Path, access: Access) -> Result<Self, StoreError> {
        if access != Access::Create && !path.exists() {
            return Err(StoreError::Missing(location.clone()));
        }
        let options = SqliteConnectOptions::new().filename(path).busy_timeout(Database::PATIENCE).row_buffer_size(256);
        let options = options.create_if_missing(access == Access::Create).read_only(access == Access::Read);
        let refused = |error| StoreError::Refused(location.clone(), describe(&error));
        let mut session = options.disable_statement_logging().connect().await.map_err(refused)?;
        let alive = Arc::new(());
        let watcher = Arc::downgrade(&alive);
        session.lock_handle().await?.set_progress_handler(10_000, move || watcher.strong_count() > 0);
        Ok(Self { session: Some(session), is_busy: false, _alive: alive })
    }

    pub fn session(&mut self) -> &mut SqliteConnection {
        self.session.as_mut().expect("it is not dropped yet")
    }

    async fn send(
        &mut self,
        sql: &str,
        arguments: Option<SqliteArguments>,
        patience: Patience,
    ) -> Result<Answer<SqliteRow>, StoreError> {
        self.is_busy = true;
        let parts = self.session().fetch_many((AssertSqlSafe(sql), arguments));
        let answer = patience.collect(parts, SqliteQueryResult::rows_affected).await;
        self.is_busy = matches!(answer, Err(StoreError::Silent));
        answer
    }

    pub async fn begin(&mut self, patience: Patience) -> Result<(), StoreError> {
        self.script("BEGIN IMMEDIATE", patience).await
    }

    /// Begins a transaction that reads the database as it is at one moment, and holds no writer up.
    pub async fn begin_snapshot(&mut self, patience: Patience) -> Result<(), StoreError> {
        self.script("BEGIN DEFERRED", patience).await
    }

    pub async fn end(&mut self, sql: &str, patience: Patience) -> Result<(), StoreError> {
        self.script(sql, patience).await
    }

    pub async fn script(&mut self, sql: &str, patience: Patience) -> Result<(), StoreError> {
        self.send(sql, None, patience).await.map(drop)
    }

    pub async fn run(
        &mut self,
        sql: &str,
        values: &[Value],
        patience: Patience,
    ) -> Result<Answer<SqliteRow>, StoreError> {
        self.send(sql, Some(arguments::<sqlx::Sqlite>(values.iter().cloned())?), patience).await
    }

    pub async fn insert(
        &mut self,
        head: &str,
        tail: &str,
        width: usize,
        values: Vec<Value>,
        patience: Patience,
    ) -> Result<u64, StoreError> {
        let patience = patience.for_writing(total_size(&values));
        let row = format!("({})", vec!["?"; width].join(","));
        let mut rest = values.into_iter();
        let mut inserted = 0;
        while let Some(count) = INSERT_SIZES.into_iter().find(|count| count * width <= rest.len()) {
            let sql = format!("{head} VALUES {} {tail}", vec![&*row; count].join(","));
            let arguments = arguments::<sqlx::Sqlite>(rest.by_ref().take(count * width))?;
            inserted += self.send(&sql, Some(arguments), patience).await?.rows_changed;
        }
        Ok(inserted)
    }

    /// Gives `take` the names of a query's columns, and then its rows.
    pub async fn stream(
        &mut self,
        sql: &str,
        _is_the_users: bool,
        _: Patience,
        mut take: impl FnMut(Vec<Cell>) -> std::io::Result<()>,
    ) -> Result<(), QueryError> {
        let refused = |error| match describe(&error) {
            cause if cause.ends_with("because it is a view") => QueryError::Writes,
            cause => QueryError::Refused(cause),
        };
        self.check_one_query(sql).await?;
        let statement = self.session().prepare(AssertSqlSafe(sql).into_sql_str()).await.map_err(refused)?;
        if statement.columns().is_empty() {
            return Err(QueryError::Writes);
        }
        take(statement.columns().iter().map(|column| Cell::Text(column.name().into())).collect())?;
        self.is_busy = true;
        let mut rows = self.session().fetch(AssertSqlSafe(sql));
        while let Some(row) = rows.next().await {
            take(row.and_then(|row| (0..row.len()).map(|index| cell(&row, index)).collect()).map_err(refused)?)?;
        }
        drop(rows);
        self.is_busy = false;
        Ok(())
    }

    /// sqlx would run every statement of a text. SQLite's own parser says where the first ends, and whether it would write
    /// to any file. An error in that one is left for sqlx to report.
    #[allow(unsafe_code)]
    async fn check_one_query(&mut self, sql: &str) -> Result<(), QueryError> {
        let text = CString::new(sql).map_err(|_| QueryError::Refused("the statement has a NUL character".into()))?;
        let mut handle = self.session().lock_handle().await.map_err(StoreError::from)?;
        let mut rest = text.as_ptr();
        // SAFETY: the handle is locked, `rest` stays within `text`, and a statement is not used after it is finalised.
        let mut next_reads_only = || unsafe {
            let mut statement = std::ptr::null_mut();
            let code = sqlite3_prepare_v2(handle.as_raw_handle().as_ptr(), rest, -1, &mut statement, &mut rest);
            let reads_only = (!statement.is_null()).then(|| sqlite3_stmt_readonly(statement) != 0);
            sqlite3_finalize(statement);
            (code == SQLITE_OK).then_some(reads_only)
        };
        match next_reads_only() {
            None => Ok(()),
            Some(Some(reads_only)) if next_reads_only() == Some(None) => {
                reads_only.then_some(()).ok_or(QueryError::Writes)
            }
            Some(_) => Err(QueryError::NotOneStatement),
        }
    }
}

/// The last connection to close a file folds its log into it, which has to be done before the process exits.
impl Drop for Sqlite {
    fn drop(&mut self) {
        if let Some(session) = self.session.take().filter(|_| !self.is_busy) {
            let _ = futures_executor::block_on(session.close());
        }
    }
}

fn cell(row: &SqliteRow, index: usize) -> sqlx::Result<Cell> {
    let value = row.try_get_raw(index)?;
    let bytes = || row.try_get_unchecked::<&[u8], _>(index);
    Ok(match value.type_info().name() {
        _ if value.is_null() => Cell::Null,
        "INTEGER" => Cell::Integer(row.try_get_unchecked(index)?),
        "REAL" => Cell::Real(row.try_get_unchecked(index)?),
        "BLOB" => Cell::Text(bytes()?.iter().map(|byte| format!("{byte:02x}")).collect()),
        _ => Cell::Text(String::from_utf8_lossy(bytes()?).into()),
    })
}
