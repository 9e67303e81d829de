//! Statements on a Postgres server.
//!
//! Every statement runs inside a transaction, and nothing outlives one: no setting, lock or prepared statement. So a
//! pooler may give each transaction to another session, and a lost session is replaced between any two.

mod chunk_size;
mod connect;
mod insert;
mod query;
mod tls;

use std::time::{Duration, Instant};

use futures_util::{FutureExt, StreamExt};
use sqlx::postgres::{PgArguments, PgColumn, PgRow};
use sqlx::{AssertSqlSafe, Column, Connection, Either, Executor, PgConnection, Row as _, TypeInfo, ValueRef};

use crate::StoreError;
use crate::location::{Access, Settings};
use crate::patience::{PATIENCE, Parts, Patience, keep};
use crate::value::{Row, Value, arguments};
use chunk_size::ChunkSize;

/// How long a command waits for a server that has gone away.
pub(crate) const LONGEST_RESTART: Duration = Duration::from_secs(300);

/// Begins a transaction that cannot write, and that writes values as text in one way on every server.
const BEGIN_READING: &str = "BEGIN READ ONLY; SET LOCAL extra_float_digits = 2; SET LOCAL bytea_output = hex";

pub(crate) struct Postgres {
    settings: Settings,
    access: Access,
    /// The session between two transactions. One whose caller leaves in the middle is never put back.
    idle: Option<PgConnection>,
    /// The session from [`Self::begin`] to [`Self::end`].
    transaction: Option<PgConnection>,
    chunk: ChunkSize,
}

/// All that a statement has given.
struct Answer {
    rows: Vec<Row>,
    rows_changed: u64,
}

fn value(row: &PgRow, column: &PgColumn) -> sqlx::Result<Value> {
    let index = column.ordinal();
    Ok(match column.type_info().name() {
        _ if row.try_get_raw(index)?.is_null() => Value::Integer(None),
        "INT8" => Value::Integer(row.try_get_unchecked(index)?),
        "FLOAT8" => Value::Real(row.try_get_unchecked(index)?),
        "BOOL" => Value::Flag(row.try_get_unchecked(index)?),
        "BYTEA" => Value::Bytes(row.try_get_unchecked(index)?),
        _ => row.try_get::<String, _>(index)?.into(),
    })
}

/// Without arguments the text may hold several statements. With them, even with none, Postgres sends exact binary values.
fn parts<'a>(session: &'a mut PgConnection, sql: &'a str, arguments: Option<PgArguments>) -> Parts<'a> {
    Box::pin(session.fetch_many((AssertSqlSafe(sql), arguments)).map(|part| match part? {
        Either::Left(done) => Ok(Either::Left(done.rows_affected())),
        Either::Right(row) => {
            row.columns().iter().map(|own| value(&row, own)).collect::<Result<_, _>>().map(Either::Right)
        }
    }))
}

async fn send(
    session: &mut PgConnection,
    sql: &str,
    arguments: Option<PgArguments>,
    patience: Patience,
) -> Result<Answer, StoreError> {
    let mut rows = Vec::new();
    let rows_changed = patience.each_row(parts(session, sql, arguments), keep(&mut rows)).await??;
    Ok(Answer { rows, rows_changed })
}

impl Postgres {
    pub async fn connect(settings: &Settings, access: Access) -> Result<Self, StoreError> {
        let idle = Some(connect::to_any_server(settings).await?);
        Ok(Self { settings: settings.clone(), access, idle, transaction: None, chunk: ChunkSize::default() })
    }

    /// A session in a new transaction. Whoever sets deadlines hears at once of a server that is away, and any other
    /// caller waits for it.
    async fn session_after(&mut self, begin: &str, patience: Patience) -> Result<PgConnection, StoreError> {
        if let Some(mut session) = self.idle.take() {
            match send(&mut session, begin, None, Patience(patience.0.or(Some(PATIENCE)))).await {
                Err(StoreError::Lost(_)) => {}
                Err(StoreError::Silent) if patience.0.is_none() => {}
                begun => return begun.map(|_| session),
            }
        }
        let deadline = Instant::now() + LONGEST_RESTART;
        let mut has_warned = false;
        loop {
            let attempt = async {
                let mut session = connect::to_any_server(&self.settings).await?;
                send(&mut session, begin, None, patience).await.map(|_| session)
            };
            match attempt.await {
                Err(error) if error.is_passing() && patience.0.is_none() && Instant::now() < deadline => {
                    if !std::mem::replace(&mut has_warned, true) {
                        tracing::warn!("{error}; trying again");
                    }
                    tokio::time::sleep(Duration::from_millis(200)).await;
                }
                result => return result,
            }
        }
    }

    /// A session in a new transaction that may do what this connection is for.
    async fn new_transaction(&mut self, patience: Patience) -> Result<PgConnection, StoreError> {
        let begin = match (self.access, patience.0) {
            (Access::Read, None) => BEGIN_READING.into(),
            (Access::Read, Some(limit)) => {
                format!("{BEGIN_READING}; SET LOCAL statement_timeout = {}; SET LOCAL jit = off", limit.as_millis())
            }
            (Access::Write | Access::Create, _) => "BEGIN ISOLATION LEVEL READ COMMITTED".into(),
        };
        self.session_after(&begin, patience).await
    }

    /// Ends a session's transaction, and keeps the session if that works.
    async fn put_back(&mut self, mut session: PgConnection, end: &str, patience: Patience) -> Result<(), StoreError> {
        send(&mut session, end, None, patience).await?;
        self.idle = Some(session);
        Ok(())
    }

    pub async fn begin(&mut self, patience: Patience) -> Result<(), StoreError> {
        self.transaction = Some(self.new_transaction(patience).await?);
        Ok(())
    }

    /// Begins a transaction that reads the database as it is at one moment.
    pub async fn begin_snapshot(&mut self, patience: Patience) -> Result<(), StoreError> {
        self.transaction = Some(self.session_after("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", patience).await?);
        Ok(())
    }

    pub async fn end(&mut self, sql: &str, patience: Patience) -> Result<(), StoreError> {
        let session = self.transaction.take().expect("a transaction has begun");
        self.put_back(session, sql, patience).await
    }

    /// A session outside any transaction.
    pub async fn idle_session(&mut self) -> Result<&mut PgConnection, StoreError> {
        let session = self.session_after("", Patience(None)).await?;
        Ok(self.idle.insert(session))
    }

    /// The session of the open transaction.
    fn session(&mut self) -> &mut PgConnection {
        self.transaction.as_mut().expect("a transaction has begun")
    }

    pub async fn script(&mut self, sql: &str, patience: Patience) -> Result<(), StoreError> {
        send(self.session(), sql, None, patience).await.map(drop)
    }

    pub async fn each_row<E: From<StoreError>>(
        &mut self,
        sql: &str,
        values: Vec<Value>,
        patience: Patience,
        take: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<u64, E> {
        if let Some(session) = &mut self.transaction {
            let arguments = arguments::<sqlx::Postgres>(values)?;
            return Ok(patience.each_row(parts(session, sql, Some(arguments)), take).await??);
        }
        let Answer { rows, rows_changed } = self.run_alone(sql, values, patience).await?;
        rows.into_iter().try_for_each(take).map(|()| rows_changed)
    }

    /// Runs a statement in a transaction of its own. If the session is lost before the commit, the statement has done
    /// nothing, and is tried once more.
    async fn run_alone(&mut self, sql: &str, values: Vec<Value>, patience: Patience) -> Result<Answer, StoreError> {
        let arguments = arguments::<sqlx::Postgres>(values)?;
        let mut session = self.new_transaction(patience).await?;
        let mut answer = send(&mut session, sql, Some(arguments.clone()), patience).await;
        if matches!(answer, Err(StoreError::Lost(_))) {
            session = self.new_transaction(patience).await?;
            answer = send(&mut session, sql, Some(arguments), patience).await;
        }
        let answer = answer?;
        let committed = self.put_back(session, "COMMIT", patience).await;
        if sql.starts_with("SELECT") { Ok(answer) } else { committed.map(|()| answer) }
    }
}

/// Says goodbye, if that can be done at once.
impl Drop for Postgres {
    fn drop(&mut self) {
        self.idle.take().and_then(|session| session.close().now_or_never());
    }
}
