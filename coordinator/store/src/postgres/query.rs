//! Runs a query whose columns may be of any type, in a transaction that cannot write.

use futures_util::StreamExt;
use sqlx::postgres::{PgColumn, PgDatabaseError, PgRow};
use sqlx::{AssertSqlSafe, Column, Executor, PgConnection, Row, SqlSafeStr, Statement, TypeInfo};

use super::{BEGIN_READING, Postgres, send};
use crate::cell::Take;
use crate::error::{describe, postgres_code};
use crate::patience::Patience;
use crate::{Cell, QueryError, StoreError};

/// Gives a row if the user is or can become a superuser, and then makes them one.
const STEP_UP: &str = "SELECT set_config('role', rolname, true) FROM
    (SELECT rolname FROM pg_roles WHERE rolsuper AND pg_has_role(session_user, oid, 'MEMBER') LIMIT 1) found";

/// A read-only transaction still lets a superuser write files and run programs, and a query can take back a role that was
/// given up. Inside a security-definer function it cannot. This one has only the right to read, and goes with the transaction.
const CONFINE: &str = "
    CREATE FUNCTION pg_temp.confined(statement text) RETURNS SETOF text SECURITY DEFINER LANGUAGE plpgsql AS
    'DECLARE one record; BEGIN FOR one IN EXECUTE statement LOOP RETURN NEXT one::text; END LOOP; END';
    ALTER FUNCTION pg_temp.confined OWNER TO pg_read_all_data;
    SET TRANSACTION READ ONLY";

/// Has the server look for its client while a statement runs, and stop when that has gone. Unlike a request to cancel, this
/// needs no code of the client to run, so it holds for every signal and for a dropped future.
const END_WITH_CLIENT: &str = "SAVEPOINT own; SET LOCAL client_connection_check_interval = 250; RELEASE own";

impl Postgres {
    /// Gives `take` the names of a query's columns, and then its rows. The transaction is never committed.
    pub async fn stream(
        &mut self,
        sql: &str,
        is_the_users: bool,
        patience: Patience,
        take: Take<'_>,
    ) -> Result<(), QueryError> {
        let mut session = self.new_transaction(patience).await?;
        let is_confined = is_the_users && !send(&mut session, STEP_UP, None, patience).await?.rows.is_empty();
        if is_confined {
            let begin = format!("ROLLBACK; {}; {STEP_UP}; {CONFINE}", BEGIN_READING.replace(" READ ONLY", ""));
            let refusal = "a superuser's query cannot be kept from writing here, so log in as a reader";
            let begun = send(&mut session, &begin, None, patience).await;
            begun.map_err(|error| QueryError::Refused(format!("{refusal}: {error}")))?;
        }
        // A server on Windows, or before version 14, refuses the setting.
        if is_the_users && send(&mut session, END_WITH_CLIENT, None, patience).await.is_err() {
            send(&mut session, "ROLLBACK TO own", None, patience).await?;
        }
        let columns = patience.wait(columns_of(&mut session, sql)).await??;
        if columns.is_empty() {
            // Only a text without a statement leaves room for another one.
            let is_empty = columns_of(&mut session, &format!("SELECT 1;{sql}")).await.is_ok();
            return Err(if is_empty { QueryError::NotOneStatement } else { QueryError::Writes });
        }
        take(columns.iter().map(|column| Cell::Text(column.name().into())).collect())?;
        // An unprepared statement gives every type as text, so no type is unreadable.
        let mut rows = match is_confined {
            true => session.fetch(sqlx::query("SELECT pg_temp.confined($1)").bind(sql)),
            false => session.fetch(AssertSqlSafe(sql)),
        };
        while let Some(row) = patience.wait(rows.next()).await? {
            let texts = row.and_then(|row| if is_confined { row.try_get(0).map(fields) } else { texts(&row) });
            take(columns.iter().zip(texts.map_err(refusal)?).map(|(column, text)| cell(column, text)).collect())?;
        }
        drop(rows);
        Ok(self.put_back(session, "ROLLBACK", patience).await?)
    }
}

/// Prepares a text without running it. Postgres prepares no more than one statement.
async fn columns_of(session: &mut PgConnection, sql: &str) -> Result<Vec<PgColumn>, QueryError> {
    Ok(session.prepare(AssertSqlSafe(sql).into_sql_str()).await.map_err(refusal)?.columns().into())
}

fn refusal(error: sqlx::Error) -> QueryError {
    let routine = error.as_database_error().and_then(|error| error.try_downcast_ref::<PgDatabaseError>()?.routine());
    let cause = describe(&error);
    match (postgres_code(&error), routine) {
        ("25006", _) => QueryError::Writes,
        ("42601", Some("exec_parse_message")) => QueryError::NotOneStatement,
        _ => match StoreError::from(error) {
            lost @ StoreError::Lost(_) => lost.into(),
            _ => QueryError::Refused(cause),
        },
    }
}

fn texts(row: &PgRow) -> sqlx::Result<Vec<Option<String>>> {
    (0..row.len()).map(|index| row.try_get_unchecked(index)).collect()
}

/// The fields of a record as Postgres writes it, such as `(1,,"a ""b""")`. A null is written as nothing.
fn fields(record: &str) -> Vec<Option<String>> {
    let mut fields = Vec::new();
    let mut field: Option<String> = None;
    let mut is_quoted = false;
    let mut characters = record.chars().skip(1).peekable();
    while let Some(character) = characters.next() {
        match character {
            ',' | ')' if !is_quoted => fields.push(field.take()),
            '"' | '\\' if is_quoted && characters.next_if_eq(&character).is_some() => {
                field.get_or_insert_default().push(character)
            }
            '"' => {
                is_quoted = !is_quoted;
                field.get_or_insert_default();
            }
            _ => field.get_or_insert_default().push(character),
        }
    }
    fields
}

fn cell(column: &PgColumn, text: Option<String>) -> Cell {
    let Some(text) = text else { return Cell::Null };
    let number = match column.type_info().name() {
        "BOOL" => Some(Cell::Integer((text == "t").into())),
        "FLOAT4" | "FLOAT8" => text.parse().ok().map(Cell::Real),
        "NUMERIC" if text.contains('.') => text.parse().ok().map(Cell::Real),
        "INT2" | "INT4" | "INT8" | "NUMERIC" => text.parse().ok().map(Cell::Integer),
        "BYTEA" => return Cell::Text(text.trim_start_matches("\\x").into()),
        "TIMESTAMPTZ" => return Cell::Text(text.trim_end_matches("+00").into()),
        _ => None,
    };
    number.unwrap_or(Cell::Text(text))
}
