//! Runs a user's own query, which may only read.

use crate::connection::{Access, on_either};
use crate::{Cell, Database, Location, StoreError};

/// Why a query gave no result, or only part of one.
#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    /// The statement would change something, or gives no rows to read.
    #[error("the statement would write or is no query")]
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

impl Database {
    /// A connection that can change nothing, to a database whose tables are up to date.
    pub async fn reader(location: &Location) -> Result<Self, StoreError> {
        Ok(Self::connect(location, Access::Read).await?.with_deadlines())
    }

    /// Runs one read-only statement on a connection of its own. `take` gets the columns' names, and then each row as
    /// it arrives. Dropping the future stops the statement.
    pub async fn query(&self, sql: &str, take: impl FnMut(Vec<Cell>) -> std::io::Result<()>) -> Result<(), QueryError> {
        let sql = sql.trim_start_matches('\u{feff}');
        Self::connect(&self.location, Access::Read).await?.stream_as(sql, true, take).await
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
        take: impl FnMut(Vec<Cell>) -> std::io::Result<()>,
    ) -> Result<(), QueryError> {
        self.stream_as(sql, false, take).await
    }

    async fn stream_as(
        &mut self,
        sql: &str,
        is_the_users: bool,
        mut take: impl FnMut(Vec<Cell>) -> std::io::Result<()>,
    ) -> Result<(), QueryError> {
        // A query whose connection is lost before its first row is asked once more.
        let mut may_repeat = true;
        loop {
            // The names wait for the first row, so that a query that fails at once prints nothing.
            let mut names = None;
            let mut given = 0_u64;
            let give = |cells| {
                given += 1;
                if given == 1 {
                    names = Some(cells);
                    return Ok(());
                }
                names.take().into_iter().chain([cells]).try_for_each(&mut take)
            };
            match on_either!(self, connection => connection.stream(sql, is_the_users, self.patience, give).await) {
                Err(QueryError::Store(StoreError::Lost(_))) if may_repeat && given <= 1 => may_repeat = false,
                Err(error) => return Err(error),
                Ok(()) => return Ok(names.into_iter().try_for_each(take)?),
            }
        }
    }
}
