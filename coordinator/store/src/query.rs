//! Runs a user's own query, which may only read.

use sqlx::{AssertSqlSafe, Column, Executor, Row, SqlSafeStr, Statement, TypeInfo, ValueRef};
use tokio_stream::StreamExt;

use crate::connection::{Access, Connection, on_either};
use crate::error::describe;
use crate::{Cell, Database, Location, StoreError};

/// Why a query gave no result, or only part of one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// The query would change something.
    #[error("the query would write, and `blondie sql` is read-only")]
    Writes,
    /// There is no statement, or more than one.
    #[error("give exactly one statement")]
    NotOneStatement,
    /// The database refused the query.
    #[error("{0}")]
    Refused(String),
    /// The database could not be reached.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The caller could not take a row.
    #[error(transparent)]
    Output(#[from] std::io::Error),
}

impl From<sqlx::Error> for QueryError {
    fn from(error: sqlx::Error) -> Self {
        let cause = describe(&error);
        if ["read-only transaction", "readonly database", "because it is a view", "VACUUM"]
            .iter()
            .any(|sign| cause.contains(sign))
        {
            Self::Writes
        } else if cause.contains("multiple commands") {
            Self::NotOneStatement
        } else {
            Self::Refused(cause)
        }
    }
}

impl Database {
    /// A connection that can change nothing, to a database whose tables are up to date.
    pub async fn reader(location: &Location) -> Result<Self, StoreError> {
        let mut reader = Self::connect(location, Access::Read).await?.with_deadlines();
        if reader.is_postgres() {
            for setting in
                ["default_transaction_read_only = on", "statement_timeout = 10000", "TIME ZONE 'UTC'", "jit = off"]
            {
                reader.execute(&format!("SET {setting}"), &[]).await?;
            }
        }
        Ok(reader)
    }

    /// Runs one read-only statement on a connection of its own. `take` gets the columns' names, and then each row as
    /// it arrives.
    pub async fn query(&self, sql: &str, take: impl FnMut(Vec<Cell>) -> std::io::Result<()>) -> Result<(), QueryError> {
        let sql = sql.trim_start_matches('\u{feff}');
        let mut reader = Self::connect(&self.location, Access::Read).await?;
        let postgres = reader.is_postgres();
        if count_statements(sql).is_some_and(|count| count == 0 || count > 1 && !postgres) {
            return Err(QueryError::NotOneStatement);
        }
        // Postgres prepares only a single statement, so nothing can follow one that ends this transaction.
        reader.execute(if postgres { "BEGIN READ ONLY" } else { "PRAGMA query_only = ON" }, &[]).await?;
        reader.execute(if postgres { "SET TIME ZONE 'UTC'" } else { "BEGIN" }, &[]).await?;
        reader.stream(sql, take).await?;
        reader.close().await;
        Ok(())
    }

    /// An expression for a text, which holds none of its characters.
    pub fn literal(&self, text: &str) -> String {
        let hex: String = text.bytes().filter(|&byte| byte != 0).map(|byte| format!("{byte:02x}")).collect();
        if self.is_postgres() {
            format!("convert_from(decode('{hex}', 'hex'), 'UTF8')")
        } else {
            format!("CAST(x'{hex}' AS TEXT)")
        }
    }

    /// The same as [`Self::query`] for the project's own text, on this connection.
    pub async fn stream(
        &mut self,
        sql: &str,
        mut take: impl FnMut(Vec<Cell>) -> std::io::Result<()>,
    ) -> Result<(), QueryError> {
        let text = || AssertSqlSafe(sql.to_owned());
        let names: Vec<Cell> = on_either!(self, connection => {
            let statement = connection.prepare(text().into_sql_str()).await?;
            statement.columns().iter().map(|column| Cell::Text(column.name().into())).collect()
        });
        // The names wait for the first row, so that a query that fails at once prints nothing.
        let mut names = Some(names);
        let mut give = |row: Option<Vec<Cell>>| names.take().into_iter().chain(row).try_for_each(&mut take);
        macro_rules! stream {
            ($connection:expr, $cell:expr) => {{
                let mut rows = sqlx::raw_sql(text()).fetch($connection);
                while let Some(row) = rows.try_next().await? {
                    give(Some((0..row.len()).map(|index| $cell(&row, index)).collect::<sqlx::Result<_>>()?))?;
                }
            }};
        }
        match &mut self.connection {
            Connection::Postgres(connection) => stream!(connection, postgres_cell),
            Connection::Sqlite(connection) => stream!(connection, sqlite_cell),
        }
        Ok(give(None)?)
    }
}

/// Counts statements by SQLite's rules for quotes and comments, or gives `None` if one is left open.
fn count_statements(sql: &str) -> Option<usize> {
    let (mut rest, mut count, mut inside) = (sql, 0, false);
    while let Some(first) = rest.chars().next() {
        let is_comment = rest.starts_with("--") || rest.starts_with("/*");
        let tail = &rest[first.len_utf8()..];
        rest = match first {
            '-' if is_comment => tail.split_once('\n').map_or("", |(_, after)| after),
            '/' if is_comment => tail[1..].split_once("*/").map_or("", |(_, after)| after),
            '\'' | '"' | '`' => tail.split_once(first)?.1,
            '[' => tail.split_once(']')?.1,
            _ => tail,
        };
        if !is_comment && !first.is_whitespace() {
            count += usize::from(!inside && first != ';');
            inside = first != ';';
        }
    }
    Some(count)
}

/// An unprepared statement gives every type as text, so no type is unreadable.
fn postgres_cell(row: &sqlx::postgres::PgRow, index: usize) -> sqlx::Result<Cell> {
    let Some(text) = row.try_get_unchecked::<Option<String>, _>(index)? else { return Ok(Cell::Null) };
    let real = |text: String| text.parse().map_or(Cell::Text(text), Cell::Real);
    Ok(match row.column(index).type_info().name() {
        "BOOL" => Cell::Integer((text == "t").into()),
        "FLOAT4" | "FLOAT8" => real(text),
        "NUMERIC" if text.contains('.') => real(text),
        "INT2" | "INT4" | "INT8" | "NUMERIC" => text.parse().map_or(Cell::Text(text), Cell::Integer),
        "BYTEA" => Cell::Text(text.trim_start_matches("\\x").into()),
        "TIMESTAMPTZ" => Cell::Text(text.trim_end_matches("+00").into()),
        _ => Cell::Text(text),
    })
}

fn sqlite_cell(row: &sqlx::sqlite::SqliteRow, index: usize) -> sqlx::Result<Cell> {
    let value = row.try_get_raw(index)?;
    Ok(match value.type_info().name() {
        _ if value.is_null() => Cell::Null,
        "INTEGER" | "BOOLEAN" => Cell::Integer(row.try_get_unchecked(index)?),
        "REAL" => Cell::Real(row.try_get_unchecked(index)?),
        "BLOB" => {
            Cell::Text(row.try_get_unchecked::<&[u8], _>(index)?.iter().map(|byte| format!("{byte:02x}")).collect())
        }
        _ => Cell::Text(String::from_utf8_lossy(row.try_get_unchecked(index)?).into()),
    })
}

#[cfg(test)]
mod tests {
    use super::count_statements;

    #[test]
    fn semicolons_count_only_outside_quotes_and_comments() {
        for (sql, count) in [
            ("-- hi", 0),
            (" ; ", 0),
            ("SELECT ';', 'it''s' ; -- x;y", 1),
            ("SELECT 4 - /* ; */ 2 / 1;;", 1),
            ("SELECT 1; SELECT 2", 2),
        ] {
            assert_eq!(count_statements(sql), Some(count), "{sql}");
        }
    }
}
