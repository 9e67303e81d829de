//! Runs a query whose columns may be of any type, in a transaction that cannot write.

use std::pin::pin;

use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;
use tokio_postgres::{Error, SimpleQueryMessage};
use tokio_stream::StreamExt;

use super::Postgres;
use crate::connection::Patience;
use crate::{Cell, QueryError, StoreError};

/// A read-only transaction still lets a superuser write files and run programs, so a superuser steps down to the role
/// that reads everything.
const STEP_DOWN: &str = "SELECT set_config('role', rolname, true) FROM pg_roles
                         WHERE rolname = 'pg_read_all_data' AND current_setting('is_superuser') = 'on'";

impl Postgres {
    /// Begins a transaction that cannot write, and that writes values as text in one way on every server.
    pub(super) async fn begin_reading(&self, patience: Patience) -> Result<(), StoreError> {
        let mut sql = "BEGIN READ ONLY; SET LOCAL TIME ZONE 'UTC'; SET LOCAL DateStyle = ISO;
                       SET LOCAL extra_float_digits = 2; SET LOCAL bytea_output = hex"
            .to_owned();
        if let Patience(Some(limit)) = patience {
            sql += &format!("; SET LOCAL statement_timeout = {}; SET LOCAL jit = off", limit.as_millis());
        }
        self.script(&sql, patience).await
    }

    /// Gives `take` the names of a query's columns, and then its rows. The transaction is never committed.
    pub async fn stream(
        &self,
        sql: &str,
        patience: Patience,
        take: impl FnMut(Vec<Cell>) -> std::io::Result<()>,
    ) -> Result<(), QueryError> {
        self.begin_reading(patience).await?;
        self.script(STEP_DOWN, patience).await?;
        let result = self.read(sql, patience, take).await;
        // After those two, a rollback would wait for the rest of the query. The connection is of no more use.
        if matches!(result, Err(QueryError::Output(_) | QueryError::Store(StoreError::Silent))) {
            return result;
        }
        let ended = self.script("ROLLBACK", patience).await;
        result.and(ended.map_err(Into::into))
    }

    async fn read(
        &self,
        sql: &str,
        patience: Patience,
        mut take: impl FnMut(Vec<Cell>) -> std::io::Result<()>,
    ) -> Result<(), QueryError> {
        let (names, types): (Vec<_>, Vec<_>) = self.columns(sql, patience).await?.into_iter().unzip();
        if names.is_empty() {
            // Only a text without a statement leaves room for another one.
            let is_empty = self.columns(&format!("SELECT 1;{sql}"), patience).await.is_ok();
            return Err(if is_empty { QueryError::NotOneStatement } else { QueryError::Writes });
        }
        take(names)?;
        // An unprepared statement gives every type as text, so no type is unreadable.
        let mut messages = pin!(self.link.client.simple_query_raw(sql).await.map_err(|error| self.refusal(&error))?);
        while let Some(message) = self.link.wait(patience, messages.next()).await? {
            if let SimpleQueryMessage::Row(row) = message.map_err(|error| self.refusal(&error))? {
                let cells = types.iter().enumerate().map(|(index, kind)| Ok(cell(kind, row.try_get(index)?)));
                take(cells.collect::<Result<_, Error>>().map_err(|error| self.refusal(&error))?)?;
            }
        }
        Ok(())
    }

    /// The name and type of each column, without running anything. Postgres prepares no more than one statement.
    async fn columns(&self, sql: &str, patience: Patience) -> Result<Vec<(Cell, Type)>, QueryError> {
        let prepared = self.link.wait(patience, self.link.client.prepare(sql)).await?;
        let statement = prepared.map_err(|error| self.refusal(&error))?;
        let columns: Vec<_> = statement
            .columns()
            .iter()
            .map(|column| (Cell::Text(column.name().into()), column.type_().clone()))
            .collect();
        drop(statement);
        // The driver looks up a type that is not built in with statements that it leaves prepared.
        if columns.iter().any(|(_, kind)| Type::from_oid(kind.oid()).is_none()) {
            self.script("DEALLOCATE ALL", patience).await?;
        }
        Ok(columns)
    }

    fn refusal(&self, error: &Error) -> QueryError {
        match error.as_db_error().map(|error| (error.code(), error.routine())) {
            Some((&SqlState::READ_ONLY_SQL_TRANSACTION, _)) => QueryError::Writes,
            Some((&SqlState::SYNTAX_ERROR, Some("exec_parse_message"))) => QueryError::NotOneStatement,
            _ => QueryError::Refused(self.link.explain(error)),
        }
    }
}

fn cell(kind: &Type, text: Option<&str>) -> Cell {
    let Some(text) = text else { return Cell::Null };
    let as_text = || Cell::Text(text.into());
    match *kind {
        Type::BOOL => Cell::Integer((text == "t").into()),
        Type::FLOAT4 | Type::FLOAT8 => text.parse().map_or_else(|_| as_text(), Cell::Real),
        Type::NUMERIC if text.contains('.') => text.parse().map_or_else(|_| as_text(), Cell::Real),
        Type::INT2 | Type::INT4 | Type::INT8 | Type::NUMERIC => text.parse().map_or_else(|_| as_text(), Cell::Integer),
        Type::BYTEA => Cell::Text(text.trim_start_matches("\\x").into()),
        Type::TIMESTAMPTZ => Cell::Text(text.trim_end_matches("+00").into()),
        _ => as_text(),
    }
}
