//! Statements on a SQLite file.

use std::ffi::CString;
use std::path::Path;
use std::sync::Arc;

use blondie_migrations::OF_SQLITE;
use futures_util::StreamExt;
use libsqlite3_sys::{SQLITE_OK, sqlite3_finalize, sqlite3_prepare_v2, sqlite3_stmt_readonly};
use sqlx::sqlite::{SqliteConnectOptions, SqliteRow};
use sqlx::{AssertSqlSafe, Column, ConnectOptions, Connection, Either, Executor, Row as _, SqlSafeStr};
use sqlx::{SqliteConnection, Statement, TypeInfo, ValueRef};

use crate::error::describe;
use crate::location::Access;
use crate::patience::{PATIENCE, Patience, keep};
use crate::value::{Insertion, Row, Value, arguments, total_size};
use crate::{Location, StoreError, migration};

/// How many rows one statement inserts. With few sizes, all such statements stay prepared.
const INSERT_SIZES: [usize; 4] = [128, 16, 4, 1];

/// What kind of statement a text is.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) enum Shape {
    /// A query, with the names of its columns.
    Query(Vec<String>),
    Writes,
    NotOneStatement,
}

pub(crate) struct Sqlite {
    /// The session is there until the drop.
    session: Option<SqliteConnection>,
    /// Whether a statement may still be running, since its caller has left.
    is_busy: bool,
    /// A running statement stops once this is dropped.
    _alive: Arc<()>,
}

impl Sqlite {
    pub async fn open(location: &Location, path: &Path, access: Access) -> Result<Self, StoreError> {
        if access != Access::Create && !path.exists() {
            return Err(StoreError::Missing(location.clone()));
        }
        let options = SqliteConnectOptions::new().filename(path).busy_timeout(PATIENCE).row_buffer_size(256);
        let options = options.create_if_missing(access == Access::Create).read_only(access == Access::Read);
        let refused = |error| StoreError::Refused(location.clone(), describe(&error));
        let mut session = options.disable_statement_logging().connect().await.map_err(refused)?;
        let alive = Arc::new(());
        let watcher = Arc::downgrade(&alive);
        session.lock_handle().await?.set_progress_handler(10_000, move || watcher.strong_count() > 0);
        Ok(Self { session: Some(session), is_busy: false, _alive: alive })
    }

    fn session(&mut self) -> &mut SqliteConnection {
        self.session.as_mut().expect("it is not dropped yet")
    }

    pub async fn migrate(&mut self) -> Result<(), StoreError> {
        self.session().execute("PRAGMA journal_mode = WAL").await?;
        let mut transaction = self.session().begin_with("BEGIN IMMEDIATE").await?;
        migration::migrator(OF_SQLITE).run_direct(None, &mut *transaction, false).await.map_err(migration::failed)?;
        Ok(transaction.commit().await?)
    }

    /// Only a statement with values stays prepared.
    pub async fn each_row<E: From<StoreError>>(
        &mut self,
        sql: &str,
        values: Vec<Value>,
        patience: Patience,
        take: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<u64, E> {
        let arguments = (!values.is_empty()).then(|| arguments::<sqlx::Sqlite>(values)).transpose()?;
        self.is_busy = true;
        let parts = self.session().fetch_many((AssertSqlSafe(sql), arguments)).map(|part| match part? {
            Either::Left(done) => Ok(Either::Left(done.rows_affected())),
            Either::Right(row) => {
                (0..row.len()).map(|index| value(&row, index)).collect::<Result<_, _>>().map(Either::Right)
            }
        });
        let ended = patience.each_row(parts.boxed(), take).await?;
        self.is_busy = false;
        Ok(ended?)
    }

    pub async fn insert(&mut self, into: Insertion, patience: Patience) -> Result<u64, StoreError> {
        let Insertion { head, tail, width, values } = into;
        let patience = patience.for_writing(total_size(&values));
        let row = format!("({})", vec!["?"; width].join(","));
        let mut rest = values.into_iter();
        let mut inserted = 0;
        while let Some(count) = INSERT_SIZES.into_iter().find(|count| count * width <= rest.len()) {
            let sql = format!("{head} VALUES {} {tail}", vec![&*row; count].join(","));
            let rows = rest.by_ref().take(count * width).collect();
            inserted += self.each_row(&sql, rows, patience, keep(&mut Vec::new())).await?;
        }
        Ok(inserted)
    }

    /// Looks at a text without running it.
    pub async fn shape(&mut self, sql: &str) -> Result<Shape, StoreError> {
        if let Some(flaw) = self.flaw(sql).await? {
            return Ok(flaw);
        }
        let statement = self.session().prepare(AssertSqlSafe(sql).into_sql_str()).await?;
        let names = Vec::from_iter(statement.columns().iter().map(|column| column.name().into()));
        Ok(if names.is_empty() { Shape::Writes } else { Shape::Query(names) })
    }

    /// sqlx would run every statement of a text. SQLite's own parser says where the first ends, and whether it would write
    /// to any file. An error in that one is left for sqlx to report.
    #[allow(unsafe_code)]
    async fn flaw(&mut self, sql: &str) -> Result<Option<Shape>, StoreError> {
        let text = CString::new(sql).map_err(|_| StoreError::Statement("the statement has a NUL character".into()))?;
        let mut handle = self.session().lock_handle().await?;
        let mut rest = text.as_ptr();
        // SAFETY: the handle is locked, `rest` stays within `text`, and a statement is not used after it is finalised.
        let mut next_reads_only = || unsafe {
            let mut statement = std::ptr::null_mut();
            let code = sqlite3_prepare_v2(handle.as_raw_handle().as_ptr(), rest, -1, &mut statement, &mut rest);
            let reads_only = (!statement.is_null()).then(|| sqlite3_stmt_readonly(statement) != 0);
            sqlite3_finalize(statement);
            (code == SQLITE_OK).then_some(reads_only)
        };
        Ok(match next_reads_only() {
            None => None,
            Some(Some(reads_only)) if next_reads_only() == Some(None) => (!reads_only).then_some(Shape::Writes),
            Some(_) => Some(Shape::NotOneStatement),
        })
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

fn value(row: &SqliteRow, index: usize) -> sqlx::Result<Value> {
    let raw = row.try_get_raw(index)?;
    Ok(match raw.type_info().name() {
        _ if raw.is_null() => Value::Integer(None),
        "INTEGER" => Value::Integer(Some(row.try_get_unchecked(index)?)),
        "REAL" => Value::Real(Some(row.try_get_unchecked(index)?)),
        "BLOB" => Value::Bytes(row.try_get_unchecked(index)?),
        _ => String::from_utf8_lossy(row.try_get_unchecked(index)?).into_owned().into(),
    })
}
