//! Sends rows in chunks that each cross the link in about a second or less.
//!
//! Postgres counts a session as idle until the whole of its next statement has arrived, and drops a leader that is
//! idle inside a transaction. With small chunks it drops a frozen leader and keeps a slow one.

use std::time::{Duration, Instant};

use sqlx::Arguments;
use sqlx::postgres::PgArguments;

use super::{Postgres, send};
use crate::StoreError;
use crate::patience::Patience;
use crate::value::{Value, arguments, total_size, values};

/// How many bytes go into one statement. It follows the speed of the link.
#[derive(Clone, Copy)]
pub(super) struct ChunkSize(usize);

impl ChunkSize {
    const LEAST: usize = 16 << 10;
    const MOST: usize = 1 << 20;

    fn learn(&mut self, bytes: usize, taken: Duration) {
        if taken > Duration::from_millis(1200) {
            self.0 = Self::LEAST.max(self.0 / 2);
        } else if taken < Duration::from_millis(500) && 2 * bytes >= self.0 {
            self.0 = Self::MOST.min(2 * self.0);
        }
    }
}

impl Default for ChunkSize {
    fn default() -> Self {
        Self(Self::LEAST)
    }
}

impl Postgres {
    pub async fn insert(
        &mut self,
        head: &str,
        tail: &str,
        width: usize,
        mut values: Vec<Value>,
        patience: Patience,
    ) -> Result<u64, StoreError> {
        let mut rest = &mut values[..];
        let mut inserted = 0;
        while !rest.is_empty() {
            let mut bytes = 0;
            let fitting = rest.chunks(width).take_while(|row| {
                bytes += total_size(row);
                bytes <= self.chunk.0
            });
            let count = fitting.count();
            let (rows, later) = rest.split_at_mut(width * count.max(1));
            inserted += match count {
                0 => self.insert_large_row(head, tail, rows, patience).await?,
                _ => self.insert_rows(head, tail, width, rows, patience).await?,
            };
            rest = later;
        }
        Ok(inserted)
    }

    /// Each column goes as one array, so the statement is short for any number of rows.
    async fn insert_rows(
        &mut self,
        head: &str,
        tail: &str,
        width: usize,
        rows: &[Value],
        patience: Patience,
    ) -> Result<u64, StoreError> {
        let mut arrays = PgArguments::default();
        (0..width).try_for_each(|column| add_array(&mut arrays, &rows[column..], width))?;
        let sql = format!("{head} SELECT * FROM unnest({}) {tail}", marks(width).join(","));
        self.send_chunk(&sql, arrays, total_size(rows), patience).await
    }

    /// The row's longest bytes go ahead into the table `uploads`, where no other transaction ever sees them.
    async fn insert_large_row(
        &mut self,
        head: &str,
        tail: &str,
        row: &mut [Value],
        patience: Patience,
    ) -> Result<u64, StoreError> {
        let longest = (0..row.len()).max_by_key(|&column| row[column].size()).unwrap_or_default();
        let Value::Bytes(bytes) = &mut row[longest] else {
            return self.insert_rows(head, tail, row.len(), row, patience).await;
        };
        let bytes = std::mem::take(bytes);
        let mut sent = 0;
        while sent < bytes.len() {
            let length = self.chunk.0.min(bytes.len() - sent);
            let chunk = values![sent as u64, bytes[sent..sent + length].to_vec()];
            self.send_chunk(
                "INSERT INTO uploads VALUES ($1, $2)",
                arguments::<sqlx::Postgres>(chunk)?,
                length,
                patience,
            )
            .await?;
            sent += length;
        }
        let mut fields = marks(row.len());
        fields[longest] = "(SELECT string_agg(bytes, '' ORDER BY start) FROM chunks)".into();
        let sql = format!("WITH chunks AS (DELETE FROM uploads RETURNING *) {head} SELECT {} {tail}", fields.join(","));
        Ok(self.run(&sql, row, patience.for_writing(bytes.len())).await?.rows_changed)
    }

    async fn send_chunk(
        &mut self,
        sql: &str,
        arguments: PgArguments,
        bytes: usize,
        patience: Patience,
    ) -> Result<u64, StoreError> {
        let began = Instant::now();
        let answer = send(self.session(), sql, Some(arguments), patience).await?;
        self.chunk.learn(bytes, began.elapsed());
        Ok(answer.rows_changed)
    }
}

/// Adds the first value of each row as one argument. They are all of one kind.
fn add_array(arrays: &mut PgArguments, rows: &[Value], width: usize) -> sqlx::Result<()> {
    macro_rules! add {
        ($kind:pat => $item:expr) => {
            arrays.add(Vec::from_iter(
                rows.iter().step_by(width).map(|value| if let $kind = value { $item } else { None }),
            ))
        };
    }
    match rows[0] {
        Value::Integer(_) => add!(Value::Integer(number) => *number),
        Value::Real(_) => add!(Value::Real(number) => *number),
        Value::Flag(_) => add!(Value::Flag(flag) => Some(*flag)),
        Value::Text(_) => add!(Value::Text(text) => text.as_deref()),
        Value::Bytes(_) => add!(Value::Bytes(bytes) => Some(&bytes[..])),
    }
    .map_err(sqlx::Error::Encode)
}

fn marks(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("${number}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_chunk_takes_two_seconds_on_a_steady_link() {
        for (bytes_a_second, settled) in [(1e4, 16 << 10), (1e5, 64 << 10), (2e6, 1 << 20), (1e9, 1 << 20)] {
            let mut chunk = ChunkSize::default();
            for _ in 0..20 {
                let taken = Duration::from_secs_f64(0.05 + chunk.0 as f64 / bytes_a_second);
                assert!(taken < Duration::from_secs(2));
                chunk.learn(chunk.0, taken);
            }
            assert_eq!(chunk.0, settled, "{bytes_a_second}");
        }
    }
}
