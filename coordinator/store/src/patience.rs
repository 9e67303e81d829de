//! How long a database may be silent.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use sqlx::Either;

use crate::StoreError;
use crate::value::Row;

/// How long a database with deadlines may be silent.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

/// The server may work in silence for another second for each this many bytes that a statement writes.
const SLOWEST_BYTES_A_SECOND: f64 = 2e6;

/// There is no limit for commands that a user is watching.
#[derive(Clone, Copy, Default)]
pub(crate) struct Patience(pub Option<Duration>);

/// The answer to a statement as it arrives: counts of changed rows, and rows.
pub(crate) type Parts<'a> = BoxStream<'a, sqlx::Result<Either<u64, Row>>>;

impl Patience {
    /// The patience for a statement that writes so many bytes.
    pub fn for_writing(self, bytes: usize) -> Self {
        Self(self.0.map(|limit| limit + Duration::from_secs_f64(bytes as f64 / SLOWEST_BYTES_A_SECOND)))
    }

    pub async fn wait<T>(self, answer: impl Future<Output = T>) -> Result<T, StoreError> {
        match self.0 {
            Some(limit) => tokio::time::timeout(limit, answer).await.map_err(|_| StoreError::Silent),
            None => Ok(answer.await),
        }
    }

    /// Gives `take` each row, and returns how many were changed. Each row is waited for by itself, so that a long answer on
    /// a slow link is no silence. After the outer error the statement may still be running.
    pub async fn each_row<E: From<StoreError>>(
        self,
        mut parts: Parts<'_>,
        mut take: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<Result<u64, StoreError>, E> {
        let mut rows_changed = 0;
        while let Some(part) = self.wait(parts.next()).await? {
            match part {
                Ok(Either::Left(count)) => rows_changed += count,
                Ok(Either::Right(row)) => take(row)?,
                Err(error) => return Ok(Err(error.into())),
            }
        }
        Ok(Ok(rows_changed))
    }
}

/// Takes each row by adding it to `rows`.
pub(crate) fn keep(rows: &mut Vec<Row>) -> impl FnMut(Row) -> Result<(), StoreError> {
    |row| {
        rows.push(row);
        Ok(())
    }
}
