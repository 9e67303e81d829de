//! How long a database may be silent.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use sqlx::Either;

use crate::StoreError;

/// The server may work in silence for another second for each this many bytes that a statement writes.
const SLOWEST_BYTES_A_SECOND: f64 = 2e6;

/// There is no limit for commands that a user is watching.
#[derive(Clone, Copy, Default)]
pub(crate) struct Patience(pub Option<Duration>);

/// All that a statement has given.
pub(crate) struct Answer<Row> {
    pub rows: Vec<Row>,
    pub rows_changed: u64,
}

impl Patience {
    /// The same for a statement that writes so many bytes.
    pub fn for_writing(self, bytes: usize) -> Self {
        Self(self.0.map(|limit| limit + Duration::from_secs_f64(bytes as f64 / SLOWEST_BYTES_A_SECOND)))
    }

    pub async fn wait<T>(self, answer: impl Future<Output = T>) -> Result<T, StoreError> {
        match self.0 {
            Some(limit) => tokio::time::timeout(limit, answer).await.map_err(|_| StoreError::Silent),
            None => Ok(answer.await),
        }
    }

    /// Waits for each row by itself, so that a long answer on a slow link is no silence.
    pub async fn collect<Done, Row>(
        self,
        mut parts: BoxStream<'_, sqlx::Result<Either<Done, Row>>>,
        rows_changed: fn(&Done) -> u64,
    ) -> Result<Answer<Row>, StoreError> {
        let mut answer = Answer { rows: Vec::new(), rows_changed: 0 };
        while let Some(part) = self.wait(parts.next()).await? {
            match part? {
                Either::Left(done) => answer.rows_changed += rows_changed(&done),
                Either::Right(row) => answer.rows.push(row),
            }
        }
        Ok(answer)
    }
}
