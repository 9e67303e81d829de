//! Runs a query whose columns may be of any type, such as a user's own, and gives its rows as they arrive.

use std::io;

use futures_util::future::BoxFuture;

use crate::cell::Take;
use crate::connection::Connection;
use crate::location::Access;
use crate::patience::Patience;
use crate::sqlite::Shape;
use crate::{Cell, Database, QueryError, StoreError};

impl Database {
    /// Runs one read-only statement on a connection of its own. `take` gets the columns' names, and then each row as
    /// it arrives. Dropping the future stops the statement.
    pub async fn query(
        &self,
        sql: &str,
        mut take: impl FnMut(Vec<Cell>) -> io::Result<()> + Send,
    ) -> Result<(), QueryError> {
        let sql = sql.trim_start_matches('\u{feff}');
        Self::connect(&self.location, Access::Read).await?.stream_as(sql, true, &mut take).await
    }

    /// An expression for a text, which holds none of its characters.
    pub fn literal(&self, text: &str) -> String {
        let hex: String = text.bytes().filter(|&byte| byte != 0).map(|byte| format!("{byte:02x}")).collect();
        match self.is_postgres() {
            true => format!("convert_from(decode('{hex}', 'hex'), 'UTF8')"),
            false => format!("CAST(x'{hex}' AS TEXT)"),
        }
    }

    /// Does what [`Self::query`] does, for the project's own text and on this connection.
    pub async fn stream(
        &mut self,
        sql: &str,
        mut take: impl FnMut(Vec<Cell>) -> io::Result<()> + Send,
    ) -> Result<(), QueryError> {
        self.stream_as(sql, false, &mut take).await
    }

    fn stream_as<'a>(
        &'a mut self,
        sql: &'a str,
        is_the_users: bool,
        take: Take<'a>,
    ) -> BoxFuture<'a, Result<(), QueryError>> {
        Box::pin(async move {
            // A query whose connection is lost before its first row is asked once more.
            let mut may_repeat = true;
            loop {
                // The names wait for the first row, so that a query that fails at once prints nothing.
                let mut names = None;
                let mut given = 0_u64;
                let mut give = |cells| {
                    given += 1;
                    if given == 1 {
                        names = Some(cells);
                        return Ok(());
                    }
                    names.take().into_iter().chain([cells]).try_for_each(&mut *take)
                };
                match self.stream_once(sql, is_the_users, &mut give).await {
                    Err(QueryError::Store(StoreError::Lost(_))) if may_repeat && given <= 1 => may_repeat = false,
                    Err(error) => return Err(error),
                    Ok(()) => return Ok(names.into_iter().try_for_each(take)?),
                }
            }
        })
    }

    async fn stream_once(&mut self, sql: &str, is_the_users: bool, take: Take<'_>) -> Result<(), QueryError> {
        let shape = match &mut self.connection {
            Connection::Postgres(postgres) => return postgres.stream(sql, is_the_users, self.patience, take).await,
            Connection::Sqlite(sqlite) => sqlite.shape(sql).await,
            #[cfg(unix)]
            Connection::Held(held) => held.shape(sql).await,
        };
        let refused = |error| match error {
            QueryError::Store(StoreError::Statement(cause) | StoreError::Row(cause)) => {
                if cause.ends_with("because it is a view") { QueryError::Writes } else { QueryError::Refused(cause) }
            }
            other => other,
        };
        match shape.map_err(|error| refused(error.into()))? {
            Shape::Query(names) => take(names.into_iter().map(Cell::Text).collect())?,
            Shape::Writes => return Err(QueryError::Writes),
            Shape::NotOneStatement => return Err(QueryError::NotOneStatement),
        }
        let take_row = |row: Vec<_>| Ok(take(row.into_iter().map(Cell::of).collect())?);
        self.each_row(sql, Vec::new(), Patience(None), take_row).await.map(drop).map_err(refused)
    }
}
